import h5py
import numpy as np
import pytest

from harness import INSULATED, Run, example, order_of, written
from numpy_solver import Solver


@pytest.mark.long
def test_smith_and_hutton(backend):
    run = example("smith_hutton", {}, backend)
    outlet = [run.history[-1][f"outlet_{number}"] for number in range(1, 10)]
    assert run.summary["stop_reason"] == "steady" and not run.result.stderr
    assert outlet == pytest.approx([1.940, 1.836, 1.627, 1.288, 0.869, 0.480, 0.209, 0.070, 0.017], abs=0.003)


@pytest.mark.long
def test_a_rotating_gaussian_converges_and_arrives(backend):
    errors = []
    for cells in (96, 192):
        field = example(
            "rotating_gaussian", {"grid.cells": [cells, cells], "output.every": ""}, backend
        ).field()
        x, y = np.meshgrid(*2 * [(np.arange(cells) + 0.5) * 1.2 / cells - 0.6])
        variance = 0.05**2 + 2e-3 * np.pi / 8
        errors.append(
            np.abs(field - 0.05**2 / variance * np.exp(-(x**2 + (y - 0.25) ** 2) / (2 * variance))).mean()
        )
    assert order_of(errors) >= 1.8
    assert [np.average(x, weights=field), np.average(y, weights=field)] == pytest.approx([0, 0.25], abs=2e-4)


@pytest.mark.parametrize("flow", [{}, {"physics.velocity": [1, -0.7]}], ids=["vortex", "uniform"])
def test_a_square_pulse_keeps_its_bounds_and_its_mass(flow, backend):
    run = example("vortex", flow | {"grid.cells": [64, 50], "output.history_every_steps": 1}, backend)
    assert len(run.history) == run.summary["steps"] + 1
    assert np.abs(run.field() - run.field(0)).max() > 0.5, "the pulse has moved"
    for row in run.history:
        assert row["min"] >= -1e-15 and row["max"] <= 1 + 1e-15
        assert row["mean"] == pytest.approx(run.history[0]["mean"], rel=1e-13)
    assert run.summary["stages"] == 3 * run.summary["steps"] and not run.result.stderr


@pytest.mark.parametrize("speed", [1, -1])
def test_inflow_carries_the_walls_value_and_outflow_ignores_it(speed):
    def channel(outlet):
        ends = [{"value": 2}, outlet][::speed]
        case = {"grid": {"cells": [40, 1]}, "physics": {"velocity": [speed, 0]}, "initial": "random(1)"}
        return written(case | {"boundaries": {"x_min": ends[0], "x_max": ends[1]}, "time": {"end": 0.5}})

    run = channel({"value": 100})
    field = run.field()
    assert field.min() >= 0 and field.max() <= 2 + 1e-14
    assert run.history[-1]["balance.x_min" if speed > 0 else "balance.x_max"] == pytest.approx(2)
    assert np.array_equal(field, channel({"value": -50}).field())
    assert np.allclose(field, channel(INSULATED).field(), atol=1e-14)


def test_a_sheared_flow_is_steady_only_once_its_slowest_layer_is():
    walls = {"x_min": {"value": 1}, "x_max": INSULATED}
    case = {"grid": {"cells": [8, 8]}, "physics": {"velocity": ["y^2", 0]}, "boundaries": walls, "initial": 0}
    run = written(case | {"time": {"end": 5000, "until_steady": 0.02}})
    assert run.summary["stop_reason"] == "steady" and run.field().min() > 0.98


def test_a_velocity_from_a_file_is_taken_to_the_faces():
    """The velocity is linear in x and y, so interpolating it from cell centres to faces is exact."""
    x, y = np.meshgrid((np.arange(37) + 0.5) * 2 / 37 - 1, (np.arange(22) + 0.5) * 1.5 / 22 + 10)
    with h5py.File("flow.h5", "w") as file:
        file["vx"], file["vy"], file["psi"] = x, 10.5 - y, x * (y - 10.5)
    values = {f"boundaries.{axis}_{end}": "{value: 1}" for axis in "xy" for end in ("min", "max")} | {
        "time.dt": 0.005
    }
    expected = Run("expression", values | {"physics.velocity": "[x, 10.5 - y]"}).go().field()
    for flow in [
        {"physics.velocity": "[{file: flow.h5, dataset: vx}, {file: flow.h5, dataset: vy}]"},
        {"physics.stream_function": "{file: flow.h5, dataset: psi}"},
        {"physics.stream_function": "x*(y - 10.5)"},
    ]:
        run = Run("out", values | flow).go("--overwrite", ranks=4)
        assert run.summary["ranks"] == 4
        assert np.allclose(run.field(), expected, rtol=0, atol=1e-10)


def test_a_diverging_flow_is_warned_of_and_unstable_choices_are_refused():
    assert "not divergence-free" in Run("a", {"physics.velocity": "[sin(pi*x), 0]"}).go().result.stderr
    flow = {"physics.velocity": [5, 0]}
    for scheme in ("euler", "rkl2"):
        assert "use rk3" in Run("b", flow | {"time.scheme": scheme}).go(expect=2).result.stderr
    assert "is unstable" in Run("b", flow | {"time.dt": 0.012}).go(expect=2).result.stderr
    assert "two cells wide" in Run("b", flow | {"grid.cells": [3, 3]}).go(expect=2, ranks=2).result.stderr


def as_function(text):
    code = compile(text, "", "eval")
    return lambda *values: eval(code, vars(np) | dict(zip("xyz", values, strict=False)))


@pytest.mark.parametrize("scheme", ["euler", "rk3", "rkl2"])
@pytest.mark.parametrize("cells, walled", [([13, 9], [0, 1]), ([13, 9], [1]), ([7, 6, 5], [0, 2])])
def test_a_numpy_solver_agrees_on_the_full_equation(scheme, cells, walled, backend):
    dimensions = len(cells)
    size = [1.2, 1, 0.8][:dimensions]
    medium = {
        "conductivity": "0.1 + x*y + (x > 0.5)",
        "heat_capacity": "2 + sin(9*x*y)",
        "source": "x - y",
        "decay": "y",
    }
    flow = ["sin(5*y) + x", "cos(4*x) - y/2", "x - y"][:dimensions] if scheme == "rk3" else ["0"] * dimensions
    t = "0" if scheme == "rkl2" else "t"
    kinds = [
        [{"value": f"1 + y + 9*{t}"}, {"transfer": f"2 + y + 9*{t}", "ambient": "y - 1"}],
        [{"flux": f"x - 9*{t}"}, {"value": "x"}],
        [{"transfer": "5", "ambient": "x"}, {"flux": "y"}],
    ]
    dt = 0.02 if scheme == "rkl2" else 0.001
    run = written(
        {
            "grid": {"cells": cells, "size": size},
            "physics": medium | ({"velocity": flow} if scheme == "rk3" else {}),
            "boundaries": {
                f"{'xyz'[a]}_{end}": kinds[a][side] for a in walled for side, end in enumerate(["min", "max"])
            },
            "initial": "random(5)",
            "time": {"scheme": scheme, "dt": dt, "steps": 10},
        },
        backend,
    )
    assert (run.summary["backend"], run.summary["scheme"]) == (backend, scheme)

    def of_time(text):
        return lambda *values: as_function(text.replace("9*t", f"9*{values[-1]}"))(*values[:-1])

    walls = {a: [(next(iter(wall)), *map(of_time, wall.values())) for wall in kinds[a]] for a in walled}
    solver = Solver(cells, size, *map(as_function, medium.values()), list(map(as_function, flow)), walls)
    stages = [run.summary["stages"] // 10] if scheme == "rkl2" else []
    u = run.field(0).T
    for step in range(10):
        u = getattr(solver, scheme)(u, step * dt, dt, *stages)
    assert np.abs(run.field().T - u).max() < 1e-12

    volume, last = np.prod(solver.h), run.history[-1]
    assert last["balance.stored"] == pytest.approx(volume * np.sum(solver.c * u))
    rates = sum(
        value for key, value in last.items() if key.startswith("balance.") and key != "balance.stored"
    )
    assert rates == pytest.approx(volume * np.sum(solver.c * solver.rate(u, 10 * dt)))
