"""A case of each kind gives the bits that release 0.1.0 gave.

pinned/results.json was written by that release, at commit abc28c4. The last bits of the C library's functions
differ between systems, so the cases' expressions use none. Only error control calls one, a cube root.
"""

import json
from pathlib import Path

import pytest

from harness import Run

FOLDER = Path(__file__).parent / "pinned"
CASES = sorted(path.stem for path in FOLDER.glob("*.yaml"))
SUMMARY_KEYS = ["stop_reason", "steps", "stages", "time", "dt", "checksum", "initial_checksum"]


def results_of(name, precision, backend, ranks):
    values = {"compute.precision": precision, "compute.backend": backend}
    run = Run(f"{name}_{precision}", values, FOLDER / f"{name}.yaml").go(ranks=ranks)
    history = (run.folder / "history.csv").read_text().splitlines()
    return {key: run.summary[key] for key in SUMMARY_KEYS} | {"history": history}


@pytest.fixture(scope="module")
def pinned():
    return json.loads((FOLDER / "results.json").read_text())


def test_every_pinned_result_has_its_case(pinned):
    assert sorted(pinned) == CASES


@pytest.mark.parametrize(("precision", "ranks"), [("double", 3), ("single", 1)])
@pytest.mark.parametrize("name", CASES)
def test_the_checksum_and_the_history_are_unchanged(name, precision, ranks, backend, pinned):
    assert results_of(name, precision, backend, ranks) == pinned[name][precision]
