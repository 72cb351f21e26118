"""`vidcap caption`: the timed steps of how-to videos, sound files and transcripts."""

import argparse
import logging
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from vidcap.captioning.inputs import recordings_in
from vidcap.captioning.media import URL, local_video
from vidcap.captioning.memory import remembered
from vidcap.captioning.origin import Origin
from vidcap.captioning.outputs import Result
from vidcap.captioning.spans import has_given_words
from vidcap.cli.publishing import add_output_arguments, publish
from vidcap.download.folders import listing
from vidcap.errors import VidcapError
from vidcap.support.fingerprint import PACKAGE, fingerprint
from vidcap.support.hardware import use_device

if TYPE_CHECKING:
    from vidcap.captioning.video_captioner import VideoCaptioner

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="a video, sound, transcript, folder or address")
    add(
        "--transcript",
        type=Path,
        metavar="FILE",
        help="its captions (default: those beside it, or Whisper's)",
    )
    add("--segments", type=Path, metavar="FILE", help="your own times: a table or JSON, with start and end")
    add(
        "--model",
        metavar="NAME|FOLDER",
        help="picture, youcook2, or a model that the workflow fitted (default: the presenter's words)",
    )
    add(
        "--screen",
        action=argparse.BooleanOptionalAction,
        help="read the text in the picture too (default: if the speech gives few steps)",
    )
    add("--device", metavar="auto|cpu|cuda[:N]", help="where networks run (default: auto)")
    add_output_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from vidcap.captioning.video_captioner import VideoCaptioner

    for file in filter(None, (arguments.transcript, arguments.segments)):
        if not file.is_file():
            raise VidcapError(f"{file} is not a file. Check the path.")
    if arguments.device:
        use_device(arguments.device)
    captioner = VideoCaptioner(arguments.model)
    source = captioner.description["source"]
    code = [
        listing([str(PACKAGE)], (".py", ".safetensors")),
        source.startswith("vidcap.") or fingerprint(source),
    ]
    publish(
        arguments,
        partial(_captioned, captioner, [arguments.model, code], arguments),
        recordings_in,
        {"--transcript": arguments.transcript, "--segments": arguments.segments},
    )


def _captioned(captioner: VideoCaptioner, key: object, arguments: argparse.Namespace, named: str) -> Result:
    from vidcap.captioning.hearing import speech_files
    from vidcap.speech.captions import is_caption_file

    file, transcript, segments = local_video(named), arguments.transcript, arguments.segments
    steps = remembered(
        [*speech_files(file, transcript), segments, *sorted(captioner.folder.iterdir())],
        [key, arguments.screen],
        lambda: captioner.caption(file, transcript, segments, arguments.screen),
    )
    if is_edited := bool(segments and has_given_words(segments)):
        log.info("The words in %s are kept. Delete a step's text there to have it written afresh.", segments)
    media = None if is_caption_file(file) else file
    origin = Origin.of_address(named, file) if URL.match(named) else Origin(file.stem, file.stem, media)
    return Result(steps, origin, is_edited)
