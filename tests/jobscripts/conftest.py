import inspect
import re
import shutil
import warnings
from pathlib import Path

import pytest
from slurm_support import cluster, slurm_says

from harness import PROGRAM, ROOT, wait_until

# On a busy machine, about one launch in a hundred over several pretend nodes dies inside MPI_Init of Open MPI
# 4.1, whose TCP transport calls a null callback. A program that only starts MPI does too. The backtrace then
# has a single frame.
CRASH_IN_MPI_INIT = re.compile(r"Failing at address: \(nil\)\n.*\[ 0\] .*\n.*End of error message")


def crashed_in_mpi_init():
    logs = [*Path().rglob("log.txt"), *Path().rglob("slurm-*.out")]
    return any(CRASH_IN_MPI_INIT.search(log.read_text(errors="replace")) for log in logs)


def undo_test(kept):
    if jobs := slurm_says("squeue", "--noheader", "--format=%i").split():
        slurm_says("scancel", *jobs)
    wait_until(lambda: not slurm_says("squeue", "--noheader"))
    for path in set(Path().iterdir()) - kept:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Repeats a test that failed after that crash, up to twice. Any other failure stands."""
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(pyfuncitem.obj).parameters}
    kept = set(Path().iterdir())
    for repeats_left in (2, 1, 0):
        try:
            pyfuncitem.obj(**arguments)
            return True
        except Exception:
            if repeats_left == 0 or not crashed_in_mpi_init():
                raise
        warnings.warn("a rank crashed in MPI_Init, so the test is repeated", stacklevel=1)
        undo_test(kept)


@pytest.fixture(scope="module")
def slurm():
    """Two nodes of four placeholder GPUs each."""
    with cluster(nodes=2, gpus=4):
        yield


@pytest.fixture
def awkward_paths(scratch_folder, monkeypatch):
    shutil.copytree(ROOT / "jobscripts", "job scripts")
    shutil.copy("small.yaml", "my $case.yaml")
    monkeypatch.setenv("HALOCLINE", PROGRAM)


@pytest.fixture(params=["srun", "mpirun"])
def launcher(request, monkeypatch):
    monkeypatch.setenv("HALOCLINE_LAUNCHER", request.param)
    return request.param
