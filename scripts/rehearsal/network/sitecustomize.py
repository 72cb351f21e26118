"""On PYTHONPATH, it sends every request of a run to the stand-ins. A cluster's jobs get no network at all."""

import os
import runpy
import socket
from pathlib import Path


def no_network(host, *_, **__):
    raise AssertionError(f"a job on a compute node tried to reach {host}")


if "SLURM_JOB_ID" in os.environ:
    socket.getaddrinfo = no_network
else:
    import requests

    loopback = runpy.run_path(str(Path(__file__).parents[3] / "tests/download/loopback/sitecustomize.py"))
    loopback["redirect"](setattr)
    get = requests.get
    requests.get = lambda url, **options: get(loopback["local"](url), **options)
