"""Writes docs/api.md from the signatures and docstrings of the names that `rendscope` exports."""

from collections.abc import Iterator
from pathlib import Path

import griffe
from griffe import Attribute, Class, Expr, Function, Module

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "api.md"

Public = Attribute | Class | Function

_INTRODUCTION = """# API reference

Every name in `rendscope`. [Python API](python.md) shows them in use. In the shapes of arrays, N counts nodes or points,
P fragments, S surfaces or segments, F faces, V vertices and T triangles.

`python scripts/make_reference.py` makes this page from the docstrings."""
# A name's topic is that of its module, or else of the nearest package around it that is listed.
_TOPICS = {
    "Reading": ("readers", "geometry", "description", "plan_or_views"),
    "Recognition": ("recognition", "hypergraph", "runtime", "colours"),
    "Take-off": ("workspace", "recognition.copies", "geometry.measuring"),
    "Views": ("multiview",),
    "Search by shape": ("retrieval",),
    "Feature maps": ("features",),
    "Exports": ("export",),
    "Training": ("training",),
    "Errors and omissions": (
        "errors",
        "omissions",
        "runtime.own_files",
        "runtime.trust",
        "workspace.merging",
    ),
    "Constants": ("",),
}


def load_package() -> Module:
    """From the source alone, so nothing is imported."""
    package = griffe.load("rendscope", search_paths=[ROOT / "core"], docstring_parser="google")
    assert isinstance(package, Module)
    return package


def public_names(package: Module) -> list[Public]:
    """What the package's stub declares."""
    stub = griffe.visit(
        "rendscope", path := ROOT / "core" / "rendscope" / "__init__.pyi", path.read_text("utf-8")
    )
    return [_target(package[name]) for name in stub.members]


def _target(member: griffe.Object | griffe.Alias) -> Public:
    target = member.final_target if isinstance(member, griffe.Alias) else member
    assert isinstance(target, Public)
    return target


def members_of(owner: Class, package: Module) -> list[Public]:
    """Its own public members, and those that it inherits from a class with no entry of its own."""
    listed = [base for base in owner.mro() if base.name in package.members]
    return [
        _target(member)
        for name, member in (owner.members | owner.inherited_members).items()
        if not name.startswith("_") and not any(name in base.members for base in listed)
    ]


def constructor_of(owner: Class) -> Function | None:
    """Only one that is written out. That of a dataclass takes the attributes."""
    found = owner.members.get("__init__")
    return found if isinstance(found, Function) and found.lineno else None


def parameters_of(function: Function) -> dict[str, griffe.Parameter]:
    """By their names as a docstring gives them."""
    stars = {griffe.ParameterKind.var_positional: "*", griffe.ParameterKind.var_keyword: "**"}
    return {
        stars.get(each.kind or griffe.ParameterKind.keyword_only, "") + each.name: each
        for each in function.parameters
        if each.name != "self"
    }


def described(item: Public, kind: str) -> dict[str, str]:
    """The entries of a docstring's section of "parameters" or "attributes"."""
    sections = item.docstring.parsed if item.docstring else []
    return {
        each.name: each.description for part in sections if part.kind.value == kind for each in part.value
    }


def spelled(expression: str | Expr | None, package: Module) -> str:
    """With the library's type aliases and named constants written out, since a reader cannot import them."""
    if not isinstance(expression, Expr):
        return expression or ""
    return "".join(
        _written_out(part, package) if isinstance(part, griffe.ExprName) else str(part)
        for part in expression.iterate(flat=True)
    )


def _written_out(name: griffe.ExprName, package: Module) -> str:
    root, _, path = name.canonical_path.partition(".")
    found = _target(package[path]) if root == package.name else None
    if not isinstance(found, Attribute) or found.value is None:
        return name.name
    if isinstance(found.value, griffe.ExprCall) and str(found.value.function) == "TypeVar":
        bounds = [each.value for each in found.value.arguments if isinstance(each, griffe.ExprKeyword)]
        return spelled(bounds[0], package) if bounds else name.name.lstrip("_")
    return spelled(found.value, package)


def _call(name: str, function: Function, package: Module) -> str:
    words: list[str] = []
    for written, each in parameters_of(function).items():
        if each.kind == griffe.ParameterKind.keyword_only and not any(word[0] == "*" for word in words):
            words.append("*")
        has_default = each.default is not None and written == each.name
        words.append(f"{written}={spelled(each.default, package)}" if has_default else written)
    return f"{name}({', '.join(words)})".replace("'", '"')


def _entry(name: str, annotation: str, text: str) -> str:
    kind = f" (`{annotation}`)" if annotation else ""
    return f"- `{name}`{kind}: {' '.join(text.split())}"


def _prose(item: Public) -> Iterator[str]:
    return (
        part.value for part in (item.docstring.parsed if item.docstring else []) if part.kind.value == "text"
    )


def _function(name: str, function: Function, package: Module) -> Iterator[str]:
    yield f"`{_call(name, function, package)}`"
    yield from _prose(function)
    texts = described(function, "parameters")
    yield "\n".join(
        _entry(written, spelled(each.annotation, package), texts.get(written, ""))
        for written, each in parameters_of(function).items()
    )
    sections = function.docstring.parsed if function.docstring else []
    results = [
        each.description
        for part in sections
        if part.kind.value in ("returns", "yields")
        for each in part.value
    ]
    if (returned := spelled(function.returns, package)) != "None":
        yield " ".join([f"Returns `{returned}`.", *results])
    for error in (each for part in sections if part.kind.value == "raises" for each in part.value):
        yield f"Raises `{error.annotation}`: {error.description}"


def _class(owner: Class, package: Module) -> Iterator[str]:
    yield from _prose(owner)
    if bases := [
        str(base) for base in owner.bases if str(base) in package.members or str(base).endswith("Warning")
    ]:
        yield f"It is a kind of `{bases[0]}`."
    if constructor := constructor_of(owner):
        yield from _function(owner.name, constructor, package)
    members, texts = members_of(owner, package), described(owner, "attributes")
    if attributes := [each for each in members if isinstance(each, Attribute)]:
        fields = [each for each in attributes if each.annotation and "property" not in each.labels]
        if not constructor and "dataclass" in owner.labels and not bases:
            yield f"`{owner.name}({', '.join(_field(each, package) for each in fields)})`".replace("'", '"')
        attributes.sort(key=lambda each: [*texts, each.name].index(each.name))
        yield "Attributes:"
        yield "\n".join(
            _entry(
                each.name, spelled(each.annotation, package), texts.get(each.name) or " ".join(_prose(each))
            )
            for each in attributes
        )
    for method in (each for each in members if isinstance(each, Function)):
        yield f"#### `{owner.name}.{method.name}`"
        yield from _function(method.name, method, package)


def _field(attribute: Attribute, package: Module) -> str:
    value = spelled(attribute.value, package)
    if value.startswith("field("):
        value = "..." if "default" in value else ""
    return f"{attribute.name}={value}" if value else attribute.name


def _topic(item: Public) -> str:
    module = item.module.path.partition(".")[2]
    topic_of = {name: topic for topic, names in _TOPICS.items() for name in names}
    return topic_of[max(filter(module.startswith, topic_of), key=len)]


def reference(package: Module) -> str:
    names = sorted(public_names(package), key=lambda item: item.name.casefold())
    topics = {topic: [item for item in names if _topic(item) == topic] for topic in _TOPICS}
    constants = topics.pop("Constants")
    rows = [
        f"| {topic} | {', '.join(f'[`{item.name}`](#{item.name.lower()})' for item in items)} |"
        for topic, items in topics.items()
    ]
    blocks = [_INTRODUCTION, "\n".join(["| Topic | Names |", "|---|---|", *rows])]
    for topic, items in topics.items():
        blocks.append(f"## {topic}")
        for item in items:
            blocks.append(f"### `{item.name}`")
            if isinstance(item, Class):
                blocks += _class(item, package)
            elif isinstance(item, Function):
                blocks += _function(item.name, item, package)
    entries = [
        _entry(each.name, str(each.annotation), " ".join(_prose(each)))
        for each in constants
        if isinstance(each, Attribute)
    ]
    return "\n\n".join(filter(None, [*blocks, "## Constants", "\n".join(entries)])) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(load_package()), "utf-8", newline="\n")
