import operator
import os
from functools import partial

import pytest
from numpy.random import Generator

from rendscope import RendscopeError
from rendscope.progress import silent
from rendscope.training.example_pool import TEST, ExamplePool, held_out_seeds, made_apart

# A worker cannot import a test file, so it is given built-in functions, and things to call in place of seeds.
HANG = """
import time
from rendscope.training import example_pool
example_pool._MOST_SECONDS = 0.1
with example_pool.deadline():
    time.sleep(600)
"""


def test_examples_made_apart_are_those_of_their_seeds():
    made = made_apart(Generator.random, held_out_seeds(TEST, 3), "", silent)
    assert made == [rng.random() for rng in held_out_seeds(TEST, 3)]


def test_a_crash_or_a_hang_loses_only_that_example():
    work = [partial(abs, -1), partial(os._exit, 1), partial(abs, -2), partial(exec, HANG), partial(abs, -3)]
    assert made_apart(operator.call, work, "", silent) == [1, 2, 3]


def test_workers_that_only_crash_end_the_run():
    with pytest.raises(RendscopeError, match="keep crashing"):
        made_apart(operator.call, [partial(os._exit, 1)] * 9, "", silent)


def test_two_workers_never_make_the_same_example_and_pass_on_their_errors():
    with ExamplePool(Generator.random, 0, workers=2).running() as example_pool:
        examples = example_pool.take(least=50)
    assert len(set(examples)) == len(examples) >= 50
    with pytest.raises(TypeError), ExamplePool(len, 0, workers=1).running() as example_pool:
        example_pool.take(least=1)
