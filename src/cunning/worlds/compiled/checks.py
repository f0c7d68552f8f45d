"""What the worlds check alike of a team, and of a member that is driven from outside."""

from collections.abc import Sequence

from cunning.agent.team import Team
from cunning.base.errors import CunningError, Problems
from cunning.base.names import fold, suggestion
from cunning.language.vocabulary import Vocabulary, check_vocabulary
from cunning.worlds.contract import MemberSpec


def check_plain_team(team: Team, world: str, most: int, vocabulary: Vocabulary, problems: Problems) -> None:
    """For a world whose members are all of one kind."""
    if len(team.members) > most:
        problems.error(f"the {world} takes at most {most} members a side", team.members[most].place)
    if team.data:
        problems.error(f"the {world} takes no data from a team; give your own file with --map", team.world_place)
    for member in (member for member in team.members if member.kind):
        problems.error(f"the {world} has no classes; leave this out", member.place)
    for brain in team.brains:
        check_vocabulary(brain, vocabulary, problems, coordinates=brain is team.coordinator)


def friends_and_enemies(sides: Sequence[int], member: int) -> tuple[list[int], list[int]]:
    friends = [other for other, side in enumerate(sides) if side == sides[member] and other != member]
    return friends, [other for other, side in enumerate(sides) if side != sides[member]]


def spec_of(specs: Sequence[MemberSpec], member: int) -> MemberSpec:
    if not 0 <= member < len(specs):
        raise CunningError(f"there is no member {member}; they count from 0 to {len(specs) - 1}")
    return specs[member]


def action_key(specs: Sequence[MemberSpec], member: int, action: str | None) -> str | None:
    """Of an action that the member has."""
    actions = spec_of(specs, member).vocabulary.actions
    if action is not None and fold(action) not in actions:
        raise CunningError(f"member {member} has no action '{action}'{suggestion(action, actions.values())}")
    return None if action is None else fold(action)
