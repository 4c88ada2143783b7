import shutil
import subprocess
import time
from pathlib import Path

import pytest

from harness import PROGRAM, ROOT, Run, halocline, read_study, settings, wait_until

pytestmark = pytest.mark.usefixtures("slurm")

TWO_NODES = ["--nodes=2", "--ntasks-per-node=2"]
LONG = {"grid.cells": [640, 480], "time.end": 1.5, "output.every": 0.4}
ENDLESS = {"grid.cells": [320, 240], "time.end": 1e4, "output.every": ""}


@pytest.fixture(autouse=True)
def awkward_paths(monkeypatch):
    shutil.copytree(ROOT / "jobscripts", "job scripts")
    shutil.copy("small.yaml", "my $case.yaml")
    monkeypatch.setenv("HALOCLINE", PROGRAM)


@pytest.fixture(params=["srun", "mpirun"])
def launcher(request, monkeypatch):
    monkeypatch.setenv("HALOCLINE_LAUNCHER", request.param)


def slurm_says(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


class Job:
    def __init__(self, options, script, *arguments):
        path = f"job scripts/{script}.sbatch"
        self.id = slurm_says("sbatch", "--parsable", *options, path, "my $case.yaml", *arguments).strip()

    def active(self):
        time.sleep(0.1)
        return bool(slurm_says("squeue", "--noheader", "--jobs", self.id))

    def result(self):
        """The state, exit code and number of requeues, once the job has left the queue."""
        wait_until(lambda: not self.active(), 180)
        fields = dict(
            word.split("=", 1)
            for word in slurm_says("scontrol", "show", "job", self.id).split()
            if "=" in word
        )
        print(self.log())
        return fields["JobState"], fields["ExitCode"], int(fields["Restarts"])

    def log(self):
        return "".join(path.read_text() for path in Path().glob(f"slurm-{self.id}*.out"))


def test_a_warned_job_requeues_itself_and_finishes_with_the_same_bits(launcher):
    job = Job(TWO_NODES, "run-cpu", *settings(LONG))
    run = Run("out/my $case")
    wait_until(lambda: run.files("snapshot_000000.h5"))
    slurm_says("scancel", "--batch", "--signal=USR1", job.id)
    assert job.result() == ("COMPLETED", "0:0", 1)
    assert "Stopped by a signal" in job.log() and "Resuming from checkpoint" in job.log()
    assert (run.summary["ranks"], run.summary["nodes"]) == (4, 2)
    assert run.results() == Run("whole", LONG).go().results()


def test_slurm_itself_warns_a_job_near_its_time_limit():
    """USR1 is due after 35 s. Slurm checks time limits every 30 s and may send it one check early."""
    job = Job(["--time=4", "--signal=B:USR1@205"], "run-cpu", "--output", "a b", *settings(ENDLESS))
    wait_until(lambda: "Requeueing" in job.log(), 120)
    slurm_says("scancel", job.id)
    assert Run("a b").summary["stop_reason"] == "signal"


def test_a_cancelled_job_is_not_requeued(launcher):
    job = Job(TWO_NODES, "run-cpu", "--output=out", *settings(ENDLESS))
    wait_until(lambda: Run("out").files("snapshot_000000.h5"))
    slurm_says("scancel", job.id)
    state, _, requeues = job.result()
    assert (state, requeues) == ("CANCELLED", 0)


def test_the_gpu_script_insists_on_a_gpu_and_a_failure_is_not_requeued(launcher):
    job = Job([*TWO_NODES, "--gpus-per-node=2"], "run-gpu")
    assert job.result() == ("FAILED", "2:0", 0)
    assert job.log().count("no usable GPU") == 1


def test_a_job_that_gets_no_further_is_not_requeued(monkeypatch):
    Run("out").go()
    Path("stalls").write_text("#!/bin/sh\nexit 75\n")
    Path("stalls").chmod(0o755)
    monkeypatch.setenv("HALOCLINE", str(Path("stalls").absolute()))
    job = Job([], "run-cpu", "--output", "out")
    assert job.result() == ("FAILED", "1:0", 0)
    assert "no further" in job.log()


def test_ranks_that_a_warning_kills_as_they_load_are_started_again(launcher, monkeypatch):
    Path("late").write_text(
        f'#!/bin/sh\n[ "$1" = run ] && mkdir once && kill -USR1 $$\nexec "{PROGRAM}" "$@"\n'
    )
    Path("late").chmod(0o755)
    monkeypatch.setenv("HALOCLINE", str(Path("late").absolute()))
    assert Job([], "run-cpu").result() == ("COMPLETED", "0:0", 0)
    assert Path("once").exists()
    assert Run("out/my $case").summary["status"] == "done"


def test_a_sweep_runs_each_value_in_its_own_folder():
    values = ["1/10", "max(0.02, 0)", "0.03"]
    flags = ["--", "--set", "compute.backend=cpu"]
    assert (
        Job(["--array=0-2"], "sweep", "my sweep", "physics.diffusivity", *values, *flags).result()[0]
        == "COMPLETED"
    )
    for number, value in enumerate([0.1, 0.02, 0.03]):
        expected = Run(f"plain{number}", {"physics.diffusivity": value}).go().summary["checksum"]
        assert Run(f"my sweep/point_{number}").summary["checksum"] == expected


@pytest.mark.parametrize("kind, flags", [("strong", []), ("weak", ["--launcher", "mpirun -np {ranks}"])])
def test_a_study_runs_as_batch_jobs_and_ends_in_a_report(kind, flags):
    def submit(*options):
        study = [
            "scale",
            kind,
            "my $case.yaml",
            "--ranks",
            "1,2",
            "--repeats",
            2,
            "--output",
            "my 100% study",
        ]
        return halocline(*study, *flags, "--slurm", "--", "--comment=a b", *options).stdout

    held = submit("--hold")
    assert submit().count("in the queue already") == 3
    jobs = [line.split()[-1] for line in held.splitlines() if ": job " in line]
    assert "Comment=a b" in slurm_says("scontrol", "show", "job", jobs[0])
    slurm_says("scontrol", "release", ",".join(jobs))
    wait_until(lambda: not slurm_says("squeue", "--noheader", "--name=halocline-scale"), 180)
    rows = read_study("my 100% study")
    assert [(ranks, row["repeats"]) for ranks, row in rows.items()] == [(1, "2"), (2, "2")]
    assert rows[2]["grid"] == {"strong": "37x22", "weak": "37x44"}[kind] and rows[2]["model_seconds"]


def test_the_verify_script_checks_every_rank():
    options = ["--parsable", *TWO_NODES, "--wait", "--output=verify.txt", "job scripts/verify.sbatch"]
    slurm_says("sbatch", *options, "--backend", "cpu", "--size", "33")
    assert "No check failed on 4 ranks" in Path("verify.txt").read_text()
