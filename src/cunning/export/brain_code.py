"""The code of one brain, in its parts."""

from cunning.export.behavior_code import BehaviorCode
from cunning.export.brain_context import BrainContext
from cunning.export.conditions import Conditions
from cunning.export.matches import Matches
from cunning.export.memory_code import MemoryCode
from cunning.export.output_code import OutputCode
from cunning.export.rule_code import RuleCode


class BrainCode:
    def __init__(self, brain: BrainContext) -> None:
        conditions = Conditions(brain)
        matches = Matches(brain, conditions)
        self.rules = RuleCode(brain, conditions, matches)
        self.behaviors = BehaviorCode(brain, conditions, matches)
        self.outputs = OutputCode(brain, conditions, self.rules)
        self.memory = MemoryCode(brain, conditions, matches)
