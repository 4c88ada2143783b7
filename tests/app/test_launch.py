"""Launches that split into separate programs of one rank.

Where a launcher and an MPI library have no protocol in common, each process starts as a single rank, and only
the launcher's variables show that there are others.
"""

import os

import pytest

from harness import Run, halocline

COMMANDS = [
    "run small.yaml",
    "verify --size 33",
    "devices",
    "bench --size 16 --seconds 0.001",
    "check small.yaml",
    "scale calibrate study",
    "scale strong small.yaml",
]


def with_variables(text):
    return {"env": os.environ | dict(word.split("=") for word in text.split())}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_refuses_a_split_launch(command):
    result = halocline(*command.split(), expect=2, **with_variables("SLURM_STEP_NUM_TASKS=4"))
    assert "4 separate programs" in result.stderr and "HALOCLINE_INDEPENDENT=1" in result.stderr
    assert result.stdout == "" and os.listdir() == ["small.yaml"]


@pytest.mark.parametrize(
    "variables",
    [
        "PMI_RANK=0 PMI_SIZE=3",
        "OMPI_COMM_WORLD_SIZE=3",
        "SLURM_STEP_NUM_TASKS=3 SLURM_PTY_PORT=1 SLURM_PROCID=1",
    ],
)
def test_each_launchers_count_is_read(variables):
    assert "3 separate programs" in halocline("devices", expect=2, **with_variables(variables)).stderr


@pytest.mark.parametrize(
    "variables",
    [
        "SLURM_STEP_NUM_TASKS=4 SLURM_NTASKS=4 HALOCLINE_INDEPENDENT=1",
        "SLURM_STEP_NUM_TASKS=1 SLURM_NTASKS=1",
        "SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=1 SLURM_PROCID=0",
    ],
)
def test_a_single_rank_on_purpose_runs_quietly(variables):
    assert Run("out").go(**with_variables(variables)).result.stderr == ""


def test_mpirun_with_one_rank_may_run_inside_a_task_of_srun():
    run = Run("out").go(prefix=["mpirun", "-np", "1"], **with_variables("SLURM_STEP_NUM_TASKS=4"))
    assert run.result.stderr == ""


def test_a_missing_launcher_is_noticed_without_slurm_ntasks():
    variables = with_variables("SLURM_NTASKS_PER_NODE=3 SLURM_JOB_NUM_NODES=2")
    assert "this job has 6 tasks" in Run("out").go(**variables).result.stderr
