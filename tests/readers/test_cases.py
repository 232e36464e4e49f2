import json
from pathlib import Path

import pytest

import rendscope

CASES = Path(__file__).parents[1] / "cases"
EXPECTED = {
    name: row for name, row in json.loads((CASES / "expected.json").read_bytes()).items() if "bounds" in row
}


@pytest.mark.parametrize("name", EXPECTED)
def test_case_gives_its_expected_answer(name):
    drawing, expected = rendscope.read(CASES / name), EXPECTED[name]
    assert drawing.bounds == pytest.approx(expected["bounds"], abs=1e-5, rel=0)
    assert drawing.length == pytest.approx(expected["length"], rel=1e-7)
    for field in expected.keys() - {"bounds", "length"}:
        assert getattr(drawing, field) == expected[field]


def test_every_drawing_among_the_cases_has_an_answer():
    assert {
        path.relative_to(CASES).as_posix() for kind in ("svg", "dxf") for path in (CASES / kind).iterdir()
    } == set(EXPECTED)
