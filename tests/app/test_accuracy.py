import numpy as np
import pytest

from harness import ROOT, Run, checksum_of, halocline, split_mix


@pytest.mark.parametrize("size", [(2.0, 1.5), (1.0, 3.0)])
def test_a_discrete_fourier_mode_decays_by_its_exact_factor(backend, size):
    cells, waves, dt, steps = np.array([37, 22]), np.array([3, 2]), 0.005, 150
    k = 2 * np.pi * waves / size
    run = Run("out", {"compute.backend": backend, "grid.size": list(size), "output.every": ""})
    run.go(values={"initial": f"sin({k[0]}*x + {k[1]}*y)", "time.dt": dt, "time.steps": steps})
    spacing = size / cells
    factor = 1 - 4 * 0.05 * dt * np.sum((np.sin(k * spacing / 2) / spacing) ** 2)
    assert 1e-8 < factor**steps < 0.1
    assert run.summary["backend"] == backend and run.field(0).max() > 0.9
    assert np.abs(run.field() - factor**steps * run.field(0)).max() < 1e-12


def test_refinement_shows_second_order_in_space():
    errors = []
    for n in (32, 64, 128):
        # dt scales with h^2 and divides the output interval, so no step is shortened to hit an output time.
        values = {"grid.cells": [3 * n, n], "time.dt": 1.6 / n**2, "compute.backend": "cpu"}
        errors.append(Run(f"n{n}", values, case=ROOT / "cases/mode.yaml").go().summary["error"]["l2"])
    assert np.log2(np.divide(errors[:-1], errors[1:])) == pytest.approx([2, 2], abs=0.03)
    assert errors[-1] < 1e-4


def test_a_plain_numpy_solver_agrees_through_shortened_steps():
    run = Run("out").go(ranks=3)
    assert run.summary["ranks"] == 3
    dx, dy = 2 / 37, 1.5 / 22
    dt = 0.9 / (2 * 0.05 * (dx**-2 + dy**-2))
    u, time = run.field(0), 0
    for number, landing in enumerate([0.3, 0.6, 0.9, 1], start=1):
        while time < landing:
            step = min(dt, landing - time)
            along_x = (np.roll(u, 1, 1) - 2 * u + np.roll(u, -1, 1)) / dx**2
            along_y = (np.roll(u, 1, 0) - 2 * u + np.roll(u, -1, 0)) / dy**2
            u, time = u + 0.05 * step * (along_x + along_y), min(time + dt, landing)
        assert np.abs(run.field(number) - u).max() < 1e-12


def test_the_mean_is_conserved_and_no_new_extrema_appear(backend):
    rows = Run("out", {"compute.backend": backend, "time.end": 30, "output.every": 3}).go().history
    assert [row["mean"] for row in rows] == pytest.approx([rows[0]["mean"]] * 11, abs=1e-13)
    assert np.all(np.diff([row["max"] for row in rows]) <= 0)
    assert np.all(np.diff([row["min"] for row in rows]) >= 0)
    assert rows[-1]["max"] < rows[0]["max"] and rows[-1]["min"] > rows[0]["min"]


def test_an_axis_of_one_cell_drops_out_of_the_step_limit():
    run = Run("out", {"grid.cells": [40, 1], "grid.size": [2, 1e-6]}).go()
    assert run.summary["dt"] == pytest.approx(0.9 * 0.05**2 / (2 * 0.05), rel=1e-14)


@pytest.mark.parametrize("precision", ["double", "single"])
def test_random_and_the_checksum_follow_their_documented_algorithms(precision):
    run = Run("out", {"initial": "random(42)", "compute.precision": precision}).go()
    stream = split_mix(np.array([42.0]).view(np.uint64), np.zeros(1, np.uint64))
    expected = (split_mix(stream, np.arange(37 * 22, dtype=np.uint64)) >> np.uint64(11)) * 2.0**-53
    assert np.array_equal(run.field(0).ravel(), expected.astype(run.field(0).dtype))
    assert run.summary["checksum"] == checksum_of(run.field())


def test_results_are_the_same_on_any_ranks_threads_and_back_end(backend, monkeypatch):
    values = {"grid.cells": [301, 203], "exact": "x*exp(-t)", "time.end": 0.02, "output.every": 0.007}
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    first = Run("first", values).go()
    monkeypatch.delenv("OMP_NUM_THREADS")
    assert first.summary["hardware"]["threads_per_rank"] == 3 and len(first.history) == 4
    for ranks in (1, 2, 4):
        other = Run(f"ranks{ranks}", values | {"compute.backend": backend}).go(ranks=ranks)
        assert other.contents("history.csv") == first.contents("history.csv")
        assert other.field().tobytes() == first.field().tobytes()
        assert (other.summary["backend"], other.summary["ranks"]) == (backend, ranks)


def test_single_precision_warns_where_it_would_freeze():
    values = {"compute.precision": "single", "grid.cells": [1024, 1], "time.steps": 1}
    assert "freeze" in Run("offset", values | {"initial": "300 + sin(pi*x)"}).go().result.stderr
    assert Run("plain", values | {"initial": "sin(pi*x)"}).go().result.stderr == ""


@pytest.mark.gpu
def test_more_than_two_to_the_31_cells_decay_by_their_exact_factor():
    n, waves, steps = 46341, 1000, 35
    factor = 1 - 4 * 0.2 * (np.sin(np.pi * waves / n) ** 2 + np.sin(np.pi * 2 * waves / n) ** 2)
    mode = f"sin(2*pi*{waves}*x/{n}) * cos(2*pi*{2 * waves}*y/{n})"
    values = {"grid.cells": [n, n], "grid.size": [n, n], "initial": mode, "time.dt": 0.2, "time.steps": steps}
    run = Run("out", values | {"exact": f"{mode} * {factor}^(t/0.2)"}, case=ROOT / "cases/benchmark.yaml")
    if float(halocline("devices").stdout.split(" GiB of memory")[0].split()[-1]) < 36:
        pytest.skip("the GPU has too little memory")
    run.go("--set", "compute.backend=gpu")
    assert run.history[-1]["max"] == pytest.approx(factor**steps, rel=1e-6)
    assert run.summary["error"]["max"] < 1e-11
