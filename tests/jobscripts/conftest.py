import shutil

import pytest
from slurm_support import cluster

from harness import PROGRAM, ROOT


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
