"""`vidcap run`: Snakemake on the package's own workflow, with results in the current folder."""

import argparse
import os
import sys
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# A wheel carries the workflow inside the package; a checkout has it at its top.
PROJECT = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parents[1]
PRESETS = PROJECT / "workflow" / "presets"
PROFILE = PROJECT / "workflow" / "profiles" / "slurm"
CONFIGFILE = ("--configfile", "--configfiles")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = ["paper", *sorted(path.stem for path in PRESETS.glob("*.yaml"))]
    parser.add_argument("--preset", choices=names, default="paper", help="default: paper, the full protocol")
    parser.add_argument("--slurm", action="store_true", help="submit the jobs to SLURM, by vidcap's profile")
    parser.epilog = "All other arguments go to Snakemake, which uses every core unless they say otherwise."


def snakemake_arguments(preset: str, given: list[str]) -> list[str]:
    given = [
        part for each in given for part in (each.split("=", 1) if each.startswith(CONFIGFILE) else [each])
    ]
    if preset != "paper":
        # Snakemake keeps only the last --configfile, so the preset joins the user's, in front.
        flags = [at for at, each in enumerate(given) if each in CONFIGFILE]
        given = given if flags else [*given, CONFIGFILE[0]]
        given.insert(flags[-1] + 1 if flags else len(given), str(PRESETS / f"{preset}.yaml"))
    has_cores = any(
        each.startswith(("-c", "--cores", "-j", "--jobs", f"--profile={PROFILE}")) for each in given
    )
    return ["--snakefile", str(PROJECT / "Snakefile"), *given, *([] if has_cores else ["--cores", "all"])]


def run(arguments: argparse.Namespace) -> None:
    given = [f"--profile={PROFILE}", *arguments.snakemake] if arguments.slurm else arguments.snakemake
    # After a kill the same command must do, and every stage can begin again or resume.
    command = [sys.executable, "-m", "snakemake", "--rerun-incomplete"]
    os.execv(sys.executable, [*command, *snakemake_arguments(arguments.preset, given)])
