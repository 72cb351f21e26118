"""Runs every job of config.yaml on small generated data sets, with trainings of a few steps.

The data sets' hosts and YouTube are stand-ins on loopback. Run it again in the same folder to resume.
Other options go to `vidcap run`. It needs espeak-ng and the development tools: see docs/cluster.md.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from rehearsal import checks
from rehearsal.hosts import Hosts, serve
from rehearsal.weights import prepare_weights

from vidcap.cli.run import PROFILE, PROJECT
from vidcap.errors import plain_errors
from vidcap.workflow.plan import Plan
from vidcap.workflow.settings import load_yaml

PARTS = Path(__file__).absolute().parent / "rehearsal"
VIDCAP_RUN = [sys.executable, "-c", "from vidcap.cli import main; main()", "run"]
TARGETS = ["all", "pretrained"]  # The second has the rows that config.yaml lists but makes only on request.
# Real jobs of these rules may take hours. Here each costs less than a submission, so many share one.
GROUPED = {"fit": 100, "predict": 50, "extract_features": 32, "transcribe": 16, "unpack": 8}


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path, help="where the run takes place; it comes before other options")
    parser.add_argument("--slurm", action="store_true", help="submit the jobs to SLURM")
    arguments, options = parser.parse_known_args()
    folder = arguments.folder.absolute()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Each job would compile its libraries again.
    rehearse(folder, [*options, *(slurm_options() if arguments.slurm else ())])

    results = folder / "results" / "rehearsal"
    jobs, products = checks.planned_jobs(of_default("-n")), checks.planned_products(of_default("--summary"))
    if faults := list(checks.faults(results, jobs, products)):
        sys.exit("\n".join(["The rehearsal falls short of the default configuration:", *faults]))
    print(
        f"All {jobs.total():,} jobs that config.yaml plans have finished, on synthetic data. "
        f"The {len(products)} files of tables, figures and the page are in {results}, and every row was run."
    )


def rehearse(folder, options):
    hosts = Hosts(folder / "stand_ins", Plan(load_yaml(PROJECT / "config.yaml")).sources.by_name)
    settings = prepare_weights(folder / "stand_ins")
    for name, reader in (("youcook2", "YouCook2"), ("msvd", "Msvd")):
        entry = {"reader": f"{PARTS}/readers.py:{reader}", "options": {"checksums": hosts.checksums}}
        settings["datasets"][name] = settings["datasets"].get(name, {}) | entry
    settings_file = folder / "stand_ins.json"
    settings_file.write_text(json.dumps(settings))
    with serve() as server:
        server.answer = hosts
        command = [*VIDCAP_RUN, *TARGETS, "--configfile", PARTS / "sizes.yaml", settings_file, *options]
        if status := subprocess.call(command, cwd=folder, env=environment(server.url)):
            sys.exit(status)


def environment(server):
    """Without the user's proxies and credentials, and with every host replaced by the server."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.upper().endswith("_PROXY") and not name.startswith("YOUTUBE_")
    }
    path = os.pathsep.join(filter(None, [str(PARTS / "network"), kept.get("PYTHONPATH")]))
    return kept | {"TEST_SERVER": server, "HF_HUB_OFFLINE": "1", "PYTHONPATH": path}


def slurm_options():
    """Groups on the command line replace the profile's, so those are repeated."""
    profile = load_yaml(PROFILE / "config.yaml")
    groups = profile["groups"] | {rule: rule for rule in GROUPED}
    return [
        "--slurm",
        *("--groups", *(f"{rule}={group}" for rule, group in groups.items())),
        *("--group-components", *(f"{k}={n}" for k, n in (profile["group-components"] | GROUPED).items())),
    ]


def of_default(option):
    """What `vidcap run` says of config.yaml as it is, in an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.check_output(
            [*VIDCAP_RUN, *TARGETS, option], cwd=folder, stderr=subprocess.PIPE, text=True
        )


if __name__ == "__main__":
    with plain_errors():
        main()
