"""Starting the jobs of a local run or a cluster's group as forks of one process, which imports torch once.

Each job still has a process of its own. Users' code and jobs with several threads start afresh.
"""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from multiprocessing import connection, forkserver
from typing import Any

from vidcap.support.plugins import is_built_in
from vidcap.workflow import stage
from vidcap.workflow.start import sources_of

FEWEST_JOBS = 3
# Libraries read these as they load. Snakemake sets the same ones for a script.
THREADS = ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")
# Their libraries are large, serve a few long jobs, and may start threads, which a fork would not have.
NOT_PRELOADED = ("vidcap.vision", "vidcap.speech", "vidcap.download")

# Starting a process polls all others. A status can be read only once, and a second reader takes it for 255.
_polling = threading.Lock()


def fork_jobs(jobs: Sequence[Any], config: Mapping[str, Any]) -> None:
    sources = {job: sources_of(job) for job in jobs if job.output and job.threads == 1}
    ours = {job: names for job, names in sources.items() if all(map(is_built_in, names))}
    if len(ours) < FEWEST_JOBS or sys.platform != "linux":  # macOS's own libraries do not survive a fork.
        return
    modules = {name.rpartition(":")[0] for names in ours.values() for name in names}
    preloaded = sorted(name for name in modules if not name.startswith(NOT_PRELOADED))
    # Each fork imports the main module, which is Snakemake's command.
    forkserver.set_forkserver_preload([__name__, "snakemake.cli", *preloaded])
    environment = dict(os.environ)
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in THREADS})
    forkserver.ensure_running()
    os.environ.clear()
    os.environ.update(environment)
    numbers = {job.jobid for job in ours}
    for rule in {job.rule for job in ours}:
        rule.run_func = partial(_start, rule.run_func, numbers, config)


def _start(script: Callable[..., None], numbers: Collection[int], config: Any, *arguments: Any) -> None:
    """`arguments` are those of a rule's `run_func`: the job's seven parts, its rule, and its number 15th."""
    from snakemake.exceptions import WorkflowError
    from snakemake.iocontainers import Snakemake

    if arguments[14] not in numbers:
        return script(*arguments)
    job = Snakemake(*arguments[:7], config, arguments[7], None)
    if status := run_forked(partial(_run, job)):
        raise WorkflowError(f"The job ended with the status {status}. Its log is {job.log[0]}.")


def run_forked(function: Callable[[], object]) -> int | None:
    """Its exit status. Several threads may call this at once."""
    process = multiprocessing.get_context("forkserver").Process(target=function)
    with _polling:
        process.start()
    connection.wait([process.sentinel])
    with _polling:
        process.join()
    return process.exitcode


def _run(job: Any) -> None:
    multiprocessing.set_start_method(None, force=True)  # As in a fresh process.
    stage.run(job)
