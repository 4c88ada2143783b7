"""scripts/check-layers passes on the tree, and fails on a copy that breaks one rule."""

import shutil
import subprocess
from pathlib import Path

import pytest

from harness import ROOT

FOLDERS = ["core", "shapes", "kernels", "mpi", "io", "physics", "solver", "verification", "study", "app"]


def check_layers(tree):
    return subprocess.run([ROOT / "scripts/check-layers", tree], capture_output=True, text=True)


def test_the_tree_keeps_its_layers():
    result = check_layers(ROOT)
    assert result.returncode == 0, result.stderr
    assert "solver/run" in result.stdout and "include no physics" in result.stdout


@pytest.mark.parametrize(
    ("file", "line", "message"),
    [
        ("solver/run/pacer.cpp", '#include "solver/transport/stepper.hpp"', "only the layers before it"),
        ("solver/run/pacer.cpp", '#include "core/case.hpp"', "pacer.cpp includes core/physics.hpp"),
        ("io/console.hpp", '#include "kernels/transport/stage.hpp"', "run.cpp includes kernels/transport/"),
        ("study/report.cpp", '#include "physics/medium.hpp"', "report.cpp includes physics/medium.hpp"),
        ("mpi/session.cpp", "#include <cuda_runtime.h>", "only kernels/cuda/ uses CUDA"),
        ("io/files.cpp", "MPI_Barrier(world);", "only mpi/ calls MPI"),
    ],
)
def test_a_broken_rule_is_named(file, line, message):
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, Path("tree") / folder)
    with open(Path("tree") / file, "a") as source:
        source.write(line + "\n")
    result = check_layers("tree")
    assert result.returncode == 1 and message in result.stderr
