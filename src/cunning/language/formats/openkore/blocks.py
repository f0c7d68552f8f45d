"""Skill blocks as their author wrote them, for moving from one config to another."""

from dataclasses import dataclass, field, replace

from cunning.language.formats.openkore import attributes as known
from cunning.language.formats.openkore.config import Config, ConfigEntry
from cunning.language.formats.openkore.script import distance_of, script_of
from cunning.language.formats.openkore.skills import find_skill, listed

_TARGET_ATTRIBUTES = ("target", "notPartyOnly")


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
    def names_targets(self) -> bool:
        return any(map(self.is_on, _TARGET_ATTRIBUTES))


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


def with_old_attributes(new: list[SkillBlock], old: list[SkillBlock]) -> list[SkillBlock]:
    """The new blocks, keeping the old ones' attributes that the hunt ignores, above all their targets."""
    old = [block for block in old if block.is_played and not (block.names_targets and block in new)]
    # One skill that is cast on any stranger does not mean that the others should be.
    not_for_strangers = [block for block in old if block.is_on("target") or not block.is_on("notPartyOnly")]
    adopted = []
    for block in new:
        if block.names_targets or not block.is_played:
            adopted.append(block)
            continue
        same = _of_same_skill(block, old)
        decided = {*_TARGET_ATTRIBUTES, *(name for other in _of_same_skill(block, new) for name in other.attributes)}
        kept = {n: same[0].attributes[n] for n in known.HARMLESS if same and same[0].is_on(n) and n not in decided}
        target_groups = _target_groups(same or not_for_strangers or old) if block.family == known.PARTY else []
        adopted += [replace(block, attributes=block.attributes | kept | targets) for targets in target_groups or [{}]]
    return adopted


def _of_same_skill(block: SkillBlock, others: list[SkillBlock]) -> list[SkillBlock]:
    return [other for other in others if find_skill(other.skill) == find_skill(block.skill)]


def _target_groups(blocks: list[SkillBlock]) -> list[dict[str, str]]:
    """Target attributes for the party, and for the blocks that also serve players outside it."""
    target_groups = []
    for admits_outsiders in (False, True):
        group = [block for block in blocks if block.is_on("notPartyOnly") == admits_outsiders]
        targets = {"notPartyOnly": "1"} if admits_outsiders else {}
        if all(block.is_on("target") for block in group):
            names = dict.fromkeys(name for block in group for name in listed(block.attributes["target"]))
            targets["target"] = ", ".join(names)
        if group:
            target_groups.append(targets)
    return target_groups
