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
    names = TeamNames(brains, has_orders=team.coordinator is not None)
    functions, program = Functions(names), Program(name)
    titles = [names.name("brain", at, brain.path.stem) for at, brain in enumerate(brains)]
    firsts = accumulate((len(brain.all_rules) for brain in brains), initial=0)
    codes = {
        title.upper(): BrainCode(brain, title if len(brains) > 1 else "", first, names, functions)
        for brain, title, first in zip(brains, titles, firsts, strict=False)
    }
    try:
        glue = [*_brain_dispatch(codes), *_scene_accessors(names)]
        program.generated = cast(list[ast.FunctionDef], ast.parse("\n".join([*functions.texts.values(), *glue])).body)
    except (SyntaxError, RecursionError, MemoryError):  # each of which Python's parser may raise for that
        raise CunningError("a condition is nested too deeply to export; split its rule", Place(team.name)) from None
    program.preface = _preface(team, [title.upper() for title in titles])
    measures = {names.name("measure", key, text).upper(): "" for key, text in measures_of(brains).items()}
    program.enums = names.enums() | {"Measure": measures, "Brain": dict.fromkeys(codes, "")}
    program.records = names.records()
    program.constants = constants_of(brains, max(code.degrees for code in codes.values()))
    program.constants["ACTION_NAMES"] = Constant("str", ["", *map(str, names.actions.values())])
    features = {
        "HAS_CHOICES": any(brain.q for brain in brains),
        "HAS_COMMITMENT": any(brain.commitment for brain in brains),
        "HAS_LEARNING": not all(brain.q for brain in brains),
        "HAS_ORDERS": names.has_orders,
        "HAS_OUTPUTS": bool(names.outputs),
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


def _function(signature: str, *lines: str) -> str:
    return "\n".join([f"def {signature}:", *indented(lines or ["return"])])


def _brain_dispatch(codes: dict[str, BrainCode]) -> Iterator[str]:
    def by_brain(signature: str, lines_of: Callable[[BrainCode], Iterable[str]], last: str = "") -> str:
        lines = []
        for title, code in codes.items():
            if own := list(lines_of(code)):
                lines += where([f"agent._brain == Brain.{title}"], own) if len(codes) > 1 else own
        if last and not (lines and lines[-1].startswith("return")):
            lines.append(last)
        return _function(signature, *lines)

    signature = f"_first_action({CONTEXT}, behavior: Behavior, target: Thing) -> Action"
    yield by_brain(f"_offer_rules({CONTEXT}) -> None", BrainCode.rules)
    yield by_brain(f"_offer_choices({CONTEXT}) -> None", BrainCode.choices)
    yield by_brain(signature, BrainCode.behaviors, "return Action.NONE")
    yield by_brain(f"_set_outputs({CONTEXT}) -> None", BrainCode.outputs)
    yield by_brain("_height(agent: Agent, output: int, value: float) -> float", BrainCode.heights, "return 0.0")
    yield by_brain(f"_sum_fields({CONTEXT}) -> None", BrainCode.fields)
    yield by_brain(f"_state_of({CONTEXT}) -> int", BrainCode.state, "return 0")


def _scene_accessors(names: TeamNames) -> Iterator[str]:
    counts, finds = where(["group == 1"], ["return 1"]), list[str]()
    for number, key in enumerate(list(names.groups)[1:], start=2):
        things, group = f"scene.{names.group(key)}", f"Group.{names.group(key).upper()}"
        counts += where([f"group == {number}"], [f"return len({things})"])
        found = where([f"index == place if key == 0 else {things}[index].id == key"], [f"return {things}[index]"])
        finds += where([f"group == {group}"], [f"for index in range(len({things})):", *indented(found)])
    yield _function("_count(scene: Scene, group: int) -> int", *counts, "return 0")
    yield _function("_find(scene: Scene, group: Group, place: int, key: Long) -> Thing", *finds, "return None")
    if names.has_orders:
        is_friend = f"group == Group.{names.group('friend').upper()}" if "friend" in names.groups else "False"
        yield _function("_is_friend(group: Group) -> bool", f"return {is_friend}")
        orders = {"NONE": NO_OBJECTIVE} | {names.action(a).upper(): a.name.key for a in names.actions.values()}
        lines = []
        for action, key in orders.items():
            if key in names.labels[OBJECTIVE]:
                lines += where([f"action == Action.{action}"], [f"return {names.label(OBJECTIVE, key)}"])
        lines.append(f"return {names.label(OBJECTIVE, None)}")
        yield _function("_objective_of(action: Action) -> ObjectiveLabel", *lines)
