"""Packed and missing values in input files, and their use in a run."""

from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
import xarray as xr

from harness import Run
from input_files import (
    FIELD,
    WHOLE,
    X,
    Y,
    decoded_by_xarray,
    grid_of,
    read,
    refusal,
    source,
    with_holes,
    write_hdf5,
    write_netcdf,
    write_raw_netcdf,
)


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
@pytest.mark.parametrize(("kind", "real"), [("i2", np.float64), ("i2", np.float32), ("i8", np.float64)])
def test_packed_values_are_unpacked_before_scale_and_offset(engine, kind, real):
    packing = {"scale_factor": real(0.001), "add_offset": real(295), "_FillValue": -32767}
    write_netcdf(FIELD, coords={"x": X, "y": Y}, engine=engine, dtype=kind, zlib=True, **packing)
    with netCDF4.Dataset(
        "in.nc"
    ) as file:  # Some versions of xarray unpack short integers in single precision.
        expected = 1.8 * file["T"][:].astype(float) - 459.67
    tolerance = 1e-4 if real is np.float32 else 1e-12
    np.testing.assert_allclose(read(scale=1.8, offset=-459.67), expected, rtol=0, atol=tolerance)


def test_single_precision_rounds_once_after_unpacking():
    write_netcdf(FIELD, dtype="i4", scale_factor=1e-7, add_offset=295.0, _FillValue=-1)
    assert np.array_equal(read({"compute.precision": "single"}), decoded_by_xarray().astype("f4"))


@pytest.mark.parametrize(("kind", "said"), [("i1", "true"), (">i2", "true"), ("i4", "true"), ("u1", "false")])
def test_unsigned_reinterprets_the_integers(kind, said):
    stored = np.random.default_rng(2).integers(-100, 100, FIELD.shape).astype(kind)
    write_raw_netcdf(stored, _Unsigned=said)
    assert not np.array_equal(decoded_by_xarray(), stored)
    assert np.array_equal(read(), decoded_by_xarray())


HOLES = {
    "NaN": lambda: write_hdf5(with_holes(FIELD, np.nan)),
    "_FillValue": lambda: write_netcdf(with_holes(FIELD, np.nan), _FillValue=-999.0),
    "single _FillValue": lambda: write_netcdf(with_holes(FIELD, np.nan), dtype="f4", _FillValue=1e20),
    "packed": lambda: write_netcdf(
        with_holes(FIELD, np.nan), dtype="i2", scale_factor=0.01, add_offset=290.0, _FillValue=-1000 * 30
    ),
    **{
        f"default of {kind}": lambda kind=kind: write_raw_netcdf(
            with_holes(FIELD.astype(kind), netCDF4.default_fillvals[kind[-2:]])
        )
        for kind in ["f4", "f8", ">i2", "u2", "i4", "u4", "i8", "u8"]
    },
    "several missing_value": lambda: write_raw_netcdf(with_holes(WHOLE, -1, -2), missing_value=[-1, -2]),
    "wider marker": lambda: write_hdf5(
        with_holes(FIELD.astype("f4"), -999.9), attributes={"missing_value": -999.9}
    ),
    "narrower marker": lambda: write_hdf5(
        with_holes(FIELD, 1e20, np.float32(1e20)), attributes={"missing_value": np.float32(1e20)}
    ),
    "marker as text": lambda: write_hdf5(with_holes(FIELD, -999), attributes={"missing_value": "-999."}),
    "unsigned marker": lambda: write_raw_netcdf(with_holes(WHOLE, -1), fill_value=-1, _Unsigned="true"),
    "valid_range": lambda: write_raw_netcdf(with_holes(FIELD, 1, 999), valid_range=[200.0, 400.0]),
    "valid_min": lambda: write_raw_netcdf(with_holes(WHOLE, 279), valid_min=np.int16(280)),
    "valid_max": lambda: write_raw_netcdf(with_holes(FIELD, np.inf), valid_max=400.0),
    "packed valid_range": lambda: write_raw_netcdf(
        with_holes(WHOLE - 280, 31), add_offset=280.0, valid_range=np.int16([0, 30])
    ),
    "unpacked valid_range": lambda: write_hdf5(
        with_holes(WHOLE - 280, 31), attributes={"add_offset": 280.0, "valid_range": [280.0, 310.0]}
    ),
}


@pytest.mark.parametrize("name", HOLES)
def test_missing_values_are_counted_or_replaced(name):
    HOLES[name]()
    assert f"missing values in 3 cells of 814, the first at x = {X[30]:g}, y = {Y[2]:g}" in refusal()
    np.testing.assert_allclose(read(missing=7, offset=100), with_holes(FIELD + 100, 7), rtol=0, atol=1)


def test_values_that_only_look_like_markers_are_data():
    beyond_bytes = {"_Unsigned": "true", "missing_value": 256, "valid_min": "none"}
    for write, values in [
        (write_raw_netcdf, with_holes(WHOLE.astype("u1"), 255)),
        (write_hdf5, with_holes(WHOLE.astype("u2"), 65535, 0)),
        (lambda values: write_hdf5(values, fillvalue=0), with_holes(FIELD, 0)),
        (lambda values: write_raw_netcdf(values, fill_value=-1), with_holes(WHOLE, -32767)),
        (lambda values: write_hdf5(values, attributes=beyond_bytes), with_holes(WHOLE.astype("i1"), 0)),
    ]:
        write(values)
        assert np.array_equal(read(), values)


@pytest.mark.parametrize("key", ["initial", "physics.diffusivity"])
@pytest.mark.parametrize(("marker", "words"), [(np.nan, "missing values in 3"), (np.inf, "not finite in 3")])
def test_a_refusal_is_the_same_in_check_and_on_several_ranks(key, marker, words):
    write_hdf5(with_holes(FIELD, marker))
    case = {"initial": 0, key: source()}
    message = refusal(case)
    assert words in message and key in message
    assert Run("out", case).go(ranks=4, expect=2).result.stderr.count(message) == 1
    assert not Path("out").exists()


def test_a_malformed_attribute_is_refused():
    write_hdf5(FIELD, attributes={"scale_factor": [1.0, 2.0]})
    assert "scale_factor of '/T'" in refusal()


@pytest.mark.parametrize("cells", [(301, 277), (70, 45, 37)])
def test_every_physics_field_gives_the_bits_of_its_plain_copy(cells):
    """The grids span several of the tiles in which a file is cached."""
    names = tuple("zyx"[-len(cells) :])
    coords = {name: (np.arange(count) + 0.5) / count for name, count in zip(names, cells[::-1], strict=True)}
    values = np.random.default_rng(3).integers(1, 200, cells[::-1])
    write_hdf5(1 + values / 128, "plain.h5")
    turned = xr.DataArray(values / 128, coords, names, "T").isel(x=slice(None, None, -1)).T
    packing = {"dtype": "i2", "scale_factor": 1 / 128, "_FillValue": -1, "zlib": True}
    turned.expand_dims(time=2).to_netcdf("in.nc", encoding={"T": packing})

    def checksum(field, ranks):
        keys = ["conductivity", "heat_capacity", "source", "decay"]
        case = grid_of(*cells) | {f"physics.{key}": field for key in keys} | {"initial": field}
        case |= {"physics.velocity": f"[{', '.join([field] * len(cells))}]", "time.steps": 2}
        return Run("out", case).go("--overwrite", ranks=ranks).summary["checksum"]

    assert checksum(source(index=-1, offset=1), 3) == checksum(source("plain.h5"), 1)


def test_a_resume_notices_a_change_in_how_a_file_is_read():
    write_hdf5(FIELD)
    run = Run("out", {"physics.diffusivity": source(scale=1e-4), "time.steps": 2}).go()
    run.go("--resume", values={"time.steps": 4})
    changed = {"physics.diffusivity.scale": 2e-4, "time.steps": 6}
    assert "other values" in run.go("--resume", values=changed, expect=2).result.stderr


def test_a_checkpoint_is_read_as_it_is_stored():
    every_step = {"checkpoint.every_steps": 1, "output.history_every_steps": 1}
    run = Run("out", every_step | {"time.steps": 2, "output.snapshots": "false"}).go()
    with h5py.File(run.files("checkpoint_*.h5")[-1], "a") as file:
        file["u"].attrs.update(scale_factor=2.0, valid_max=0.0)
        file["y"][:] = Y[::-1]
    assert not run.go("--resume", values={"time.steps": 4}).result.stderr
    assert run.summary["checksum"] == Run("straight", {"time.steps": 4}).go().summary["checksum"]
