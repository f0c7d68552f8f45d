"""What the runtime expects of the code that is generated for each brain, and of each language."""

from collections.abc import Callable
from typing import Any, TypeAlias

Action: TypeAlias = Any
Behavior: TypeAlias = Any
Brain: TypeAlias = Any
Group: TypeAlias = Any
Measure: TypeAlias = Any
ObjectiveLabel: TypeAlias = Any
Outputs: TypeAlias = Any
Scene: TypeAlias = Any
Thing: TypeAlias = Any
Long = int  # 64 bits

HAS_CHOICES: bool  # of a Q-brain
HAS_COMMITMENT: bool
HAS_LEARNING: bool
HAS_ORDERS: bool
HAS_OUTPUTS: bool
HAS_VARIETY: bool

COORDINATOR: int
MEASURES: int
MAX_MODELS: int
RULES: int
TABLE_WIDTH: int

# By brain
COMMITMENTS: list[float]
COMMITMENT_SECONDS: list[float]
CONTRIBUTIONS: list[float]
FIRST_ROWS: list[int]
FIRST_RULES: list[int]
HOLDS: list[float]
MAY_LEARN: list[bool]
TEMPERATURES: list[float]
VARIETIES: list[float]

# By rule
FIRST_TRAITS: list[int]
IS_FALLBACK: list[bool]
MIN_WEIGHTS: list[float]
RULE_REWARDS: list[int]
LINES: list[int]
MAX_WEIGHTS: list[float]
RULE_IDS: list[int]
WEIGHTS: list[float]

ACTION_NAMES: list[str]
IS_SIGNED: list[bool]
REWARD_FACTORS: list[float]
MEASURE_IDS: list[int]
TABLE_STATES: list[int]
TABLE_VALUES: list[float]
TRAITS: list[int]

_count: Callable[[Scene, int], int]
_find: Callable[[Scene, Group, int, Long], Thing]
_first_action: Callable[[Any, Scene, Behavior, Thing], Action]
_height: Callable[[Any, int, float], float]
_is_friend: Callable[[Group], bool]
_objective_of: Callable[[Action], ObjectiveLabel]
_offer_choices: Callable[[Any, Scene], None]
_offer_rules: Callable[[Any, Scene], None]
_sum_fields: Callable[[Any, Scene], None]
_set_outputs: Callable[[Any, Scene], None]
_state_of: Callable[[Any, Scene], int]

# Each printer supplies these. The last three are SplitMix64, as in `base.kernel.random`.
crisp: Callable[[bool], float]
is_number: Callable[[float], bool]  # it is not NaN
to_long: Callable[[float], Long]
next_key: Callable[[Long], Long]
fraction: Callable[[Long], float]
sub_key: Callable[[Long, Long], Long]
