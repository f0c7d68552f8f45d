"""Skill blocks as their author wrote them, for moving from one config to another."""

from dataclasses import dataclass, field, replace

from cunning.language.formats.openkore import attributes as known
from cunning.language.formats.openkore.config import Config, ConfigEntry
from cunning.language.formats.openkore.script import distance_of, script_of
from cunning.language.formats.openkore.skills import find_skill, listed

_AUDIENCE = ("target", "notPartyOnly")


@dataclass(frozen=True)
class SkillBlock:
    family: str
    skill: str
    attributes: dict[str, str]
    header: ConfigEntry = field(compare=False)
    is_played: bool = field(compare=False)  # in the hunt

    def lines(self) -> list[str]:
        own = (f"\t{name} {value}" for name, value in self.attributes.items())
        return [f"{self.family} {self.skill} {{", *own, "}"]

    def is_on(self, attribute: str) -> bool:
        return self.attributes.get(attribute, "0") != "0"

    @property
    def names_audience(self) -> bool:
        return any(map(self.is_on, _AUDIENCE))


def skill_blocks(config: Config, family: str) -> list[SkillBlock]:
    """Each has its own `dist`, as the other config may have another default."""
    blocks, played = [], {cast.place for cast in script_of(config).casts}
    for header in config.enabled(family):
        given = {name: entry.value for name, entry in config.attributes(header).items() if entry.value is not None}
        if family == known.PARTY:
            given["dist"] = distance_of(config, given)
            given.pop("maxDist", None)
        blocks.append(SkillBlock(family, header.value or "", given, header, header.line.place in played))
    return blocks


def in_place_of(new: list[SkillBlock], old: list[SkillBlock]) -> list[SkillBlock]:
    """The new blocks, with what the old ones said and the hunt has no opinion on: above all, whom they are for."""
    old = [block for block in old if block.is_played and not (block.names_audience and block in new)]
    # That one skill is for any stranger says nothing of the others.
    not_for_strangers = [block for block in old if block.is_on("target") or not block.is_on("notPartyOnly")]
    adopted = []
    for block in new:
        if block.names_audience or not block.is_played:
            adopted.append(block)
            continue
        same = _of_same_skill(block, old)
        decided = {*_AUDIENCE, *(name for other in _of_same_skill(block, new) for name in other.attributes)}
        kept = {n: same[0].attributes[n] for n in known.HARMLESS if same and same[0].is_on(n) and n not in decided}
        audiences = _audiences(same or not_for_strangers or old) if block.family == known.PARTY else []
        adopted += [replace(block, attributes=block.attributes | kept | audience) for audience in audiences or [{}]]
    return adopted


def _of_same_skill(block: SkillBlock, others: list[SkillBlock]) -> list[SkillBlock]:
    return [other for other in others if find_skill(other.skill) == find_skill(block.skill)]


def _audiences(blocks: list[SkillBlock]) -> list[dict[str, str]]:
    """One for the party, and one for the blocks that also serve players outside it."""
    audiences = []
    for admits_outsiders in (False, True):
        group = [block for block in blocks if block.is_on("notPartyOnly") == admits_outsiders]
        audience = {"notPartyOnly": "1"} if admits_outsiders else {}
        if all(block.is_on("target") for block in group):
            names = dict.fromkeys(name for block in group for name in listed(block.attributes["target"]))
            audience["target"] = ", ".join(names)
        if group:
            audiences.append(audience)
    return audiences
