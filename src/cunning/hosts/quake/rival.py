"""Whom a duel is against, and where."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rival:
    map: str = "aggressor"
    bot: str = "Sarge"
    skill: int = 3
