import functools
import os

import pytest

from harness import MPI_ENVIRONMENT, SMALL_CASE, halocline
from resuming import finished_runs

os.environ.update(MPI_ENVIRONMENT)


@functools.cache
def has_gpu():
    return halocline("devices").stdout.startswith("gpu")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not has_gpu():
        pytest.skip("no GPU")
    if item.get_closest_marker("long") and "ASAN_OPTIONS" in os.environ:
        pytest.skip("too long under the sanitizers")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    """Every test works in a folder of its own, which holds small.yaml."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "small.yaml").write_text(SMALL_CASE)


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def backend(request):
    return request.param


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return finished_runs(tmp_path_factory.mktemp("finished"))
