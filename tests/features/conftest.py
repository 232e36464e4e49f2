import pytest

from rendscope.features.comparison import Comparer
from rendscope.training.comparison.truth import true_labels


@pytest.fixture(scope="session")
def comparer():
    return Comparer("cpu", true_labels)
