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


@pytest.mark.parametrize(
    "flow",
    [
        {"velocity": ["cos(t)", "cos(t)/2"]},
        {"velocity": ["cos(t)", "cos(t + 0*x)/2"]},
        {"stream_function": "cos(t)*y - cos(t)*x/2"},
    ],
)
def test_a_given_flow_may_change_in_time(flow, backend):
    def error(cells):
        exact = "300 + sin(2*pi*(x - sin(t))) * sin(2*pi*(y - sin(t)/2)) * exp(-8*pi^2*0.002*t)"
        case = {
            "grid": {"cells": [cells, cells]},
            "physics": {"diffusivity": 0.002} | flow,
            "time": {"end": 2.5},
        }
        return written(case | {"initial": exact, "exact": exact}, backend).summary["error"]["l2"]

    assert order_of([error(32), error(64)]) > 1.8


def test_a_flow_that_starts_from_rest_is_followed():
    exact = "sin(2*pi*(x - 1 + cos(t)))"
    case = {
        "grid": {"cells": [128, 1]},
        "physics": {"velocity": ["sin(t)", 0]},
        "initial": exact,
        "exact": exact,
    }
    assert written(case | {"time": {"end": "2*pi"}}).summary["error"]["l2"] < 0.003


def test_a_flow_that_changes_in_strength_goes_around_a_void():
    case = {
        "grid": {"cells": [30, 24]},
        "physics": {"stream_function": "cos(3*t) * y * (1 - 0.04/max((x - 0.5)^2 + y^2, 0.04))"},
        "materials": {"post": {"where": "hypot(x - 0.5, y) < 0.2", "void": True}},
        "boundaries": {"y": "insulated", "x": {"value": 300}},
        "initial": 300,
        "time": {"end": 1},
    }
    assert np.nanmax(np.abs(values(written(case)) - 300)) < 1e-9


BODIES = [{"void": True}, {"conductivity": 0, "heat_capacity": 0}]


def around(body, **physics):
    return {
        "grid": {"cells": [31, 24]},
        "physics": {"conductivity": 1e-3} | physics,
        "materials": {"post": {"where": "hypot(x - 0.5, y - 0.5) < 0.2"} | body},
        "initial": 300,
        "time": {"end": 0.5},
    }


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize(
    "physics", [{"velocity": ["cos(3*t)", 0]}, {"velocity": [0, 1], "source": "-(u - 300)^3"}]
)
def test_a_flow_along_one_axis_turns_sideways_around_a_body(physics, body, backend):
    assert np.nanmax(np.abs(values(written(around(body, **physics), backend)) - 300)) < 1e-7


@pytest.mark.parametrize(
    "case",
    [
        *(around(body, velocity=["sin(t)", "sin(2*t)"]) for body in BODIES),
        *(
            around({}, velocity=[f"{one}*(hypot(x - 0.5, y - 0.5) > 0.2)" for one in factors])
            for factors in [
                ("1", "cos(t)"),
                ("sin(3*t)", "sin(6*t)"),
                ("(t > 0.4 and t < 0.42)", "(t > 0.45)"),
            ]
        ),
    ],
)
def test_a_flow_that_changes_its_shape_around_a_body_is_refused(case):
    assert "can change only in strength" in written(case, expect=2).result.stderr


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


@pytest.mark.parametrize("speed", ["-(1 - exp(-80*t))", "exp(-80*t) - 1", "if(t > 0.3 and t < 0.45, -1, 0)"])
def test_an_inlet_keeps_its_flow_however_the_factor_in_time_is_written(speed):
    case = {
        "grid": {"cells": [16, 16]},
        "physics": {"conductivity": 0.01, "velocity": [speed, 0]},
        "materials": {"step": {"where": "x < 0.3 and y < 0.5", "void": True}},
        "boundaries": {"x": {"value": 1}, "y": "insulated"},
        "initial": 1,
        "time": {"end": 0.4},
    }
    assert written(case).history[-1]["balance.x_max"] == pytest.approx(1, rel=1e-6)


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


def test_a_uniform_field_stays_uniform_around_a_body_of_less_enthalpy(backend):
    case = around({"conductivity": 1e-3, "heat_capacity": 3}, heat_capacity="1 + 50*(u - 300)^2")
    case |= {"flow": {"viscosity": 0.01, "initial": [1, 0]}, "time": {"steps": 10}}
    assert np.abs(values(written(case, backend)) - 300).max() < 1e-5


def test_a_flow_past_another_material_makes_no_new_minimum():
    capacity = "1 + 100*exp(-((u - 305)/0.5)^2)"
    case = {
        "grid": {"cells": [40, 2]},
        "physics": {"conductivity": 0, "heat_capacity": capacity, "velocity": [1, 0]},
        "materials": {"band": {"where": "x > 0.2 and x < 0.3", "source": 0}},
        "initial": "if(x < 0.05, 305, if(x < 0.2, 300, if(x < 0.225, 300.02, if(x < 0.35, 303, 305))))",
        "time": {"steps": 3},
        "output": {"history_every_steps": 1},
    }
    assert column(written(case), "min").min() > 300 - 1e-9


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


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize(
    "time", [{"scheme": "steady"}, {"scheme": "implicit", "end": 1e4}, {"end": 400, "scheme": "rkl2"}]
)
def test_a_conductivity_from_a_table_has_its_steady_state(time, precision):
    """Kirchhoff's integral of k over u is a straight line."""
    case = {
        "tables": {"k": [[300, 1], [500, 3], [900, 2]]},
        "grid": {"cells": [100, 1]},
        "physics": {"conductivity": "k(u)", "heat_capacity": 50},
        "boundaries": {"x_min": {"value": 300}, "x_max": {"value": 900}},
        "initial": 300,
        "time": time,
        "compute": {"precision": precision},
    }
    levels = np.linspace(300, 900, 60001)
    kirchhoff = np.cumsum(np.interp(levels, [300, 500, 900], [1, 3, 2])) / 100
    assert values(written(case))[0] == pytest.approx(
        np.interp(1400 * centres(100), kirchhoff, levels), abs=0.06
    )


def test_the_steady_state_of_a_closed_reaction_keeps_its_total():
    fields = {
        "A": {"diffusivity": 0.01, "source": "50*(B - 3*A^2)", "initial": "2*x"},
        "B": {"diffusivity": 0.03, "source": "50*(3*A^2 - B)", "initial": "2*y"},
    }
    run = written({"grid": {"cells": [12, 10]}, "fields": fields, "time": {"scheme": "steady"}})
    assert values(run, "A") == pytest.approx(2 / 3, abs=1e-7)
    assert values(run, "B") == pytest.approx(4 / 3, abs=1e-7)


def test_a_steady_state_is_the_stable_one():
    case = {
        "grid": {"cells": [16, 1]},
        "physics": {"diffusivity": 0.01, "source": "u*(1 - u)"},
        "initial": "1e-6*x",
    }
    assert values(written(case | {"time": {"scheme": "steady"}})) == pytest.approx(1, abs=1e-7)


def test_bratus_problem_has_its_lower_solution_or_none():
    case = {"grid": {"cells": [200, 1]}, "boundaries": {"x": {"value": 0}}, "time": {"scheme": "steady"}}
    angle = 1.5171645990507543  # It solves angle = sqrt(2) cosh(angle / 4).
    exact = -2 * np.log(np.cosh((centres(200) - 0.5) * angle / 2) / np.cosh(angle / 4))
    run = written(case | {"physics": {"diffusivity": 1, "source": "exp(u)"}})
    assert values(run)[0] == pytest.approx(exact, abs=1e-5)
    run = written(case | {"physics": {"diffusivity": 1, "source": "3.6*exp(u)"}}, expect=1)
    assert "no steady state was found" in run.result.stderr


@pytest.mark.parametrize("scheme", ["euler", "rkl2", "implicit"])
def test_until_steady_waits_for_a_slow_change_behind_a_quick_one(scheme):
    case = {
        "grid": {"cells": [8, 1]},
        "physics": {"conductivity": "1 + u/10"},
        "boundaries": {"x_min": {"transfer": 2e-3, "ambient": 1}, "x_max": "insulated"},
        "initial": "0.99 + cos(pi*x)",
        "time": {"end": 1e5, "scheme": scheme, "until_steady": 1e-3},
    }
    run = written(case)
    assert run.summary["stop_reason"] == "steady"
    assert values(run) == pytest.approx(1, abs=2.2e-3)


def test_conduction_from_a_step_with_an_offset_in_single_precision():
    case = {
        "grid": {"cells": [101, 1]},
        "fields": {"T": {"conductivity": "2 + 0*T", "heat_capacity": 4, "initial": 300}},
        "time": {"end": 0.02},
        "compute": {"precision": "single"},
    }
    case["fields"]["T"]["boundaries"] = {"x_min": {"value": 310}, "x_max": "insulated"}
    assert values(written(case), "T")[0] == pytest.approx(310 - 10 * erf(centres(101) / 0.2), abs=0.004)
