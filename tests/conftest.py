import functools
import os
import shutil
import subprocess
import tempfile

import pytest

from harness import MPI_ENVIRONMENT, ROOT, SMALL_CASE, halocline

LOCAL_SLURM = ROOT / "tests/support/local-slurm"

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
def slurm():
    """A real Slurm of two nodes on this machine, with placeholder GPUs."""
    folder = tempfile.mkdtemp(prefix="slurm", dir="/tmp")
    started = subprocess.run([LOCAL_SLURM, "start", folder], capture_output=True, text=True)
    if started.returncode != 0:
        shutil.rmtree(folder)
        pytest.skip(f"Slurm cannot start: {started.stderr.strip()}")
    with pytest.MonkeyPatch.context() as patch:
        for word in started.stdout.split():
            if "=" in word:
                patch.setenv(*word.split("=", 1))
        yield
        subprocess.run([LOCAL_SLURM, "stop", folder], capture_output=True, check=True)
    shutil.rmtree(folder)
