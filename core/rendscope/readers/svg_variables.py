"""CSS's custom properties, and `var()`."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import tinycss2

from rendscope import limits


class _UndefinedError(Exception):
    pass


def is_variable(name: str) -> bool:
    return name.startswith("--")


def substituted(own: Mapping[str, str], above: Mapping[str, str]) -> dict[str, str]:
    """An element's properties with each `var()` filled in, given those that it inherits.

    A property that needs an undefined variable is left out, which unsets it as in browsers.
    """
    done: dict[str, str | None] = {}

    def value_of(name: str) -> str | None:
        if name not in own:
            return above.get(name)
        if name not in done:
            done[name] = None  # a variable that refers to itself is undefined
            try:
                uses_one = "var(" in own[name].lower()
                tokens = tinycss2.parse_component_value_list(own[name]) if uses_one else None
                done[name] = _filled(tokens, value_of).strip() if tokens else own[name]
            except _UndefinedError:
                return None
        return done[name]

    return {name: value for name in own if (value := value_of(name)) is not None}


def _filled(tokens: Iterable[Any], value_of: Callable[[str], str | None]) -> str:
    text = ""
    for token in tokens:
        if token.type == "function" and token.lower_name == "var":
            comma = [*token.arguments, ","].index(",")
            value = value_of(tinycss2.serialize(token.arguments[:comma]).strip())
            if value is None and comma == len(token.arguments):
                raise _UndefinedError
            text += _filled(token.arguments[comma + 1 :], value_of) if value is None else value
        elif token.type == "function":
            text += f"{token.name}({_filled(token.arguments, value_of)})"
        elif token.type == "() block":
            text += f"({_filled(token.content, value_of)})"
        elif token.type != "error":
            text += token.serialize()
        limits.check(len(text), limits.STYLE_LETTERS, "letters in a style once its variables are filled in")
    return text
