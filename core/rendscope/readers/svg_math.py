"""CSS's arithmetic: `calc()`, and the functions that may stand in its place."""

import math
from collections.abc import Callable
from typing import Any

from tinycss2 import parse_one_component_value

DEGREES = {"deg": 1.0, "rad": 180 / math.pi, "turn": 360.0, "grad": 0.9}
_CONSTANTS = {"pi": math.pi, "e": math.e}
_OF_ANGLES = {"sin": math.sin, "cos": math.cos, "tan": math.tan}
_TO_ANGLES: dict[str, Callable[..., float]] = {
    "asin": math.asin,
    "acos": math.acos,
    "atan": math.atan,
    "atan2": math.atan2,
}
_ROUNDINGS: dict[str, Callable[[float], int]] = {
    "nearest": lambda value: math.floor(value + 0.5),
    "up": math.ceil,
    "down": math.floor,
    "to-zero": math.trunc,
}
_PLAIN: dict[str, Callable[..., float]] = {
    "calc": float,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "clamp": lambda low, value, high: max(low, min(value, high)),
    "abs": abs,
    "sign": lambda value: (value > 0) - (value < 0),
    "mod": lambda value, step: value % step,
    "rem": math.fmod,
    "pow": math.pow,
    "sqrt": math.sqrt,
    "hypot": math.hypot,
    "exp": math.exp,
    "log": math.log,
}
FUNCTIONS = frozenset({*_PLAIN, *_OF_ANGLES, *_TO_ANGLES, "round"})

# What one of a unit, or "%", is worth.
Worth = Callable[[str], float]


def evaluate(text: str, worth: Worth) -> float | None:
    """None if the expression is not valid."""
    try:
        return _value(parse_one_component_value(text, True), worth)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return None


def _value(token: Any, worth: Worth) -> float:
    match token.type:
        case "number":
            return token.value
        case "percentage":
            return token.value * worth("%")
        case "dimension":
            return token.value * worth(token.lower_unit)
        case "ident":
            return _CONSTANTS[token.lower_value]
        case "() block":
            return _call("calc", token.content, worth)
        case "function":
            return _call(token.lower_name, token.arguments, worth)
    raise ValueError(token.type)


def _call(name: str, tokens: list[Any], worth: Worth) -> float:
    arguments: list[list[Any]] = [[]]
    for token in tokens:
        if token == ",":
            arguments.append([])
        elif token.type != "whitespace":
            arguments[-1].append(token)
    if name in _OF_ANGLES:  # here a plain number is in radians
        (angle,) = arguments
        return _OF_ANGLES[name](
            _sum(angle, lambda unit: math.radians(DEGREES[unit]) if unit in DEGREES else worth(unit))
        )
    way = getattr(arguments[0][0], "lower_value", "") if name == "round" else ""
    values = [_sum(argument, worth) for argument in arguments[way in _ROUNDINGS :]]
    if name == "round":
        step = abs([*values, 1][1])
        return _ROUNDINGS.get(way, _ROUNDINGS["nearest"])(values[0] / step) * step
    return _TO_ANGLES[name](*values) * worth("rad") if name in _TO_ANGLES else _PLAIN[name](*values)


def _sum(tokens: list[Any], worth: Worth) -> float:
    terms = [_value(tokens[0], worth)]
    for operator, token in zip(tokens[1::2], tokens[2::2], strict=True):
        value = _value(token, worth)
        if operator in ("*", "/"):
            terms[-1] *= value if operator == "*" else 1 / value
        else:
            terms.append({"+": value, "-": -value}[operator.value])
    return sum(terms)
