"""The tables of a recording that say what is on the field."""

from cunning.agent.recording.column_kinds import CHARACTER, DOUBLE, ENTITY, FLAG, FLOAT, WORD

LAYER_COLUMNS = ("kept_shapes", "shapes", "image")  # of frames: indices into the header's `layers`

FIELD_COLUMNS: dict[str, dict[str, str]] = {
    "frames": {"time": DOUBLE, "first_score": FLOAT, "second_score": FLOAT} | dict.fromkeys(LAYER_COLUMNS, "<i4"),
    "poses": {
        "character": CHARACTER,
        **dict.fromkeys(("x", "y", "facing", "health", "max_health", "power", "max_power", "progress"), FLOAT),
        **dict.fromkeys(("power_name", "cast", "began", "stance", "objective"), WORD),
        **dict.fromkeys(("target", "cast_target"), ENTITY),
        "is_nowhere": FLAG,  # its game gave it no x and y
    },
    "props": {  # all else that is on the field
        **dict.fromkeys(("kind", "name"), WORD),
        **dict.fromkeys(("x", "y", "size", "level"), FLOAT),
        **dict.fromkeys(("entity", "owner", "target"), ENTITY),
        # The rest is for an object of a user's game. Its `owner` is who saw it, and its `name` is its class.
        **dict.fromkeys(("health", "max_health", "facing"), FLOAT),
        "colour": "|i1",  # 1 for the first side's, 2 for the second's, and 0 for neither
    },
    "unread": {"character": CHARACTER, "name": WORD, "value": DOUBLE},  # numbers of a `self` that its brain never reads
    "paths": {"character": CHARACTER, "x": FLOAT, "y": FLOAT},
}
