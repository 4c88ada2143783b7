"""Fields from files mean what they mean to the libraries that wrote them."""

import gzip
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import h5netcdf
import h5py
import netCDF4
import numpy as np
import pytest
import xarray as xr

from harness import Run, halocline, settings

# The grid of small.yaml, and a square and a cube, on which a wrong order of the axes has the right shape.
X = -1 + (np.arange(37) + 0.5) * 2 / 37
Y = 10 + (np.arange(22) + 0.5) * 1.5 / 22
FIELD = 280 + 30 * np.random.default_rng(1).random((22, 37))
CENTRES = (np.arange(6) + 0.5) / 6
SQUARE_FIELD = FIELD[:6, :6]
CUBE_FIELD = FIELD.ravel()[:216].reshape(6, 6, 6)


def grid_of(*cells):
    return {"grid": f"{{cells: {list(cells)}}}"}


SQUARE = grid_of(6, 6)
CUBE = grid_of(6, 6, 6)


def source(file="in.nc", dataset="T", **keys):
    items = {"file": file, "dataset": dataset} | keys
    return "{" + ", ".join(f"{key}: {value}" for key, value in items.items()) + "}"


def start(values=None, ranks=1, **keys):
    case = {"initial": source(**keys), "time.steps": 0} | (values or {})
    return Run("out", case).go("--overwrite", ranks=ranks)


def read(values=None, **keys):
    """The field that a run starts from, which must raise no warning."""
    run = start(values, **keys)
    assert not warnings_of(run.result)
    return run.field()


def warnings_of(result):
    return [line for line in result.stderr.splitlines() if line.startswith("warning:") and "dataset" in line]


def read_with_warning(values=None, **keys):
    run = start(values, **keys)
    [warning] = warnings_of(run.result)
    return run.field(), warning


def refusal(values=None, **keys):
    case = {"initial": source(**keys)} | (values or {})
    return halocline("check", "small.yaml", *settings(case), expect=2).stderr


def write_netcdf(values, dims=("y", "x"), coords=None, engine="netcdf4", **encoding):
    data = xr.Dataset({"T": (dims, values)}, coords)
    data.to_netcdf("in.nc", engine=engine, encoding={"T": encoding})


def write_raw_netcdf(values, fill_value=None, **attributes):
    with netCDF4.Dataset("in.nc", "w") as file:
        file.createDimension("y", 22)
        file.createDimension("x", 37)
        endian = "big" if values.dtype.byteorder == ">" else "native"
        variable = file.createVariable("T", values.dtype, ("y", "x"), fill_value=fill_value, endian=endian)
        variable.set_auto_maskandscale(False)
        variable[:] = values
        variable.setncatts(attributes)


def write_hdf5(values, file="in.nc", attributes=None, **options):
    with h5py.File(file, "w") as opened:
        opened.create_dataset("T", data=values, **options).attrs.update(attributes or {})


def decoded_by_xarray():
    return xr.load_dataset("in.nc")["T"].values


def with_holes(values, *markers):
    """The markers fill three cells in turn, which lie in different ranks' blocks."""
    values = values.copy()
    values[[2, 2, 20], [30, 31, 1]] = np.resize(np.array(markers, values.dtype), 3)
    return values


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


WHOLE = FIELD.astype("i2")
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


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (("x", {}), ("y", {})),
        (("Longitude", {}), ("nav_lat", {})),
        (("west_east", {}), ("south_north", {})),
        (("lat", {}), ("lev", {})),
        (("ix", {}), ("iy", {})),
        (("xCoord", {}), ("yCoord", {})),
        (("a", {"axis": "X"}), ("b", {})),
        (("a", {}), ("b", {"standard_name": "projection_y_coordinate"})),
        (("a", {"units": "degrees_E"}), ("b", {"units": "degrees_north"})),
        (("a", {}), ("b", {"positive": "up"})),
        (("y", {"axis": "X"}), ("x", {"axis": "Y"})),
    ],
    ids=str,
)
def test_names_and_attributes_give_the_order(x, y):
    coords = {name: (name, CENTRES, attributes) for name, attributes in (x, y)}
    write_netcdf(SQUARE_FIELD.T, (x[0], y[0]), coords, engine="h5netcdf")
    assert np.array_equal(read(SQUARE), SQUARE_FIELD)


def test_dimensions_without_coordinates_and_plain_labels_give_the_order():
    write_netcdf(SQUARE_FIELD.T, ("x", "y"))
    assert np.array_equal(read(SQUARE), SQUARE_FIELD)
    assert np.array_equal(read(SQUARE, axes="yx"), SQUARE_FIELD.T)
    write_hdf5(SQUARE_FIELD.T)
    with h5py.File("in.nc", "a") as file:
        file["T"].dims[0].label = "x"
    assert np.array_equal(read(SQUARE), SQUARE_FIELD)


def test_a_dataset_that_was_copied_without_its_scales_is_read_as_stored():
    write_netcdf(FIELD, coords={"x": X, "y": Y})
    with h5py.File("in.nc") as old, h5py.File("copy.h5", "w") as new:
        old.copy("T", new)
    assert np.array_equal(read(file="copy.h5"), FIELD)


def test_a_slice_with_the_attributes_of_its_whole_is_read_as_stored():
    write_netcdf(CUBE_FIELD, ("z", "y", "x"), {"x": CENTRES, "y": CENTRES, "z": CENTRES})
    with h5py.File("in.nc", "a") as file:
        file["slice"] = SQUARE_FIELD
        file["slice"].attrs.update(file["T"].attrs)
        file["slice"].attrs["DIMENSION_LABELS"] = ["x", "y", "z"]
    assert np.array_equal(read(SQUARE, dataset="slice"), SQUARE_FIELD)


@pytest.mark.parametrize("scales", ["y x", [1, 2], np.arange(400.0)], ids=["text", "integers", "long"])
def test_a_malformed_list_of_scales_is_ignored(scales):
    write_hdf5(FIELD, attributes={"DIMENSION_LIST": scales})
    assert np.array_equal(read(), FIELD)


def test_the_height_of_a_picture_is_not_z():
    write_netcdf(CUBE_FIELD, ("slice", "height", "width"))
    assert np.array_equal(read(CUBE), CUBE_FIELD)


def test_an_auxiliary_coordinate_orders_and_flips():
    coords = {"lon": ("p", CENTRES), "lat": ("q", CENTRES[::-1])}
    write_netcdf(SQUARE_FIELD[::-1].T, ("p", "q"), coords)
    assert np.array_equal(read(SQUARE), SQUARE_FIELD)


def test_a_variable_in_a_group_uses_the_coordinates_above_it():
    with h5netcdf.File("in.nc", "w") as file:
        file.dimensions = {"x": 37, "y": 22}
        file.create_variable("y", ("y",), data=Y[::-1].astype("f4"))
        file.create_group("ocean").create_variable("T", ("x", "y"), data=FIELD[::-1].T)
    assert np.array_equal(read(dataset="ocean/T"), FIELD)
    assert "did you mean 'ocean/T'?" in refusal()
    assert "only a group of that name" in refusal(dataset="ocean")
    assert "no dataset 'u'; the choices are ocean/T, x, y" in refusal(dataset="u")


@pytest.mark.parametrize("order", ["zyx", "zxy", "yzx", "yxz", "xzy", "xyz"])
def test_any_order_of_three_axes(order):
    cube = xr.DataArray(CUBE_FIELD, dict.fromkeys("zyx", CENTRES), tuple("zyx"), "T").transpose(*order)
    cube.isel({order[0]: slice(None, None, -1), order[2]: [3, 4, 5, 0, 2, 1]}).to_netcdf("in.nc")
    assert np.array_equal(read(CUBE), CUBE_FIELD)
    write_hdf5(cube.values)
    assert np.array_equal(read(CUBE, axes=order), CUBE_FIELD)


@pytest.mark.parametrize(("name", "attributes"), [("depth", {}), ("k", {"positive": "down"})])
def test_a_depth_follows_the_grid(name, attributes):
    write_netcdf(CUBE_FIELD, (name, "lat", "lon"), {name: (name, CENTRES, attributes)})
    assert np.array_equal(read(CUBE), CUBE_FIELD)
    assert np.array_equal(read(CUBE | {"grid.origin": [0, 0, -1]}), CUBE_FIELD[::-1])


@pytest.mark.parametrize(
    ("x", "words"),
    [
        (5 + 10 * CENTRES, "the file's cells span 5 to 15"),
        (np.linspace(0, 1, 6), "'x' runs from 0 to 1"),
        (CENTRES**2, "not evenly spaced"),
        ([170, 174, 178, -178, -174, -170], "neither rises nor falls"),
        (np.zeros(6), "repeats a value"),
        ([*CENTRES[:5], np.nan], "has missing values"),
    ],
)
def test_coordinates_of_another_grid_get_a_warning(x, words):
    write_netcdf(SQUARE_FIELD, coords={"x": x, "y": CENTRES.round(2)})
    field, warning = read_with_warning(SQUARE)
    assert words in warning and np.array_equal(field, SQUARE_FIELD)


def test_a_warning_comes_once_in_check_and_on_several_ranks():
    write_netcdf(FIELD, coords={"x": X + 1})
    case = {"initial": 0, "physics.velocity": f"[{source()}, {source()}]", "time.steps": 1}
    [warning] = warnings_of(halocline("check", "small.yaml", *settings(case)))
    assert warning.startswith("warning: physics.velocity: ")
    assert warnings_of(Run("out", case).go(ranks=3).result) == [warning]


def test_a_snapshot_is_quiet_on_its_own_grid_alone():
    snapshot = Run("first", {"time.steps": 1}).go()
    keys = {"file": snapshot.files("snapshot_*")[-1], "dataset": "u"}
    assert np.array_equal(read(**keys), snapshot.field())
    assert "'y' runs from" in read_with_warning({"grid.origin": [-1, 0]}, **keys)[1]


def test_index_picks_a_time():
    times = np.stack([FIELD, FIELD + 1, with_holes(FIELD, np.nan)])
    write_netcdf(times[:, None], ("time", "depth", "y", "x"))
    assert "[time = 3, depth = 1, y = 22, x = 37]" in refusal() and "'index: 0'" in refusal()
    assert np.array_equal(read(index=1), FIELD + 1)
    assert np.array_equal(read(index=-3), FIELD)
    assert "3 cells" in refusal(index=-1)
    assert "from -3 to 2, not 3" in refusal(index=3)
    write_netcdf(times.T, ("x", "y", "time"))
    assert np.array_equal(read(index=1), FIELD + 1)


def test_index_picks_from_several_axes_but_not_from_none():
    many = FIELD + np.arange(6).reshape(2, 3, 1, 1)
    write_hdf5(many)
    assert "'index: [0, 0]'" in refusal(index=1)
    assert np.array_equal(read(index=[1, -2]), many[1, -2])
    write_hdf5(FIELD)
    assert "leave index out" in refusal(index=0)


def test_a_time_that_fits_an_axis_of_the_grid_gets_a_warning():
    write_netcdf(CUBE_FIELD, ("time", "y", "x"))
    assert "time is read as the grid's z" in read_with_warning(CUBE)[1]
    assert np.array_equal(read(CUBE, axes="zyx"), CUBE_FIELD)


def test_a_record_that_this_variable_lacks_is_missing():
    with netCDF4.Dataset("in.nc", "w") as file:
        for name, length in [("time", None), ("y", 22), ("x", 37)]:
            file.createDimension(name, length)
        file.createVariable("T", "f8", ("time", "y", "x"))[0] = FIELD
        file.createVariable("time", "f8", ("time",))[:] = [0, 1]
    assert np.array_equal(read(index=0), FIELD)
    assert "814 cells" in refusal(index=-1)
    field, warning = read_with_warning(index=-1, missing=5, ranks=2)
    assert "only missing values" in warning and np.all(field == 5)


def test_an_axis_of_one_cell_needs_no_dimension():
    write_netcdf(FIELD[0, 5::-1], ("depth",), {"depth": CENTRES[::-1]})
    assert np.array_equal(read(grid_of(6, 1)), FIELD[:1, :6])
    assert np.array_equal(read(grid_of(1, 6)), FIELD[:1, :6].T)
    write_netcdf(SQUARE_FIELD.T, ("x", "z"))
    assert np.array_equal(read(grid_of(6, 1, 6)), SQUARE_FIELD[:, None])
    write_hdf5(3.0)
    assert read(grid_of(1, 1) | {"time.dt": 1}) == 3


def test_a_wrong_shape_or_order_is_explained():
    write_hdf5(FIELD.T)
    assert "'axes: xy'" in refusal()
    assert "needs [22, 36]" in refusal({"grid.cells": [36, 22]})
    for axes in ["x", "zyx", "xx", "ij"]:
        assert "the grid's axes" in refusal(axes=axes)


def write_matlab(array, kind="double"):
    """As `save -v7.3` does: behind a header of 512 bytes, with the axes reversed."""
    with h5py.File("in.mat", "w", userblock_size=512) as file:
        file.create_dataset("T", data=array.T).attrs["MATLAB_class"] = np.bytes_(kind)
    with open("in.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def test_matlab_gets_a_warning_where_the_shape_does_not_tell():
    write_matlab(SQUARE_FIELD)
    assert "'axes: xy' if" in read_with_warning(SQUARE, file="in.mat")[1]
    assert np.array_equal(read(SQUARE, file="in.mat", axes="xy"), SQUARE_FIELD)
    write_matlab(CUBE_FIELD)
    assert "'axes: zxy' if" in read_with_warning(CUBE, file="in.mat")[1]
    write_matlab(FIELD.T)
    assert np.array_equal(read(file="in.mat"), FIELD)
    write_matlab(WHOLE.T, "char")
    assert "real numbers" in refusal(file="in.mat")


def write_in_part(**options):
    with h5py.File("in.nc", "w") as file:
        file.create_dataset("T", FIELD.shape, "f8", **options)[:20] = FIELD[:20]


def with_last_rows(value):
    return np.vstack([FIELD[:20], np.full((2, 37), value)])


@pytest.mark.parametrize(
    ("options", "value", "words"),
    [
        ({"chunks": (5, 8), "compression": "gzip"}, 0, "never written in 74 cells"),
        ({"chunks": (5, 8), "fillvalue": -999}, -999, "fill value, -999, in 74 cells"),
        ({"fillvalue": 300}, 300, "fill value, 300, in 74 cells"),
    ],
)
def test_plain_hdf5_that_was_written_in_part_gets_a_warning(options, value, words):
    write_in_part(**options)
    field, warning = read_with_warning(ranks=2)
    assert words in warning and np.array_equal(field, with_last_rows(value))
    assert np.array_equal(read(missing=5), with_last_rows(5))


def test_a_chosen_background_of_zero_is_data():
    write_in_part(chunks=(5, 8), fillvalue=0)
    assert np.array_equal(read(), with_last_rows(0))


def test_what_was_never_written_is_refused():
    write_hdf5(None, shape=FIELD.shape, dtype="f8")
    assert "never written" in refusal()
    with netCDF4.Dataset("in.nc", "w") as file:
        file.createDimension("y", 22)
        file.createDimension("x", 37)
        file.createVariable("T", "u1", ("y", "x"), fill_value=False, chunksizes=(5, 8))[:20] = 1
    assert "missing values in 74 cells" in refusal()


def write_virtual(rows):
    Path("data").mkdir()
    layout = h5py.VirtualLayout(FIELD.shape, "f8")
    for number, part in enumerate(rows):
        write_hdf5(FIELD[part], f"data/part{number}.h5", compression="lzf")
        layout[part] = h5py.VirtualSource(f"part{number}.h5", "T", FIELD[part].shape)[:, :]
    with h5py.File("data/all.h5", "w") as file:
        file.create_virtual_dataset("T", layout)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (os.remove, "is not there"),
        (lambda path: os.truncate(path, 100), "cut short"),
        (lambda path: h5py.File(path, "w").close(), "no dataset"),
        (lambda path: write_hdf5(FIELD[20:21], path), "[1, 37]"),
        (lambda path: write_hdf5(None, path, shape=(2, 37), dtype="f8"), "never written"),
    ],
)
def test_a_virtual_dataset_needs_its_sources(damage, words):
    write_virtual([slice(0, 20), slice(20, 22)])
    assert np.array_equal(read(file="data/all.h5"), FIELD)
    damage("data/part1.h5")
    message = refusal(file="data/all.h5", missing=0)
    assert "part1.h5" in message and words in message


def test_a_source_may_be_another_field_too():
    write_virtual([slice(0, 22)])
    decay = {"physics.decay": source("data/part0.h5")}
    assert np.array_equal(read(decay, file="data/all.h5"), FIELD)


def test_cells_without_a_source_are_missing():
    write_virtual([slice(0, 20)])
    assert "missing values in 74 cells" in refusal(file="data/all.h5")
    assert np.array_equal(read(file="data/all.h5", missing=5, ranks=2), with_last_rows(5))


def test_only_the_sources_of_the_picked_time_are_needed():
    write_hdf5(FIELD, "100%.h5")
    layout = h5py.VirtualLayout((2, *FIELD.shape), "f8")
    for time, name in enumerate(["100%%.h5", "lost.h5"]):
        layout[time] = h5py.VirtualSource(name, "T", FIELD.shape)
    with h5py.File("in.nc", "w") as file:
        file.create_virtual_dataset("T", layout)
    assert np.array_equal(read(index=0), FIELD)
    assert "lost.h5" in refusal(index=1)


def test_a_growing_virtual_dataset_is_missing_beyond_its_shortest_source():
    layout = h5py.VirtualLayout((1, *FIELD.shape), "f8", maxshape=(None, *FIELD.shape))
    for times, rows in [(2, slice(0, 20)), (1, slice(20, 22))]:
        values = np.stack([FIELD[rows]] * times)
        growing = {"shape": values.shape, "maxshape": (None, *values.shape[1:])}
        write_hdf5(values, f"{times}.h5", **growing)
        part = h5py.VirtualSource(f"{times}.h5", "T", **growing)
        layout[: h5py.h5s.UNLIMITED, rows] = part[: h5py.h5s.UNLIMITED]
    with h5py.File("in.nc", "w") as file:
        file.create_virtual_dataset("T", layout)
    assert np.array_equal(read(index=0), FIELD)
    assert "missing values" in refusal(index=-1)


def test_an_external_link_is_followed_or_named():
    Path("data").mkdir()
    write_netcdf(FIELD[::-1], coords={"y": Y[::-1]})
    os.rename("in.nc", "data/target.nc")
    with h5py.File("data/link.h5", "w") as file:
        file["run"] = h5py.ExternalLink("target.nc", "/")
    assert np.array_equal(read(file="data/link.h5", dataset="run/T"), FIELD)
    os.remove("data/target.nc")
    assert "target.nc" in refusal(file="data/link.h5", dataset="run/T")


def test_external_storage_is_found_beside_its_file_and_must_be_whole():
    write_hdf5(FIELD, external=[("values.raw", 16, h5py.h5f.UNLIMITED)])
    Path("data").mkdir()
    shutil.move("in.nc", "data")
    assert np.array_equal(read(file="data/in.nc"), FIELD)
    shutil.move("values.raw", "data")
    assert np.array_equal(read(file="data/in.nc"), FIELD)
    os.truncate("data/values.raw", FIELD.nbytes)
    assert "values.raw', which has only 6512 of 6528 bytes" in refusal(file="data/in.nc")
    os.remove("data/values.raw")
    assert "values.raw" in refusal(file="data/in.nc")


@pytest.mark.parametrize("shuffle", [False, True])
def test_lzf_is_read(shuffle):
    values = np.vstack([FIELD[:5], np.zeros((6, 37)), FIELD[:5], FIELD[:6].round()])
    write_hdf5(values, compression="lzf", shuffle=shuffle, chunks=FIELD.shape)
    with h5py.File("in.nc") as file:
        assert file["T"].id.get_storage_size() < 0.8 * values.nbytes
    assert np.array_equal(read(), values)
    write_hdf5(values.astype(int), compression="lzf", shuffle=shuffle, scaleoffset=0, chunks=FIELD.shape)
    assert np.array_equal(read(), values.astype(int))


@pytest.mark.parametrize(
    ("compression", "chunk", "words"),
    [
        ("lzf", b"\x00a\x20\x05", "damaged"),
        ("lzf", b"\x1fab", "damaged"),
        ("lzf", b"\x00a", "damaged"),
        ("gzip", b"noise", "damaged"),
        (32017, b"noise", "filter sz,"),
    ],
)
def test_a_chunk_that_cannot_be_decoded_is_refused(compression, chunk, words):
    with h5py.File("in.nc", "w") as file:
        options = {"compression": compression, "allow_unknown_filter": True}
        dataset = file.create_dataset("T", FIELD.shape, "f8", chunks=FIELD.shape, **options)
        dataset.id.write_direct_chunk((0, 0), chunk)
    assert words in refusal()


ODD_NAME = "it's $(a) b"


def convert(name, words):
    """Runs the command that a refusal gives, and returns the name of what it made."""
    message = refusal(file=f'"{name}"')
    assert words in message
    command = message.split(" with: ")[1]
    if not shutil.which(shlex.split(command)[0]):
        pytest.skip(f"no {shlex.split(command)[0]}")
    subprocess.run(command.replace("python3", sys.executable, 1), shell=True, check=True)
    [converted] = Path().glob(f"{ODD_NAME}-converted.*")
    return f'"{converted}"'


@pytest.mark.parametrize(
    ("kind", "words"), [("CLASSIC", "classic"), ("64BIT_OFFSET", "64-bit offset"), ("64BIT_DATA", "CDF5")]
)
def test_older_netcdf_is_refused_with_a_command_that_converts_it(kind, words):
    with netCDF4.Dataset(f"{ODD_NAME}.nc", "w", format=f"NETCDF3_{kind}") as file:
        file.createDimension("x", 37)
        file.createDimension("y", 22)
        file.createVariable("T", "f8", ("x", "y"))[:] = FIELD.T
    assert np.array_equal(read(file=convert(f"{ODD_NAME}.nc", words)), FIELD)


def test_older_matlab_is_refused_with_a_command_that_converts_it():
    pytest.importorskip("scipy.io").savemat(f"{ODD_NAME}.mat", {"T": SQUARE_FIELD})
    converted = convert(f"{ODD_NAME}.mat", "MATLAB v5")
    assert "MATLAB" in read_with_warning(SQUARE, file=converted)[1]
    assert np.array_equal(read(SQUARE, file=converted, axes="xy"), SQUARE_FIELD)


@pytest.mark.parametrize(("suffix", "words"), [("npy", ".npy"), ("npz", ".npz"), ("h5.gz", "gzip")])
def test_other_formats_are_refused_with_a_command_that_converts_them(suffix, words):
    np.save(ODD_NAME, FIELD)
    np.savez(ODD_NAME, T=FIELD)
    write_hdf5(FIELD)
    Path(f"{ODD_NAME}.h5.gz").write_bytes(gzip.compress(Path("in.nc").read_bytes()))
    assert np.array_equal(read(file=convert(f"{ODD_NAME}.{suffix}", words)), FIELD)


def test_what_holds_no_field_is_named():
    write_hdf5(FIELD)
    whole = Path("in.nc").read_bytes()
    for contents, words in [
        (b"", "is empty"),
        (b"GRIB..", "GRIB"),
        (b"1,2", "no known"),
        (whole[:-99], "cut"),
    ]:
        Path("in.nc").write_bytes(contents)
        assert words in refusal()
    assert "is a folder" in refusal(file=".")
    write_hdf5(FIELD * 1j)
    assert "real numbers" in refusal()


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
