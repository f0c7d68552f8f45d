"""A priest's scene as plain Python, for a driver from outside. The kernels' own functions fill it."""

from typing import Any

from cunning.language.vocabulary import Vocabulary
from cunning.mind.layout import Layout
from cunning.worlds.compiled.checks import decode_sense
from cunning.worlds.compiled.coordinator import order_senses
from cunning.worlds.hunt.manifest import ACTIONS, SENSE_CODES
from cunning.worlds.hunt.senses import find_attackers, monster_sense, player_sense
from cunning.worlds.hunt.skills import REASONS, why_immune, why_unusable
from cunning.worlds.hunt.state import FIRST_MONSTER_ROW, MAX_SEEN, HuntState, HuntTables

# A bare name would block every level of a skill, so the one with no level has empty brackets.
_BLOCKABLE: dict[str, Any] = {a.text if "(" in a.text else f"{a.text}()": a for a in ACTIONS.values()}
_AIMS = {(action.code, action.on_self): action for action in _BLOCKABLE.values()}  # immunity ignores the level
BLOCKING_NAMES = {name.removesuffix("()"): name for name in _BLOCKABLE if name.endswith(("()", "smart)"))}


def ids_of(member: int) -> dict[str, list[Any]]:
    return {"self": [member], "friend": ["knight"], "enemy": [f"monster {n + 1}" for n in range(MAX_SEEN)]}


def scene_of(
    hunt: HuntState, tables: HuntTables, member: int, vocabulary: Vocabulary, coordinator_layout: Layout | None
) -> dict[str, Any]:
    pair, now, ids = hunt.pairs[member], int(hunt.now), ids_of(member)
    monsters = [hunt.monsters[hunt.seen[position]] for position in range(find_attackers(hunt, member))]
    characters: list[Any] = [pair.priest, pair.knight, *monsters]
    rows = [(group, identity) for group, own in ids.items() for identity in own]
    scene: dict[str, Any] = {group: [] for group in ids}
    for row, (character, (group, identity)) in enumerate(zip(characters, rows, strict=False)):
        seen = {"id": identity}
        for key, sense in vocabulary.senses.items():
            if group not in sense.classes:
                continue
            if row < FIRST_MONSTER_ROW:
                value = player_sense(tables, pair, character, SENSE_CODES[key], now)
            else:
                value = monster_sense(tables, pair, character, SENSE_CODES[key])
            seen[sense.name] = decode_sense(sense, value)
        whys = {aim: why_immune(pair, action, row) for aim, action in _AIMS.items()}
        seen["immune"] = {name: REASONS[why] for name, a in _BLOCKABLE.items() if (why := whys[a.code, a.on_self])}
        scene[group].append(seen | order_senses(pair.coordinator, coordinator_layout, row))
    unusable = {name: REASONS[why] for name, a in _BLOCKABLE.items() if (why := why_unusable(tables, pair, a, now))}
    return scene | {"self": scene["self"][0] | {"unusable": unusable}}
