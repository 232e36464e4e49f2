"""The files that ship with Rendscope."""

from pathlib import Path

from safetensors import safe_open

_HERE = Path(__file__).parent
ICON, ICONS = _HERE / "icon.svg", _HERE / "icons"


def bundled_models(kind: str | None = None) -> dict[str, Path]:
    """By name: all of them, or those of one kind, such as "drawings"."""
    paths = sorted((_HERE / "models").glob("*.safetensors"))
    return {path.stem: path for path in paths if kind is None or _kind_of(path) == kind}


def _kind_of(path: Path) -> str:
    with safe_open(path, "np") as file:
        return file.metadata()["kind"]


def samples() -> list[Path]:
    return sorted((_HERE / "samples").iterdir(), key=lambda path: (path.suffix not in (".svg", ".dxf"), path))


def manual() -> Path:
    """The folder of its pages. A wheel holds a copy, and a checkout has them in docs/."""
    return _HERE / "manual" if (_HERE / "manual").is_dir() else _HERE.parents[1] / "docs"


def preview_of(sample: Path) -> Path:
    return _HERE / "previews" / f"{sample.stem}.png"
