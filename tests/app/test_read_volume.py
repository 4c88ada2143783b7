"""A rank reads its own block of a file, and not the rest of each row."""

import re
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import Run

pytestmark = pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="the kernel does not count reads")

GRID = {"grid": "{cells: [2048, 512]}", "time.steps": 0}
FIELD_BYTES = 2048 * 512 * 8
# A process's counts include those of the children that it has waited for.
COUNTING = ["sh", "-c", '"$@" && cat /proc/$$/io', "sh"]


def assert_columns_cost_no_more_than_rows(run, *flags):
    def bytes_read(blocks):
        run.go(*flags, values={"compute.decomposition": blocks}, ranks=4, prefix=COUNTING)
        return int(re.search(r"rchar: (\d+)", run.result.stdout)[1])

    in_rows = bytes_read("[1, 4]")
    assert in_rows > FIELD_BYTES
    assert bytes_read("[4, 1]") < in_rows + FIELD_BYTES / 2


def test_a_resume_reads_each_value_once():
    assert_columns_cost_no_more_than_rows(Run("out", GRID).go(), "--resume")


def test_an_input_file_costs_the_same_however_the_grid_is_cut():
    with h5py.File("in.h5", "w") as file:
        file["u"] = np.ones((512, 2048))
    values = GRID | {"initial": "{file: in.h5}", "output.snapshots": "false"}
    assert_columns_cost_no_more_than_rows(Run("out", values), "--overwrite")
