"""The top of each view of a decision: who chose what and when, and anything that makes it other than it seems."""

from cunning.agent.recording.choices import choices_at
from cunning.agent.recording.decision_index import Result, between
from cunning.agent.recording.marks import controls_at
from cunning.agent.recording.presence import fell_at
from cunning.agent.recording.recorded_decision import RecordedDecision
from cunning.agent.recording.why_not import NOT_REPRODUCED
from cunning.inspector.session import Session
from cunning.inspector.widgets.markup import Node, alert, button, h, remark
from cunning.mind.explain.attempts import show_path

_WAITS = "It has to get in reach, change form, or wait for its last action to end."


def headline(session: Session, decision: RecordedDecision) -> Node:
    recording, chosen = decision.recording, decision.trace.chosen
    who = "The coordinator" if decision.record["as_coordinator"] else recording.name_of(decision.character)
    choice: Node = " found no action"
    if decision.action:
        choice = [" chose ", h("b", decision.action_text), f" on {decision.target_name}"]
    aimed_at = decision.names[decision.row]
    details = remark(
        f"At {recording.clock_at_decision(decision.position)} · {decision.snapshot.name}",
        decision.action and f" · {decision.where(decision.model.rules[decision.rule])}",
        chosen and show_path(chosen.taken.through),
        decision.choice.target != decision.record["entity"] and f" · the rule's target is {aimed_at}",
        chosen and chosen.step and f" · step {chosen.step.number} of {chosen.step.count}",
        chosen and chosen.taken.replacement and f" · in place of {chosen.taken.own.action}",
        decision.trace.by_chance and " · by chance, as it explores",
        decision.choice.result == Result.WAITING and [" · ", h("span.waiting", "not begun yet", title=_WAITS)],
    )
    skips = (button("‹ Last choice", "skip", False, css="quiet"), button("Next ›", "skip", True, css="quiet"))
    title = h("h2", h(f"span.side-{recording.header.characters[decision.character].side}", who), choice)
    return [
        (absence := absence_of(session, decision)) and h("p.notice", absence, " This was its last decision."),
        h(
            ".headline.decision",
            title,
            h(".spread", details, not session.source.player and h(".spread", skips)),
            _brain_change(decision),
            not (session.is_playing or session.source.player) and _others_in_frame(decision),
        ),
        not decision.is_reproduced and alert(NOT_REPRODUCED),
    ]


def absence_of(session: Session, decision: RecordedDecision) -> str:
    """Why its maker decides no more, as a sentence. Empty if it still does."""
    assert session.playback
    recording, moment, character = decision.recording, session.playback.moment, decision.character
    name = recording.name_of(character) + (", who led," if decision.record["as_coordinator"] else "")
    if not moment.is_past(character, decision.frame):
        return ""
    if moment.is_down(character):
        since = recording.clock_at(fell_at(recording, character, moment.frame))
        return f"{name} fell at {since}." if moment.has_fallen(character) else f"{name} has been gone since {since}."
    return f"The game has not asked {name} to decide since {recording.clock_at(decision.frame)}."


def _brain_change(decision: RecordedDecision) -> Node:
    control = controls_at(decision.recording, decision.frame)[
        decision.recording.index.key_of(decision.character, bool(decision.record["as_coordinator"]))
    ]
    chips = [control.swapped_for and h("span.chip.changed", f"Swapped for {control.swapped_for}")]
    if control.edited_at is not None:
        when = f" at {decision.recording.clock_at(control.edited_at)}" if control.edited_at else ""
        chips.append(h("span.chip.changed", f"Edited{when}"))
    return any(chips) and h(".chips", chips)


def _others_in_frame(decision: RecordedDecision) -> Node:
    """The timeline steps by frames, so this is the way to each of several decisions in one."""
    recording, frame = decision.recording, decision.frame
    own = recording.index.of(decision.character, bool(decision.record["as_coordinator"])).all
    positions = between(own, recording.decisions.start_of(frame), recording.decisions.start_of(frame + 1))
    buttons = (
        button(each.action or "no action", "go_to", each.position, css="quiet", aria_pressed=each == decision.choice)
        for each in choices_at(recording, positions)
    )
    return len(positions) > 1 and h(
        ".in-frame", h("small", f"It decided {len(positions)} times in this frame:"), buttons
    )
