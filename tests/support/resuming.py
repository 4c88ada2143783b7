"""What the tests of resumes share."""

import json
import math
import os
import shutil
from pathlib import Path

import h5py

from harness import Run

# Snapshots at steps 0, 20, ..., 100, a row at every fifth step, and checkpoints at 60 and 90.
CASE = """\
constants: {rows: 5}
grid: {cells: [16, 8]}
physics: {diffusivity: 0.1}
boundaries: {x_min: {value: sin(9*t)}, x_max: {flux: 0}}
initial: random(1)
time: {steps: 100}
output: {every_steps: 20, history_every_steps: rows, probes: {a: [.3, .4]}}
checkpoint: {every_steps: 30}
compute: {backend: cpu}
"""
LONGER = {"time.steps": 200}
SPARE = ".history.spare"


def case_in(folder, values=None):
    Path("resume.yaml").write_text(CASE)
    return Run(folder, values, "resume.yaml")


def copy_of(original, folder="out"):
    """A run of CASE in a copy of another's folder."""
    shutil.rmtree(folder, ignore_errors=True)
    return case_in(shutil.copytree(original.folder, folder))


def finished_runs(base):
    """CASE, and the same to step 200, for a module's tests to copy and to compare with."""
    (base / "resume.yaml").write_text(CASE)
    return [Run(base / f"{n}", {"time.steps": n}, base / "resume.yaml").go() for n in (100, 200)]


def remove(run, *patterns):
    for pattern in patterns:
        assert run.files(pattern), pattern
        for file in run.files(pattern):
            file.unlink()


def pretend_it_is_from_an_older_release(run):
    remove(run, SPARE)
    if run.files("summary.json"):
        summary = {key: value for key, value in run.summary.items() if key != "case_checksum"}
        (run.folder / "summary.json").write_text(json.dumps(summary))


def change_last_bits(run, first_step=0):
    """Changes the last column of the history, from a step on, as another order of operations would."""
    path = run.folder / "history.csv"
    header, *rows = path.read_text().splitlines()
    for number, row in enumerate(rows):
        start, value = row.rsplit(",", 1)
        if int(row.split(",")[0]) >= first_step:
            rows[number] = f"{start},{math.nextafter(float(value), 9)!r}"
    path.write_text("\n".join([header, *rows, ""]))


def flip_a_bit(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 1
    path.write_bytes(data)


def field_offset(path):
    with h5py.File(path) as file:
        return file["u"].id.get_offset()


DAMAGE = {
    "field": lambda path: flip_a_bit(path, field_offset(path) + 999),
    "attribute": lambda path: flip_a_bit(path, path.read_bytes().index(b"anchor_time") + 40),
    "truncation": lambda path: os.truncate(path, 3000),
}
