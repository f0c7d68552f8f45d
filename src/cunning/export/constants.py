"""The tables of an export: its brains' settings, weights, rewards and Q-values."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from cunning.agent.learning.exported_state import HEADER_SIZE, measure_id, parameter_ids
from cunning.agent.learning.q_tables import QTable
from cunning.agent.learning.reward_models import MAX_OPEN_MODELS
from cunning.agent.learning.rewards import PLAIN_MEASURE
from cunning.agent.learning.rule_similarity import features_of
from cunning.base.errors import CunningError
from cunning.base.names import fold
from cunning.export.memory_code import SNAPSHOT_HEAD, id_of
from cunning.export.program import Constant, Value
from cunning.export.team_names import TeamNames
from cunning.language.expressions import Name
from cunning.language.limits import MAX_VARIABLES
from cunning.language.model import BrainModel
from cunning.language.rules import Rule

MAX_VALUES = 1_000_000  # of Q-tables; their source is then some 20 MB


def measures_of(brains: Sequence[BrainModel]) -> dict[str, str]:
    learners = [brain for brain in brains if not brain.q]
    measures = {key: name.text for brain in learners for key, name in brain.measures.items()}
    if not measures or not all(brain.rewards for brain in learners):
        measures[PLAIN_MEASURE] = PLAIN_MEASURE
    return measures


def constants_of(brains: Sequence[BrainModel], names: TeamNames, degrees: int) -> dict[str, Constant]:
    measures, parameters = list(measures_of(brains)), sum(len(brain.parameters) for brain in brains)
    snapshot_sizes = [SNAPSHOT_HEAD + 2 * (len(brain.memories) + len(brain.timers)) for brain in brains]
    sizes = {
        "STATE_SIZE": HEADER_SIZE + 3 * (len(measures) + max(len(brain.parameters) for brain in brains)),
        "SNAPSHOT_SIZE": max(snapshot_sizes),
        "PARAMETERS": parameters,
        "MAX_PARAMETERS": max(parameters, 1),
        "MEASURES": len(measures),
        "MAX_MODELS": MAX_OPEN_MODELS,
        "MAX_START_TOTALS": MAX_OPEN_MODELS * len(measures),
        "MAX_DEGREES": degrees,
        "MAX_DERIVED": max(sum(group == "self" for _, group in brain.defines) for brain in brains),
        "MAX_VARIABLES": MAX_VARIABLES,
        "TIMERS": max(len(brain.timers) for brain in brains),
        "COORDINATOR": len(brains) - 1,
    }
    return {name: Constant("int", size) for name, size in sizes.items()} | {
        "FIRST_RULES": _table("int", accumulate((len(brain.all_rules) for brain in brains), initial=0)),
        "CONTRIBUTIONS": _table("float", (brain.contribution for brain in brains)),
        "COMMITMENTS": _table("float", (brain.commitment for brain in brains)),
        "COMMITMENT_SECONDS": _table("float", (brain.commitment_seconds for brain in brains)),
        "VARIETIES": _table("float", (brain.variety for brain in brains)),
        "MAY_LEARN": _table("bool", (not brain.q for brain in brains)),
        "SNAPSHOT_SIZES": _table("int", snapshot_sizes),
        "BRAIN_IDS": _table("float", (id_of(fold(brain.path.stem)) for brain in brains)),
        "VERSION_IDS": _table("float", map(_version_id, brains)),
        **_parameter_tables(brains),
        **_rule_tables(brains, names),
        **_reward_tables(brains, measures),
        **_q_tables(brains),
    }


def _version_id(brain: BrainModel) -> float:
    """It changes with whatever a snapshot knows by position: the rules, the sequences' steps and a Q-brain's state."""
    stages = (f"{key} {stage.line.action.key}" for key, each in brain.behaviors.items() for stage in each.stages)
    choices = (f"{rule.conclusion.key} {rule.target} {' '.join(map(str, rule.variables))}" for rule in brain.rules)
    return id_of(fold("\n".join([*choices, *stages, *(part.text for part in (brain.q.parts if brain.q else ()))])))


def _parameter_tables(brains: Sequence[BrainModel]) -> dict[str, Constant]:
    parameters = [each for brain in brains for each in brain.parameters]
    traits: dict[object, int] = {}  # behaviors and clauses; rules that share one are perturbed alike
    trait_ids = [[traits.setdefault(trait, len(traits)) for trait in features_of(each)] for each in parameters]
    return {
        "FIRST_PARAMETERS": _table("int", accumulate((len(brain.parameters) for brain in brains), initial=0)),
        "WEIGHTS": _table("float", (each.value for each in parameters)),
        "MIN_WEIGHTS": _table("float", (each.bounds[0] for each in parameters)),
        "MAX_WEIGHTS": _table("float", (each.bounds[1] for each in parameters)),
        "IS_NAMED_NUMBER": _table("bool", (not isinstance(each, Rule) for each in parameters)),
        "PARAMETER_IDS": _table("int", (number for brain in brains for number in parameter_ids(brain.parameters))),
        "FIRST_TRAITS": _table("int", accumulate(map(len, trait_ids), initial=0)),
        "TRAITS": _table("int", (trait for each in trait_ids for trait in each)),
    }


def _rule_tables(brains: Sequence[BrainModel], names: TeamNames) -> dict[str, Constant]:
    rules, slots, first = [rule for brain in brains for rule in brain.all_rules], list[int](), 0
    for brain in brains:
        own = {parameter: slot for slot, parameter in enumerate(brain.parameters, start=first)}
        slots += (own[brain.parameter_of(rule)] for rule in brain.all_rules)
        first += len(own)
    behaviors, groups = ({key: at for at, key in enumerate(keys, start=1)} for keys in (names.behaviors, names.groups))
    return {
        "SLOTS": _table("int", slots),
        "IS_FALLBACK": _table("bool", (rule.fallback for rule in rules)),
        "IS_URGENT": _table("bool", (rule.urgent for rule in rules)),
        "LINES": _table("int", (rule.place.line for rule in rules)),
        "MAX_EVIDENCE": _table("float", (most for brain in brains for most in _most_evidence(brain))),
        "RULE_BEHAVIORS": _table("int", (behaviors.get(rule.conclusion.key, 0) for rule in rules)),
        "RULE_GROUPS": _table("int", (groups[rule.target.group.key] for rule in rules)),
    }


def _most_evidence(brain: BrainModel) -> Iterator[float]:
    """For each rule, a bound on what `prefer` rules can add to its score."""
    totals = defaultdict[tuple[Name, Name], float](float)
    for rule in brain.evidence:
        totals[rule.conclusion.name, rule.target.group] += rule.bounds[1] * (rule.evidence > 0)
    return (totals[rule.conclusion.name, rule.target.group] for rule in brain.all_rules)


def _reward_tables(brains: Sequence[BrainModel], measures: list[str]) -> dict[str, Constant]:
    rewards = {(0.0,) * (len(measures) + 1): 0}  # the first is that of a rule with no reward
    own = (_reward_factors(brain, rule, measures) for brain in brains for rule in brain.all_rules)
    by_rule = [rewards.setdefault((*factors, 1.0), len(rewards)) if factors else 0 for factors in own]
    return {
        "RULE_REWARDS": _table("int", by_rule),
        "REWARD_FACTORS": _table("float", (factor for each in rewards for factor in each[: len(measures) + 1])),
        "MEASURE_IDS": _table("int", map(measure_id, measures)),
        "IS_SIGNED": _table("bool", (measure == PLAIN_MEASURE for measure in measures)),
    }


def _table(kind: str, values: Iterable[Value]) -> Constant:
    """C has no empty arrays."""
    convert = {"int": int, "float": float, "bool": bool}[kind]
    return Constant(kind, [convert(value) for value in values] or [convert()])


def _reward_factors(brain: BrainModel, rule: Rule, measures: list[str]) -> list[float]:
    """The constant of its reward, and each measure's factor."""
    if not brain.rewards:
        return [0.0, *(float(measure == PLAIN_MEASURE) for measure in measures)]
    for reward in brain.rewards:
        if rule.conclusion.name in reward.behaviors:
            return [reward.constant, *(sum(f for name, f in reward.factors if name.key == key) for key in measures)]
    return []


def _q_tables(brains: Sequence[BrainModel]) -> dict[str, Constant]:
    width = max((len(brain.q.columns) for brain in brains if brain.q), default=1)
    states, values, first_rows = list[int](), list[float](), [0]
    for brain in brains:
        if q := brain.q:
            table = QTable(q).load(q.table)
            if not len(table.rows):
                message = f"{brain.table_path.name} is missing or has no rows; train this Q-brain first"
                raise CunningError(message, q.place)
            if (count := (len(states) + len(table.rows)) * width) > MAX_VALUES:
                raise CunningError(f"its {count:,} Q-values are over an export's limit of {MAX_VALUES:,}", q.place)
            for state, own in sorted(zip(table.rows[:, 0].tolist(), table.values.tolist(), strict=True)):
                states.append(state)
                values += own + [0.0] * (width - len(own))
        first_rows.append(len(states))
    return {
        "TABLE_WIDTH": Constant("int", width),
        "HOLDS": _table("float", (brain.q.hold if brain.q else 0 for brain in brains)),
        "TEMPERATURES": _table("float", (brain.q.last_temperature if brain.q else 0 for brain in brains)),
        "FIRST_ROWS": _table("int", first_rows),
        "TABLE_STATES": _table("int", states),
        "TABLE_VALUES": _table("float", values),
    }
