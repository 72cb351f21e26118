import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

from vidcap.errors import VidcapError
from vidcap.workflow import gpus
from vidcap.workflow.gpus import VISIBLE, one_gpu

PROJECT = Path(__file__).parents[2]
HOLD = """
import os, sys
from vidcap.workflow.gpus import one_gpu
with one_gpu(2):
    print(os.environ["CUDA_VISIBLE_DEVICES"], flush=True)
    sys.stdin.read()
"""
SRUN = """#!/bin/bash
while [[ $1 == -* ]]; do echo "$1" >>steps; shift; done
exec "$@"
"""


def test_jobs_spread_over_the_gpus_and_a_killed_one_frees_its_place(tmp_path):
    def start():
        environment = os.environ | {VISIBLE: "3,5", "TMPDIR": str(tmp_path)}
        jobs.append(
            subprocess.Popen(
                [sys.executable, "-c", HOLD],
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        )
        return jobs[-1]

    jobs = []
    try:
        assert [start().stdout.readline() for _ in range(4)] == ["3\n", "5\n", "3\n", "5\n"]
        fifth = start()
        jobs[1].kill()
        assert fifth.stdout.readline() == "5\n"
    finally:
        for job in jobs:
            job.communicate()


def test_a_cluster_job_without_a_gpu_sees_none(monkeypatch):
    monkeypatch.setattr(os, "environ", {"SLURM_JOB_ID": "7"})
    with one_gpu(2):
        assert os.environ[VISIBLE] == ""


def test_a_group_is_one_job_step_on_the_cores_that_it_was_granted(tmp_path):
    srun = tmp_path / "srun"
    srun.write_text(SRUN)
    srun.chmod(0o755)
    names = [f"msvd/sents_{split}_lc_nopunc.txt" for split in ("train", "val", "test")]
    # What the executor submits.
    command = [sys.executable, "-m", "snakemake", "--snakefile", PROJECT / "Snakefile", "--mode", "remote"]
    command += ["--executor", "slurm-jobstep", "--jobs", "1", "--cores", "8", "--no-hooks", "--nolock"]
    command += ["--configfile", PROJECT / "workflow/presets/demo.yaml", "--scheduler", "greedy"]
    command += ["--target-jobs", *(f"generate:name={name}" for name in names)]
    granted = {"SLURM_CPUS_PER_TASK": "2", "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    subprocess.run(command, cwd=tmp_path, env=os.environ | granted, check=True)
    assert re.findall(r"--cpus-per-task=(\d+)", (tmp_path / "steps").read_text()) == ["2"]
    assert all((tmp_path / "results/demo/generated" / name).is_file() for name in names)


@pytest.fixture(scope="module")
def jobs(tmp_path_factory, vidcap_run):
    """The text that Snakemake prints for each job of a run on real data."""
    small = "datasets={youcook2: {folds: 1}}"
    output = vidcap_run(
        tmp_path_factory.mktemp("plan"),
        "youcook2",
        "msvd",
        "pretrained",
        "--dry-run",
        "--printshellcmds",
        "--config",
        "gpus={request: true}",
        "shards=1",
        small,
    )
    return re.findall(r"^((?:local)?rule) (\w+):\n((?:    .*\n)+)", output, re.MULTILINE)


def test_only_jobs_that_use_a_gpu_ask_for_one(jobs):
    asking = {(rule, *re.findall(r"model=([^,\n]+)", text)) for _, rule, text in jobs if "gpu=1" in text}
    assert {rule for rule, *_ in asking} == {"extract_features", "pretrain", "fit", "predict"}
    assert {("fit", "AT"), ("fit", "LSTM-YT"), ("fit", "Flan-T5"), ("predict", "Flan-T5")} <= asking
    assert not {("fit", "RET"), ("fit", "FGM"), ("predict", "AT")} & asking


def test_all_that_needs_the_network_stays_on_the_submitting_host():
    rules = "".join(path.read_text() for path in PROJECT.glob("workflow/rules/*.smk"))
    bodies = dict(re.findall(r"^rule (\w+):\n((?:    .*\n)+)", rules, re.MULTILINE))
    for rule in ("download", "manifest", "find_tracks", "backbone", "fetch_model"):
        assert "localrule: True" in bodies[rule]
    profile = yaml.safe_load((PROJECT / "workflow/profiles/slurm/config.yaml").read_text())
    assert {*profile["set-resources"], *profile["groups"]} <= {
        *bodies,
        *re.findall(r" as (\w+) with:", rules),
    }


def test_the_bounds_the_constraints_and_the_conda_environment_agree():
    lines = (PROJECT / "envs/constraints.txt").read_text().splitlines()
    tested = dict(line.split("==") for line in lines if not line.startswith("#"))
    wanted = map(
        Requirement, tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"]
    )
    pinned = []
    for each in wanted:
        assert tested[each.name] in each.specifier
        if not each.name.startswith("snakemake"):
            pinned.append((each.name, each.extras, f"=={tested[each.name]}"))
    conda = map(
        Requirement, yaml.safe_load((PROJECT / "envs/vidcap.yaml").read_text())["dependencies"][-1]["pip"]
    )
    assert [(each.name, each.extras, str(each.specifier)) for each in conda] == pinned


def test_a_dry_run_of_the_whole_reproduction_is_one_screen(tmp_path, vidcap_run):
    lines = vidcap_run(tmp_path, "-n", COLUMNS="120").splitlines()
    assert len(lines) <= 24
    assert re.search(r"\b597 fit\b", "\n".join(lines))
    assert "the videos of youcook2 from YouTube" in lines[-2] and re.search(r"\d core-hours", lines[-1])


def test_a_dry_run_names_what_the_step_writer_downloads(tmp_path, vidcap_run):
    downloads = vidcap_run(tmp_path, "step_writer", "-n").splitlines()[-2]
    assert "the transcripts of the step writer's labels, distilbert/distilroberta-base" in downloads


def test_a_card_that_torch_cannot_use_is_left_out_and_limits_no_job(monkeypatch):
    monkeypatch.setattr(os, "environ", {VISIBLE: "3,5"})
    monkeypatch.setattr(gpus, "_fault_of", {"3": "no kernel image is available", "5": None}.get)
    assert "Leaving out the GPU 3: no kernel image is available." in list(gpus.keep_working_gpus())
    assert os.environ[VISIBLE] == "5"
    os.environ.update({VISIBLE: "3", "VIDCAP_DEVICE": "auto"})
    assert list(gpus.keep_working_gpus())[-1] == "Networks run on the CPU."
    with one_gpu(1), one_gpu(1):
        assert os.environ["VIDCAP_DEVICE"] == "cpu"
    os.environ.update({VISIBLE: "3", "VIDCAP_DEVICE": "cuda"})
    with pytest.raises(VidcapError, match="cannot use the device cuda: no kernel image"):
        list(gpus.keep_working_gpus())
