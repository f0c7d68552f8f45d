"""A priest's scene as plain Python, for a driver from outside. The kernels' own functions fill it."""

from typing import Any

from cunning.language.vocabulary import Vocabulary
from cunning.mind.layout import Layout
from cunning.worlds.compiled.coordinator import orders_in_words
from cunning.worlds.hunt.manifest import OFFERS, PROBES
from cunning.worlds.hunt.senses import find_foes, monster_sense, player_sense
from cunning.worlds.hunt.skills import BARS, why_immune, why_unusable
from cunning.worlds.hunt.state import FIRST_MONSTER_ROW, MAX_SEEN, HuntState, HuntTables

# A bare name would bar every level of a skill, so the one with no level has empty brackets.
_DEEDS: dict[str, Any] = {offer.text + "()" * ("(" not in offer.text): offer for offer in OFFERS.values()}
_AIMS = {(deed.act, deed.on_self): deed for deed in _DEEDS.values()}  # the level makes no target immune
BARRING_NAMES = {name.removesuffix("()"): name for name in _DEEDS if name.endswith(("()", "smart)"))}


def ids_of(member: int) -> dict[str, list[Any]]:
    return {"self": [member], "friend": ["knight"], "enemy": [f"monster {n + 1}" for n in range(MAX_SEEN)]}


def scene_of(
    hunt: HuntState, book: HuntTables, member: int, vocabulary: Vocabulary, coordinator: Layout | None
) -> dict[str, Any]:
    pair, now, ids = hunt.pairs[member], int(hunt.now), ids_of(member)
    monsters = [hunt.monsters[hunt.seen[position]] for position in range(find_foes(hunt, member))]
    things: list[Any] = [pair.priest, pair.knight, *monsters]
    specs = [(group, identity) for group, own in ids.items() for identity in own]
    scene: dict[str, Any] = {group: [] for group in ids}
    for row, (thing, (group, identity)) in enumerate(zip(things, specs, strict=False)):
        seen = {"id": identity, "x": float(thing.x), "y": float(thing.y)}
        for key, sense in vocabulary.senses.items():
            if group not in sense.classes:
                continue
            is_a_player, probe = row < FIRST_MONSTER_ROW, PROBES[key]
            value = (
                player_sense(book, pair, thing, probe, now) if is_a_player else monster_sense(book, pair, thing, probe)
            )
            seen[sense.name] = (
                sense.labels[int(value)] if sense.labels else (bool if sense.kind == "flag" else float)(value)
            )
        bars = {aim: why_immune(pair, deed, row) for aim, deed in _AIMS.items()}
        seen["immune"] = {name: BARS[bar] for name, deed in _DEEDS.items() if (bar := bars[deed.act, deed.on_self])}
        scene[group].append(seen | orders_in_words(pair.post, coordinator, row))
    unusable = {name: BARS[bar] for name, deed in _DEEDS.items() if (bar := why_unusable(book, pair, deed, now))}
    return scene | {"self": scene["self"][0] | {"unusable": unusable}}
