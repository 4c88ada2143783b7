"""Named materials and their contacts."""

import numpy as np
import pytest
import tifffile

from harness import Run, example, order_of, written
from parts import STEADY, centres_of, checked, imbalance, volumes_of

COPPER = {"conductivity": 400, "heat_capacity": 3.45e6}
PLAIN = {"grid": {"cells": [10, 6]}, "physics": {"conductivity": 1}, "initial": 0, "time": {"steps": 0}}
LEFT_AND_RIGHT = {"a": {"where": "x < 0.5"}, "b": {"where": 1}}


def heated_stack(layers, **more):
    """1e6 W/m^2 through 3 mm along z, to a wall at 300 K."""
    return {
        "grid": {"cells": [1, 1, 30], "edges": {"z": layers}},
        "physics": COPPER,
        "boundaries": {"z_min": {"flux": 1e6}, "z_max": {"value": 300}},
        "initial": 300,
        "time": STEADY,
        "output": {
            "probes": {"base": [0.5, 0.5, 0], "before": [0.5, 0.5, 0.999e-3], "after": [0.5, 0.5, 1.021e-3]}
        },
    } | more


def test_a_thin_layer_in_copper(backend):
    layers = [
        {"to": 1e-3, "cells": 10},
        {"to": 1.02e-3, "cells": 2},
        {"to": 3e-3, "cells": 18, "growth": 1.1},
    ]
    paste = {"where": "z > 1e-3 and z < 1.02e-3", "conductivity": 4}
    run = written(heated_stack(layers, materials={"paste": paste}), backend)
    assert "warning" not in run.result.stderr
    last = run.history[-1]
    assert last["base"] - 300 == pytest.approx(12.45, abs=1e-6)
    assert last["before"] - last["after"] == pytest.approx(5.005, abs=1e-6)
    assert last["material.paste.mean"] - 300 == pytest.approx(4.95 + 2.5, abs=1e-6)


@pytest.mark.parametrize("layers", [[{"to": 3e-3, "cells": 30}], [{"to": 3e-3, "cells": 30, "growth": 1.03}]])
def test_the_same_layer_as_a_contact_on_a_face_or_inside_a_cell(layers, backend):
    materials = {"lower": {"where": "z < 1e-3"}, "upper": {"where": 1}}
    contacts = [{"between": ["upper", "lower"], "resistance": 5e-6}]
    run = written(heated_stack(layers, materials=materials, contacts=contacts), backend)
    assert "warning" not in run.result.stderr
    last = run.history[-1]
    assert last["base"] - 300 == pytest.approx(12.5, abs=1e-6)
    assert last["before"] - last["after"] == pytest.approx(5.055, abs=1e-6)


@pytest.mark.parametrize("place", [0.5, 0.437, 0.45 + 1e-12])
def test_an_interface_is_located_between_the_centres(place, backend):
    case = PLAIN | {
        "materials": {"metal": {"where": f"x < {place}", "conductivity": 50}},
        "boundaries": {"x_min": {"value": 1}, "x_max": {"value": 0}},
        "time": STEADY,
        "output": {"probes": {"interface": [place, 0.3]}},
    }
    last = written(case, backend).history[-1]
    flux = 1 / (place / 50 + 1 - place)
    assert last["balance.x_min"] == pytest.approx(flux, rel=1e-6)
    assert last["interface"] == pytest.approx(flux * (1 - place), rel=1e-7)


def test_air_that_is_cut_by_copper_does_not_shorten_the_step():
    def step(place):
        materials = {"copper": COPPER | {"where": f"x < {place}"}}
        air = {"conductivity": 0.026, "heat_capacity": 1200}
        return written(PLAIN | {"physics": air, "materials": materials, "time": {"steps": 1}}).history[-1][
            "time"
        ]

    assert step(0.55 - 1e-7) > 0.75 * step(0.5)


@pytest.mark.parametrize("slope", ["x - y", "x + y - 1"])
@pytest.mark.parametrize("width, falls_apart", [(0.045, True), (0.099, False)])
def test_a_slanted_strap_that_falls_apart_gets_a_warning(slope, width, falls_apart):
    case = PLAIN | {"grid": {"cells": [20, 20]}, "materials": {"strap": {"where": f"abs({slope}) < {width}"}}}
    assert ("its cells touch only at corners" in checked(case)) == falls_apart


@pytest.mark.parametrize("middle", [0.5, 0.43])
@pytest.mark.parametrize("gap", [0, 0.01])
def test_a_thin_gap_between_materials_gets_a_warning(middle, gap):
    materials = {"left": {"where": f"x < {middle - gap}"}, "right": {"where": f"x > {middle + gap}"}}
    assert ("warning" in checked(PLAIN | {"grid": {"cells": [10, 3]}, "materials": materials})) == (gap > 0)


def beside_copper(place, **light):
    """A light material up to `place`, and one beyond it with a thousand times its k and c."""
    heavy = {"where": 1, "conductivity": 1000, "heat_capacity": 1000}
    materials = {
        "light": {"where": f"x < {place}", "conductivity": 1, "heat_capacity": 1} | light,
        "heavy": heavy,
    }
    return {
        "grid": {"cells": [20, 1]},
        "materials": materials,
        "initial": f"300 + (x < {place})",
        "time": STEADY,
    }


@pytest.mark.parametrize("place", [0.48, 0.475001])
def test_a_cut_cell_starts_with_the_heat_of_its_own_material(place):
    run = written(beside_copper(place) | {"boundaries": {"x": "insulated"}, "time": {"end": 3}})
    # Each material's volume is that of its cells, so the error is up to a cell in ten.
    assert run.field() - 300 == pytest.approx(place / (place + 1000 * (1 - place)), rel=0.1)


@pytest.mark.parametrize("place", [0.48, 0.475001])
def test_a_cut_cell_decays_with_its_own_heat_capacity(place):
    walls = {"x_min": "insulated", "x_max": {"value": 1}}
    last = written(beside_copper(place, decay=1) | {"boundaries": walls}).history[-1]
    assert last["balance.decay"] == pytest.approx(-np.tanh(place), abs=0.03)


def test_a_round_contact_has_its_true_area(backend):
    """Nearly all the resistance between a heated rod and its sleeve is that of the contact."""

    def excess(cells):
        case = {
            "grid": {"cells": [cells, cells], "size": [2, 2], "origin": [-1, -1]},
            "physics": {"conductivity": 100},
            "materials": {"rod": {"where": "hypot(x - 0.03, y) < 0.6", "power": 5}, "sleeve": {"where": 1}},
            "contacts": [{"between": ["rod", "sleeve"], "resistance": 2}],
            "boundaries": {"default": {"value": 0}},
            "initial": 0,
            "time": STEADY | {"until_steady": 1e-5},
        }
        last = written(case, backend).history[-1]
        return last["material.rod.mean"] - last["material.sleeve.mean"]

    assert excess(41) == pytest.approx(5 * 2 / (2 * np.pi * 0.6), rel=0.01)


@pytest.mark.parametrize("geometry", ["cartesian", "axisymmetric"])
def test_power_is_exact_and_each_material_has_its_own_statistics(geometry, backend):
    case = {
        "grid": {"cells": [23, 17], "geometry": geometry, "edges": {"y": "s^1.5"}},
        "physics": {"conductivity": 1, "heat_capacity": 2},
        "materials": {
            "core": {"where": "hypot(x - 0.5, y - 0.5) < 0.2", "power": 7},
            "band, wide": {"where": "y > 0.45", "conductivity": "1 + x", "heat_capacity": 2},
        },
        "boundaries": {"default": "insulated"},
        "initial": "300 + random(1)",
        "time": {"end": 0.002},
    }
    run = written(case, backend, ranks=4)
    first, last = run.history
    assert last["balance.source"] == pytest.approx(7, rel=1e-14)
    assert last["balance.stored"] - first["balance.stored"] == pytest.approx(7 * 0.002, rel=1e-9)
    x, y = centres_of(run)
    u, volumes = run.field(), volumes_of(run, geometry == "axisymmetric")
    core = np.hypot(x - 0.5, y - 0.5) < 0.2
    band = (y > 0.45) & ~core
    listing = checked(case)
    for name, cells in {"core": core, "band, wide": band}.items():
        assert (last[f"material.{name}.min"], last[f"material.{name}.max"]) == (
            u[cells].min(),
            u[cells].max(),
        )
        assert last[f"material.{name}.mean"] == pytest.approx(
            np.average(u[cells], weights=volumes[cells]), rel=1e-14
        )
        assert f"{name}: {cells.sum()} cells, with a volume of {volumes[cells].sum():g}" in listing
    assert f"(the rest): {(~core & ~band).sum()} cells" in listing


@pytest.mark.parametrize("in_material", [False, True])
def test_each_axis_has_its_own_conductivity(in_material, backend):
    def error(cells):
        mode = "sin(pi*x)*sin(2*pi*y)*cos(2*pi*z)"
        medium = {"conductivity": [6, 2, 0.5], "heat_capacity": 2}
        case = {
            "grid": {"cells": [cells] * 3},
            "boundaries": {"x": {"value": 0}},
            "initial": mode,
            "exact": f"{mode} * exp(-8*pi^2*t)",
            "time": {"end": 0.01},
        } | ({"materials": {"all": medium | {"where": 1}}} if in_material else {"physics": medium})
        return written(case, backend).history[-1]["max_error"]

    assert order_of([error(12), error(24)]) == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize("suffix", ["npy", "tif"])
def test_labels_give_what_a_file_of_properties_gives(suffix, backend):
    labels = np.random.default_rng(1).integers(0, 4, size=(5, 6, 7), dtype=np.uint8)
    np.save("labels.npy", labels)
    tifffile.imwrite("labels.tif", labels, photometric="minisblack")
    np.save("k.npy", np.choose(labels, [1, 30, 0.2, 0.2]))
    np.save("c.npy", np.choose(labels, [1, 1, 3, 3]))
    case = {"grid": {"cells": [7, 6, 5]}, "initial": "random(2)", "time": {"steps": 20}}
    expected = written(
        case | {"physics": {"conductivity": {"file": "k.npy"}, "heat_capacity": {"file": "c.npy"}}}
    )
    checksum = expected.summary["checksum"]
    materials = {
        "ore": {"where": {"file": f"labels.{suffix}", "label": 1}, "conductivity": 30},
        "clay": {
            "where": {"file": f"labels.{suffix}", "label": [3, 2]},
            "conductivity": 0.2,
            "heat_capacity": 3,
        },
    }
    physics = {"conductivity": 1, "heat_capacity": 1}
    assert (
        written(case | {"physics": physics, "materials": materials}, backend, ranks=2).summary["checksum"]
        == checksum
    )


def test_the_balance_closes_with_contacts_voids_and_stretching(backend):
    case = {
        "grid": {"cells": [13, 11, 9], "edges": {"x": "s^1.3", "z": "s + 0.1*sin(2*pi*s)"}},
        "physics": {"conductivity": 0.1, "heat_capacity": 0.01, "decay": 0.3},
        "materials": {
            "hole": {"where": "hypot(x - 0.3, y - 0.1) < 0.22", "void": True, "surface": {"value": "2 + z"}},
            "slot": {
                "where": "hypot(x - 0.55, z - 0.5) < 0.13",
                "void": True,
                "surface": [{"where": "y < 0.5", "flux": 3}, {"flux": 1, "transfer": 90, "ambient": -1}],
            },
            "pore": {"where": "hypot(y - 0.8, z - 0.9) < 0.15", "void": True},
            "ball": {
                "where": "hypot(hypot(x - 0.7, y - 0.6), z - 0.4) < 0.33",
                "conductivity": 5,
                "power": 4,
            },
            "base": {"where": "z < 0.47", "conductivity": [1, 2, 3], "heat_capacity": 4, "source": "x"},
        },
        "contacts": [{"between": ["ball", "base"], "resistance": 0.02}],
        "boundaries": {"x": {"transfer": 2, "ambient": 1}, "z_min": {"value": 0}, "z_max": {"flux": -1}},
        "initial": "random(1)",
        "time": {"steps": 10},
        "output": {"history_every_steps": 1},
    }
    history = written(case, backend, ranks=2).history
    assert history[0]["balance.pore"] == 0 and history[0]["balance.hole"] > 0 > history[0]["balance.slot"]
    assert imbalance(history) < 1e-10


def test_a_property_need_be_valid_only_in_its_material():
    materials = {"right": {"where": "x > 0.5", "conductivity": "sqrt(x - 0.5)", "heat_capacity": "x - 0.5"}}
    assert "is valid" in checked(PLAIN | {"materials": materials})
    materials["right"]["where"] = "x > 0.4"
    assert "materials.right.conductivity: the field is not finite" in checked(
        PLAIN | {"materials": materials}, 2
    )


@pytest.mark.parametrize(
    "changes, message",
    [
        (
            {"materials": {"a": {"where": "x > 2", "power": 1}}},
            "materials.a: it claims no cell, so its power is lost",
        ),
        ({"materials": {"a": {"where": 1}, "b": {"where": 1}}}, "materials.b: it claims no cell"),
        (
            {"materials": {"a": {"where": "x < 0.2 or abs(x - 0.7) < 0.01"}}},
            "materials.a.where: a layer or spot at x =",
        ),
        (
            {
                "materials": {"a": {"where": "abs(x - 0.2) < 0.1"}, "b": {"where": "abs(x - 0.7) < 0.1"}},
                "contacts": [{"between": ["a", "b"], "resistance": 1}],
            },
            "a and b have no neighbouring cells",
        ),
        (
            {"materials": {"a": {"where": "x < 0.5", "heat_capacity": 1e6}, "b": {"where": 1}}},
            "materials.b: it has no",
        ),
    ],
)
def test_warnings(changes, message):
    assert message in checked(PLAIN | changes)


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"materials": {"a": {"conductivity": 1}}}, "materials.a.where: this key is required"),
        ({"materials": {"a": {"where": "x < t"}}}, "'t' cannot be used here"),
        ({"materials": {"a": {"where": "sqrt(x - 0.5)"}}}, "materials.a.where: the field is not finite"),
        ({"materials": {"a": {"where": {"file": "scan.tif"}}}}, "materials.a.where.label"),
        ({"materials": {"a.b": {"where": 1}}}, "without a dot"),
        ({"materials": {"source": {"where": "x < 0.5", "void": True}}}, "balance.source has another meaning"),
        ({"materials": {"a": {"where": 1, "conductivity": -1}}}, "materials.a.conductivity: the value is -1"),
        ({"materials": {"a": {"where": 1, "conductivity": "1/0"}}}, "materials.a.conductivity"),
        ({"materials": {"a": {"where": 1, "conductivity": [1, 2, 3]}}}, "expected 2 values"),
        ({"materials": {"a": {"where": 1, "heat_capacity": 0}}}, "materials.a.heat_capacity: the value is 0"),
        ({"materials": {"a": {"where": 1, "power": 1, "source": 1}}}, "not both"),
        ({"materials": {"a": {"where": 1, "void": True}}}, "the voids claim every cell"),
        ({"materials": {"a": {"where": 1, "void": True, "power": 1}}}, "it has no properties"),
        ({"materials": {"a": {"where": 1, "surface": {"value": 1}}}}, "only a void has a surface"),
        ({"physics": {}, "materials": {"a": {"where": 1}}}, "materials.a.conductivity: this key is required"),
        (
            {"physics": {}, "materials": {"a": {"where": "x < 0.5", "conductivity": 1}}},
            "no material claims 30 cells",
        ),
        ({"physics": COPPER, "materials": {"a": {"where": 1, "diffusivity": 1}}}, "give a conductivity here"),
        (
            {"materials": LEFT_AND_RIGHT, "contacts": [{"between": ["a", "c"], "resistance": 1}]},
            "no material 'c'",
        ),
        (
            {"materials": LEFT_AND_RIGHT, "contacts": [{"between": ["a", "a"], "resistance": 1}]},
            "two different",
        ),
        (
            {"materials": LEFT_AND_RIGHT, "contacts": [{"between": ["a", "b"], "resistance": -1}]},
            "not be negative",
        ),
        (
            {"materials": LEFT_AND_RIGHT, "contacts": [{"between": ["a", "b"], "resistance": 1}] * 2},
            "an earlier contact",
        ),
        ({"materials": {f"m{n}": {"where": 1} for n in range(256)}}, "may have 255 materials"),
    ],
)
def test_bad_materials_are_refused(changes, message):
    assert message in checked(PLAIN | changes, expect=2)


def test_the_most_materials_work():
    materials = {f"m{n}": {"where": f"x < {n + 1}", "power": n} for n in range(255)}
    case = PLAIN | {"grid": {"cells": [256, 1], "size": [256, 1]}, "materials": materials, "initial": "x"}
    row = written(case).history[0]
    assert row["balance.source"] == pytest.approx(254 * 255 / 2, rel=1e-14)
    assert [row[f"material.m{n}.mean"] for n in range(255)] == [n + 0.5 for n in range(255)]


def test_a_resume_notices_each_change_of_the_materials():
    values = {
        "materials": "{a: {where: x < 0, power: 1}, b: {where: y < 11}, c: {where: x > 0.5, void: true}}",
        "contacts": "[{between: [a, b], resistance: 1}]",
    }
    run = Run("out", values).go()
    for key, value, named in [
        ("materials.a.where", "x < 0.1", "materials.a.where"),
        ("materials.a.power", 2, "materials.a.power"),
        ("materials.b.decay", 2, "materials.b"),
        ("materials.c.surface", "{flux: 1}", "materials.c.surface"),
        ("materials.d", "{where: 1}", "materials"),
        ("contacts", "[]", "contacts"),
        ("physics.diffusivity", "[0.05, 0.05]", "physics.diffusivity"),
    ]:
        assert (
            f"{named} (from --set): cannot resume"
            in run.go("--resume", values={key: value}, expect=2).result.stderr
        )


def test_the_package_example_passes_its_power_to_its_walls(backend):
    run = example("package", {"time.end": 150, "output.history_every": 50}, backend)
    assert "warning" not in run.result.stderr
    last = run.history[-1]
    assert last["balance.source"] == pytest.approx(20, rel=1e-14)
    assert last["balance.z_max"] + last["balance.z_min"] + last["balance.air"] == pytest.approx(-20, rel=1e-4)
    # Nearly all of it crosses the paste and its contact, whose resistance is known.
    across = 20 / 25e-6 * (0.1e-3 / 4 + 2e-6)
    assert last["material.die.min"] - last["material.lid.max"] < across < last["max"] - last["lid_centre"]
