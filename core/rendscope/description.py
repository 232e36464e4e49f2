"""What a file holds, as the facts that `rendscope info` prints."""

from os import PathLike
from pathlib import Path
from typing import Any, Literal

from rendscope.omissions import omissions_among, report_omissions
from rendscope.progress import Progress, silent
from rendscope.readers import kinds, read
from rendscope.readers.kinds import page_of
from rendscope.readers.meshes import read_mesh
from rendscope.readers.parts import part_facts


def describe(
    source: str | PathLike[str],
    progress: Progress = silent,
    page: int | None = None,
    taken_as: Literal["drawing", "views"] | None = None,
) -> dict[str, Any]:
    """What was read from a file, as the command `info` prints it.

    Args:
        source: A drawing, a part, a mesh, or a file or folder of views.
        progress: Is told each step's name and finished share, and may raise to cancel.
        page: The page of a PDF, from 1.
        taken_as: How to take a PDF or a vector sheet. By default a PDF is an object's views unless a `page` is given,
            and an SVG, DXF or DWG is a drawing.

    Returns:
        The fields of `info`'s JSON. Its `kind` is "drawing", "part", "mesh" or "views".
    """
    path, page = Path(source), page_of(source, page)
    if taken_as is None:
        taken_as = (
            "views" if page is None and (path.is_dir() or path.suffix.lower() in kinds.PAGES) else "drawing"
        )
    if path.suffix.lower() in kinds.PARTS:
        facts = part_facts(path, progress)
        report_omissions(omissions_among(source, facts["skipped"]))
        return {"kind": "part", **facts}
    if path.suffix.lower() in kinds.MESHES:
        mesh = read_mesh(path)
        bounds = mesh.bounds.ravel().tolist()
        return {"kind": "mesh", "bounds": bounds, "faces": len(mesh.faces), "skipped": mesh.skipped}
    if taken_as == "views":
        from rendscope.multiview.excerpts import Excerpt
        from rendscope.multiview.objects import read_contents

        contents = read_contents(Excerpt(path, (page,)) if page else path, progress)
        solution = (contents.whole if len(contents.objects) > 1 else contents.only()).solve()
        views = [view.name for view in solution.rig.views if not view.implied] if solution.rig else []
        return {
            "kind": "views",
            "figures": len(solution.figures),
            "views": views,
            "problems": [solution.problem] if solution.problem else [],
            "notes": list(solution.notes),
            **(
                {"objects": [list(each.numbers) for each in contents.objects]} if contents.objects[1:] else {}
            ),
        }
    drawing = read(path, progress, page)
    return {
        "kind": "drawing",
        **({"page": drawing.page, "pages": drawing.pages} if drawing.page else {}),
        "bounds": drawing.bounds.tolist(),
        "length": drawing.length,
        "mm_per_unit": drawing.mm_per_unit,
        "layers": drawing.layers,
        "skipped": drawing.skipped,
        "length_by_layer": drawing.length_by_layer,
        "blocks": drawing.block_counts,
        "missing": [link for link, path in drawing.externals.items() if path is None],
        "curves": drawing.curve_counts,
        "shown_only": drawing.shown_only,
    }
