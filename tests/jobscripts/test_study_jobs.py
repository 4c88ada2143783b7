"""Scaling studies as batch jobs."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from slurm_support import cluster, executable, job_fields, slurm_says

from harness import ROOT, halocline, read_study, wait_until

pytestmark = pytest.mark.usefixtures("awkward_paths")


def study(ranks, *options, kind="strong", flags=(), repeats=1, folder="my 100% study", expect=0):
    command = ["scale", kind, "my $case.yaml", "--ranks", ranks, "--repeats", repeats, "--output", folder]
    return halocline(*command, *flags, "--slurm", "--", *options, expect=expect)


def jobs_in(output):
    return dict(re.findall(r"^(.*): job (\d+)$", output, re.MULTILINE))


def report(folder="my 100% study"):
    wait_until(lambda: not slurm_says("squeue", "--noheader", "--name=halocline-scale"), 90)
    return read_study(folder)


@pytest.fixture(scope="class")
def slurm(request):
    with cluster(request.cls.nodes, request.cls.gpus):
        yield


@pytest.mark.usefixtures("slurm")
class TestOnNodesOfFourGpus:
    nodes, gpus = 8, 4

    @pytest.mark.parametrize("kind, flags", [("strong", []), ("weak", ["--launcher", "mpirun -np {ranks}"])])
    def test_a_study_runs_as_batch_jobs_and_ends_in_a_report(self, kind, flags):
        def submit(*options):
            return study("1,2", "--comment=a b", *options, kind=kind, flags=flags, repeats=2).stdout

        jobs = list(jobs_in(submit("--hold")).values())
        assert submit().count("in the queue already") == 3
        assert "Comment=a b" in slurm_says("scontrol", "show", "job", jobs[0])
        slurm_says("scontrol", "release", ",".join(jobs))
        rows = report()
        assert [(ranks, row["repeats"]) for ranks, row in rows.items()] == [(1, "2"), (2, "2")]
        assert rows[2]["grid"] == {"strong": "37x22", "weak": "37x44"}[kind] and rows[2]["model_seconds"]

    def test_small_points_suit_a_study_that_fills_its_nodes(self):
        ways = ["--comment=none", "--gpus-per-task=1", "--gres=gpu:4", "--gpus-per-node=4", "--gpus=8"]
        for way in ways:
            study("1,2,4,5", "--ntasks-per-node=4", way, folder=f"study{way}")
        for way in ways:
            rows = report(f"study{way}")
            assert [(ranks, row["nodes"]) for ranks, row in rows.items()] == [
                (1, "1"),
                (2, "1"),
                (4, "1"),
                (5, "2"),
            ]
            assert rows[4]["model_seconds"]

    def test_the_manuals_command_is_accepted_as_printed(self, monkeypatch):
        (line,) = re.findall(
            r"^halocline (scale .*--slurm.*)$", (ROOT / "docs/scaling.md").read_text(), re.MULTILINE
        )
        shutil.copytree(ROOT / "cases", "cases")
        # The jobs need real GPUs, so they are held in the queue.
        executable("sbatch", f'exec {shutil.which("sbatch")} --hold "$@"')
        monkeypatch.setenv("PATH", str(Path.cwd()), prepend=":")
        jobs = jobs_in(halocline(*shlex.split(line)).stdout)
        fields = {label: job_fields(job) for label, job in jobs.items()}
        slurm_says("scancel", *jobs.values())
        assert list(jobs) == ["4 ranks", "8 ranks", "16 ranks", "32 ranks", "the calibration", "the report"]
        assert "gpu:1" in fields["32 ranks"]["TresPerTask"] and fields["32 ranks"]["NumNodes"].startswith("8")


@pytest.mark.usefixtures("slurm")
class TestOnNodesOfOneGpu:
    nodes, gpus = 2, 1

    def test_a_refused_point_leaves_the_others_their_calibration_and_report(self):
        result = study("1,2,3", "--gpus-per-task=1", expect=1)
        assert result.stderr.count("sbatch refused") == 1 and "for 3 ranks" in result.stderr
        rows = report()
        assert list(rows) == [1, 2] and rows[2]["model_seconds"]

    def test_ranks_share_the_cards_that_were_asked_for_when_there_are_too_few_nodes(self):
        study("3", "--gres=gpu:1")
        assert list(report()) == [3]

    def test_a_study_that_is_refused_as_a_whole_queues_no_report(self):
        result = study("1", "--partition=absent", expect=1)
        assert "invalid partition" in result.stderr and "the report" not in result.stderr + result.stdout


def test_a_cluster_that_fails_to_start_is_an_error_and_no_skip():
    with pytest.raises(AssertionError, match="positive integers"), cluster(nodes=0, gpus=1):
        pass
