import os
import resource
import shutil
import subprocess
from pathlib import Path

import h5py
import pytest

from harness import Run, children_of, wait_until

MEBIBYTE_FIELD = {"grid.cells": [512, 256], "time.steps": 40, "output.every_steps": 10}


def on_a_disk_of(size):
    """A command prefix that mounts a small private disk on `disk`, and afterwards copies it to `kept`."""
    script = (
        f'mount -t tmpfs -o size={size} tmpfs disk || exit 99; "$@"; code=$?; cp -r disk/. kept; exit $code'
    )
    prefix = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else []), "sh", "-c", script, "sh"]
    Path("disk").mkdir()
    if subprocess.run([*prefix, "true"], capture_output=True).returncode != 0:
        pytest.skip("no private file system can be mounted here")
    return prefix


@pytest.mark.parametrize("ranks", [1, 4])
def test_a_full_disk_exits_with_1_and_leaves_only_whole_files(ranks):
    errors = Run("disk", MEBIBYTE_FIELD).go(ranks=ranks, prefix=on_a_disk_of("2600k"), expect=1).result.stderr
    assert errors.count("disk is full") == 1
    kept = Run("kept", MEBIBYTE_FIELD)
    assert [file.name for file in kept.files("*.h5*")] == ["snapshot_000000.h5", "snapshot_000001.h5"]
    assert not kept.files("summary.json")
    assert kept.go("--resume").results() == Run("whole", MEBIBYTE_FIELD).go().results()


def test_an_old_checkpoint_outlives_a_new_one_that_does_not_fit():
    values = MEBIBYTE_FIELD | {"output.snapshots": "false", "checkpoint.every_steps": 7, "checkpoint.keep": 1}
    full = Run("disk", values).go(ranks=4, prefix=on_a_disk_of("1600k"), expect=1)
    assert "disk is full" in full.result.stderr
    assert "at step 7," in Run("kept", values).go("--resume").result.stdout


def test_a_file_size_limit_is_an_error():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (24 << 20, 24 << 20))

    run = Run("out", {"grid.cells": [2048, 2048], "time.steps": 1}).go(preexec_fn=limit, expect=1)
    assert "File too large" in run.result.stderr
    assert not run.files("*.h5*")


def test_an_unwritable_folder_is_named():
    Path("out").mkdir(mode=0o555)
    # Root ignores folder permissions unless its capabilities are dropped.
    prefix = [] if os.geteuid() else ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
    errors = Run("out").go(ranks=2, prefix=prefix, expect=1).result.stderr
    assert errors.count("Permission denied; choose a folder that you can write to") == 1


def test_a_rank_that_dies_ends_the_others():
    run = Run("out", {"grid.cells": [512, 512], "time.end": 1e4, "output.every": ""})
    process = run.start(ranks=3)
    wait_until(lambda: run.files("snapshot_000000.h5"))
    ranks = children_of(process)
    assert len(ranks) == 3
    os.kill(ranks[1], 9)
    process.communicate(timeout=60)
    assert process.returncode not in (0, 75)


def test_one_rank_writes_more_than_2_gibibytes():
    free_memory = int(Path("/proc/meminfo").read_text().split("MemAvailable:")[1].split()[0]) << 10
    if min(free_memory, shutil.disk_usage(".").free) < 8 << 30:
        pytest.skip("too little memory or disk")
    n = 16400
    values = {"grid": f"{{cells: [{n}, {n}], size: [{n}, {n}]}}", "initial": f"x + {n}*y", "time.steps": 0}
    (path,) = Run("out", values).go().files("*.h5")
    with h5py.File(path) as file:
        corners = file["u"][0, :: n - 1, :: n - 1] - (n + 1) / 2
    path.unlink()
    assert corners.tolist() == [[0, n - 1], [n * (n - 1), n * n - 1]]
