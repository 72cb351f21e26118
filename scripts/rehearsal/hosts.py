"""The demo's corpora, served where the real data sets are: at their addresses, and on YouTube."""

import runpy
import subprocess
from pathlib import Path

import av

from vidcap.datasets.youcook2 import VIDEOS
from vidcap.download.archives import unpack
from vidcap.papers.demo import WRITERS, generate
from vidcap.papers.hessel2019.demo import STEP_SECONDS, recipes
from vidcap.support.files import atomic_write, sha256_of

SEED, SIZES = 0, {"videos": 20, "clips": 18, "images": 6}
STAND_INS = runpy.run_path(str(Path(__file__).parents[2] / "tests/download/loopback/stand_ins.py"))
serve = STAND_INS["serve"]


class Hosts(STAND_INS["FakeYouTube"]):
    """As among the real videos, one is gone, and one has no captions and is left to Whisper."""

    def __init__(self, folder, sources):
        super().__init__()
        self.recipes = recipes(SEED, SIZES["videos"])
        *_, self.gone, self.uncaptioned = self.recipes
        self.refusals[self.gone], self.spoken[self.uncaptioned] = ["Private video"], None
        for name in WRITERS:
            if not (folder / name).exists():
                generate(folder / name, name, SEED, SIZES)
        self.checksums = {name: sha256_of(folder / name) for name in WRITERS}
        served = (sources[name] for name in WRITERS if sources[name].url)
        self.files = {each.url.partition(":/")[2]: folder / each.name for each in served}
        if not (folder / "videos").exists():
            unpack(folder / VIDEOS.name, folder / "videos")
        self.videos = {path.stem: path for path in (folder / "videos").rglob("*.mp4")}
        self.sound = folder / "sound.m4a"
        if not self.sound.exists():
            _narrate(". ".join(step.speech for step in self.recipes[self.uncaptioned]), self.sound)

    def __call__(self, asked):
        if asked.path in self.files:
            return 200, {}, self.files[asked.path].read_bytes()
        if asked.path.endswith("/videoplayback"):
            file = self.sound if "sound" in asked.query["as"] else self.videos[asked.query["id"]]
            return 200, {}, file.read_bytes()
        if asked.path.endswith("/timedtext"):
            return 200, {}, {"events": list(map(_event, self.recipes[asked.query["v"]]))}
        return super().__call__(asked)


def _event(step):
    """In YouTube's json3."""
    words, length = step.speech.split(), 1000 * STEP_SECONDS
    timed = [{"utf8": f" {word}", "tOffsetMs": at * length // len(words)} for at, word in enumerate(words)]
    return {"tStartMs": 1000 * step.start, "dDurationMs": length, "segs": timed}


def _narrate(text, path):
    spoken = path.with_suffix(".wav")
    subprocess.run(["espeak-ng", "-w", spoken, text], check=True)
    with atomic_write(path) as scratch, av.open(spoken) as source, av.open(scratch, "w", "mp4") as output:
        stream = output.add_stream("aac", rate=source.streams.audio[0].rate, layout="mono")
        for frame in (*source.decode(), None):
            output.mux(stream.encode(frame))
