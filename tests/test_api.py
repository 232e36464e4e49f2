import subprocess
import sys
from importlib.resources import files

import pytest
from griffe import Attribute, Class, Function

import rendscope
from scripts.make_reference import (
    PAGE,
    constructor_of,
    described,
    load_package,
    members_of,
    parameters_of,
    public_names,
    reference,
    spelled,
)


@pytest.fixture(scope="module")
def package():
    return load_package()


@pytest.fixture(scope="module")
def everything(package):
    """Each public name, and each public member and constructor of the classes among them."""
    found = {item.name: item for item in public_names(package)}
    for owner in [item for item in found.values() if isinstance(item, Class)]:
        members = filter(None, [constructor_of(owner), *members_of(owner, package)])
        found |= {f"{owner.name}.{member.name}": member for member in members}
    return found


def of_type(everything, kind):
    return {name: item for name, item in everything.items() if isinstance(item, kind)}


def test_the_reference_covers_all_that_is_exported(everything):
    constants = {name for name in vars(rendscope) if name.isupper()}
    assert {*rendscope.__all__, *constants, "Takeoff.accept", "Library.document"} <= everything.keys()


def test_every_public_name_is_documented(everything):
    listed = {
        f"{name}.{attribute}"
        for name, owner in of_type(everything, Class).items()
        for attribute, text in described(owner, "attributes").items()
        if text
    }
    assert [name for name, item in everything.items() if not item.docstring and name not in listed] == []
    assert listed - everything.keys() == set()


def test_docstrings_give_each_parameter_in_order_and_no_other(everything):
    functions = of_type(everything, Function)
    documented = {
        name: [parameter for parameter, text in described(each, "parameters").items() if text]
        for name, each in functions.items()
    }
    assert documented == {name: list(parameters_of(each)) for name, each in functions.items()}


def test_every_parameter_and_result_has_a_type_that_says_something(everything, package):
    types = {name: each.annotation for name, each in of_type(everything, Attribute).items()}
    for name, function in of_type(everything, Function).items():
        types[name] = function.returns
        types |= {f"{name}({written})": each.annotation for written, each in parameters_of(function).items()}
    assert [name for name, annotation in types.items() if annotation is None] == []
    # JSON objects and `**fields` hold values of any type, and DGL has no types.
    vague = [
        name
        for name, annotation in types.items()
        if "Any" in spelled(annotation, package).replace("dict[str, Any]", "") and "(**" not in name
    ]
    assert vague == ["Hypergraph.to_dgl"]


def test_the_reference_is_current(package):
    assert PAGE.read_text("utf-8") == reference(package), "run: python scripts/make_reference.py"


def test_type_checkers_are_told_to_read_the_annotations():
    assert (files("rendscope") / "py.typed").is_file()


def test_importing_the_package_loads_none_of_its_modules_and_no_numpy():
    code = "import sys, rendscope; print([m for m in sys.modules if m.startswith(('rendscope.', 'numpy'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
