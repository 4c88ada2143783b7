"""What run, check and bench say of the halos, and how blocks are placed on nodes."""

import json
import os

import pytest

from harness import Run, halocline, settings

# On two ranks, each sends the other 2 faces of 600 x 16 doubles, which is enough for a window.
WIDE = {
    "grid.cells": [600, 64],
    "compute.decomposition": [1, 2],
    "compute.fused_steps": 16,
    "time.end": "",
    "time.steps": 20,
}
WIDE_BYTES = 2 * 2 * 600 * 16 * 8


def on_nodes_of(ranks):
    return {"env": os.environ | {"HALOCLINE_RANKS_PER_NODE": str(ranks)}}


def line_of(output, label):
    (line,) = [line for line in output.splitlines() if line.split()[:1] == [label]]
    return line


@pytest.mark.parametrize(
    "values, per_node, route, path, words",
    [
        ({}, 2, "host", "window", "halos staged through the host"),
        ({}, 1, "host", "messages", "halos staged through the host"),
        ({"compute.shared_memory": "false"}, 2, "host", "messages", "halos staged through the host"),
        ({"compute.halo_exchange": "peer"}, 2, "peer", "peer", "from peer to peer"),
        ({"compute.halo_exchange": "peer"}, 1, "host", "messages", "halos staged through the host"),
    ],
)
def test_the_banner_and_the_summary_name_what_was_used(backend, values, per_node, route, path, words):
    run = Run("out", WIDE | values | {"compute.backend": backend}).go(ranks=2, **on_nodes_of(per_node))
    assert run.summary["halo_route"] == route
    assert run.summary["halos"] == {
        "requested_route": values.get("compute.halo_exchange", "host"),
        "bytes": {path: WIDE_BYTES},
        "bytes_between_nodes": WIDE_BYTES if per_node == 1 else 0,
        "fallbacks": [],
    }
    assert words in line_of(run.result.stdout, "layout")
    halos = line_of(run.result.stdout, "halos")
    assert f"{route}: 300" in halos and ("100% between nodes" in halos) == (per_node == 1)


def test_a_fallback_is_one_warning_even_in_a_quiet_run():
    no_window = os.environ | {"OMPI_MCA_osc_sm_backing_directory": "absent"}
    run = Run("out", WIDE).go("--quiet", ranks=2, env=no_window)
    (fallback,) = run.summary["halos"]["fallbacks"]
    assert (run.result.stdout, run.result.stderr) == ("", f"warning: {fallback}\n")
    assert run.summary["halos"]["bytes"] == {"messages": WIDE_BYTES}


def test_a_folder_for_windows_in_a_file_of_settings_cannot_hang_the_run(tmp_path):
    (tmp_path / "mca.conf").write_text("osc_sm_backing_directory=/absent\n")
    run = Run("out", WIDE).go(ranks=2, env=os.environ | {"OMPI_MCA_mca_base_param_files": "mca.conf"})
    assert run.summary["halos"]["bytes"] == {"window": WIDE_BYTES}


def test_the_warning_says_how_to_turn_windows_on():
    run = Run("out", WIDE).go(ranks=2, env=os.environ | {"OMPI_MCA_osc": "^sm,ucx"})
    assert run.result.stderr.count("add sm to the components in OMPI_MCA_osc") == 1
    assert run.summary["halos"]["bytes"] == {"messages": WIDE_BYTES}


def test_the_device_route_is_named():
    run = Run("out", WIDE | {"compute.halo_exchange": "device"}).go(ranks=2)
    assert run.summary["halo_route"] == "device" and "halos sent from the device" in run.result.stdout


def test_auto_names_the_route_that_it_chose(backend):
    run = Run("out", WIDE | {"compute.halo_exchange": "auto", "compute.backend": backend}).go(ranks=2)
    route = run.summary["halo_route"]
    assert route in ("host", "peer", "device") and run.summary["halos"]["requested_route"] == "auto"
    assert f"{route} (auto): " in line_of(run.result.stdout, "halos")


def test_a_run_without_halos_has_no_route():
    run = Run("out", {"compute.halo_exchange": "peer"}).go()
    assert run.summary["halo_route"] == "none" and run.summary["halos"]["bytes"] == {}
    assert "halos" not in run.result.stdout


@pytest.mark.parametrize(
    "values, ranks, words",
    [
        ({}, 2, "halos staged through the host,"),
        ({"compute.shared_memory": "false"}, 2, "halos staged through the host and MPI"),
        ({"compute.halo_exchange": "peer"}, 2, "from peer to peer"),
        ({"compute.halo_exchange": "device"}, 2, "halos sent from the device"),
        ({"compute.halo_exchange": "auto", "compute.loopback": "true"}, 1, "by the fastest route to itself"),
        ({"compute.halo_exchange": "auto"}, 1, "one block, 16 steps"),
    ],
)
def test_check_describes_the_route_that_is_asked_for(values, ranks, words):
    assert words in halocline("check", "small.yaml", "--ranks", ranks, *settings(values)).stdout


def test_nodes_get_the_blocks_with_the_largest_faces_between_them(backend):
    """In rank order, the cut between the two nodes would run along x, which is twice as long."""
    values = {"grid.cells": [81, 41], "compute.decomposition": [2, 2], "compute.fused_steps": 1}
    values |= {"time.end": "", "time.steps": 12, "output.every": "", "compute.backend": backend}
    run = Run("placed", values).go(ranks=4, **on_nodes_of(2))
    assert run.summary["nodes"] == 2
    assert run.summary["halos"]["bytes_between_nodes"] == 4 * 41 * 8
    assert (
        run.summary["checksum"]
        == Run("one", values).go(values={"compute.decomposition": "auto"}).summary["checksum"]
    )


def test_files_and_resumes_do_not_depend_on_the_nodes():
    values = {
        "grid": "{cells: [23, 19, 14], size: [2, 1.5, 1]}",
        "initial": "300 + random(3)",
        "boundaries": "{x_min: {value: 300 + sin(9*t)}, x_max: {flux: y}}",
        "output.probes": "{middle: [1.1, 0.7, 0.4]}",
    }
    whole = Run("whole", values).go(ranks=6)
    resumed = Run("resumed", values).go(values={"time.end": 0.6}, ranks=6, **on_nodes_of(4))
    resumed.go("--resume", ranks=6, **on_nodes_of(3))
    assert resumed.summary["nodes"] == 2 and resumed.summary["checksum"] == whole.summary["checksum"]
    # Each node has three blocks along y, which are not consecutive ones.
    assert resumed.summary["decomposition"] == [2, 3, 1]
    assert resumed.history == whole.history
    assert all((resumed.field(number) == whole.field(number)).all() for number in range(5))


def test_bench_times_each_route_on_squares_and_cubes(backend):
    arguments = ["bench", "--backend", backend, "--size", 300, "--size-3d", 48, "--seconds", 0.001]
    report = json.loads(halocline(*arguments, "--json", ranks=2, **on_nodes_of(1)).stdout)
    assert report["nodes"] == 2
    assert [result["size"] for result in report["results"]] == [300, 300]
    assert [result["size"] for result in report["results_3d"]] == [48, 48]
    for result in report["results"][0], report["results_3d"][0]:
        host, by_mpi, peer, device = result["routes"]
        # Each rank is its own neighbour along the axes that are not cut.
        assert [route["paths"] for route in (by_mpi, peer)] == [["messages"], ["messages", "peer"]]
        assert result["with_halos"] == host["with_halos"] > 0 and 0.3 < host["share_between_nodes"] < 0.6
        assert device.get("paths") == ["device"] or "CUDA-aware" in device["why_skipped"]
    # Three layers of 6 faces, two of 12 edges, and one of 8 corners.
    cube = report["results_3d"][0]
    assert cube["exchange_bytes"] == 8 * (6 * 3 * 48**2 + 12 * 2**2 * 48 + 8)
    assert cube["routes"][0]["paths"] == ["messages", "window"]


def test_bench_says_once_which_route_it_skipped():
    arguments = ["bench", "--backend", "cpu", "--size", 16, "--seconds", 0.001]
    output = halocline(*arguments, ranks=4, **on_nodes_of(1)).stdout
    assert output.count("Skipped peer: no rank has a neighbour on its node") == 1 and "^3" not in output
    rows = [line.split()[0] for line in output.splitlines() if "100%" in line]
    assert rows == ["host", "host-mpi", "device"] * 2
