import json

import pytest

from harness import halocline

NAMES = ["vector-add", "matmul", "distance", "greyscale", "blur", "transfer", "halo", "stencil"]


def test_the_list_names_every_check():
    assert [line.split()[0] for line in halocline("verify", "--list").stdout.splitlines()[1:]] == NAMES


def test_every_check_runs_on_every_rank(backend):
    report = json.loads(halocline("verify", "--backend", backend, "--json", ranks=2).stdout)
    assert report["passed"] and report["backend"] == backend
    assert {(row["rank"], row["check"]) for row in report["results"]} == {
        (r, n) for r in (0, 1) for n in NAMES
    }
    for row in report["results"]:
        if row["status"] == "skipped":
            assert "cuBLAS" in row["variant"]
        else:
            assert row["error"] <= row["tolerance"] and row["rate"] > 0


def test_named_checks_run_at_the_given_size():
    table = halocline("verify", "MatMul", "blur", "--size", "33x20,7").stdout
    assert "33x20x7" in table and "33x20, radius 7" in table and "x naive" in table
    assert "vector-add" not in table


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["matmull"], "did you mean 'matmul'"),
        (["--size", "0"], "cannot have 0 elements"),
        (["--size", "-3"], "--size"),
        (["matmul", "--size", "10000000"], "smaller --size"),
    ],
)
def test_bad_requests_are_refused(arguments, message):
    assert halocline("verify", *arguments, ranks=2, expect=2).stderr.count(message) >= 1
