"""Runs one job: calls the rule's function with the rule's named inputs, outputs and params."""

import inspect
import logging
import os
import shutil
import traceback
from pathlib import Path
from typing import Any

from vidcap import plugins
from vidcap.errors import PLAIN, plain_errors
from vidcap.files import sha256_of, whole
from vidcap.progress import show_log


def timeless_copy(script: Path) -> str:
    """Snakemake reruns every job older than its script, so a reinstall would redo days of work."""
    copy = Path(".snakemake", "vidcap", sha256_of(script)[:8], script.name).absolute()
    if not copy.exists():
        with whole(copy) as scratch:
            shutil.copyfile(script, scratch)
            os.utime(scratch, (0, 0))
    return str(copy)


def run(job: Any) -> None:
    """Files arrive as a Path or a list of them. `threads` and `cache` go to functions that ask for them."""
    arguments = dict(job.params.items())
    source, _ = arguments.pop("stage")
    arguments.pop("code", None)  # A fingerprint: it is there only to make Snakemake rerun the job.
    for name, files in (*job.input.items(), *job.output.items()):
        arguments[name] = Path(files) if isinstance(files, str) else [Path(file) for file in files]

    log_file = logging.FileHandler(job.log[0], mode="w", encoding="utf-8")
    show_log(f"[{' '.join([job.rule, *job.wildcards])}] ", log_file)
    with plain_errors():
        try:
            function = plugins.load(source)
            offered = {"threads": job.threads, "cache": Path(job.config["cache"])}
            asked = inspect.signature(function).parameters
            function(**arguments, **{name: value for name, value in offered.items() if name in asked})
        except Exception as error:
            lines = (
                traceback.format_exception_only if isinstance(error, PLAIN) else traceback.format_exception
            )
            log_file.handle(logging.makeLogRecord({"msg": "".join(lines(error))}))
            raise
