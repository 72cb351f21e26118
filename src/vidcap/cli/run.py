"""`vidcap run`: Snakemake on the package's own workflow, with results in the current folder."""

import argparse
import itertools
import os
import re
import sys
from pathlib import Path

import yaml

from vidcap.errors import VidcapError
from vidcap.support.hardware import use_device

PACKAGE = Path(__file__).parents[1]
# A wheel carries the workflow inside the package; a checkout has it at its top.
PROJECT = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parents[1]
PRESETS = PROJECT / "workflow" / "presets"
PROFILE = PROJECT / "workflow" / "profiles" / "slurm"
CONFIGFILE = ("--configfile", "--configfiles")
DRY_RUN = re.compile(r"--dry-?run|-[fFk]*n[fFk]*")
# Snakemake prints before it reads the workflow, and a closed pipe would then be a traceback.
QUIET_PIPE = "from signal import *; signal(SIGPIPE, SIG_DFL); from snakemake.cli import main; main()"
VERBOSITY = ("-q", "--quiet", "--verbose", "-p", "--printshellcmds")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = ["paper", *sorted(path.stem for path in PRESETS.glob("*.yaml"))]
    parser.add_argument("--preset", choices=names, default="paper", help="default: paper, the full protocol")
    parser.add_argument("--slurm", action="store_true", help="submit the jobs to SLURM, by vidcap's profile")
    parser.add_argument("--device", help="auto (the default), cpu, cuda or cuda:N")
    parser.epilog = (
        "All other arguments go to Snakemake, which uses every core unless they say otherwise. "
        "-n shows the jobs and their cost, and starts none."
    )


def snakemake_arguments(preset: str, given: list[str]) -> list[str]:
    if "--" in given:  # All that follows is a target, so nothing may be added there.
        at = given.index("--")
        return [*snakemake_arguments(preset, given[:at]), *given[at:]]
    given = [
        part for each in given for part in (each.split("=", 1) if each.startswith(CONFIGFILE) else [each])
    ]
    if preset != "paper":
        # Snakemake keeps only the last --configfile, so the preset joins the user's, in front.
        flags = [at for at, each in enumerate(given) if each in CONFIGFILE]
        given = given if flags else [*given, CONFIGFILE[0]]
        given.insert(flags[-1] + 1 if flags else len(given), str(PRESETS / f"{preset}.yaml"))
    for at in (at for at, each in enumerate(given) if each in CONFIGFILE):
        for file in itertools.takewhile(lambda each: not each.startswith("-"), given[at + 1 :]):
            _check_configfile(file)
    added = []
    if not any(each.startswith(("-c", "--cores", "-j", "--jobs", f"--profile={PROFILE}")) for each in given):
        added += ["--cores", "all"]
    if any(map(DRY_RUN.fullmatch, given)) and not any(each.startswith(VERBOSITY) for each in given):
        added += ["--quiet", "rules", "progress", "host"]
    if not any(each.startswith("--scheduler") for each in given):
        added += ["--scheduler", "greedy"]  # The default starts a solver each time a job ends.
    return ["--snakefile", str(PROJECT / "Snakefile"), *given, *added]


def _check_configfile(file: str) -> None:
    if not Path(file).is_file():
        raise VidcapError(
            f"The configuration file {file} does not exist. Mend its path or, if it is a target, name it "
            "before --configfile."
        )
    try:  # Snakemake's own message names neither the file nor the line.
        top = yaml.compose(text := Path(file).read_text(encoding="utf-8"), yaml.CSafeLoader)
    except UnicodeDecodeError:
        raise VidcapError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        if text.startswith("```"):
            raise VidcapError(f"{file} is in a code fence. Delete the lines of backticks.") from None
        if not text.lstrip().startswith("{"):  # JSON is Snakemake's to judge.
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise VidcapError(
                f"{file} is not valid YAML (line {line}: {error.problem}). Indent with spaces, and put an "
                "ordinary space after each colon."
            ) from None
    except yaml.YAMLError:
        raise VidcapError(f"{file} holds characters that YAML forbids. Save it as plain UTF-8.") from None
    else:
        if not isinstance(top, yaml.MappingNode):
            raise VidcapError(f"{file} holds no settings. Write them like `seed: 1`, one on each line.")


def run(arguments: argparse.Namespace) -> None:
    if arguments.device:
        use_device(arguments.device)
    given = [f"--profile={PROFILE}", *arguments.snakemake] if arguments.slurm else arguments.snakemake
    program = ["-c", QUIET_PIPE] if any(map(DRY_RUN.fullmatch, given)) else ["-m", "snakemake"]
    command = [sys.executable, *program, *snakemake_arguments(arguments.preset, given)]
    os.execv(sys.executable, command)
