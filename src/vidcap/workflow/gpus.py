"""Sharing one machine's GPUs among the jobs that run on it. Must be done before torch is imported."""

import getpass
import itertools
import logging
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

VISIBLE = "CUDA_VISIBLE_DEVICES"

log = logging.getLogger(__name__)


def visible_gpus() -> list[str]:
    if VISIBLE in os.environ:
        return [name for name in os.environ[VISIBLE].split(",") if name not in ("", "-1", "NoDevFiles")]
    # SLURM names the GPUs that it grants, so any others on this node are not ours.
    if "SLURM_JOB_ID" in os.environ or not shutil.which("nvidia-smi"):
        return []
    listed = subprocess.run(
        ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"], capture_output=True, text=True
    )
    return listed.stdout.split() if listed.returncode == 0 else []


@contextmanager
def one_gpu(jobs_each: int) -> Iterator[None]:
    """Show this process one GPU, an idle one if there is any, and wait while all are full.

    A place is a lock on a file, so a job that is killed gives it up.
    """
    gpus = visible_gpus()
    if not gpus:
        if "SLURM_JOB_ID" in os.environ:
            os.environ[VISIBLE] = ""
        yield
        return
    # Each SLURM job may number its own GPUs from 0.
    folder = Path(
        tempfile.gettempdir(), f"vidcap-gpus-{getpass.getuser()}{os.environ.get('SLURM_JOB_ID', '')}"
    )
    for attempt in itertools.count():
        for place, gpu in itertools.product(range(jobs_each), gpus):
            lock = FileLock(folder / f"{gpu.replace('/', '-')}-{place}.lock")
            try:
                lock.acquire(blocking=False)
            except Timeout:
                continue
            try:
                os.environ[VISIBLE] = gpu
                yield
            finally:
                lock.release()
            return
        if not attempt:
            log.info("waiting for a place on a GPU")
        time.sleep(0.5)
