"""Cases in which a step could pass over what matters, or a nonlinear solve could stop too soon."""

import numpy as np
import pytest
from equations import centres, changed, values
from scipy.integrate import solve_ivp
from scipy.linalg import expm

from harness import written

SCHEMES = ["euler", "rk3", "rkl2", "implicit"]


def in_one_cell(scheme, end, **fields):
    """Each field is given as its source and its initial value."""
    keys = {name: {"source": source, "initial": initial} for name, (source, initial) in fields.items()}
    time = {"scheme": scheme} | ({} if scheme == "steady" else {"end": end})
    row = written({"grid": {"cells": [1, 1]}, "fields": keys, "time": time}).history[-1]
    return [row[f"{name}.mean"] for name in fields]


def on_a_line(cells, physics, initial, **time):
    return {"grid": {"cells": [cells, 1]}, "physics": physics, "initial": initial, "time": time}


@pytest.mark.parametrize("rate", [1e2, 1e4, 1e8])
def test_a_slow_loss_from_a_quick_equilibrium(rate):
    fields = {"A": (f"{rate}*(B - A)", 1), "B": (f"{rate}*(A - B) - B/100", 0), "C": ("B/100", 0)}
    exact = expm(200 * np.array([[-rate, rate, 0], [rate, -rate - 0.01, 0], [0, 0.01, 0]]))[:, 0]
    assert in_one_cell("implicit", 200, **fields) == pytest.approx(exact, abs=2e-3)
    assert in_one_cell("steady", None, **fields) == pytest.approx([0, 0, 1], abs=1e-6)


def test_robertsons_kinetics():
    def rates(_, y):
        return [
            1e4 * y[1] * y[2] - 0.04 * y[0],
            0.04 * y[0] - 1e4 * y[1] * y[2] - 3e7 * y[1] ** 2,
            3e7 * y[1] ** 2,
        ]

    exact = solve_ivp(rates, (0, 4e6), [1, 0, 0], "Radau", rtol=1e-8, atol=1e-14).y[:, -1]
    fields = {"A": ("1e4*B*C - 0.04*A", 1), "B": ("0.04*A - 1e4*B*C - 3e7*B^2", 0), "C": ("3e7*B^2", 0)}
    found = in_one_cell("implicit", 4e6, **fields)
    assert found == pytest.approx(exact, rel=0.1) and sum(found) == pytest.approx(1, abs=1e-8)


@pytest.mark.parametrize("diffusivity", [0, 0.2])
@pytest.mark.parametrize("rate", [1e3, 1e7])
def test_two_fields_in_equilibrium_diffuse_as_one(rate, diffusivity, backend):
    wave = "300 + cos(2*pi*x)"
    fields = {
        "A": {"diffusivity": 1, "source": f"{rate}*(B - A)", "initial": wave},
        "B": {"diffusivity": diffusivity, "source": f"{rate}*(A - B)", "initial": wave},
    }
    case = {"grid": {"cells": [31, 1]}, "fields": fields, "time": {"end": 0.04, "scheme": "implicit"}}
    fading = (62 * np.sin(np.pi / 31)) ** 2
    matrix = np.array([[-fading - rate, rate], [rate, -fading * diffusivity - rate]])
    rates, modes = np.linalg.eigh(matrix)
    exact = 300 + (modes * np.exp(0.04 * rates) @ modes.T)[0].sum() * np.cos(2 * np.pi * centres(31))
    assert values(written(case, backend), "A")[0] == pytest.approx(exact, abs=2e-3)


@pytest.mark.parametrize("diffusivity", [0, 0.2])
@pytest.mark.parametrize("rate", [1e2, 1e8])
def test_the_steady_state_of_two_fields_in_equilibrium(rate, diffusivity):
    walls = {"x_min": {"value": 300}, "x_max": {"value": 310}}
    fields = {
        "A": {"diffusivity": 1, "source": f"{rate}*(B - A)", "initial": 300, "boundaries": walls},
        "B": {"diffusivity": diffusivity, "source": f"{rate}*(A - B)", "initial": 300, "boundaries": walls},
    }
    run = written({"grid": {"cells": [31, 1]}, "fields": fields, "time": {"scheme": "steady"}})
    assert values(run, "B")[0] == pytest.approx(300 + 10 * centres(31), abs=1e-5)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(
    "spot", ["if(abs(x - (t - 40)) < 0.05, 10, 0)", "max(0, 20 - 400*abs(x - (t - 40)))"]
)
def test_a_spot_with_an_edge_is_not_missed(spot, scheme):
    case = on_a_line(101, {"diffusivity": 1e-6, "source": spot}, 0, end=100, scheme=scheme)
    assert values(written(case)) == pytest.approx(1, abs=0.02)


def test_a_part_that_moves_along_a_wall_is_not_missed():
    walls = {
        "default": "insulated",
        "y_max": [{"where": "abs(x - 9*(t - 3)) < 0.1", "flux": 45}, {"flux": 0}],
    }
    case = on_a_line(50, {"diffusivity": "1e-4*(1 + u)"}, 0, end=10) | {"boundaries": walls}
    assert written(case).history[-1]["mean"] == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_late_pulse_limits_the_step_within_it(scheme):
    assert in_one_cell(scheme, 100, u=("if(t > 50 and t < 50.5, -10*u, 0)", 1)) == pytest.approx(
        [np.exp(-5)], abs=2e-3
    )
    case = on_a_line(
        51, {"diffusivity": "if(t > 50 and t < 50.02, 1, 1e-9)"}, "sin(2*pi*x)", end=100, scheme=scheme
    )
    assert values(written(case)).max() == pytest.approx(np.exp(-0.08 * np.pi**2), abs=3e-3)


def test_a_given_step_meets_a_late_pulse():
    case = on_a_line(51, {"diffusivity": "if(t > 50.3 and t < 50.32, 1, 1e-9)"}, "x < 0.5", end=100, dt=1)
    assert "unstable: at t = 50.3" in written(case, expect=1).result.stderr
    field = values(written(changed(case, time={"scheme": "rkl2"})))
    assert field.min() > 0 and field.max() < 1


@pytest.mark.parametrize("flow", [False, True])
def test_a_late_pulse_in_a_flow_keeps_the_bounds(flow):
    pulse = "if(t > 5 and t < 5.25, 1, 0)"
    physics = {"diffusivity": f"{pulse}/10"} if flow else {"diffusivity": 0, "velocity": [pulse, 0]}
    case = on_a_line(40, physics, "abs(x - 0.5) < 0.2", end=10)
    if flow:
        case = changed(case, grid={"cells": [40, 4]}, flow={"viscosity": 1e-9}, time={"dt": 1})
    field = values(written(case))[0]
    assert field.min() > -1e-9 and field.max() < 1 + 1e-9 and field[-3] > 0.1


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_field_does_not_jump_over_a_feature_of_a_reaction(scheme):
    for window in ("if(a > 7.03 and a < 7.53, 2, 0)", "exp(-((a - 7.3)/0.2)^2) / (0.2*sqrt(pi))"):
        assert in_one_cell(scheme, 20, a=(1, 0), b=(window, 0))[1] == pytest.approx(1, abs=0.02)
    assert in_one_cell(scheme, 2, u=("-u/(1e-3 + u)", 1)) == pytest.approx([0], abs=1e-4)
    assert in_one_cell(scheme, 70, u=("if(u < 330, 0.5, -0.1)", 300)) == pytest.approx([330], abs=0.05)
    cured = in_one_cell(scheme, 3000, T=(0.1, 300), X=("0.01*exp(-((T - 400)/5)^2)*(1 - X)", 0))[1]
    assert cured == pytest.approx(1 - np.exp(-0.5 * np.sqrt(np.pi)), abs=0.01)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_cooling_drop_leaves_its_plateau_on_time(scheme):
    latent = {"value": 80, "between": [273, 273]}
    physics = {"conductivity": 0, "heat_capacity": 1, "latent_heat": latent, "source": "253 - u"}
    exact = 253 + 20 * np.exp(np.log(2) + 4 - 5.75)
    assert values(written(on_a_line(1, physics, 293, end=5.75, scheme=scheme))) == pytest.approx(
        exact, abs=0.15
    )


def test_a_steady_state_lies_on_this_side_of_a_pole():
    case = on_a_line(41, {"diffusivity": 1, "source": "-50*u/(1e-4 + u)"}, 1, scheme="steady")
    field = values(written(case | {"boundaries": {"x": {"value": 1}}}))[0]
    assert field[:20] == pytest.approx(np.maximum(1 - 5 * centres(41)[:20], 0) ** 2, abs=0.01)


@pytest.mark.parametrize("seed", [1e-2, 1e-12])
def test_a_steady_state_grows_from_a_seed(seed):
    assert in_one_cell("steady", None, u=("u*(1 - u)", seed)) == pytest.approx([1])


@pytest.mark.parametrize("time", [{"scheme": "implicit", "end": 9}, {"scheme": "steady"}])
def test_a_wall_warms_a_bar_that_does_not_conduct_yet(time):
    walls = {"x_min": {"value": 1}, "x_max": "insulated"}
    case = on_a_line(21, {"diffusivity": "max(u, 0)^3"}, 0, **time) | {"boundaries": walls}
    assert values(written(case)) == pytest.approx(1, abs=1e-3)


def test_implicit_steps_warn_of_a_front_into_an_unstable_state():
    case = on_a_line(
        201, {"diffusivity": 1e-4, "source": "u*(1 - u^2)"}, "x < 0.05", end=20, scheme="implicit"
    )
    assert "amplified" in written(case).result.stderr
    assert "amplified" not in written(changed(case, time={"scheme": "rkl2"})).result.stderr


def test_single_precision_warns_of_a_source_that_rounding_loses():
    case = on_a_line(50, {"diffusivity": 1, "source": "1e-5*u"}, 300, end=0.1)
    assert "may freeze" in written(case | {"compute": {"precision": "single"}}).result.stderr
    assert "may freeze" not in written(case).result.stderr
