"""A team as a program: its brains' code, and the functions by which the runtime reaches it."""

import ast
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import cast

from cunning.agent.team import Team
from cunning.base.errors import CunningError, Place
from cunning.export.brain_code import BrainCode
from cunning.export.conditions import CONTEXT, Functions, indented, where
from cunning.export.constants import constants_of, measures_of
from cunning.export.program import Constant, Program
from cunning.export.team_names import TeamNames
from cunning.language.model import NO_OBJECTIVE, OBJECTIVE

MARK = "Written by `cunning export`"
_LICENCE = "You may use, change and ship this file in any game, open or closed, with no notice or credit (MIT-0)."


def program_of(team: Team, name: str) -> Program:
    if not (brains := team.brains):
        raise CunningError("no member of this team has a brain, so there is nothing to export", Place(team.name))
    glossary = TeamNames(brains, has_orders=team.coordinator is not None)
    functions, program = Functions(glossary), Program(name)
    titles = [glossary.name("brain", at, brain.path.stem) for at, brain in enumerate(brains)]
    firsts = accumulate((len(brain.all_rules) for brain in brains), initial=0)
    codes = {
        title.upper(): BrainCode(brain, title if len(brains) > 1 else "", first, glossary, functions)
        for brain, title, first in zip(brains, titles, firsts, strict=False)
    }
    try:
        links = [*_links_to_brains(codes), *_links_to_scenes(glossary)]
        program.own = cast(list[ast.FunctionDef], ast.parse("\n".join([*functions.texts.values(), *links])).body)
    except (SyntaxError, RecursionError, MemoryError):  # each of which Python's parser may raise for that
        raise CunningError("a condition is nested too deeply to export; split its rule", Place(team.name)) from None
    program.preface = _preface(team, [title.upper() for title in titles])
    measures = {glossary.name("measure", key, text).upper(): "" for key, text in measures_of(brains).items()}
    program.enums = glossary.enums() | {"Measure": measures, "Brain": dict.fromkeys(codes, "")}
    program.records = glossary.records()
    program.constants = constants_of(brains, max(code.degrees for code in codes.values()))
    program.constants["ACTION_NAMES"] = Constant("str", ["", *map(str, glossary.actions.values())])
    features = {
        "HAS_CHOICES": any(brain.q for brain in brains),
        "HAS_COMMITMENT": any(brain.commitment for brain in brains),
        "HAS_LEARNING": not all(brain.q for brain in brains),
        "HAS_ORDERS": glossary.has_orders,
        "HAS_OUTPUTS": bool(glossary.outputs),
        "HAS_VARIETY": any(brain.variety for brain in brains),
    }
    roots = ["decide", "finish", "skill", "forget", "_start", "_write_state", "_read_state"]
    if features["HAS_LEARNING"]:
        roots += ["reward", "finish_scored"]
    if any(brain.steering for brain in brains):
        roots.append("steer")
    program.complete(features, roots)
    return program


def _preface(team: Team, titles: list[str]) -> list[str]:
    files = ", ".join(brain.path.name for brain in team.brains)
    lines = [f"{MARK} from {files}. To change it, edit the brain, and export again.", _LICENCE]
    numbers = {id(brain): title for brain, title in zip(team.brains, titles, strict=True)}
    if len(titles) > 1:
        members = ", ".join(numbers.get(id(member.brain), "none") for member in team.members)
        lines.append(f"Make an agent for each member. Their brains are: {members}.")
        if team.coordinator is not None:
            lines[-1] += f" The coordinator's is {titles[-1]}."
    if any(brain.q for brain in team.brains):
        lines.append("A Q-table plays as it was trained, and learns no more.")
    return lines


def _function(heading: str, *lines: str) -> str:
    return "\n".join([f"def {heading}:", *indented(lines or ["return"])])


def _links_to_brains(codes: dict[str, BrainCode]) -> Iterator[str]:
    def by_brain(heading: str, share: Callable[[BrainCode], Iterable[str]], last: str = "") -> str:
        lines = []
        for title, code in codes.items():
            if own := list(share(code)):
                lines += where([f"agent._brain == Brain.{title}"], own) if len(codes) > 1 else own
        if last and not (lines and lines[-1].startswith("return")):
            lines.append(last)
        return _function(heading, *lines)

    heading = f"_first_action({CONTEXT}, behavior: Behavior, target: Thing) -> Action"
    yield by_brain(f"_offer_rules({CONTEXT}) -> None", BrainCode.rules)
    yield by_brain(f"_offer_choices({CONTEXT}) -> None", BrainCode.choices)
    yield by_brain(heading, BrainCode.behaviors, "return Action.NONE")
    yield by_brain(f"_set_outputs({CONTEXT}) -> None", BrainCode.outputs)
    yield by_brain("_height(agent: Agent, output: int, value: float) -> float", BrainCode.heights, "return 0.0")
    yield by_brain(f"_pull_fields({CONTEXT}) -> None", BrainCode.fields)
    yield by_brain(f"_state_of({CONTEXT}) -> int", BrainCode.state, "return 0")


def _links_to_scenes(glossary: TeamNames) -> Iterator[str]:
    counts, finds = where(["group == 1"], ["return 1"]), list[str]()
    for number, key in enumerate(list(glossary.groups)[1:], start=2):
        things, group = f"scene.{glossary.group(key)}", f"Group.{glossary.group(key).upper()}"
        counts += where([f"group == {number}"], [f"return len({things})"])
        found = where([f"index == place if key == 0 else {things}[index].id == key"], [f"return {things}[index]"])
        finds += where([f"group == {group}"], [f"for index in range(len({things})):", *indented(found)])
    yield _function("_count(scene: Scene, group: int) -> int", *counts, "return 0")
    yield _function("_find(scene: Scene, group: Group, place: int, key: Long) -> Thing", *finds, "return None")
    if glossary.has_orders:
        is_friend = f"group == Group.{glossary.group('friend').upper()}" if "friend" in glossary.groups else "False"
        yield _function("_is_friend(group: Group) -> bool", f"return {is_friend}")
        orders = {"NONE": NO_OBJECTIVE} | {glossary.action(a).upper(): a.name.key for a in glossary.actions.values()}
        lines = []
        for action, key in orders.items():
            if key in glossary.labels[OBJECTIVE]:
                lines += where([f"action == Action.{action}"], [f"return {glossary.label(OBJECTIVE, key)}"])
        lines.append(f"return {glossary.label(OBJECTIVE, None)}")
        yield _function("_objective_of(action: Action) -> ObjectiveLabel", *lines)
