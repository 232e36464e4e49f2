import numpy as np
import pytest

from rendscope.features.pca import project_stages


def test_colours_are_the_same_on_each_run(house):
    first, second = (project_stages(house.sheet.fragments, house.stages) for _ in range(2))
    assert len(first) == len(house.stages) == 4
    assert all(np.array_equal(a.colours, b.colours) for a, b in zip(first, second))


def test_features_that_only_changed_basis_keep_their_colours(house):
    features = house.stages[-1]
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(64, 64)))[0]
    before, after = project_stages(house.sheet.fragments, [-features @ turn, features])
    assert before.colours == pytest.approx(after.colours, abs=5e-3)


def test_explained_variance_is_that_of_the_fragments(house):
    variances = np.linalg.eigvalsh(np.cov(house.fragment_features(3).T))
    explained = project_stages(house.sheet.fragments, house.stages)[3].explained
    assert explained == pytest.approx(variances[-3:].sum() / variances.sum(), abs=1e-3)
