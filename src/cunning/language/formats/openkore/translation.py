"""A priest's script as a brain: each family of blocks is a behavior, and each block an action with a precondition."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from cunning.base.errors import Problems
from cunning.base.files.text import TextFile
from cunning.base.names import shorten
from cunning.language.formats.openkore import attributes as known
from cunning.language.formats.openkore.ranges import plain_number, read_range
from cunning.language.formats.openkore.script import Cast, Script
from cunning.language.formats.openkore.skills import STATUSES, listed
from cunning.language.model import BrainModel
from cunning.language.reader import read_model

_IDLE_SECONDS = 10  # after which OpenKore sits down, by its stock timeouts.txt


@dataclass
class ScriptModel(BrainModel):
    """A brain that came from a config. Its one source is the translation."""

    script: Script = field(default_factory=lambda: Script({}, ()))


def model_of(script: Script, path: Path) -> ScriptModel:
    problems = Problems()
    model = read_model(TextFile(path, brain_text(script)), problems)
    problems.raise_errors()
    return ScriptModel(**vars(model), script=script)


def brain_text(script: Script) -> str:
    return "\n".join(["# An OpenKore script, as a brain for the hunt.", "format 1", "", *brain_lines(script), ""])


def brain_lines(script: Script, condition: str = "", prefix: str = "") -> list[str]:
    """With a condition, and a prefix for its behaviors' names, several scripts fit in one brain."""
    own, party = ([_step(script, cast) for cast in script.casts if cast.family == family] for family in known.FAMILIES)
    behaviors = [
        (known.OWN, "self", 1, own),
        (known.PARTY, "friend", 0.8, party),
        ("move", "friend", 0.6, list(_moves(script))),
    ]
    opening, rules, blocks = f"IF {condition} THEN" if condition else "ALWAYS", [], []
    for name, target, weight, steps in behaviors:
        if steps:
            rules.append(f"{opening} {prefix}{name}[{target}] WITH {weight} LOCKED")
            blocks += ["", f"behavior {prefix}{name}", *(f"  {step}" for step in steps)]
    return rules + blocks


def _step(script: Script, cast: Cast) -> str:
    given, skill = cast.attributes, cast.skill
    is_smart = script.is_smart(cast)
    arguments = f"level {'smart' if is_smart else cast.level}"
    if "isSelfSkill" in given and not skill.is_party_wide:
        arguments += ", on self"
    conditions = [clause for name, value in given.items() for clause in _clauses(cast, name, value)]
    if cast.family == known.PARTY and "target_dead" not in given:
        conditions.append("NOT Dead[target]")
    if is_smart:  # OpenKore still requires the SP of the block's own `lvl`
        conditions.append(f"SP >= {skill.costs[cast.level - 1]}")
    origin = f"   # {shorten(Path(cast.place.file).name)}:{cast.place.line}" if cast.place else ""
    precondition = " IF " + " AND ".join(dict.fromkeys(conditions)) if conditions else ""
    return f"{skill.action}({arguments}){precondition}{origin}"


def _clauses(cast: Cast, name: str, value: str) -> Iterator[str]:
    if name in known.VITALS:
        yield read_range(value.removesuffix("%")).on(known.VITALS[name][value.endswith("%")])
    elif name in known.RANGES:
        yield read_range(value).on(known.RANGES[name]).removeprefix("Distance[target] >= 0 AND ")
    elif name in known.FLAGS:
        yield known.FLAGS[name]
    elif name in known.TIMEOUTS:
        yield f"Since{cast.skill.action}[target] >= {value}"
    elif name == "inInventory":
        yield read_range(value).on("Gemstones")
    elif name in known.STATUS_LISTS:
        subject = "[target]" if name.startswith("target") else ""
        flags = [STATUSES[status].action + subject for status in listed(value)]
        if name.endswith("Inactive"):
            yield from (f"NOT {flag}" for flag in flags)
        else:
            yield flags[0] if len(flags) == 1 else f"({' OR '.join(flags)})"


def _moves(script: Script) -> Iterator[str]:
    """A rest begins below either lower limit, lasts until both upper ones are reached, and suspends following."""
    settings = script.settings

    def below(end: str) -> str:
        limits = {"Health": settings[f"sitAuto_hp_{end}"], "Mana": settings[f"sitAuto_sp_{end}"]}
        clauses = [f"{sense} < {plain_number(limit)}" for sense, limit in limits.items() if limit > 0]
        return f"({' OR '.join(clauses)})" if len(clauses) > 1 else "".join(clauses)

    if below("lower"):
        yield f"Rest IF {below('lower')} AND Aggressives = 0"
    if below("lower") and below("upper"):
        yield f"Rest IF Resting AND {below('upper')}"
    if settings["follow"]:
        near, far = (plain_number(settings[f"followDistance{end}"]) for end in ("Min", "Max"))
        yield f"Follow IF Distance[target] > {far} AND NOT Dead[target]"
        yield f"Follow IF Following AND Distance[target] > {near} AND NOT Dead[target]"
        if settings["followSitAuto"]:
            yield "Sit IF Sitting[target]"
    elif settings["sitAuto_idle"]:  # one who follows is never idle
        yield f"Sit IF Idle >= {_IDLE_SECONDS}"
