"""Reactions, and terms that depend on the fields and on time, against exact solutions and references."""

import numpy as np
import pytest
from equations import centres, changed, values
from scipy.integrate import solve_ivp
from scipy.special import erf

from harness import column, order_of, written

GRAY_SCOTT = {
    "constants": {"F": 0.04, "K": 0.06},
    "grid": {"cells": [67, 50], "size": [0.67, 0.6]},
    "fields": {
        "A": {"diffusivity": 2e-5, "source": "-A*B^2 + F*(1 - A)", "initial": 1},
        "B": {
            "diffusivity": 1e-5,
            "source": "A*B^2 - (F + K)*B",
            "initial": "0.5*random(1)*(hypot(x - 0.1, y - 0.3) < 0.1)",
        },
    },
    "time": {"dt": 1, "steps": 200},
}
POINT = {"cells": [1, 1]}


def test_gray_scott_agrees_with_numpy(backend):
    run = written(changed(GRAY_SCOTT, compute={"fused_steps": 8}), backend)
    a, b = values(run, "A", 0), values(run, "B", 0)

    def laplacian(u):
        return sum(
            (np.roll(u, 1, axis) - 2 * u + np.roll(u, -1, axis)) / h**2 for axis, h in ((0, 0.012), (1, 0.01))
        )

    for _ in range(200):
        reaction = a * b * b
        a, b = (
            a + 2e-5 * laplacian(a) - reaction + 0.04 * (1 - a),
            b + 1e-5 * laplacian(b) + reaction - 0.1 * b,
        )
    assert np.ptp(b) > 0.1
    assert np.abs(values(run, "A") - a).max() < 1e-12
    assert np.abs(values(run, "B") - b).max() < 1e-12


def manufactured(cells, scheme):
    """A Gaussian that moves through a medium with k = 1 + u^2 / 2, held by its source and its walls."""
    square = "((x - 0.3 - 4*t)^2 + (y - 0.5)^2)"
    exact = f"exp(-{square}/w)"
    conduction = f"(1 + {exact}^2/2) * (4*{square}/w^2 - 4/w) * {exact} + {exact}^3 * 4*{square}/w^2"
    step = {"euler": "auto", "rkl2": 0.16 / cells, "implicit": 0.16 / cells}[scheme]
    return {
        "constants": {"w": 0.1},
        "grid": {"cells": [cells, cells]},
        "physics": {"conductivity": "1 + u^2/2", "source": f"8*(x - 0.3 - 4*t)/w*{exact} - ({conduction})"},
        "boundaries": {"default": {"value": exact}},
        "initial": exact,
        "exact": exact,
        "time": {"end": 0.04, "scheme": scheme, "dt": step},
    }


@pytest.mark.parametrize("scheme", ["euler", "rkl2", "implicit"])
def test_a_manufactured_solution_shows_second_order(scheme, backend):
    errors = [written(manufactured(cells, scheme), backend).summary["error"]["l2"] for cells in (40, 80)]
    assert order_of(errors) > 1.9


@pytest.mark.parametrize("scheme", ["euler", "rkl2", "implicit"])
def test_a_front_advances_where_nothing_conducts_yet(scheme):
    """Barenblatt's solution of u_t = (u u_x)_x."""
    exact = "max(0, (t + 1)^(-1/3) * (1 - x^2 / (6*(t + 1)^(2/3))))"
    case = {
        "grid": {"cells": [200, 1], "size": [12, 1], "origin": [-6, 0]},
        "physics": {"conductivity": "max(u, 0)"},
        "initial": exact,
        "exact": exact,
        "time": {"end": 7, "scheme": scheme},
    }
    run = written(case)
    assert run.summary["error"]["l2"] < 5e-4
    assert np.ptp(column(run, "mean")) < 1e-13


@pytest.mark.parametrize(("scheme", "bound"), [("euler", 0.05), ("rkl2", 0.005), ("implicit", 0.005)])
def test_automatic_steps_follow_reactions(scheme, bound):
    fields = {
        "prey": {"source": "prey*(1 - fox)", "initial": 2},
        "fox": {"source": "fox*(prey - 1)", "initial": 1},
    }
    run = written({"grid": POINT, "fields": fields, "time": {"end": 5, "scheme": scheme}})
    exact = solve_ivp(lambda _, u: [u[0] * (1 - u[1]), u[1] * (u[0] - 1)], [0, 5], [2, 1], rtol=1e-10).y[
        :, -1
    ]
    assert [run.history[-1]["prey.mean"], run.history[-1]["fox.mean"]] == pytest.approx(exact, rel=bound)


@pytest.mark.parametrize("scheme", ["euler", "rkl2", "implicit"])
def test_automatic_steps_survive_an_ignition(scheme):
    rate = "1e9*Y*exp(-2e4/T)"
    fields = {"T": {"source": f"900*{rate}", "initial": 800}, "Y": {"source": f"-{rate}", "initial": 1}}
    run = written(
        {
            "grid": POINT,
            "fields": fields,
            "time": {"end": 4, "scheme": scheme},
            "output": {"history_every": 1},
        }
    )
    assert column(run, "Y.mean") == pytest.approx(
        solve_ivp(
            lambda _, y: -1e9 * y * np.exp(-2e4 / (1700 - 900 * y)),
            [0, 4],
            [1],
            "Radau",
            range(5),
            rtol=1e-9,
            atol=1e-12,
        ).y[0],
        abs=2e-3,
    )
    assert column(run, "T.mean") + 900 * column(run, "Y.mean") == pytest.approx(1700, rel=1e-7)


def test_the_step_follows_the_conductivity():
    case = {
        "grid": {"cells": [32, 8]},
        "physics": {"conductivity": "u^2", "source": 1},
        "initial": "0.1 + 0.01*random(1)",
        "time": {"end": 2},
    }
    run = written(case)
    assert run.history[-1]["max"] - run.history[-1]["min"] < 1e-9
    limit = 1 / (2 * run.history[-1]["mean"] ** 2 * (32**2 + 8**2))
    assert 0.85 * limit < run.summary["dt"] <= limit
    assert run.summary["steps"] < 0.5 * 2 / limit


PULSES = {
    "square": ("5*(t > 0.3001 and t < 0.3002)", 5e-4),
    "gaussian": ("exp(-((t - 0.61)/1e-4)^2)", 1e-4 * np.sqrt(np.pi)),
    "table": ("ramp(t)", 1e-3),
    "mixed with position": ("exp(-((t - 0.61)/1e-3)^2 - 0*x)", 1e-3 * np.sqrt(np.pi)),
}


@pytest.mark.parametrize("time", [{}, {"scheme": "rkl2"}, {"scheme": "implicit", "dt": 0.5}])
@pytest.mark.parametrize("pulse", PULSES)
def test_a_pulse_that_is_shorter_than_a_step_delivers_its_integral(pulse, time):
    expression, integral = PULSES[pulse]
    fields = {
        "A": {"diffusivity": 0.1, "source": expression, "initial": 0},
        "B": {
            "diffusivity": 0.1,
            "initial": 0,
            "boundaries": {"y_min": {"flux": expression}, "y_max": "insulated"},
        },
    }
    tables = {"ramp": [[0.4, 0], [0.4005, 2], [0.401, 0]]}
    run = written({"tables": tables, "grid": {"cells": [2, 4]}, "fields": fields, "time": {"end": 1} | time})
    tolerance = 1e-3 if pulse == "mixed with position" else 1e-8
    assert run.history[-1]["A.mean"] == pytest.approx(integral, rel=tolerance)
    assert run.history[-1]["B.mean"] == pytest.approx(integral, rel=tolerance)


def test_a_spot_that_crosses_the_domain_within_a_step_is_not_missed():
    physics = {"diffusivity": 1e-6, "source": "exp(-((x - 20*(t - 0.52))^2 + (y - 0.5)^2)/0.01)"}
    run = written({"grid": {"cells": [32, 32]}, "physics": physics, "initial": 0, "time": {"end": 1}})
    assert values(run)[16] == pytest.approx(
        np.sqrt(0.01 * np.pi) / 20 * np.exp(-((0.5 / 32) ** 2) / 0.01), rel=0.01
    )


@pytest.mark.parametrize("conductivity", ["1 + 1e-12*t", "1 + 1e-12*u"])
def test_a_contact_resists_between_materials_that_share_a_changing_conductivity(conductivity, backend):
    case = {
        "grid": {"cells": [6, 1]},
        "physics": {"conductivity": conductivity},
        "materials": {"left": {"where": "x < 0.5"}, "right": {"where": "x >= 0.5"}},
        "contacts": [{"between": ["left", "right"], "resistance": 1}],
        "boundaries": {"x_min": {"value": 300}, "x_max": {"value": 301}},
        "initial": 300,
        "time": {"end": 5},
    }
    x = centres(6)
    assert values(written(case, backend))[0] == pytest.approx(300 + (x + (x > 0.5)) / 2, abs=1e-6)


@pytest.mark.parametrize("idle", ["sqrt(max(u - 2, 0))", "1/(1 + exp((2 - u)/0.001))"])
def test_a_term_whose_slope_is_undefined_does_not_hide_the_slopes_of_others(idle):
    def run(source):
        case = {"grid": POINT, "physics": {"diffusivity": 1, "source": source}, "initial": 1}
        return written(case | {"time": {"end": 0.01}}).summary

    alone, beside = run("-1e4*u*(1 + u^2)"), run(f"-1e4*u*(1 + u^2) + {idle}")
    assert (beside["steps"], beside["checksum"]) == (alone["steps"], alone["checksum"])


@pytest.mark.parametrize("scheme", ["rk3", "implicit"])
def test_a_moving_pulse_is_not_skipped_for_a_factor_that_starts_at_zero(scheme):
    fields = {
        "C": {"source": 1, "initial": 0},
        "T": {"diffusivity": 1e-6, "source": "C*exp(-((t - 5 - 0.1*x)/0.01)^2)", "initial": 0},
    }
    run = written({"grid": {"cells": [16, 2]}, "fields": fields, "time": {"end": 100, "scheme": scheme}})
    assert values(run, "T").mean() == pytest.approx(5.05 * 0.01 * np.sqrt(np.pi), rel=2e-3)


def test_a_heat_capacity_of_position_and_the_field_is_integrated_from_zero():
    physics = {"conductivity": 1, "heat_capacity": "sqrt(1 + u*(1 + 1e-12*x))", "decay": 1}
    time = {"end": 0.5, "dt": 0.01, "scheme": "rk3"}
    run = written({"grid": POINT, "physics": physics, "initial": 3, "time": time})
    assert values(run)[0, 0] == pytest.approx((1 + 7 * np.exp(-0.5)) ** (2 / 3) - 1, rel=1e-6)


@pytest.mark.parametrize("place", ["", " + 1e-12*x"])
def test_a_heat_capacity_that_is_huge_near_zero_does_not_freeze_the_field(place):
    physics = {"conductivity": 1, "heat_capacity": f"exp((300{place} - u)/5)", "source": 1}
    run = written({"grid": POINT, "physics": physics, "initial": 300, "time": {"end": 1, "dt": 0.01}})
    assert values(run)[0, 0] == pytest.approx(300 - 5 * np.log(0.8), abs=1e-7)


def test_walls_see_the_fields_on_their_faces():
    """A first-order reaction on a wall, which turns A into B, has a straight steady profile."""

    def field(sign, held):
        walls = {"x_min": {"value": held}, "x_max": {"flux": f"{sign}3*A"}}
        return {"diffusivity": 1, "initial": 0, "boundaries": walls}

    case = {"grid": {"cells": [5, 1]}, "fields": {"B": field("+", 0), "A": field("-", 1)}}
    run = written(case | {"time": {"scheme": "steady"}, "output": {"probes": {"end": [1, 0.5]}}})
    assert values(run, "A")[0] == pytest.approx(1 - 0.75 * centres(5), abs=1e-8)
    assert values(run, "B")[0] == pytest.approx(0.75 * centres(5), abs=1e-8)
    assert run.history[-1]["end.A"] == pytest.approx(0.25, abs=1e-8)


def test_a_reaction_on_the_surface_of_a_void_conserves_its_sum():
    grain = {"where": "hypot(x - 0.5, y - 0.5) < 0.3", "void": True}
    grain |= {"A": {"surface": {"flux": "-0.2*A*B"}}, "B": {"surface": {"flux": "0.2*A*B"}}}
    fields = {"A": {"diffusivity": 0.1, "initial": 1}, "B": {"diffusivity": 0.3, "initial": "0.5 + x/9"}}
    case = {"grid": {"cells": [21, 20]}, "fields": fields, "materials": {"grain": grain}}
    run = written(case | {"time": {"end": 1}, "output": {"history_every": 0.25}})
    assert np.ptp(column(run, "A.balance.stored") + column(run, "B.balance.stored")) < 1e-12
    assert run.history[-1]["A.mean"] < 0.8


def test_each_field_has_its_own_medium():
    """Heat crosses a membrane that a solute cannot, and a field is 0 to the others in its voids."""
    wall = {"where": "abs(x - 0.5) < 0.1", "T": {"conductivity": 0.25}, "C": {"void": True}}
    ends = {"x_min": {"value": 1}, "x_max": {"value": 0}}
    fields = {name: {"conductivity": 1, "boundaries": ends} for name in ("T", "C")}
    fields["echo"] = {"source": "C - echo"}
    case = {
        "grid": {"cells": [10, 1]},
        "fields": fields,
        "materials": {"wall": wall},
        "time": {"scheme": "steady"},
    }
    run = written(case)
    assert run.history[-1]["T.balance.x_min"] == pytest.approx(1 / (0.8 + 0.2 / 0.25))
    np.testing.assert_allclose(values(run, "C")[0], [1] * 4 + [np.nan] * 2 + [0] * 4, atol=1e-8)
    np.testing.assert_allclose(values(run, "echo")[0], [1] * 4 + [0] * 6, atol=1e-8)


def test_a_chain_of_the_most_fields(backend):
    """Each decays into the next, so the amounts follow Poisson's distribution."""
    fields = {"n0": {"diffusivity": 0.01, "decay": 1, "initial": "2*random(1)"}}
    fields |= {
        f"n{i}": {"diffusivity": 0.01, "source": f"n{i - 1}", "decay": 1, "initial": 0} for i in range(1, 32)
    }
    run = written(
        {"grid": {"cells": [9, 8]}, "fields": fields, "time": {"end": 16, "scheme": "rkl2", "dt": 0.05}},
        backend,
    )
    poisson = np.exp(-16) * np.cumprod([1] + [16 / i for i in range(1, 32)])
    means = [run.history[-1][f"n{i}.mean"] / run.history[0]["n0.mean"] for i in range(32)]
    assert means == pytest.approx(poisson, abs=1e-4)


def test_conduction_from_a_step_with_an_offset_in_single_precision():
    case = {
        "grid": {"cells": [101, 1]},
        "fields": {"T": {"conductivity": "2 + 0*T", "heat_capacity": 4, "initial": 300}},
        "time": {"end": 0.02},
        "compute": {"precision": "single"},
    }
    case["fields"]["T"]["boundaries"] = {"x_min": {"value": 310}, "x_max": "insulated"}
    assert values(written(case), "T")[0] == pytest.approx(310 - 10 * erf(centres(101) / 0.2), abs=0.004)
