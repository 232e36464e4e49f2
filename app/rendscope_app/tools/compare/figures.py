"""The panes and plots as figures."""

from functools import partial
from pathlib import Path
from typing import Any

from rendscope.features.choices import LETTERS
from rendscope_app.tools.compare.camera import Camera
from rendscope_app.tools.compare.model import CompareModel
from rendscope_app.ui.figures import Plate
from rendscope_app.ui.theme import LIGHT


def figures_of(
    comparison: CompareModel, aspect: float = 0.8, scatter_camera: Camera | None = None
) -> dict[str, list[Plate]]:
    """What there is to export, by name. A figure is on white paper, whatever the window's theme."""
    if (results := comparison.results) is None or (active := comparison.shown_in(comparison.active)) is None:
        return {}
    look: dict[str, Any] = {
        "selection": comparison.selection,
        "picked": comparison.picked if comparison.colouring.kind == "similarity" else None,
    }
    panes = {}
    for letter, shown, picture in zip(LETTERS, results.panes, results.pictures):
        if picture and shown.stages:
            draw = partial(picture.draw, camera=comparison.viewpoint.camera, **look)
            panes[f"Pane {letter}"] = [Plate(f"{letter}   {shown.title}", draw, picture.legend, aspect)]
    figures = {"All panes": [plates[0] for plates in panes.values()], **panes}
    if scatter := results.scatter:
        draw = partial(scatter.draw, camera=scatter_camera or Camera(), **look)
        figures["PCA space"] = [Plate(active.title, draw, scatter.legend)]
    for name, plot in (("CKA matrix", results.matrix), ("Training curves", results.curves)):
        if plot:
            title = Path(active.pane.model if plot is results.curves else active.pane.file).name
            figures[name] = [Plate(title, partial(plot.draw, theme=LIGHT), plot.legend)]
    return {name: plates for name, plates in figures.items() if plates}
