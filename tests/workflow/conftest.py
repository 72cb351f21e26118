import os
import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def vidcap_run():
    def run(folder, *arguments, succeeds=True, **environment):
        command = [sys.executable, "-c", "from vidcap.cli import main; main()", "run", *map(str, arguments)]
        done = subprocess.run(
            command,
            cwd=folder,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert (done.returncode == 0) == succeeds, done.stdout[-6000:]
        assert "Traceback" not in done.stdout, done.stdout[-6000:]
        return done.stdout

    return run


@pytest.fixture(scope="session")
def planned_jobs(vidcap_run):
    def plan(folder, *arguments):
        """How many jobs of each rule a run would start."""
        output = vidcap_run(folder, *arguments, "--dry-run", "--quiet", "rules")
        lines = output.partition("Job stats:")[2].partition("total")[0].splitlines()[3:]
        return {name: int(count) for name, count in map(str.split, filter(None, lines))}

    return plan
