"""Which keys belong where in a kind of file, by its JSON Schema."""

from collections.abc import Iterator
from typing import Any

from cunning.base.files.key_offsets import KeyPath

_Node = dict[str, Any]


class Outline:
    def __init__(self, schema: _Node) -> None:
        self._root, self._tables = schema, schema.get("$defs", {})
        self.top_keys = _keys_of(list(self._choices(schema)))
        self.all_keys = set(_keys_of([schema, *self._tables.values()]))

    def locate(self, location: KeyPath) -> tuple[KeyPath, list[str]]:
        """A pydantic error location without its type names, and the keys that are allowed beside its last key."""
        keys: KeyPath = ()
        sibling_keys: list[str] = []
        nodes, names_a_type = list(self._choices(self._root)), False
        for part in location:
            if names_a_type:
                names_a_type = False
                continue
            keys, sibling_keys = (*keys, part), _keys_of(nodes)
            nodes = [choice for node in nodes for choice in self._choices(_child(node, part))]
            names_a_type = len(nodes) > 1
        return keys, sibling_keys

    def _choices(self, node: Any) -> Iterator[_Node]:
        if not isinstance(node, dict) or node.get("type") == "null":
            return
        if "$ref" in node:
            yield from self._choices(self._tables[node["$ref"].rpartition("/")[2]])
        elif "anyOf" in node:
            yield from (choice for option in node["anyOf"] for choice in self._choices(option))
        else:
            yield node


def _child(node: _Node, part: str | int) -> Any:
    if isinstance(part, int):
        return dict(enumerate(node.get("prefixItems", ()))).get(part, node.get("items"))
    return node.get("properties", {}).get(part, node.get("additionalProperties"))


def _keys_of(nodes: list[_Node]) -> list[str]:
    return [key for node in nodes for key in node.get("properties", ())]
