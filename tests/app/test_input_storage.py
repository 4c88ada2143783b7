"""Input files that are partly written, virtual, compressed or of another format."""

import gzip
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest

from input_files import (
    FIELD,
    SQUARE,
    SQUARE_FIELD,
    Y,
    read,
    read_with_warning,
    refusal,
    source,
    write_hdf5,
    write_netcdf,
)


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


def convert(name, words, made=".*"):
    """Runs the command that a refusal gives, and returns the name of what it made."""
    message = refusal(file=f'"{name}"')
    assert words in message
    command = message.split(" with: ")[1]
    if not shutil.which(shlex.split(command)[0]):
        pytest.skip(f"no {shlex.split(command)[0]}")
    subprocess.run(command.replace("python3", sys.executable, 1), shell=True, check=True)
    [converted] = Path().glob(f"{ODD_NAME}-converted{made}")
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


def test_an_npz_is_refused_with_a_command_that_unpacks_it():
    np.savez(ODD_NAME, T=FIELD)
    unpacked = convert(f"{ODD_NAME}.npz", ".npz", made="/T.npy")
    assert np.array_equal(read(file=unpacked, dataset=None), FIELD)


def test_a_file_in_gzip_is_refused_with_a_command_that_unpacks_it():
    write_hdf5(FIELD)
    Path(f"{ODD_NAME}.h5.gz").write_bytes(gzip.compress(Path("in.nc").read_bytes()))
    assert np.array_equal(read(file=convert(f"{ODD_NAME}.h5.gz", "gzip")), FIELD)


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
