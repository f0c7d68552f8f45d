"""Seeded random brains that use every construct of the language, and timelines of scenes for them.

Values come from short lists, so that ties, exact thresholds, 0 / 0 and 1 / 0 all happen often.
"""

import random
import re
from typing import NamedTuple

CLASSES = ("enemy", "friend")
ACTIONS = ("hit", "stun", "heal", "wait", "pay", "run")
NUMERIC_SENSES = ("hp", "gap", "gold", "x", "y")  # an object may also have `z`, which only `distance` reads
ROLES = ("tank", "healer")
MOODS = ("calm", "afraid", "bold")

_GROUPS = ("self", *CLASSES)
_BEHAVIORS = ("fight", "care", "trade")  # each may `do` those after it
_SEQUENCES = ("raid", "patrol")
_HEDGES = ("NOT", "very", "somewhat", "extremely", "seldom")
_COMPARATORS = ("<", "<=", "=", "!=", ">=", ">", "<", ">")
_TERMS = {"hp": ("low", "mid", "high"), "gap": ("near", "far", "smooth", "lined"), "role": ROLES}
_HEAD = f"""\
actions: {", ".join(ACTIONS)}
sense hp 0..100
  low falling edge 60
  mid trapezoid 20 40 40 80
  high trapezoid 60 60 100 100
sense gap
  near triangle -reach 0 16
  far rising reach 40
  smooth s_curve reach 30
  lined points 0 1, edge share, 50 0
sense role: {", ".join(ROLES)}
sense count
  many rising 1 3"""


def random_brain(seed, *, remembers=True, outputs=False, steering=False):
    """The text of a valid brain. Unless it `remembers`, it has no memory, WHEN, since, elapsed, EVERY or sequence."""
    return _Writer(random.Random(seed), remembers, outputs, steering).brain()


def random_timeline(seed, length=20):
    """(time, scene) pairs. Each scene has objects of its own, which an `id` ties to those of the scenes before it."""
    chance, timeline = random.Random(seed), []
    now = chance.choice([0.0, 0.0, -3.0, 1000.1])
    has_heights = chance.random() < 0.4
    me, groups, next_id = _thing(chance, has_heights), {name: [] for name in CLASSES}, 1
    for _ in range(length):
        me = _changed(chance, me, has_heights)
        for name, things in groups.items():
            things[:] = [_changed(chance, thing, has_heights) for thing in things if chance.random() < 0.88]
            if chance.random() < 0.06:
                things.clear()
            while len(things) < 3 and chance.random() < (0.2 if things else 0.5):
                things.append(_thing(chance, has_heights) | {"id": f"{name} {next_id}"})
                next_id += 1
            if chance.random() < 0.2:
                chance.shuffle(things)
        timeline.append((now, {"self": me} | {name: list(things) for name, things in groups.items()}))
        now += chance.choice([0, 0.1, 0.1, 0.25, 0.5, 0.5, 0.7, 1, 1, 3])
    return timeline


def _thing(chance, has_heights):
    def bars():
        return dict.fromkeys(chance.sample(ACTIONS, chance.choice([0, 0, 0, 1, 2])), "why not")

    return {
        "hp": chance.choice([-5, 0, 20, 30, 40, 60, 100, 120, chance.randint(0, 100), chance.uniform(0, 100)]),
        "gap": chance.choice([0, 0, -1, 2, 8, chance.randint(0, 45), chance.uniform(0, 45)]),
        "gold": chance.choice([0, 0, 1, 2, 3, -8, 0.5]),
        "x": chance.choice([0, 0, 3, chance.uniform(-20, 20)]),
        "y": chance.choice([0, 0, 4, chance.uniform(-20, 20)]),
        "role": chance.choice(ROLES),
        "angry": chance.random() < 0.5,
        "unusable": bars(),
        "immune": bars(),
    } | ({"z": chance.choice([0, 12, -2.5])} if has_heights and chance.random() < 0.7 else {})


def _changed(chance, thing, has_heights):
    fresh = _thing(chance, has_heights)
    return thing | {key: value for key, value in fresh.items() if chance.random() < 0.4}


class _Scope(NamedTuple):
    variables: tuple[str, ...]
    loops: int  # how many more variables ANY, NO and aggregates may bind


class _Derived(NamedTuple):
    name: str
    groups: tuple[str, ...]
    is_condition: bool
    has_terms: bool


_OF_SELF, _OF_TARGET = _Scope(("self",), 2), _Scope(("self", "target", "target"), 2)


class _Writer:
    def __init__(self, chance, remembers, outputs, steering):
        self._chance, self._remembers, self._outputs, self._steering = chance, remembers, outputs, steering
        self._derived = []

    def brain(self):
        """The blocks are shuffled, as a name may be used above its declaration."""
        blocks = [_HEAD, self._numbers(), *self._defines(), self._settings(), self._rules()]
        blocks += [self._behavior(position) for position in range(len(_BEHAVIORS))]
        blocks += [self._replacement() for _ in range(self._pick(0, 0, 1, 2))]
        blocks += [self._memory(), *map(self._sequence, _SEQUENCES)] if self._remembers else []
        blocks += [self._output_lines()] if self._outputs else []
        blocks += [self._field() for _ in range(self._pick(1, 2, 3) if self._steering else 0)]
        self._chance.shuffle(blocks)
        return "\n".join(block for block in blocks if block) + "\n"

    def _pick(self, *options):
        return self._chance.choice(options)

    def _either(self, *makers):
        return self._pick(*makers)()

    def _maybe(self, probability):
        return self._chance.random() < probability

    def _numbers(self):
        lines = [f"number two 2\nnumber fixed {self._pick(0.5, 0.75)}"]
        for name, values, bounds in (
            ("reach", (2, 2.5, 5), "1..6"),
            ("edge", (20, 30), "10..40"),
            ("share", (0.25, 0.5, 0.8), "0..1"),
            ("pause", (0.5, 1, 1.5), "0..4"),
        ):
            lines.append(f"number {name} {self._pick(*values)}{f' WITHIN {bounds}' * self._maybe(0.7)}")
        return "\n".join(lines)

    def _settings(self):
        conjunction = self._pick("", "", "conjunction product", "conjunction mean")
        contribution = self._pick("", "", "contribution 1", "contribution 0.5")
        return "\n".join(filter(None, (conjunction, self._pick("", "", "disjunction sum"), contribution)))

    def _defines(self):
        blocks = []
        for name in ("danger", "worth", "ripe", "tight")[: self._pick(1, 2, 3, 4)]:
            groups = self._pick(_GROUPS, _GROUPS, ("self",), ("enemy",), CLASSES)
            derived = _Derived(name, groups, self._maybe(0.4), self._maybe(0.5))
            for group in groups:
                scope = _Scope(("self", group, group), 1)
                # Alone in brackets, a condition would make the name a condition.
                value = self._condition(scope, 1) if derived.is_condition else self._arithmetic(scope, 2)
                value += " OR gold = 3" * bool(re.fullmatch(r"angry\S*", value))  # or it might pass for a number
                blocks.append(f"define {name}{f'[{group}]' * (group != 'self')} = {value}")
            if derived.has_terms and not derived.is_condition:
                blocks.append(f"sense {name} {self._pick('', '0..50')}\n  small falling 0 reach\n  big rising 1 edge")
            self._derived.append(derived)
        return blocks

    def _memory(self):
        lines = [f"memory mood: {', '.join(MOODS)}", f"memory rage {self._pick(0, 1, 'two')}", "memory mark 0"]
        lines.append(f"sense rage {self._pick('', '0..5')}\n  hot rising 0 3")
        for _ in range(self._pick(2, 3, 4)):
            scope = self._rule_scope("self")
            values = {
                "mood": self._pick(*MOODS),
                "rage": self._pick("rage + 1", "rage / 2", "mark", self._number(scope, 1)),
                "mark": self._pick("rage", "elapsed()", self._number(scope, 2)),
            }
            assignments = ", ".join(
                f"{n} = {values[n]}" for n in self._chance.sample(list(values), self._pick(1, 1, 2))
            )
            lines.append(f"{'ALWAYS' if self._maybe(0.15) else f'WHEN {self._condition(scope, 1)}'} SET {assignments}")
        return "\n".join(lines)

    def _rule_scope(self, target):
        others = self._chance.sample(["enemy", "enemy1", "friend"], self._pick(0, 0, 1, 1, 2))
        variables = tuple(dict.fromkeys(["self", target, *others]))
        return _Scope((*variables, target), min(2, 5 - len(variables)))

    def _weight(self):
        weight = self._pick(0, 0.25, 0.5, 0.5, 0.7, 1, "share", "fixed")
        return f"WITH {weight}" + ("" if isinstance(weight, str) else self._pick("", "", "", " LOCKED", " WITHIN 0..1"))

    def _rules(self):
        lines, choices = [], []
        for position in range(self._pick(2, 3, 4, 6)):
            target = self._pick("self", "enemy", "enemy", "enemy1", "friend")
            scope = self._rule_scope(target)
            condition = "" if self._maybe(0.15) else self._condition(scope, 2)
            of_objects = re.sub(r"(count|(mean|min|max) \w+)\[", "", condition)
            read = tuple(each for each in scope.variables if each in ("self", target) or f"[{each}]" in of_objects)
            named = _BEHAVIORS + _SEQUENCES * 2 * self._remembers
            choice = self._pick(*named) if self._maybe(0.7) else self._action(scope._replace(variables=read))
            choices.append((choice.partition("(")[0] if "=" in choice or self._maybe(0.5) else choice, target))
            options = [self._weight()] + ["DISTINCT"] * self._maybe(0.25) + [f'AS "r{position}"'] * self._maybe(0.2)
            options += ["URGENT"] * (self._remembers and self._maybe(0.25)) + self._cooldown(_OF_SELF)
            conclusion = ("({})" if condition and self._maybe(0.25) else "{}").format(f"{choice}[{target}]")
            lines.append(" ".join([f"IF {condition} THEN" if condition else "ALWAYS", conclusion, *options]))
        if self._maybe(0.6):
            choice = self._pick("wait", *_BEHAVIORS, *_SEQUENCES * self._remembers)
            lines.append(" ".join([f"OTHERWISE {choice}[{self._pick(*_GROUPS)}]", *self._cooldown(_OF_SELF)]))
        for _ in range(self._pick(0, 1, 2, 3)):
            choice, target = self._pick(*choices)
            opening = "ALWAYS" if self._maybe(0.15) else f"IF {self._condition(self._rule_scope(target), 1)} THEN"
            line = f"{opening} {self._pick('prefer', 'avoid')} {choice}[{target}] {self._weight()}"
            lines.append(line + " DISTINCT" * self._maybe(0.15))
        self._chance.shuffle(lines)
        return "\n".join(lines)

    def _action(self, scope):
        name = self._pick(*ACTIONS)
        if name == "pay":
            more = self._pick("", "", ", coin silver", f", tip = {self._number(scope, 0)}")
            return f"pay(amount = {self._arithmetic(scope, 1)}{more})"
        return name + (self._pick("", "(level 7)", "(level two, school holy)", "(level reach)") * (name == "heal"))

    def _seconds(self, scope):
        return self._pick("0.3", "1", "2", "pause", "0", f"gold[{self._pick(*scope.variables)}] / gap")

    def _cooldown(self, scope):
        return [f"EVERY {self._seconds(scope)}"] if self._remembers and self._maybe(0.25) else []

    def _step(self, callees, precondition_share):
        calls = callees and self._maybe(0.25)
        words = [f"do {self._pick(*callees)}" if calls else self._action(_OF_TARGET), *self._cooldown(_OF_TARGET)]
        return " ".join(words + [f"IF {self._condition(_OF_TARGET, 1)}"] * self._maybe(precondition_share))

    def _behavior(self, position):
        steps = (self._step(_BEHAVIORS[position + 1 :], 0.55) for _ in range(self._pick(1, 2, 3)))
        return "\n  ".join([f"behavior {_BEHAVIORS[position]}", *steps])

    def _sequence(self, name):
        lines = [f"sequence {name}"]
        for _ in range(self._pick(1, 2, 3, 4)):
            lasting = [f"FOR {self._seconds(_OF_TARGET)}"] * self._maybe(0.4)
            lasting += [f"UNTIL {self._condition(_OF_TARGET, 1)}"] * self._maybe(0.3)
            lines.append(" ".join([self._step(_BEHAVIORS, 0.2), *lasting]))
        return "\n  ".join(lines)

    def _replacement(self):
        replaced = self._pick("ANY", "hit", "heal(level 7), wait", "heal, pay")
        return f"replace {replaced} WITH {self._step((), 1)}"

    def _output_lines(self):
        lines = ["output fear 0..10 samples 20 default 1\n  none falling 0 reach\n  much triangle reach 8 10"]
        lines.append(f"output pace\n  slow constant {self._pick(2, 'reach')}\n  even linear 3 + 0.5 * gold")
        lines.append(f"  fast linear {self._number(_OF_SELF, 2)}")
        for setting in ("fear IS none", "fear IS much AND pace IS fast", "pace IS slow", "(pace IS even)"):
            weight = self._pick(1, 0.5, "share")
            lines.append(f"IF {self._condition(self._rule_scope('self'), 1)} THEN {setting} WITH {weight}")
        return "\n".join(lines)

    def _field(self):
        def amount():
            computed = (f"2 * {self._pick('fear', 'pace')}",) * 2 * self._outputs
            return self._pick(1, 5, "reach", "2 * gap[target]", f"1 * ({self._number(_OF_TARGET, 1)})", *computed)

        words = ["steer", self._pick("toward", "away from"), self._pick(*CLASSES), f"spread {amount()}"]
        words += [f"{option} {amount()}" for option in ("radius", "strength") if self._maybe(0.7)]
        return " ".join(words + [f"IF {self._condition(_OF_TARGET, 1)}"] * self._maybe(0.5))

    def _inside(self, scope):
        """A new variable, and the scope inside its brackets."""
        variable = f"{self._pick(*CLASSES)}{4 + scope.loops}"
        return variable, _Scope((*scope.variables, variable, variable, variable), scope.loops - 1)

    def _own(self, variable, is_wanted):
        """The derived senses that an object has."""
        groups = set(_GROUPS if variable == "target" else [variable.rstrip("0123456789")])
        return [each.name for each in self._derived if groups <= set(each.groups) and is_wanted(each)]

    def _reading(self, sense, variable):
        return sense if variable == "self" and self._maybe(0.8) else f"{sense}[{variable}]"

    def _condition(self, scope, depth):
        if depth <= 0 or self._maybe(0.35):
            return self._clause(scope, depth)
        form = self._pick("{} AND {}", "{} AND {}", "({} OR {})", "({} OR {})", "NOT ({})", "({} AND {}) AND {}")
        return form.format(*(self._condition(scope, depth - 1) for _ in range(form.count("{}"))))

    def _clause(self, scope, depth):
        variable, hedges = self._pick(*scope.variables), self._chance.choices(_HEDGES, k=self._pick(0, 0, 0, 1, 1, 2))
        terms = [(self._reading(sense, variable), each) for sense, each in _TERMS.items()]
        for name in self._own(variable, lambda each: each.has_terms and not each.is_condition):
            terms += [(self._reading(name, variable), ("small", "big"))] * 2
        terms += [("mood", MOODS), ("rage", ("hot",))] * self._remembers
        terms.append(self._pick(("count[enemy]", ("many",)), ("mean hp[friend]", _TERMS["hp"])))

        def term():
            subject, names = self._pick(*terms)
            return " ".join([subject, "IS", *hedges, self._pick(*names)])

        def flag():
            name = self._pick("angry", *self._own(variable, lambda each: each.is_condition) * 2)
            return self._pick("", "", "NOT ") + self._reading(name, variable)

        def comparison():
            return f"{self._number(scope, depth + 1)} {self._pick(*_COMPARATORS)} {self._number(scope, 0)}"

        def exists():
            bound, inner = self._inside(scope)
            return f"{self._pick('ANY', 'NO')} {bound} ({self._condition(inner, depth - 1)})"

        return self._either(term, term, term, flag, comparison, comparison, *[exists] * (scope.loops > 0))

    def _number(self, scope, depth):
        if depth <= 0 or self._maybe(0.3):
            return self._atom(scope)

        def call():
            function, count = self._pick(("min", 2), ("max", 2), ("max", 3), ("abs", 1), ("sqrt", 1), ("clamp", 3))
            return f"{function}({', '.join(self._number(scope, depth - 1) for _ in range(count))})"

        def over():
            (bound, inner), kind = self._inside(scope), self._pick("count", "count", "sum", "mean", "min", "max")
            if kind == "count":
                return f"count {bound} ({self._condition(inner, depth - 1)})"
            only = f" IF {self._condition(inner, depth - 2)}" * self._maybe(0.5)
            return f"{kind} {bound} ({self._number(inner, depth - 1)}{only})"

        def arithmetic():
            return f"({self._arithmetic(scope, depth)})"

        def degree():
            return f"({self._condition(scope, depth - 2)})"

        return self._either(arithmetic, arithmetic, call, degree, *[over] * 2 * (scope.loops > 0))

    def _arithmetic(self, scope, depth):
        form = self._pick(
            *("{} + {}", "{} - {}", "{} * {}", "{} / {}", "{} / {}", "{} - {} * {}", "{} / {} / {}", "-{} + {}"),
            *("{} ^ 2", "-{} ^ 0.5", "{} ^ -1", "{} ^ gold", "2 * NOT {}"),
        )
        return form.format(*(self._number(scope, depth - 1) for _ in range(form.count("{}"))))

    def _atom(self, scope):
        variable, group = self._pick(*scope.variables), self._pick(*CLASSES)

        def literal():
            return self._pick("0", "1", "2", "0.5", "3", "40", "(-8)", "two", "reach", "edge")

        def sense():
            return self._reading(self._pick("hp", "gap", "gold", "gold", *self._own(variable, bool) * 2), variable)

        def of_class():
            name = self._pick("hp", "gold", *self._own(group, lambda each: not each.is_condition))
            return self._pick(f"count[{group}]", f"{self._pick('mean', 'min', 'max')} {name}[{group}]")

        def distance():
            return f"distance({self._pick('self', *scope.variables)}, {variable})"

        def remembered():
            timed = self._pick(*ACTIONS, *_BEHAVIORS, *_SEQUENCES)
            return self._pick("rage", "mark", "elapsed()", f"since({timed})", f"since({timed})")

        return self._either(
            literal, literal, sense, sense, sense, of_class, distance, *[remembered] * 2 * self._remembers
        )
