"""`vidcap transcript`: the timed words of a caption file or a video."""

import argparse
import json
import logging
import sys
from pathlib import Path

from vidcap.speech.transcript import timed_words
from vidcap.speech.whisper import DEFAULT_MODEL, PRECISION

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, help="captions (json3, srv, VTT, SRT, SBV, TTML), a video or sound"
    )
    parser.add_argument("--json", action="store_true", help='print [{"word", "start", "end"}]')
    whisper = parser.add_argument_group("for a video or sound")
    whisper.add_argument("--model", default=DEFAULT_MODEL, help="a hub name or folder (default: %(default)s)")
    whisper.add_argument("--language", default="en", help="the spoken language (default: %(default)s)")
    whisper.add_argument("--device", choices=PRECISION, default="cpu")


def run(arguments: argparse.Namespace) -> None:
    words = timed_words(arguments.file, arguments.model, arguments.language, arguments.device)
    if not words:
        log.info("%s holds no speech.", arguments.file)
    if arguments.json:
        print(json.dumps([word._asdict() for word in words]))
    else:
        lines = (f"{start:9.2f} {end:9.2f}  {word}\n" for word, start, end in words)
        sys.stdout.buffer.write("".join(lines).encode())  # UTF-8, whatever the locale.
