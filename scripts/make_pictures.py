"""Remakes the manual's pictures from the bundled samples: all of them, or those named."""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import trimesh

import rendscope
from rendscope.training.carving.stock_parts import make_part
from rendscope_app.shell.display import ensure_display
from rendscope_app.shell.launch import Request, application, scratch_window, wait_for_jobs
from rendscope_app.tools.compare.model import FIGURE_7
from rendscope_app.ui.figures import save_figure
from rendscope_resources import samples

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
SAMPLE = {path.stem: path for path in samples()}


def of_window(sample: str, arrange: Callable[[Any], object], theme: str = "light") -> Callable[[Path], None]:
    def take(path: Path) -> None:
        with scratch_window(Request(theme=theme)) as window:
            window.state.open([SAMPLE[sample]])
            wait_for_jobs(window)
            arrange(window)
            wait_for_jobs(window)
            window.grab().save(str(path))

    return take


def features(window: Any) -> None:
    window.state.set_stage(f"block{window.state.blocks}")
    window.page.modes.button(1).click()


def stepper(window: Any) -> None:
    sampler = window.page.stepper.result and window.page.stepper.result.sampler
    assert sampler
    # A ray through both wings and the body has the most to show.
    window.page.stepper.go_to(max(range(4000, 4400), key=lambda n: sampler.trace(n).overlap.size), 7)


def part(window: Any) -> None:
    page = window.page
    page.section.axis.setCurrentText("Across Y")
    page.section.place.setValue(150)
    page.table.tree.setCurrentIndex(page.table.tree.model().index(2, 0))


def takeoff(window: Any) -> None:
    state, reviewer = window.state, window.page.reviewer
    window.commands.panels["second view"].trigger()
    example = state.current.takeoff.finder.example(box=(2740, 3300, 3280, 3830), label="seat")
    reviewer.use_examples([example], state.documents)
    reviewer.add_measure(rendscope.Measure(((60, 60), (4630, 60), (4630, 4580), (60, 4580)), closed=True))
    reviewer.add_measure(rendscope.Measure(((12120, 4610), (14930, 9930))))
    wait_for_jobs(window)
    reviewer.step(1)
    for decide in (reviewer.accept, reviewer.accept, reviewer.reject):
        decide()
    window.page.sheet.fit()


def figure_7(path: Path) -> None:
    with scratch_window(Request(theme="light")) as window:
        window.set_mode("compare")
        page: Any = window.page
        page.comparison.compare([SAMPLE["bolt"], SAMPLE["block"]], FIGURE_7)
        wait_for_jobs(window)
        save_figure(path, page.figures()["All panes"], 1400)


def library(path: Path) -> None:
    """Of generated parts, searched with the three views of one of them."""
    with TemporaryDirectory() as scratch, scratch_window(Request(theme="light")) as window:
        parts, views, rng = Path(scratch, "parts"), Path(scratch, "sheets", "views"), np.random.default_rng(1)
        parts.mkdir()
        solids = [solid for _ in range(200) if (solid := make_part(rng)).genus() > 0 and not solid.is_empty()]
        for number, solid in enumerate(sorted(solids, key=lambda solid: abs(solid.genus() - 5))):
            mesh = solid.to_mesh()
            trimesh.Trimesh(mesh.vert_properties[:, :3], mesh.tri_verts).export(parts / f"{number:03}.stl")
        for view in rendscope.draw(parts / "000.stl", views):
            if view.stem in ("rear", "left", "bottom"):
                view.unlink()
        window.set_mode("library")
        shown: Any = window.page
        shown.model.find([views])
        shown.model.build(parts, Path(scratch, "parts.library"))
        wait_for_jobs(window)
        window.grab().save(str(path))


PICTURES = {
    "detections": of_window("house", lambda window: None),
    "features": of_window("studio", features, "dark"),
    "stepper": of_window("aeroplane", stepper),
    "sheet": of_window("bracket", lambda window: None),
    "part": of_window("block", part),
    "takeoff": of_window("studio", takeoff),
    "figure-7": figure_7,
    "compare": of_window("house", lambda window: window.set_mode("compare")),
    "library": library,
}

if __name__ == "__main__":
    ensure_display()
    application()
    for name in sys.argv[1:] or PICTURES:
        PICTURES[name](FOLDER / f"{name}.png")
