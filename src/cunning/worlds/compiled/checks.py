"""Helpers that the worlds share to check a team, and to serve a member that is driven from outside."""

from collections.abc import Sequence

from cunning.agent.team import Team
from cunning.base.errors import CunningError, Problems
from cunning.base.names import fold, suggestion
from cunning.language.vocabulary import OfferedSense, Vocabulary, check_vocabulary
from cunning.worlds.contract import MemberSpec


def check_plain_team(team: Team, world: str, max_members: int, vocabulary: Vocabulary, problems: Problems) -> None:
    """For a world whose members are all of one kind."""
    if len(team.members) > max_members:
        problems.error(f"the {world} takes at most {max_members} members a side", team.members[max_members].place)
    if team.data:
        problems.error(f"the {world} takes no data from a team; give your own file with --map", team.world_place)
    for member in team.members:
        if member.kind:
            problems.error(f"the {world} has no classes; leave this out", member.place)
    for brain in team.brains:
        check_vocabulary(brain, vocabulary, problems, coordinates=brain is team.coordinator)


def friends_and_enemies(sides: Sequence[int], member: int) -> tuple[list[int], list[int]]:
    friends = [other for other, side in enumerate(sides) if side == sides[member] and other != member]
    return friends, [other for other, side in enumerate(sides) if side != sides[member]]


def decode_sense(sense: OfferedSense, value: float) -> str | bool | float:
    """Kernels hold every sense as a float. A scene shows labels and flags as what they are."""
    if sense.kind == "label":
        return sense.labels[int(value)]
    return bool(value) if sense.kind == "flag" else float(value)


def spec_of(specs: Sequence[MemberSpec], member: int) -> MemberSpec:
    if not 0 <= member < len(specs):
        raise CunningError(f"there is no member {member}; they count from 0 to {len(specs) - 1}")
    return specs[member]


def action_key(specs: Sequence[MemberSpec], member: int, action: str | None) -> str | None:
    """The action's folded name. Raises if the member has no such action."""
    actions = spec_of(specs, member).vocabulary.actions
    if action is not None and fold(action) not in actions:
        raise CunningError(f"member {member} has no action '{action}'{suggestion(action, actions.values())}")
    return None if action is None else fold(action)
