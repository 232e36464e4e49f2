"""Results as a table, or as a contact sheet."""

import io
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TypeVar

from PIL import Image, ImageDraw, ImageFont

from rendscope.errors import RendscopeError
from rendscope.export.tables import write_table
from rendscope.multiview.excerpts import Paths, as_suffix, files_of, pages_of
from rendscope.retrieval.catalogue import Catalogue, Match, darkness_of, short_name
from rendscope.retrieval.documents import with_thumbnail
from rendscope.retrieval.pictures import SIDE
from rendscope.runtime.files import check_output, write_whole

SUFFIXES = (".csv", ".pdf", ".png")
_COLUMNS = ("query", "rank", "file", "kind", "score", "pages", "query_pages")
_ACROSS, _DOWN, _GAP, _CAPTION = 6, 4, 24, 44

_Query = TypeVar("_Query", bound=Paths)


def export_matches(
    path: str | PathLike[str], library: Catalogue, results: Mapping[_Query, Sequence[Match]]
) -> None:
    """Write the results of searches as a table or a contact sheet.

    Args:
        path: A .csv file, or for a contact sheet a .pdf of as many pages as it takes, or one .png.
        library: The `Library` that was searched.
        results: The matches of each query.
    """
    path = Path(path)
    check_export(path, library, [str(file) for query in results for file in files_of(query)])
    if path.suffix.lower() == ".csv":
        rows = [
            {
                "query": str(files_of(query)[0]),
                "rank": rank,
                "file": match.file,
                "kind": match.kind,
                "score": round(match.score, 4),
                "pages": " ".join(map(str, library.pages(match.row))),
                "query_pages": " ".join(map(str, pages_of(query))),
            }
            for query, matches in results.items()
            for rank, match in enumerate(matches, 1)
        ]
        unused = [name for name in ("pages", "query_pages") if not any(row[name] for row in rows)]
        columns = [name for name in _COLUMNS if name not in unused]
        write_table(path, columns, ({name: row[name] for name in columns} for row in rows))
        return
    rows_of_cards = []
    for query, matches in results.items():
        name = str(files_of(query)[0]) + as_suffix(pages_of(query))
        cards = [_card(with_thumbnail(query)[1], "Query", name, "#2563eb")]
        for rank, (match, png) in enumerate(zip(matches, library.thumbnails([m.row for m in matches])), 1):
            name = match.file + as_suffix(library.pages(match.row))
            cards.append(_card(png, f"{rank}.  {match.score:.3f}  {match.kind}", name, "#d9dce1"))
        rows_of_cards += [cards[start : start + _ACROSS] for start in range(0, len(cards), _ACROSS)]
    data = io.BytesIO()
    if path.suffix.lower() == ".png":
        _page(rows_of_cards).save(data, "PNG")
    else:
        first, *rest = (_page(rows_of_cards[n : n + _DOWN]) for n in range(0, len(rows_of_cards), _DOWN))
        first.save(data, "PDF", save_all=True, append_images=rest, resolution=130, quality=92)
    write_whole(path, data.getvalue())


def check_export(path: Path, library: Catalogue, queries: Sequence[str]) -> None:
    whole = path.resolve()
    inputs = [*map(Path, queries), *library.called(path.name, whole.name, path.parent.resolve().name)]
    check_output(path, [library.path, *inputs], SUFFIXES)
    if path.suffix.lower() == ".png" and path.parent.is_dir():
        folders = (each for each in inputs if os.path.isdir(each))
        if any(map(path.parent.samefile, folders)):
            raise RendscopeError(
                "the picture would replace a view, or be read as one; put it in another folder"
            )


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own has no accents, so it is for a system with none of the usual fonts."""
    for name in ("Arial Unicode.ttf", "arial.ttf", "DejaVuSans.ttf", "NotoSans-Regular.ttf"):
        with suppress(OSError):
            return ImageFont.truetype(name, 13)
    return ImageFont.load_default(14)


def _card(png: bytes, title: str, file: str, frame: str) -> Image.Image:
    card, font = Image.new("RGB", (SIDE, SIDE + _CAPTION), "white"), _font()
    card.paste(Image.fromarray(255 - darkness_of(png)).resize((SIDE - 16, SIDE - 16)), (8, 8))
    name = " ".join(short_name(file).split())
    while font.getlength(name) > SIDE:
        name = "…" + name[2:]
    pen = ImageDraw.Draw(card)
    pen.rounded_rectangle((0, 0, SIDE - 1, SIDE - 1), 6, outline=frame, width=2)
    pen.text((0, SIDE + 5), title, "#1c2128", font)
    pen.text((0, SIDE + 24), name, "#667080", font)
    return card


def _page(rows: Sequence[Sequence[Image.Image]]) -> Image.Image:
    width, height = SIDE + _GAP, SIDE + _CAPTION + _GAP
    page = Image.new("RGB", (_ACROSS * width + _GAP, len(rows) * height + _GAP), "white")
    for down, cards in enumerate(rows):
        for across, card in enumerate(cards):
            page.paste(card, (_GAP + across * width, _GAP + down * height))
    return page
