"""What a library keeps of a source: a record for each document in it."""

from pathlib import Path
from typing import NamedTuple

from rendscope.dependencies import are_unchanged, collect_dependencies
from rendscope.progress import Progress
from rendscope.retrieval.contents import digest_of, kind_of, linked_names, stamp_of
from rendscope.retrieval.origins import Origin
from rendscope.runtime.folders import as_one_of_many


class Record(NamedTuple):
    origin: Origin  # with no source, which only the caller can name
    kind: str
    stamp: str
    digest: str
    vector: bytes
    views: bytes
    png: bytes


def records_of(embedder: str, device: str, path: str, progress: Progress) -> list[Record]:
    from rendscope.retrieval.documents import documents_in, thumbnailed
    from rendscope.retrieval.signatures import embed

    source, kind = Path(path), kind_of(Path(path))
    before = stamp_of(source)
    with as_one_of_many(path), collect_dependencies() as dependencies:
        documents = documents_in(source, progress)
    linked = linked_names(source, dependencies)
    marks = stamp_of(source, linked), digest_of(source, linked)
    if before != stamp_of(source) or not are_unchanged(dependencies):
        marks = "", ""  # it changed while it was read, so the next run reads it again
    records: list[Record] = []
    for member, pages, read in documents:
        progress("Embedding", len(records) / len(documents))
        pictures, png = thumbnailed(read, kind)
        vector, views = embed(embedder, device, pictures)
        records.append(
            Record(Origin("", member, pages, linked), kind, *marks, vector.tobytes(), views.tobytes(), png)
        )
    return records
