"""A piece of the page as nested lists. Its strings only ever become text, so no name needs escaping."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

Node = Any  # text, an element from `h`, any iterable of nodes, or something false for nothing


class _Element(list[object]):
    pass


def h(tag: str, *children: Node, classes: Mapping[str, object] | None = None, **attributes: object) -> Node:
    """An HTML element. `tag` may carry classes, as in `div.card`, and `classes` adds those whose value is true.

    `click`, `press`, `change` and `input` each take the name of an `on_` method, with its first arguments.
    """
    name, *css = tag.split(".")
    css += [each for each, is_on in (classes or {}).items() if is_on]
    own = {key.replace("_", "-"): value for key, value in attributes.items() if value is not None}
    return _Element([name or "div", own | ({"class": " ".join(css)} if css else {}), list(_flat(children))])


def _flat(nodes: Iterable[Node]) -> Iterator[object]:
    for node in filter(None, nodes):
        if isinstance(node, str | _Element):
            yield node
        else:
            yield from _flat(node)


def button(text: str, *handler: object, css: str = "", **attributes: Any) -> Node:
    return h(f"button.{css}", text, click=handler, **attributes)


def select(label: str, options: Mapping[Any, str], value: object, *handler: object) -> Node:
    """The `on_` method gets the option's key as text."""
    listed = (h("option", text, value=str(key)) for key, text in options.items())
    return h("select", listed, value=str(value), change=handler, aria_label=label)


def bar(share: float, css: str = "", text: str = "") -> Node:
    return h(f"span.bar.{css}", h("i", style=f"width:{min(max(share, 0), 1):.0%}"), text and h("b", text))


def table(headings: Sequence[str], rows: Iterable[Sequence[Node]]) -> Node:
    """A heading that begins with > stands over numbers, which are aligned right."""
    columns = [".number" if heading.startswith(">") else "" for heading in headings]
    head = h("tr", (h(f"th{css}", text.lstrip(">")) for css, text in zip(columns, headings, strict=True)))
    body = (h("tr", (h(f"td{css}", cell) for css, cell in zip(columns, row, strict=True))) for row in rows)
    return h("table", h("thead", head), h("tbody", body))


def remark(*text: Node) -> Node:
    return h("p.remark", text)


def alert(*text: Node) -> Node:
    return h(".alert", text, role="alert")
