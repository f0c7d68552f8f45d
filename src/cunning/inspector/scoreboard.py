"""The two teams' names, their score, and at the end the result."""

from cunning.agent.recording.header import Header
from cunning.inspector.session import Session
from cunning.inspector.widgets.markup import Node, h
from cunning.lab.match.statistics import format_amount
from cunning.worlds.compiled.frame_writer import COLOURS

_MAX_MEASURES = 3


def scoreboard(session: Session) -> Node:
    header, row = session.recording.header, session.recording.frames.rows[session.frame]
    count = (2 if header.teams[1] else 1) if header.world else header.scores
    scores = (float(row[name]) for name in ("first_score", "second_score")[:count])
    points = " : ".join(f"{score:,.0f}" if header.world else format_amount(score) for score in scores)
    result = session.source.is_over and result_of(header)
    caption = h("small.ending", result) if result else h("small", header.score_name)
    return [
        h("span.side-0", f"● {_team(session, 0)}"),
        h("span.points", h("strong", points or (not result and _has_two(header) and "vs")), caption),
        h("span.side-1", _has_two(header) and f"◆ {_team(session, 1)}"),
    ]


def result_of(header: Header) -> str:
    """Who won, and a user's game's measures. Empty for a fight that did not end."""
    words = {1: f"{COLOURS[0]} wins", -1: f"{COLOURS[1]} wins"} if _has_two(header) else {1: "Won", -1: "Lost"}
    outcome = [] if header.outcome is None else [words.get(header.outcome, "A draw")]
    shown = {name: amount for name, amount in header.measures.items() if amount} or header.measures
    measures = [f"{name} {format_amount(amount)}" for name, amount in shown.items()]
    return ", ".join([*outcome, *measures[:_MAX_MEASURES]])


def _has_two(header: Header) -> bool:
    is_own_game = header.world is None
    return bool(header.teams[1]) or (is_own_game and (header.scores == 2 or any(c.side for c in header.characters)))


def _team(session: Session, side: int) -> str:
    name = session.recording.header.teams[side] or COLOURS[side]
    return session.team_editor.current.display_name(side, name) if session.team_editor else name
