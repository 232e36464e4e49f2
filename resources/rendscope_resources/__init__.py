"""The files that ship with Rendscope."""

from pathlib import Path

_HERE = Path(__file__).parent
ICON = _HERE / "icon.svg"


def bundled_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted((_HERE / "models").glob("*.safetensors"))}


def samples() -> list[Path]:
    return sorted((_HERE / "samples").iterdir(), key=lambda path: (path.suffix not in (".svg", ".dxf"), path))


def preview_of(sample: Path) -> Path:
    return _HERE / "previews" / f"{sample.stem}.png"
