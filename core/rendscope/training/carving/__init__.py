"""Training and scoring the model that carves a hull."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from rendscope.errors import RendscopeError
from rendscope.progress import Progress, silent

STEPS = 2000


# The workers that draw examples load this package, so torch is imported only where it is used.
def train(
    out: str | PathLike[str],
    data: Path | None,
    steps: int | None = None,
    seed: int = 0,
    device: str = "auto",
    progress: Progress = silent,
) -> None:
    """Write a model to `out`."""
    import torch

    from rendscope.multiview.carving.network import Carver, CarverConfig
    from rendscope.runtime.devices import pick_device
    from rendscope.training.carving.collection import benchmark_meshes, library_parts
    from rendscope.training.carving.examples import Maker, store
    from rendscope.training.carving.fitting import RATE, fit
    from rendscope.training.loop import Schedule

    data, where = _checked(data, "meshes", "freecad-library"), pick_device(device)
    with TemporaryDirectory() as training, TemporaryDirectory() as validation:
        store(Path(training), "meshes", [shape.mesh for shape in benchmark_meshes(data, "train")])
        store(Path(training), "parts", library_parts(data, progress))
        held_out = [shape.mesh for shape in benchmark_meshes(data, "validation")]
        for source in ("meshes", "parts"):
            store(Path(validation), source, held_out)
        schedule = Schedule(steps or STEPS, RATE, warm_up=40)
        torch.manual_seed(seed)
        makers = Maker(Path(training)), Maker(Path(validation))
        fit(Carver(CarverConfig()).to(where), *makers, Path(out), schedule, seed, progress=progress)


def evaluate(
    model: str | PathLike[str] | None, data: Path | None, device: str = "auto", progress: Progress = silent
) -> dict[str, dict[str, float]]:
    """Scores in percent for each test set, by default of the bundled model."""
    from rendscope.training.carving.scoring import score_meshes, score_sheets

    data, model = _checked(data, "meshes", "machining-sheets"), model or "carved"
    return score_sheets(model, data, device, progress) | score_meshes(model, data, device, progress)


def _checked(data: Path | None, *sets: str) -> Path:
    if data is None or not all((data / name).is_dir() for name in sets):
        raise RendscopeError(
            f"this needs the data sets {' and '.join(sets)}; set RENDSCOPE_DATA to their folder"
        )
    return data
