"""Steps from text on the screen: the time of whole processes, and the steps of synthetic videos.

    python benchmarks/screen.py time VIDEO... [--screen]
    python benchmarks/screen.py styles CLIPS WORK

CLIPS is a folder of footage, over which the texts of screen_videos.py are laid.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from screen_videos import STYLES, made

import vidcap
from vidcap.captioning.screen.layout import without_bullet
from vidcap.captioning.step import NoSteps


def timed(arguments: argparse.Namespace) -> None:
    hub = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
    for video in arguments.videos:
        with tempfile.TemporaryDirectory() as cache:  # Or the steps would be remembered.
            command = [sys.executable, "-c", "from vidcap.cli import main; main()", "caption", video]
            began = time.perf_counter()
            process = subprocess.Popen(
                [*command, *arguments.options], env=os.environ | {"XDG_CACHE_HOME": cache, "HF_HOME": hub}
            )
            *_, used = os.wait4(process.pid, 0)
            print(
                f"{video.name}: {time.perf_counter() - began:.1f} s, {used.ru_maxrss / 1024:.0f} MB",
                flush=True,
            )


def bare(text: str) -> str:
    return " ".join(re.findall(r"[\w/']+", without_bullet(text).lower()))


def styles(arguments: argparse.Namespace) -> None:
    """A step is right if it has the text's words and starts within a second of it."""
    captioner, clips = vidcap.load(), sorted(arguments.clips.iterdir())
    arguments.work.mkdir(exist_ok=True)
    print("| Style | Steps shown | Right | Other steps |\n|---|--:|--:|---|")
    for name, style in STYLES.items():
        true = {bare(text.meaning or text.words): text.start for text in style.texts if text.is_step}
        try:
            steps = captioner.caption(made(name, clips, arguments.work))
        except NoSteps:
            steps = []
        steps = [each for each in steps if each["source"] != "picture"]  # A holiday's scenes are described.
        wrong = [each["text"] for each in steps if abs(true.get(bare(each["text"]), -9) - each["start"]) > 1]
        print(f"| {name} | {len(true)} | {len(steps) - len(wrong)} | {' / '.join(wrong)} |", flush=True)


parser = argparse.ArgumentParser(description=__doc__)
parts = parser.add_subparsers(required=True)
part = parts.add_parser("time")
part.add_argument("videos", nargs="+", type=Path)
for option in ("--screen", "--no-screen"):
    part.add_argument(option, dest="options", action="append_const", const=option, default=[])
part.set_defaults(run=timed)
part = parts.add_parser("styles")
part.add_argument("clips", type=Path)
part.add_argument("work", type=Path)
part.set_defaults(run=styles)
arguments = parser.parse_args()
arguments.run(arguments)
