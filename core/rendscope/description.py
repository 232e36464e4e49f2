"""What a file holds, as the facts that `rendscope info` prints."""

from os import PathLike
from pathlib import Path
from typing import Any

from rendscope.omissions import omissions_among, report_omissions
from rendscope.progress import Progress, silent
from rendscope.readers import kinds, read
from rendscope.readers.meshes import read_mesh
from rendscope.readers.parts import part_facts


def describe(source: str | PathLike[str], progress: Progress = silent) -> dict[str, Any]:
    path = Path(source)
    if path.suffix.lower() in kinds.PARTS:
        facts = part_facts(path, progress)
        report_omissions(omissions_among(source, facts["skipped"]))
        return {"kind": "part", **facts}
    if path.suffix.lower() in kinds.MESHES:
        mesh = read_mesh(path)
        bounds = mesh.bounds.ravel().tolist()
        return {"kind": "mesh", "bounds": bounds, "faces": len(mesh.faces), "skipped": mesh.skipped}
    if path.is_dir() or path.suffix.lower() in kinds.PAGES:
        from rendscope.multiview.objects import read_contents

        contents = read_contents(path, progress)
        solution = (contents.whole if len(contents.objects) > 1 else contents.only()).solve()
        views = [view.name for view in solution.rig.views if not view.implied] if solution.rig else []
        return {
            "kind": "views",
            "figures": len(solution.figures),
            "views": views,
            "problems": [solution.problem] * bool(solution.problem),
            "notes": list(solution.notes),
            **(
                {"objects": [list(each.numbers) for each in contents.objects]} if contents.objects[1:] else {}
            ),
        }
    drawing = read(path, progress)
    return {
        "kind": "drawing",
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
