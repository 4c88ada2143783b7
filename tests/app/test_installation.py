import shutil
import subprocess
from pathlib import Path

import pytest

from harness import PROGRAM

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
