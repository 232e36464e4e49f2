"""What a type checker should see of the public API. mypy checks this file; nothing runs it."""

from typing import assert_type

import rendscope
from rendscope import Detection, Feature


def detect_is_typed_by_what_it_is_given() -> None:
    assert_type(rendscope.detect(rendscope.read("plan.dxf")), list[Detection])
    assert_type(rendscope.detect(rendscope.PdfPage("plan.pdf", 2), layers=["A-*"]), list[Detection])
    assert_type(rendscope.detect(rendscope.read_part("block.step")), list[Feature])
    assert_type(rendscope.detect("any.file"), list[Detection] | list[Feature])
    for outcome in rendscope.detect_each(["folder"]):
        assert_type(outcome.result, list[Detection] | list[Feature] | None)


def exports_take_results_by_any_kind_of_name(takeoff: rendscope.Takeoff, library: rendscope.Library) -> None:
    by_path = {"plan.dxf": rendscope.detect("plan.dxf")}
    by_page = {rendscope.PdfPage("plan.pdf", 2): takeoff.counted()}
    by_query = {"sheet.pdf": library.search("sheet.pdf")}
    rendscope.export_detections("found.csv", by_path)
    rendscope.export_counts("counts.csv", by_page)
    rendscope.export_matches("matches.csv", library, by_query)
