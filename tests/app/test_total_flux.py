"""A wall with `total_flux` passes that much, carried and diffused together."""

import numpy as np
import pytest

from harness import INSULATED, order_of, written

CLOSED = {"total_flux": 0}


@pytest.mark.parametrize("precision", ["double", "single"])
def test_closed_walls_keep_what_settles(precision, backend):
    """The steady profile is 10 exp(-10 y), nearly."""
    case = {
        "grid": {"cells": [1, 100]},
        "physics": {"diffusivity": 0.1, "velocity": [0, -1]},
        "boundaries": {"y_min": CLOSED, "y_max": CLOSED},
        "initial": "2*y",
        "time": {"end": 5},
        "output": {"probes": {"floor": [0.5, 0]}},
        "compute": {"precision": precision},
    }
    run = written(case, backend)
    last = run.history[-1]
    assert last["mean"] == pytest.approx(1, abs=1e-12 if precision == "double" else 2e-3)
    assert [last["max"], last["floor"]] == pytest.approx([9.51, 10], abs=0.02)
    assert last["balance.y_min"] == last["balance.y_max"] == 0


@pytest.mark.parametrize("diffusivity", [1e-3, 0])
@pytest.mark.parametrize("flux", [1, "5e5*(abs(t - 0.1) < 5e-7)"])
def test_an_inlet_delivers_exactly_its_flux(diffusivity, flux, backend):
    case = {
        "grid": {"cells": [100, 1]},
        "physics": {"diffusivity": diffusivity, "velocity": [1, 0]},
        "boundaries": {"x_min": {"total_flux": flux}, "x_max": INSULATED},
        "initial": 0,
        "time": {"end": 0.5},
    }
    run = written(case, backend)
    assert run.history[-1]["balance.stored"] == pytest.approx(0.5, rel=1e-9) and run.result.stderr == ""


def test_a_reactor_with_danckwerts_inlet_is_second_order():
    """u'' / 5 - u' - 2 u = 0, with u - u' / 5 = 1 at the inlet and u' = 0 at the outlet."""
    roots = np.roots([0.2, -1, -2])
    amplitudes = np.linalg.solve([1 - roots / 5, roots * np.exp(roots)], [1, 0])
    case = {
        "physics": {"conductivity": 0.6, "heat_capacity": 3, "velocity": [1, 0], "decay": 2},
        "boundaries": {"x_min": {"total_flux": 3}, "x_max": INSULATED},
        "initial": 0,
        "exact": " + ".join(f"{a:.17g}*exp({r:.17g}*x)" for a, r in zip(amplitudes, roots, strict=True)),
        "time": {"end": 50, "until_steady": 1e-9},
        "output": {"probes": {"inlet": [0, 0.5]}},
    }
    rows = [written(case | {"grid": {"cells": [n, 1]}}).history[-1] for n in (80, 160)]
    assert order_of([row["l2_error"] for row in rows]) > 1.8
    assert order_of([abs(row["inlet"] - amplitudes.sum()) for row in rows]) > 1.8


def test_it_holds_where_the_flow_enters_leaves_and_rests_with_the_same_bits_on_any_ranks(backend):
    walls = {f"{axis}_{end}": CLOSED for axis in "xyz" for end in ("min", "max")}
    case = {
        "grid": {"cells": [9, 11, 7]},
        "physics": {"conductivity": "0.1 + x*z", "heat_capacity": "2 + y", "velocity": ["y - 0.5", 0.2, "x"]},
        "boundaries": walls | {"x_max": {"total_flux": "2*y + t"}},
        "initial": "300 + random(1)",
        "time": {"end": 0.2},
    }
    run = written(case, backend)
    assert run.history[-1]["balance.stored"] - run.history[0]["balance.stored"] == pytest.approx(
        0.22, abs=1e-10
    )
    assert run.history[-1]["balance.x_max"] == pytest.approx(1.2)
    results = run.results()
    assert written(case, backend, ranks=4).results() == results


@pytest.mark.parametrize("scheme", ["euler", "rkl2"])
def test_without_a_flow_it_is_a_flux(scheme):
    def checksum(key):
        case = {"grid": {"cells": [8, 3]}, "physics": {"diffusivity": 1}, "initial": 0}
        walls = {"x_min": {key: "y + sin(t)"}, "x_max": INSULATED}
        return written(case | {"boundaries": walls, "time": {"end": 1, "scheme": scheme}}).summary["checksum"]

    assert checksum("total_flux") == checksum("flux")
