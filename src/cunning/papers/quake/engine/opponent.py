"""Whom a duel is against, and where."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BotOpponent:
    map: str = "aggressor"
    bot: str = "Sarge"
    skill: int = 3
