"""Running a case through the queue: requeueing, launchers and sweeps."""

import json
import os
from pathlib import Path

import pytest
from slurm_support import Job, executable, slurm_says

from harness import PROGRAM, Run, settings, wait_until

pytestmark = pytest.mark.usefixtures("slurm", "awkward_paths")

TWO_NODES = ["--nodes=2", "--ntasks-per-node=2"]
LONG = {"grid.cells": [640, 480], "time.end": 1.5, "output.every": 0.4}
ENDLESS = {"grid.cells": [320, 240], "time.end": 1e4, "output.every": ""}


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
    monkeypatch.setenv("HALOCLINE", executable("stalls", "exit 75"))
    job = Job([], "run-cpu", "--output", "out")
    assert job.result() == ("FAILED", "1:0", 0)
    assert "no further" in job.log()


def test_ranks_that_a_warning_kills_as_they_load_are_started_again(launcher, monkeypatch):
    late = executable("late", f'[ "$1" = run ] && mkdir once && kill -USR1 $$\nexec "{PROGRAM}" "$@"')
    monkeypatch.setenv("HALOCLINE", late)
    assert Job([], "run-cpu").result() == ("COMPLETED", "0:0", 0)
    assert Path("once").exists()
    assert Run("out/my $case").summary["status"] == "done"


def killed_as_it_exits(monkeypatch):
    """Puts a wrapper between srun and the ranks, which dies of SIGTERM in place of passing on their code."""
    wrapper = executable("my wrapper", '"$@"; kill -TERM $$')
    monkeypatch.setenv("HALOCLINE_LAUNCHER", f"srun --mpi=pmix --kill-on-bad-exit=1 '{wrapper}'")


def test_a_stopped_run_is_requeued_whatever_srun_returns(monkeypatch):
    killed_as_it_exits(monkeypatch)
    job = Job(TWO_NODES, "run-cpu", "--output=out", "--wall-time=00:00:02", *settings(ENDLESS))
    wait_until(lambda: "Requeueing" in job.log() or not job.active())
    slurm_says("scancel", job.id)
    assert "Terminated" in job.log() and "Requeueing" in job.log()


@pytest.mark.parametrize(
    "values, ending",
    [({}, ("COMPLETED", "0:0", 0)), ({"physics.source": 1e308, "time.end": 4}, ("FAILED", "3:0", 0))],
)
def test_the_summary_gives_the_jobs_exit_code(monkeypatch, values, ending):
    killed_as_it_exits(monkeypatch)
    assert Job([], "run-cpu", *settings(values)).result() == ending


@pytest.mark.parametrize("status", ["interrupted", "done"])
def test_the_summary_of_an_earlier_start_does_not_hide_a_failure(status):
    summary = Run("out").go().summary | {"status": status}
    Path("out/summary.json").write_text(json.dumps(summary, indent=2))
    job = Job([], "run-cpu", "--output=out", "--set", "physics.diffusivity=0.01")
    assert job.result() == ("FAILED", "2:0", 0)


def test_the_chosen_launcher_starts_the_ranks(launcher, monkeypatch):
    note = '[ "$1" = run ] && cat /proc/$PPID/comm >> parents'
    monkeypatch.setenv("HALOCLINE", executable("noted", f'{note}\nexec "{PROGRAM}" "$@"'))
    assert Job(TWO_NODES, "run-cpu").result()[0] == "COMPLETED"
    parents = Path("parents").read_text().split()
    expected = {"srun": {"slurmstepd"}, "mpirun": {"mpirun", "orted", "prterun", "prted"}}[launcher]
    assert len(parents) == 4 and set(parents) <= expected


@pytest.mark.parametrize(
    "library, plugin",
    [
        ("Open MPI v5.0.7", "pmix"),
        ("MPICH Version: 4.0.2", "pmi2"),
        ("MVAPICH2 Version : 2.3.7", "pmi2"),
        ("Intel(R) MPI Library 2021.10 for Linux* OS", "pmi2"),
        ("MPI VERSION : CRAY MPICH version 8.1.28.2 (ANL base 3.4a2)", "cray_shasta"),
    ],
)
def test_srun_gets_the_plugin_of_the_programs_library(monkeypatch, library, plugin):
    monkeypatch.setenv(
        "HALOCLINE", executable("other", f"echo 'GNU 12.2.0, CUDA none, {library}, HDF5 1.10.8'")
    )
    site = 'jobscripts="job scripts"; source "$jobscripts/site.sh"; echo "${launcher[@]}"'
    assert f"--mpi={plugin}" in slurm_says("bash", "-c", site).split()


def test_a_job_finds_its_task_count_without_slurm_ntasks(launcher):
    """Slurm 23.02.0 to 23.02.4 leave the variable unset."""
    script = Path("job scripts/run-cpu.sbatch")
    script.write_text(script.read_text().replace("\ntrap ", "\nunset SLURM_NTASKS SLURM_NPROCS\ntrap "))
    assert Job(TWO_NODES, "run-cpu").result()[0] == "COMPLETED"
    assert Run("out/my $case").summary["ranks"] == 4


@pytest.mark.parametrize("stripes, warns", [(1, True), (16, False)])
def test_a_job_on_several_nodes_warns_of_a_folder_with_one_stripe(monkeypatch, stripes, warns):
    layout = f"stripe_count:  {stripes} stripe_size:   1048576 pattern:       raid0 stripe_offset: -1"
    executable("lfs", f'[ -d "$3" ] && echo "{layout}"')
    monkeypatch.setenv("PATH", str(Path.cwd()), prepend=os.pathsep)
    job = Job(["--nodes=2"], "run-cpu")
    assert job.result()[0] == "COMPLETED"
    assert ("lfs setstripe" in job.log()) == warns
    assert Run("out/my $case").summary["ranks"] == 2


def test_a_sweep_runs_each_value_in_its_own_folder():
    values = ["1/10", "max(0.02, 0)", "0.03"]
    flags = ["--", "--set", "compute.backend=cpu"]
    job = Job(["--array=0-2"], "sweep", "my sweep", "physics.diffusivity", *values, *flags)
    assert job.result()[0] == "COMPLETED"
    for number, value in enumerate([0.1, 0.02, 0.03]):
        expected = Run(f"plain{number}", {"physics.diffusivity": value}).go().summary["checksum"]
        assert Run(f"my sweep/point_{number}").summary["checksum"] == expected


def test_the_verify_script_checks_every_rank():
    job = Job(["--gpus=6"], "verify", "--backend", "cpu", "--size", "33", case="vector-add")
    assert job.result()[0] == "COMPLETED"
    assert "No check failed on 6 ranks" in job.log()
