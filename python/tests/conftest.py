import os
from pathlib import Path

import numpy as np
import pytest


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run the random tests many more times")


@pytest.fixture
def rounds(request):
    """Scales a number of random cases."""
    return lambda count: range(count * (10 if request.config.getoption("--full") else 1))


@pytest.fixture(params=["cpu", "gpu"])
def backend(request):
    return request.param


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


os.environ.setdefault("XDG_RUNTIME_DIR", os.devnull)
