"""Which card each rank gets, under each way of asking Slurm for GPUs and tasks."""

import re
from collections import defaultdict
from pathlib import Path

import pytest
from slurm_support import Job, executable, slurm_says

from harness import PROGRAM, Run

pytestmark = pytest.mark.usefixtures("slurm", "awkward_paths")

# The options, with the number of ranks and of distinct cards that they must give.
REQUESTS = {
    "--gres=gpu:4": (4, 4),
    "--gres=gpu:4 --ntasks=4": (4, 4),
    "--gres=gpu:4 --ntasks-per-node=4": (4, 4),
    "--gpus-per-node=4": (4, 4),
    "--gpus-per-node=4 --ntasks=4": (4, 4),
    "--gpus-per-task=1 --ntasks=4": (4, 4),
    "--gpus-per-task=1 --ntasks-per-node=4": (4, 4),
    "--gpus-per-task=1 --gpus=4": (4, 4),
    "--gpus=4": (4, 4),
    "--gpus=4 --ntasks=4": (4, 4),
    "--gpus=4 --ntasks-per-gpu=1": (4, 4),
    "--gpus=8": (8, 8),
    "--gpus=6": (6, 6),
    "-N2 --ntasks=8 --gpus-per-node=4": (8, 8),
    "-N2 --ntasks=8 --gpus-per-task=1": (8, 8),
    "-N2 --ntasks-per-node=4 --gpus-per-node=2": (8, 4),
}


@pytest.fixture(autouse=True)
def program_that_notes_its_cards(awkward_paths, monkeypatch):
    """Slurm's GPUs are placeholders, so each rank notes those that it sees, and then computes on the CPU."""
    note = 'echo "on $SLURMD_NODENAME sees ${CUDA_VISIBLE_DEVICES:-nothing}"'
    monkeypatch.setenv("HALOCLINE", executable("noted", f'[ "$1" = run ] && {note}\nexec "{PROGRAM}" "$@"'))


def submit(options):
    flags = ["--output", f"out/{options}", "--set", "compute.backend=cpu", "--set", "output.snapshots=false"]
    return Job(options.split(), "run-gpu", *flags)


def ranks_and_cards(job, options):
    """Counts the cards that the ranks take by the program's rule. A node's ranks must all see the same."""
    assert job.result()[:2] == ("COMPLETED", "0:0")
    views = defaultdict(list)
    for node, visible in re.findall(r"on (n\d+) sees ([\d,]+)", job.log()):
        views[node].append(visible)
    assert all(len(set(seen)) == 1 for seen in views.values()), views
    cards = sum(min(len(seen), len(seen[0].split(","))) for seen in views.values())
    return Run(f"out/{options}").summary["ranks"], cards


def test_each_way_of_asking_for_gpus_spreads_the_ranks_over_them():
    jobs = {options: submit(options) for options in REQUESTS}
    assert {options: ranks_and_cards(job, options) for options, job in jobs.items()} == REQUESTS
    assert "share a CPU" in jobs["--gpus=4"].log()
    assert "share a CPU" not in jobs["--gpus=4 --ntasks=4"].log()


def test_mpirun_spreads_them_too(monkeypatch):
    monkeypatch.setenv("HALOCLINE_LAUNCHER", "mpirun")
    for options in (
        "--gres=gpu:4",
        "--gpus-per-task=1 --ntasks=4",
        "--gpus=6",
        "-N2 --ntasks=8 --gpus-per-node=4",
    ):
        assert ranks_and_cards(submit(options), options) == REQUESTS[options]


def test_a_job_that_asks_for_no_gpu_gets_one_for_each_task():
    requests = {"": (1, 1), "-N2": (2, 2), "-N2 --ntasks=8": (8, 8), "--ntasks-per-node=6": (6, 4)}
    jobs = {options: submit(f"{options} --time=5") for options in requests}
    assert {options: ranks_and_cards(job, f"{options} --time=5") for options, job in jobs.items()} == requests


def test_a_job_without_a_gpu_that_cannot_be_requeued_is_told_what_to_give():
    job = submit("--no-requeue")
    assert job.result() == ("FAILED", "2:0", 0)
    assert "Submit again with --gres=gpu:1" in job.log()


def test_a_binding_that_the_user_asks_for_is_kept():
    job = submit("--gpus-per-node=4 --ntasks=4 --gpu-bind=map_gpu:3,2,1,0")
    assert job.result()[0] == "COMPLETED"
    assert sorted(re.findall(r"sees (\S+)", job.log())) == ["0", "1", "2", "3"]


def test_gpus_are_counted_in_each_of_slurms_spellings():
    lines = ["gpu:4(IDX:0-3)", "gpu:a100:2(IDX:0,2),gpu:v100:1(IDX:3),nvme:1", "gpu:8(S:0-1)", "(null)", ""]
    Path("lines").write_text("\n".join(lines) + "\n")
    counts = slurm_says("bash", "-c", 'source "job scripts/allocation.sh"; count_gpus < lines')
    assert counts.split() == ["4", "3", "8", "0", "0"]
