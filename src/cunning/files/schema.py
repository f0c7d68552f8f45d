"""Holding a document to a pydantic model, with errors that name the line and the likely key."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from cunning.errors import CunningError, Problems
from cunning.files.documents import Document
from cunning.names import fold


class Schema(BaseModel):
    """A table whose keys may be in any letter case, and in which an unknown key is a mistake."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, table: Any) -> Any:
        return {fold(key): value for key, value in table.items()} if isinstance(table, dict) else table


S = TypeVar("S", bound=Schema)

_SHAPES = {
    "tuple_type": "a list, in [square brackets], or else tables headed by [[double ones]]",
    "dict_type": "a table of names and values, as in { Name = 1 }",
    "model_type": "a table of keys and values, as in { key = 1 }",
}


def validate(schema: type[S], document: Document) -> S:
    try:
        return schema.model_validate(document.content)
    except ValidationError as failure:
        problems = Problems()
        for error in failure.errors():
            if error["type"] == "too_short" and error["input"]:  # only as its entries are faulty, which is told
                continue
            place = document.place(*error["loc"])
            key = next((part for part in reversed(error["loc"]) if isinstance(part, str)), "file")
            if error["type"] == "extra_forbidden" and key in _keys_of(schema):
                advice = "; move it above the first [table]" if key in schema.model_fields else ""
                problems.error(f"the key '{key}' does not belong in this table{advice}", place)
            elif error["type"] == "extra_forbidden":
                problems.unknown("key", key, _keys_of(schema), place)
            elif error["type"] == "missing":
                problems.error(f"the key '{key}' is missing", place)
            elif error["type"] in _SHAPES:
                problems.error(f"{key}: it should be {_SHAPES[error['type']]}", place)
            else:
                cause = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
                problems.error(f"{key}: {cause[0].lower()}{cause[1:]}", place)
        raise CunningError(problems.errors) from None


def _keys_of(schema: type[Schema]) -> list[str]:
    outline = schema.model_json_schema()
    return [key for table in (outline, *outline.get("$defs", {}).values()) for key in table.get("properties", ())]
