"""The tables of an export: its brains' settings, weights, rewards and Q-values."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from cunning.agent.learning.exported_state import HEADER_SIZE, measure_id, parameter_ids
from cunning.agent.learning.q_tables import QTable
from cunning.agent.learning.reward_models import MAX_OPEN_MODELS
from cunning.agent.learning.rewards import PLAIN_MEASURE
from cunning.base.errors import CunningError
from cunning.export.program import Constant, Value
from cunning.language.expressions import conjuncts
from cunning.language.model import BrainModel, Rule

MAX_VALUES = 1_000_000  # of Q-tables; their source is then some 20 MB


def measures_of(brains: Sequence[BrainModel]) -> dict[str, str]:
    learners = [brain for brain in brains if not brain.q]
    measures = {key: name.text for brain in learners for key, name in brain.measures.items()}
    if not measures or not all(brain.rewards for brain in learners):
        measures[PLAIN_MEASURE] = PLAIN_MEASURE
    return measures


def constants_of(brains: Sequence[BrainModel], degrees: int) -> dict[str, Constant]:
    rules, measures = [rule for brain in brains for rule in brain.all_rules], list(measures_of(brains))
    max_rules = max(len(brain.all_rules) for brain in brains)
    sizes = {
        "STATE_SIZE": HEADER_SIZE + 3 * (len(measures) + max_rules),
        "RULES": len(rules),
        "MAX_RULES": max(len(rules), 1),
        "MEASURES": len(measures),
        "MAX_MODELS": MAX_OPEN_MODELS,
        "MAX_START_TOTALS": MAX_OPEN_MODELS * len(measures),
        "MAX_DEGREES": degrees,
        "COORDINATOR": len(brains) - 1,
    }
    rewards = {(0.0,) * (len(measures) + 1): 0}  # the first is that of a rule with no reward
    own = (_reward_factors(brain, rule, measures) for brain in brains for rule in brain.all_rules)
    by_rule = [rewards.setdefault((*factors, 1.0), len(rewards)) if factors else 0 for factors in own]
    traits: dict[object, int] = {}  # behaviors and clauses; rules that share one are perturbed alike
    trait_ids = [
        [traits.setdefault(t, len(traits)) for t in (r.conclusion.key, *conjuncts(r.condition))] for r in rules
    ]
    return {name: Constant("int", size) for name, size in sizes.items()} | {
        "FIRST_RULES": _table("int", accumulate((len(brain.all_rules) for brain in brains), initial=0)),
        "CONTRIBUTIONS": _table("float", (brain.contribution for brain in brains)),
        "COMMITMENTS": _table("float", (brain.commitment for brain in brains)),
        "COMMITMENT_SECONDS": _table("float", (brain.commitment_seconds for brain in brains)),
        "VARIETIES": _table("float", (brain.variety for brain in brains)),
        "MAY_LEARN": _table("bool", (not brain.q for brain in brains)),
        "WEIGHTS": _table("float", (rule.weight for rule in rules)),
        "MIN_WEIGHTS": _table("float", (rule.bounds[0] for rule in rules)),
        "MAX_WEIGHTS": _table("float", (rule.bounds[1] for rule in rules)),
        "IS_FALLBACK": _table("bool", (rule.fallback for rule in rules)),
        "LINES": _table("int", (rule.place.line for rule in rules)),
        "RULE_IDS": _table("int", (number for brain in brains for number in parameter_ids(brain.all_rules))),
        "FIRST_TRAITS": _table("int", accumulate(map(len, trait_ids), initial=0)),
        "TRAITS": _table("int", (trait for each in trait_ids for trait in each)),
        "RULE_REWARDS": _table("int", by_rule),
        "REWARD_FACTORS": _table("float", (factor for each in rewards for factor in each[: len(measures) + 1])),
        "MEASURE_IDS": _table("int", map(measure_id, measures)),
        "IS_SIGNED": _table("bool", (measure == PLAIN_MEASURE for measure in measures)),
        **_q_tables(brains),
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
