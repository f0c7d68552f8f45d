"""What can be told of a numeric expression without a scene."""

from cunning.language.expressions import Arithmetic, Named, Negative, Number, Reading

LinearForm = tuple[float, tuple[tuple[Reading, float], ...]]  # a constant, and readings with their factors


def written_value(number: Number) -> float | None:
    """The value in the file of a literal or a named number, with any minus. None for anything else."""
    if isinstance(number, Negative):
        value = written_value(number.operand)
        return None if value is None else -value
    return number.value if isinstance(number, Named) else number if isinstance(number, float) else None


def constant_value(number: Number) -> float | None:
    """As `written_value`, but None for a number that learning may tune."""
    if isinstance(number, Negative):
        return None if constant_value(number.operand) is None else written_value(number)
    return None if isinstance(number, Named) and number.is_tunable else written_value(number)


def linear_form(number: Number) -> LinearForm | None:
    """The number as a weighted sum of self's senses, if it is one. Such a sum is worked out faster."""
    if (constant := constant_value(number)) is not None:
        return constant, ()
    if isinstance(number, Reading):
        return (0.0, ((number, 1.0),)) if number.variable.is_self else None
    if isinstance(number, Negative):
        return (form := linear_form(number.operand)) and _scaled(form, -1.0)
    if not isinstance(number, Arithmetic) or (form := linear_form(number.first)) is None:
        return None
    constant, factors = form[0], list(form[1])
    for sign, operand in number.rest:
        if (other := linear_form(operand)) is None or sign in "/^" or (sign == "*" and factors and other[1]):
            return None
        if sign == "*":
            constant, scaled = _scaled(other, constant) if other[1] else _scaled((constant, tuple(factors)), other[0])
            factors = list(scaled)
        else:
            other = other if sign == "+" else _scaled(other, -1.0)
            constant += other[0]
            factors += other[1]
    return constant, tuple(factors)


def split_scale(number: Number) -> tuple[float, Number | None]:
    """A constant, and what it multiplies, if anything: `2 * fear` is 2 and `fear`."""
    if (constant := constant_value(number)) is not None:
        return constant, None
    match number:
        case Arithmetic(first, (("*", factor),)) if (scale := constant_value(first)) is not None and 0 <= scale <= 1e6:
            return scale, factor
    return 1.0, number


def _scaled(form: LinearForm, scale: float) -> LinearForm:
    return form[0] * scale, tuple((reading, factor * scale) for reading, factor in form[1])
