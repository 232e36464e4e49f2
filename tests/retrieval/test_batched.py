"""What a GPU is given: several documents in one pass."""

import numpy as np
import pytest
import torch

from rendscope.readers.meshes import as_mesh
from rendscope.retrieval import signatures
from rendscope.retrieval.embedder import Embedder
from rendscope.retrieval.indexing import index
from rendscope.retrieval.library import Library
from rendscope.retrieval.pictures import SIX, of_mesh
from rendscope.runtime.gpu_batching import gather
from rendscope.runtime.models import load


@pytest.fixture(scope="module")
def documents(shapes):
    """With 2, 6 and 1 pictures."""
    meshes = [as_mesh(each.vertices, each.faces) for each in shapes.values()]
    return [of_mesh(mesh, SIX[:count]) for mesh, count in zip(meshes, (2, 6, 1))]


def embed(pictures):
    return signatures.embed("shapes", "cpu", pictures)


def test_documents_share_one_pass_and_get_what_they_would_alone(documents):
    passes = []
    with load(Embedder, "shapes").backbone.register_forward_hook(lambda _, __, out: passes.append(len(out))):
        joined = gather(embed, documents)
    assert passes == [9]
    for ours, alone in zip(joined, map(embed, documents)):
        assert ours.vector == pytest.approx(alone.vector, abs=1e-4)
        assert ours.views["look"] == pytest.approx(alone.views["look"], abs=1e-3)


def test_the_cpu_takes_over_from_a_card_that_is_full(documents, monkeypatch):
    def full(kind, name, device="cpu"):
        if str(device) == "cuda":
            raise torch.OutOfMemoryError
        return load(kind, name)

    expected = embed(documents[0]).vector
    monkeypatch.setattr(signatures, "load", full)
    monkeypatch.setattr(signatures, "pick_device", lambda *_: torch.device("cuda"))
    assert np.array_equal(embed(documents[0]).vector, expected)


@pytest.mark.cuda
def test_a_gpu_makes_the_same_library(stock, library, tmp_path):
    assert not index(stock, tmp_path / "gpu.library", device="cuda", jobs=0).failures
    assert (Library(tmp_path / "gpu.library").vectors * Library(library).vectors).sum(1).min() > 0.999
