"""The grammar of senses, outputs, rewards and fields."""

from cunning.base.errors import CunningError
from cunning.language.cursor import Cursor
from cunning.language.expressions import ALWAYS
from cunning.language.limits import MAX_SAMPLES
from cunning.language.model import Output, Reward, Sense, Steering
from cunning.language.parse_expressions import parse_expression
from cunning.language.parse_rules import parse_range
from cunning.language.parse_terms import parse_sum

_OUTPUT_OPTIONS = {
    "by": ("centroid", "maximum", "average"),
    "aggregation": ("maximum", "sum", "total"),
    "implication": ("minimum", "product"),
    "default": (),
    "samples": (),
}


def parse_sense_body(cursor: Cursor, sense: Sense) -> None:
    """What follows the name: a range, labels, or nothing."""
    if cursor.accept(":"):
        sense.kind = "label"
        for label in cursor.names("a label"):
            if sense.labels.setdefault(label.key, label) is not label:
                raise CunningError(f"the label '{label}' stands twice", label.place)
    elif cursor.at_number():
        sense.low, sense.high = parse_range(cursor, "the end of a range")
    elif cursor.peek().kind == "name":
        raise cursor.space_in_name_error(sense.name, ", or put a colon before labels")
    cursor.finish()


def parse_output_body(cursor: Cursor, output: Output) -> None:
    if cursor.at_number():
        output.low, output.high = parse_range(cursor, "the end of a range")
    remaining = dict(_OUTPUT_OPTIONS)
    while cursor.peek().key in remaining:
        option, place = cursor.take().key, cursor.place()
        choices = remaining.pop(option)
        if option == "default":
            output.default = cursor.number("the default")
        elif option == "samples":
            if not (samples := cursor.number("the number of samples", 1, MAX_SAMPLES)).is_integer():
                raise CunningError("the number of samples must be whole", place)
            output.samples = int(samples)
        else:
            setattr(output, option, cursor.one_of(choices))
    cursor.finish(remaining)


def parse_reward(cursor: Cursor) -> Reward:
    behaviors = cursor.names("a behavior")
    cursor.expect(":", "before the reward's sum")
    return Reward(tuple(behaviors), *parse_sum(cursor, "a measure", "0.9 * damage + 0.1 * NOT danger", 1e6))


def parse_steering(cursor: Cursor) -> Steering:
    attracts = cursor.accept("toward", "towards")
    if not attracts:
        if not cursor.accept("away"):
            raise cursor.unexpected("'toward' or 'away from'", ["toward", "away"])
        cursor.expect("from")
    group = cursor.name("a class, such as enemy")
    options: dict[str, float] = {}
    output = None
    while cursor.peek().key in ("radius", "spread", "strength") and cursor.peek().key not in options:
        option = cursor.take().key
        is_an_output = option == "strength" and cursor.peek().kind == "name"
        options[option] = 1.0 if is_an_output else cursor.number(f"a {option}", 0, 1e6)
        if is_an_output or (option == "strength" and cursor.accept("*")):
            output = cursor.name("an output")
    condition = parse_expression(cursor) if cursor.accept("if") else ALWAYS
    cursor.finish(["radius", "spread", "strength", "IF"])
    if "spread" not in options:
        raise CunningError("a field needs a spread: how far past its radius it changes, as in 'spread 20'", group.place)
    return Steering(
        group, attracts, options.get("radius", 0.0), options["spread"], options.get("strength", 1.0), condition, output
    )
