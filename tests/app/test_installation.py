import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import PROGRAM, ROOT

BUILD = Path(PROGRAM).parents[1]

pytestmark = pytest.mark.skipif(not (BUILD / "CPackConfig.cmake").exists(), reason="not a build tree")


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("way", ["install", "package"])
def test_an_installation_works_wherever_it_is_moved(way):
    if way == "install":
        output_of("cmake", "--install", BUILD, "--prefix", Path("unpacked/prefix").absolute())
    else:
        output_of(
            "cpack", "--config", BUILD / "CPackConfig.cmake", "-G", "TGZ", "-B", Path("packed").absolute()
        )
        shutil.unpack_archive(next(Path("packed").glob("halocline-*.tar.gz")), "unpacked")
    prefix = Path(shutil.move(next(Path("unpacked").iterdir()), "my programs")).absolute()
    assert not [path for path in prefix.rglob("*") if path.is_symlink()]

    program, case = prefix / "bin/halocline", prefix / "share/halocline/cases/mode.yaml"
    assert "Done" in output_of(program, "run", case, "--set", "grid.cells=[64, 32]")
    output_of(prefix / "bin/halocline-plot", "out/mode")
    assert Path("out/mode/history.png").exists()
    assert str(prefix / "share/halocline/jobscripts") in output_of(
        program, "scale", "strong", case, "--slurm", "--dry-run"
    )
    site = 'jobscripts=$1; unset HALOCLINE; source "$1/site.sh"; realpath "$halocline"'
    assert output_of("bash", "-c", site, "bash", prefix / "share/halocline/jobscripts").strip() == str(
        program
    )


def configure(before, after, *options, **variables):
    """Configures a project that has only some of our CMake files, before and after its `project`."""
    lines = ["cmake_minimum_required(VERSION 3.22)", before, "project(Trial CXX)", after]
    Path("CMakeLists.txt").write_text("\n".join(lines))
    environment = {name: value for name, value in os.environ.items() if name not in ("CC", "CXX")}
    command = [
        "cmake",
        "-S",
        ".",
        "-B",
        "build",
        "-DCMAKE_BUILD_TYPE=Release",
        f"-DCMAKE_MODULE_PATH={ROOT}/cmake",
        *options,
    ]
    return subprocess.run(command, capture_output=True, text=True, env=environment | variables)


def compiler_script(name, flags=""):
    path = Path(name).absolute()
    path.write_text(f'#!/bin/sh\nexec {shutil.which(os.environ.get("CXX", "c++"))} "$@" {flags}\n')
    path.chmod(0o755)
    return str(path)


def test_fast_math_in_the_sites_flags_is_undone():
    result = configure("", "include(Arithmetic)", CXX=compiler_script("plain"), CXXFLAGS="-ffast-math")
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    "flags, fault",
    [
        ("-ffinite-math-only", "assumes that nothing is NaN"),
        ("-freciprocal-math", "divides by multiplying"),
        ("-fassociative-math -fno-signed-zeros -fno-trapping-math", "reorders sums"),
    ],
)
def test_a_compiler_that_insists_on_inexact_arithmetic_is_refused(flags, fault):
    result = configure("", "include(Arithmetic)", CXX=compiler_script("insistent", flags))
    assert result.returncode != 0 and fault in " ".join(result.stderr.split())


@pytest.mark.parametrize("user_chooses", [False, True])
def test_a_cray_gets_its_compiler_wrapper_unless_the_user_chooses(user_chooses):
    wrapper, own = compiler_script("CC"), compiler_script("own")
    variables = {"CRAYPE_VERSION": "2.7.30", "PATH": f"{Path.cwd()}:{os.environ['PATH']}"}
    variables |= {"CXX": own} if user_chooses else {}
    result = configure("include(CrayWrappers)", 'message("using ${CMAKE_CXX_COMPILER}")', **variables)
    assert f"using {own if user_chooses else wrapper}" in result.stderr


@pytest.mark.skipif(not shutil.which("nvcc"), reason="no nvcc")
def test_nvcc_compiles_host_code_with_the_chosen_compiler(monkeypatch):
    for name in ("CUDAHOSTCXX", "NVCC_CCBIN", "NVCC_PREPEND_FLAGS"):
        monkeypatch.delenv(name, raising=False)
    compiler = compiler_script("my-g++")
    show = 'include(Cuda)\nmessage("using ${CMAKE_CUDA_HOST_COMPILER}")'
    result = configure("", show, "-DHALOCLINE_CUDA=ON", "-DCMAKE_CUDA_ARCHITECTURES=90", CXX=compiler)
    assert result.returncode == 0 and f"using {compiler}" in result.stderr, result.stderr
