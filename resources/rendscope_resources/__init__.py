"""The files that ship with Rendscope."""

from pathlib import Path

from safetensors import safe_open

_HERE = Path(__file__).parent
ICON = _HERE / "icon.svg"


def bundled_models(kind: str | None = None) -> dict[str, Path]:
    """By name: all of them, or those of one kind, such as "drawings"."""
    paths = sorted((_HERE / "models").glob("*.safetensors"))
    return {path.stem: path for path in paths if kind is None or _kind_of(path) == kind}


def _kind_of(path: Path) -> str:
    with safe_open(path, "np") as file:
        return file.metadata()["kind"]


def samples() -> list[Path]:
    return sorted((_HERE / "samples").iterdir(), key=lambda path: (path.suffix not in (".svg", ".dxf"), path))


def preview_of(sample: Path) -> Path:
    return _HERE / "previews" / f"{sample.stem}.png"
