"""The scene of one decision as tables, one for each class."""

from cunning.agent.recording.recorded_decision import RecordedDecision
from cunning.inspector.decisions.scene_values import Quantity, SceneValues, shown
from cunning.inspector.widgets.markup import Node, h, remark
from cunning.mind.tables import SELF

_MAX_ROWS = 40  # of a class
_TITLES = {
    "sense": "A sense",
    "derived": "A derived sense",
    "memory": "A memory",
    "unread": "Its brain does not read this",
}


def scene_table(decision: RecordedDecision) -> Node:
    values, who = SceneValues(decision), decision.recording.name_of(decision.character)
    own, quantities = values.rows_of(SELF)[0], values.quantities(SELF)
    yield h("h3", f"What {'the coordinator' if decision.record['as_coordinator'] else who} senses")
    yield h(
        ".own-values", (h("div", _name(each, "small"), h("b", _cell(values, SELF, own, each))) for each in quantities)
    )
    for group, name in enumerate(values.classes[1:], start=1):
        yield _class_table(decision, values, group, name)
    yield remark("Derived senses and memories are in italics. Of other objects, it lists what the brain reads.")


def _class_table(decision: RecordedDecision, values: SceneValues, group: int, name: str) -> Node:
    rows, quantities = values.rows_of(group), values.quantities(group)
    if not rows:
        return remark(f"There is no {name}.")
    kept = set(sorted(rows, key=lambda row: row != decision.row)[:_MAX_ROWS])
    body = (
        h(
            "tr",
            h("td", decision.names[row], row == decision.row and h("span.chip", "target")),
            (h("td.number", _cell(values, group, row, each)) for each in quantities),
            classes={"target": row == decision.row},
        )
        for row in rows
        if row in kept
    )
    head = h("tr", h("th", name), (_name(each, "th.number") for each in quantities))
    more = len(rows) > _MAX_ROWS and remark(f"And {len(rows) - _MAX_ROWS:,} more.")
    return h(".scene-class", h("table", h("thead", head), h("tbody", body)), more)


def _name(quantity: Quantity, tag: str) -> Node:
    return h(tag, quantity.name, classes={f"is-{quantity.kind}": True}, title=_TITLES[quantity.kind])


def _cell(values: SceneValues, group: int, row: int, quantity: Quantity) -> str:
    return shown(values.sense(quantity.key), values.value(group, row, quantity.key))
