"""The grammar of rules, the steps of a behavior, and replacements."""

from pathlib import Path

from cunning.base.errors import CunningError
from cunning.base.names import fold
from cunning.language.cursor import Cursor
from cunning.language.expressions import ALWAYS, Expression, Name, free_variables
from cunning.language.model import Action, Replacement, Rule, Step
from cunning.language.parse_expressions import implied_self, parse_bracketed_variable, parse_expression

_MIN_OUTPUT_WEIGHT = 0.001
_OPTIONS = ("WITH", "LOCKED", "WITHIN", "DISTINCT", "AS")


def parse_rule(cursor: Cursor, source: Path) -> Rule:
    place, opening = cursor.place(), cursor.take().key
    condition: Expression = ALWAYS
    if opening == "if":
        condition = parse_expression(cursor)
        if not cursor.accept("then"):
            raise cursor.unexpected("AND, OR or THEN", ["THEN", "AND", "OR", "IS"])
    settings = _settings(cursor)
    if settings and opening == "otherwise":
        raise CunningError(f"an output has no fallback; write 'default' on the line of {settings[0][0]}", place)
    conclusion = _as_action(settings) if settings else parse_action(cursor)
    target = None if settings else parse_bracketed_variable(cursor)
    if target is None and not settings and (others := free_variables(condition)):
        name = conclusion.name
        raise CunningError(
            f"a rule that speaks of {others[0]} must write its target: {name}[{others[0]}] or {name}[self]", name.place
        )
    weight, span = 1.0, (cursor.previous.end, cursor.previous.end)
    bounds, rule_name = (0.0, 1.0), None
    seen: set[str] = set()
    while (option := cursor.peek().key.upper()) in _OPTIONS:
        if option in seen:
            raise CunningError(f"{option} stands twice in this rule", cursor.place())
        seen.add(option)
        cursor.take()
        if option == "WITH":
            start = cursor.peek().start
            weight = cursor.number("a weight", 0, 1)
            span = (start, cursor.previous.end)
        elif option == "WITHIN":
            bounds = parse_range(cursor, "a weight's bound", 0, 1)
        elif option == "AS":
            rule_name = cursor.take().text if cursor.peek().kind == "name" else cursor.text("the rule's name")
    if not settings and cursor.peek().key in ("=", "and"):
        advice = (
            "to set an output, give it a constant term and use IS"
            if cursor.peek().key == "="
            else "write a rule for each"
        )
        raise CunningError(f"a rule chooses one action; {advice}", cursor.place())
    cursor.finish(_OPTIONS)
    if opening == "otherwise" and seen - {"AS"}:
        raise CunningError("a fallback has no weight; write ALWAYS for a rule that competes", place)
    if settings and "WITHIN" not in seen:
        # A rule of weight 0 never fires, so learning could otherwise leave the output with no value.
        bounds = (min(weight, _MIN_OUTPUT_WEIGHT), 1.0)
    if not bounds[0] <= weight <= bounds[1]:
        raise CunningError(f"the weight {weight:g} lies outside its bounds {bounds[0]:g}..{bounds[1]:g}", place)
    if "LOCKED" in seen or opening == "otherwise":
        bounds = (weight, weight)
    return Rule(
        place,
        source,
        condition,
        conclusion,
        target or implied_self(conclusion.name),
        weight,
        span,
        bounds,
        rule_name or None,
        distinct="DISTINCT" in seen,
        fallback=opening == "otherwise",
        settings=settings,
    )


def parse_step(cursor: Cursor) -> Step:
    action = parse_action(cursor)
    if cursor.peek().key == "[":
        raise CunningError(
            "an action in a behavior or replacement takes the rule's target; drop the brackets", cursor.place()
        )
    if cursor.accept("if"):
        precondition = parse_expression(cursor)
        cursor.finish(["AND", "OR", "IS"])
        return Step(action, precondition)
    if cursor.peek().kind == "name":
        raise cursor.space_in_name_error(action.name, ", or put IF before a precondition")
    cursor.finish()
    return Step(action)


def parse_replacement(cursor: Cursor) -> Replacement:
    place, actions = cursor.place(cursor.previous), []
    if not (cursor.peek(1).key == "with" and cursor.accept("any")):
        actions.append(parse_action(cursor))
        while cursor.accept(","):
            actions.append(parse_action(cursor))
    cursor.expect("WITH", "before the action to take instead")
    return Replacement(place, tuple(actions), parse_step(cursor))


def parse_range(cursor: Cursor, what: str, *limits: float) -> tuple[float, float]:
    place = cursor.place()
    low = cursor.number(what, *limits)
    cursor.expect("..", "between the ends of a range, as in 0..100")
    high = cursor.number(what, *limits)
    if low > high:
        raise CunningError(f"this range runs backwards; write {high:g}..{low:g}", place)
    return low, high


def _settings(cursor: Cursor) -> tuple[tuple[Name, Name], ...]:
    """The outputs that a rule sets, as in `aggression IS high AND caution IS low`. Empty if it chooses an action."""
    settings: list[tuple[Name, Name]] = []
    while cursor.accept("and") if settings else cursor.peek(1).key == "is":
        output = cursor.name("an output")
        cursor.expect("IS", "and a term: a rule sets outputs or chooses an action, not both")
        settings.append((output, cursor.name(f"a term of {output}")))
    return tuple(settings)


def _as_action(settings: tuple[tuple[Name, Name], ...]) -> Action:
    """So that every rule has a conclusion to be shown and compared by."""
    text = " AND ".join(f"{output} IS {term}" for output, term in settings)
    return Action(Name(fold(text), text, settings[0][0].place))


def parse_action(cursor: Cursor) -> Action:
    name = cursor.name("a behavior or an action")
    arguments: dict[Name, float | str] = {}
    if cursor.accept("("):
        while not arguments or cursor.accept(","):
            argument = cursor.name("an argument, as in heal(level 7)")
            if argument in arguments:
                raise CunningError(f"the argument '{argument}' stands twice", argument.place)
            arguments[argument] = parse_argument_value(cursor, argument)
        cursor.expect(")", "after the arguments")
    return Action(name, tuple(arguments.items()))


def parse_argument_value(cursor: Cursor, argument: Name) -> float | str:
    if cursor.peek().kind == "text":
        return cursor.text("a value")
    if cursor.peek().key == ")":
        raise CunningError(
            f"an argument needs a value, as in heal(level 7); for a target, write [{argument}]", argument.place
        )
    if not cursor.at_number():
        return cursor.name(f"a value for {argument}, as in heal(level 7)").text
    number = cursor.number("a value")
    return int(number) if number.is_integer() else number
