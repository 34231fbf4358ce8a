import itertools
from contextlib import ExitStack, closing

import pytest
from stages.thor.harness import StandIn, isolated

from safekit.stages.perturbations import Perturbations
from safekit.stages.registry import open_stage


@pytest.fixture(autouse=True)
def home(tmp_path):
    with isolated(tmp_path / "home") as folder:
        yield folder


@pytest.fixture
def stand_in(tmp_path):
    numbers = itertools.count()
    return lambda **faults: StandIn(tmp_path / f"program-{next(numbers)}", **faults)


@pytest.fixture
def thor(home):
    """Opens the stage on a stand-in, and closes it after the test."""
    with ExitStack() as stack:

        def opened(program, perturb=None, seed=0, labels=False, **options):
            varied = Perturbations(perturb or {}, seed)
            stage = open_stage("thor", varied, labels, program.options | options)
            return stack.enter_context(closing(stage))

        yield opened
