"""A piece of the page as nested lists. Its strings only ever become text, so no name needs escaping."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

Node = Any  # text, an element from `h`, any iterable of nodes, or something false for nothing


class _Element(list[object]):
    pass


def h(tag: str, *children: Node, **attributes: object) -> Node:
    """`tag` may carry classes, as in `div.card.chosen`.

    `click`, `press`, `change` and `input` take an action: the name of an `on_` method, and its first arguments.
    """
    name, *classes = tag.split(".")
    own = {key.replace("_", "-"): value for key, value in attributes.items() if value is not None}
    return _Element([name or "div", own | ({"class": " ".join(classes)} if classes else {}), list(_flat(children))])


def _flat(nodes: Iterable[Node]) -> Iterator[object]:
    for node in filter(None, nodes):
        if isinstance(node, str | _Element):
            yield node
        else:
            yield from _flat(node)


def button(text: str, *act: object, look: str = "", **attributes: object) -> Node:
    return h(f"button.{look}", text, click=act, **attributes)


def select(label: str, options: Mapping[Any, str], value: object, *act: object) -> Node:
    """The method gets the option's key as text."""
    listed = (h("option", text, value=str(key)) for key, text in options.items())
    return h("select", listed, value=str(value), change=act, aria_label=label)


def bar(share: float, look: str = "", text: str = "") -> Node:
    return h(f"span.bar.{look}", h("i", style=f"width:{min(max(share, 0), 1):.0%}"), text and h("b", text))


def table(headings: Sequence[str], rows: Iterable[Sequence[Node]]) -> Node:
    """A heading that begins with > stands over figures."""
    looks = [".figure" * heading.startswith(">") for heading in headings]
    head = h("tr", (h(f"th{look}", text.lstrip(">")) for look, text in zip(looks, headings, strict=True)))
    body = (h("tr", (h(f"td{look}", cell) for look, cell in zip(looks, row, strict=True))) for row in rows)
    return h("table", h("thead", head), h("tbody", body))


def remark(*text: Node) -> Node:
    return h("p.remark", text)


def alert(*text: Node) -> Node:
    return h(".alert", text, role="alert")


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds), 1), 60)
    return f"{'-' * (seconds < 0)}{minutes:.0f}:{rest:04.1f}"
