"""Starts a real Slurm on this machine, and submits the job scripts to it."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from harness import ROOT, wait_until

LOCAL_SLURM = ROOT / "tests/support/local-slurm"
CANNOT_RUN_HERE = 77


@contextlib.contextmanager
def cluster(nodes, gpus):
    """Skips the test if this machine cannot run Slurm. Any other failure to start it is an error."""
    folder = tempfile.mkdtemp(prefix="slurm", dir="/tmp")
    size = {"LOCAL_SLURM_NODES": str(nodes), "LOCAL_SLURM_GPUS": str(gpus)}
    started = subprocess.run(
        [LOCAL_SLURM, "start", folder], capture_output=True, text=True, env=os.environ | size
    )
    if started.returncode == CANNOT_RUN_HERE:
        shutil.rmtree(folder)
        pytest.skip(started.stderr.strip())
    assert started.returncode == 0, started.stderr
    try:
        with pytest.MonkeyPatch.context() as patch:
            for word in started.stdout.split():
                if "=" in word:
                    patch.setenv(*word.split("=", 1))
            yield
    finally:
        subprocess.run([LOCAL_SLURM, "stop", folder], capture_output=True, check=True)
        shutil.rmtree(folder)


def slurm_says(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def executable(name, script):
    path = Path(name).absolute()
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


def job_fields(job):
    words = slurm_says("scontrol", "show", "job", job).split()
    return dict(word.split("=", 1) for word in words if "=" in word)


class Job:
    def __init__(self, options, script, *arguments, case="my $case.yaml"):
        path = f"job scripts/{script}.sbatch"
        self.id = slurm_says("sbatch", "--parsable", *options, path, case, *arguments).strip()

    def active(self):
        time.sleep(0.1)
        return bool(slurm_says("squeue", "--noheader", "--jobs", self.id))

    def result(self):
        """The state, exit code and number of requeues, once the job has left the queue."""
        wait_until(lambda: not self.active(), 180)
        fields = job_fields(self.id)
        print(self.log())
        return fields["JobState"], fields["ExitCode"], int(fields["Restarts"])

    def log(self):
        return "".join(path.read_text() for path in Path().glob(f"slurm-{self.id}[._]*out"))
