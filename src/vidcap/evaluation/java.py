"""Running pycocoevalcap's jars as filters from lines to lines, so that none can hang or shift a caption."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from vidcap.errors import VidcapError

OPTIONS = (
    "-Xmx2G",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",  # Its clashes between containers are reported on standard output.
    "-Duser.language=en",  # Other locales have a decimal comma, or lower-case I to a dotless one.
    "-Duser.country=US",
    "-Dfile.encoding=UTF-8",
    "-Dstdout.encoding=UTF-8",
)
SHORT_INPUT = 3_000_000  # Characters. Below this the optimising compiler costs more than it gains.
PATIENCE = 300  # Seconds, and one more for each thousand characters.


@cache
def find_java() -> str:
    """The first Java that runs. macOS has a `java` that only says that none is installed."""
    home = os.environ.get("JAVA_HOME")
    folders = [home and Path(home, "bin"), os.environ.get("PATH"), Path(sys.prefix, "java", "bin")]
    for java in filter(None, (shutil.which("java", path=folder) for folder in folders if folder)):
        try:
            subprocess.run([java, *OPTIONS, "-version"], capture_output=True, check=True, timeout=60)
        except (OSError, subprocess.SubprocessError):
            continue
        return java
    command = (
        "brew install --cask temurin" if sys.platform == "darwin" else "sudo apt install default-jre-headless"
    )
    raise VidcapError(
        f"Scoring needs Java, and JAVA_HOME and PATH lead to none that runs. Run `{command}`, "
        "or in a conda environment `conda install -c conda-forge openjdk`."
    )


def packaged(name: str) -> Path:
    """A file of pycocoevalcap's."""
    spec = find_spec("pycocoevalcap")
    for folder in (spec and spec.submodule_search_locations) or ():
        if Path(folder, name).is_file():
            return Path(folder, name)
    raise VidcapError(
        f"pycocoevalcap's {name} is missing. Run `pip install --force-reinstall pycocoevalcap`."
    )


def run_java(jar: str, arguments: Sequence[str], lines: Sequence[str]) -> list[str]:
    """The program's answer to each line. The arguments start with its main class."""
    text = "".join(f"{line}\n" for line in lines).encode(errors="replace")
    compiler = ["-XX:TieredStopAtLevel=1"] if len(text) < SHORT_INPUT else []
    command = [find_java(), *OPTIONS, *compiler, "-cp", str(packaged(jar)), *arguments]
    try:
        done = subprocess.run(command, input=text, capture_output=True, timeout=PATIENCE + len(text) / 1000)
    except subprocess.TimeoutExpired as error:
        fault = f"gave no answer in {error.timeout:.0f} s"
    else:
        answers = done.stdout.decode(errors="replace").replace("\r\n", "\n").split("\n")[:-1]
        if done.returncode == 0 and len(answers) == len(lines):
            return answers
        said = " ".join((done.stderr or done.stdout).decode(errors="replace").split())[:300]
        fault = f"ended with status {done.returncode} and {len(answers)} of {len(lines)} lines ({said})"
    raise VidcapError(
        f"Java's {Path(jar).name} {fault}. Check that 2 GB of memory is free, or try another JAVA_HOME."
    )
