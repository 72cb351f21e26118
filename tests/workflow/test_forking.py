import subprocess
import sys

MANY_AT_ONCE = """
import os, random, time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from multiprocessing import forkserver

from vidcap.workflow.forking import run_forked

# Time for a second thread to find the same status ready, and to read it first.
read = forkserver.read_signed
forkserver.read_signed = lambda pipe: time.sleep(random.random() / 30) or read(pipe)
with ThreadPoolExecutor(8) as pool:
    print(*pool.map(run_forked, [partial(os._exit, number % 2) for number in range(40)]))
"""


def test_jobs_that_end_while_others_start_keep_their_exit_status():
    """In a process of its own, since the fork server would outlive the test."""
    statuses = subprocess.check_output([sys.executable, "-c", MANY_AT_ONCE], text=True).split()
    assert statuses == ["0", "1"] * 20
