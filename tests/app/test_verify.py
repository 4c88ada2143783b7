import json
import os

import pytest

from harness import halocline

NAMES = [
    "vector-add",
    "matmul",
    "distance",
    "greyscale",
    "blur",
    "transfer",
    "halo",
    "stencil",
    "multigrid",
    "flow",
]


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
            assert "cuBLAS" in row["variant"] or row["why_skipped"] == "MPI is not CUDA-aware"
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


def halo_rows(backend, ranks, per_node):
    environment = os.environ | {"HALOCLINE_RANKS_PER_NODE": str(per_node)}
    report = halocline("verify", "halo", "--backend", backend, "--json", ranks=ranks, env=environment).stdout
    return [row for row in json.loads(report)["results"] if row["rank"] == 0]


def test_the_halo_check_takes_each_route_and_counts_the_neighbours_on_the_node(backend):
    *rows, device = halo_rows(backend, ranks=4, per_node=2)
    assert [(row["variant"], row["status"]) for row in rows] == [
        (f"{route}: 2 of 8 neighbours on the node, 16 deep", "passed")
        for route in ("host by messages + window", "host-mpi by messages", "peer by messages + peer")
    ]
    assert device["variant"].startswith("device by device") or "CUDA-aware" in device["why_skipped"]


def test_the_host_route_is_skipped_where_it_cannot_have_its_window(monkeypatch):
    monkeypatch.setenv("OMPI_MCA_osc_sm_backing_directory", "absent")
    host, by_mpi, *_ = halo_rows("cpu", ranks=2, per_node=2)
    assert (host["status"], by_mpi["status"]) == ("skipped", "passed") and "window" in host["why_skipped"]


def test_a_route_that_cannot_be_had_is_skipped():
    rows = halo_rows("cpu", ranks=4, per_node=1)
    assert [row["status"] for row in rows] == ["passed", "passed", "skipped", "passed"]
    assert rows[0]["variant"].startswith("host by messages: 0 of 8")
    assert (rows[2]["variant"], rows[2]["why_skipped"]) == ("peer", "no rank has a neighbour on its node")
