"""Damages good files at random, and reports whatever the readers answer with other than a clear refusal.

The tests run a few seeded cases. For a long run: `python -m tests.fuzzing FORMAT CPU_SECONDS [MORE_FILES...]`.
"""

import json
import random
import re
import shutil
import sys
import traceback
from collections.abc import Callable
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

import numpy as np
import psutil

import rendscope
from rendscope import RendscopeError
from rendscope.readers.meshes import read_mesh
from rendscope.runtime import cache
from rendscope.runtime.packing import from_json

CASES = Path(__file__).parent / "cases"
STORED = CASES / "stored"
NUMBERS = [
    "0",
    "-1",
    "1",
    "2",
    "7",
    "255",
    "1e-300",
    "1e300",
    "-1e19",
    "nan",
    "inf",
    "99999999999",
    "0.5",
    "",
]
WORDS = [
    "none",
    "inherit",
    "url(#a)",
    "#a",
    "%",
    "em",
    "(",
    ")",
    "-",
    "e",
    "\\U+D800",
    "\0",
    "ü",
    "A",
    "z",
    " ",
]
VALUES = [
    None,
    True,
    0,
    -1,
    0.5,
    1e300,
    10**30,
    10**400,
    float("nan"),
    "",
    "a\0",
    "\ud800",
    [],
    [[]],
    {},
    [0, 0],
]
_TOKEN = re.compile(rb"-?\d+\.?\d*|[A-Za-z_#*]+")


def damage_text(data, rng):
    """Mostly changes one word or number, which leaves enough of the file to get deep into a reader."""
    sections = [data.find(mark) for mark in (b"\nBLOCKS", b"\nOBJECTS")]
    low, high = sections if 0 < sections[0] < sections[1] and rng.random() < 0.9 else (0, len(data))
    for _ in range(rng.choice([1, 1, 2, 4])):
        at = rng.randrange(low, max(low + 1, high))
        token, other = (_TOKEN.search(data, start) for start in (at, rng.randrange(low, max(low + 1, high))))
        if token and other and rng.random() < 0.8:
            new = rng.choice([rng.choice(NUMBERS).encode(), rng.choice(NUMBERS + WORDS).encode(), other[0]])
            data = data[: token.start()] + new + data[token.end() :]
        else:
            lines, line = data.split(b"\n"), data.count(b"\n", 0, at)
            end = line + 2 * rng.randint(1, 4)
            data = b"\n".join(lines[:line] + lines[line:end] * rng.choice([0, 0, 2]) + lines[end:])
    return data


def damage_either(data, rng):
    return (damage_bytes if b"\0" in data else damage_text)(data, rng)


def damage_json(data, rng):
    def damaged(value):
        if isinstance(value, dict | list) and value and rng.random() < 0.88:
            key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
            if rng.random() < 0.08:
                del value[key]
            else:
                value[key] = damaged(value[key])
            return value
        return rng.choice([*VALUES, [value], [value] * 3])

    return json.dumps(damaged(json.loads(data))).encode()


def damage_model(data, rng):
    end = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:end])
    facts = header["__metadata__"]
    name = rng.choice([*sorted(facts), "config", "config"])
    facts[name] = damage_json(facts[name] if name != "kind" else "0", rng).decode()
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data[end:]


def damage_bytes(data, rng):
    changed = bytearray(data)
    filled = np.flatnonzero(np.frombuffer(data, np.uint8))
    for _ in range(rng.choice([1, 2, 8])):
        changed[rng.choice(filled)] = rng.choice([0, 1, 255, rng.randrange(256)])
    return bytes(changed[: len(data) if rng.random() < 0.9 else rng.randrange(len(data))])


def use_drawing(path):
    from rendscope.hypergraph.descriptors import Descriptors
    from rendscope.hypergraph.sheet import prepare

    json.dumps(rendscope.describe(path, taken_as="drawing"), allow_nan=False)
    if sheet := prepare(rendscope.read(path).curves):
        assert np.isfinite(Descriptors(sheet).offsets()).all()


def use_workspace(path):
    for entry in rendscope.Workspace.load(path).drawings:
        takeoff = entry.open()[0]
        takeoff.copies = takeoff.search(0.9, None)
        takeoff.items()
        takeoff.export_quantities(path.with_name("quantities.csv"))


def use_examples(path):
    rendscope.Finder(path.with_name("room.svg")).find(rendscope.load_examples(path))


def use_views(path):
    rendscope.reconstruct(path.parent, 50, method="hull", device="cpu")


def use_model(path):
    rendscope.detect(path.with_name("room.svg"), path, device="cpu")


def nearest_to_first(library, views=6):
    from rendscope.retrieval.signatures import VIEW, Signature

    return library.nearest(Signature(library.vectors[0], np.ones(views, VIEW)))


def use_library(path):
    with chdir(path.parent):
        library = rendscope.Library(path)
        library.thumbnails([match.row for views in (1, 6) for match in nearest_to_first(library, views)])


def use_pages(path):
    from rendscope.readers.pages import read_pages

    list(read_pages(path))


def use_solid(path):
    json.dumps(rendscope.describe(path), allow_nan=False)
    read_mesh(path)


def use_cache(path):
    """An entry's checksum stops damage before this; a batch's journal has none."""
    with suppress(*cache.DAMAGE):
        from_json(path.read_bytes())


class Format(NamedTuple):
    files: list[Path]
    damage: Callable
    use: Callable


FORMATS = {
    "svg": Format(sorted(CASES.glob("svg/*.svg")), damage_text, use_drawing),
    "dxf": Format(sorted(CASES.glob("dxf/*")), damage_either, use_drawing),
    "pdf": Format(sorted(CASES.glob("pdf/*")), damage_text, use_drawing),
    "pages": Format(sorted(CASES.glob("views/*/front.*")), damage_bytes, use_pages),
    "parts": Format(sorted(CASES.glob("parts/*")), damage_text, use_solid),
    "meshes": Format(sorted(CASES.glob("meshes/*")), damage_either, use_solid),
    "cache": Format([CASES / "packed" / "results.json"], damage_json, use_cache),
    "workspace": Format([STORED / "room.rendscope"], damage_json, use_workspace),
    "examples": Format([STORED / "examples.json"], damage_json, use_examples),
    "corrections": Format([STORED / "plate/front.png.rendscope.json"], damage_json, use_views),
    "cameras": Format([STORED / "cameras/cameras.json"], damage_json, use_views),
    "library": Format([STORED / "shapes.library"], damage_bytes, use_library),
    "model": Format([STORED / "model.safetensors"], damage_model, use_model),
}


def try_case(form, seed, folder):
    """Raises what the product should not have. The damaged file is left in `folder`."""
    rng = random.Random(seed)
    good = rng.choice(form.files)
    if good.is_relative_to(CASES) and not (folder / good.name).exists():
        shutil.copytree(good.parent, folder, dirs_exist_ok=True)
    path = folder / good.name
    path.write_bytes(form.damage(good.read_bytes(), rng))
    with suppress(RendscopeError, OSError):
        form.use(path)


def cpu_seconds():
    """With those of the kernel's processes, alive or not."""
    own = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in (own, *own.children()))


def main(name, seconds, *more):
    form = FORMATS[name]._replace(files=[*FORMATS[name].files, *map(Path, more)])
    folder, seen = Path(mkdtemp(prefix=f"fuzz-{name}-")), set()
    first = seed = random.randrange(10**9)
    while (start := cpu_seconds()) < float(seconds):
        seed += 1
        try:
            try_case(form, seed, folder)
            assert cpu_seconds() - start < 10 or seed == first + 1, "too slow"  # the first one compiles
        except Exception as error:
            places = [
                frame
                for frame in traceback.extract_tb(error.__traceback__)
                if "site-packages" not in frame.filename
            ]
            place = f"{Path(places[-1].filename).name}:{places[-1].lineno} {type(error).__name__}"
            if place not in seen:
                seen.add(place)
                case = folder / random.Random(seed).choice(form.files).name
                print(place, str(error)[:100], shutil.copy(case, f"{folder}-{seed}{case.suffix}"), flush=True)
        except KeyboardInterrupt:
            break
    print(f"{name}: {seed - first:,} cases in {start:.0f} s of CPU")


if __name__ == "__main__":
    main(*sys.argv[1:])
