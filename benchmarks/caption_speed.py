"""`vidcap caption` on a five-minute video and on an hour of talk, as whole processes.

    python benchmarks/caption_speed.py DATA WORK

The video is synthetic: DATA/videos/cooking_silent.mp4 looped, with the transcript of the first YouCook2
validation video of about five minutes, read by espeak-ng. The hour is VideoMap's real transcripts, joined.
"""

import io
import os
import shutil
import subprocess
import sys
import time
import wave
from itertools import batched
from pathlib import Path

import av
import numpy as np
from steps_data import end_to_end, videomap
from timed_speech import timed_speech

from vidcap.captioning.formats import as_vtt
from vidcap.support.files import read_json

SECONDS, RATE, WORDS_A_CUE = 300, 22050, 12
VIDCAP = [str(Path(sys.executable).with_name("vidcap")), "caption"]


def cues_of(words):
    return [
        {"start": each[0].start, "end": each[-1].end, "text": " ".join(word.word for word in each)}
        for each in batched(words, WORDS_A_CUE, strict=False)
    ]


def make_video(data: Path, video: Path) -> None:
    speech = timed_speech(data / "youcook2/azure_timed_sentences.csv.gz")
    about = read_json(data / "youcook2/youcookii_annotations_trainval.json")["database"]
    held_out = (name for name in speech if about.get(name, {}).get("subset") == "validation")
    name = min(name for name in held_out if SECONDS - 20 <= about[name]["duration"] <= SECONDS)
    print("transcript of", name, len(speech[name]), "words")
    cues = cues_of(speech[name])
    video.with_suffix(".en.vtt").write_text(as_vtt(cues))
    sound, free = np.zeros(2 * SECONDS * RATE, np.int16), 0
    for cue in cues:
        spoken = subprocess.check_output(
            ["espeak-ng", "-v", "en-us", "-s", "190", "-z", "--stdout", cue["text"]]
        )
        samples = np.frombuffer(wave.open(io.BytesIO(spoken)).readframes(60 * RATE), np.int16)  # noqa: SIM115
        first = max(free, int(cue["start"] * RATE))
        sound[first : (free := first + len(samples))] = samples
    footage = data / "videos/cooking_silent.mp4"
    with av.open(video, "w") as output, av.open(footage) as source:
        picture = output.add_stream_from_template(source.streams.video[0])
        voice, length = output.add_stream("aac", rate=RATE, layout="mono"), source.streams.video[0].duration
        for loop in range(5):
            source.seek(0)
            for packet in (each for each in source.demux(video=0) if each.size):
                packet.pts, packet.dts = packet.pts + loop * length, packet.dts + loop * length
                if packet.dts * packet.time_base < SECONDS:
                    packet.stream = picture
                    output.mux(packet)
        frame = av.AudioFrame.from_ndarray(sound[None, : SECONDS * RATE], "s16", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        output.mux([*voice.encode(frame), *voice.encode()])


def measure(label: str, command: list, *fresh: Path) -> str:
    for file in fresh:
        file.touch()  # Otherwise the steps come from the cache.
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    output, (_, status, usage) = process.stdout.read(), os.wait4(process.pid, 0)
    assert status == 0
    print(f"{label}: {time.perf_counter() - began:.1f} s, {usage.ru_maxrss * 1024 / 1e9:.2f} GB", flush=True)
    return output


def main(data: Path, work: Path) -> None:
    video, bare, hour = work / "video.mp4", work / "bare.mp4", work / "hour.vtt"
    if not video.exists():
        work.mkdir(parents=True, exist_ok=True)
        make_video(data, video)
        shutil.copy(video, bare)
        talk = [word for word in end_to_end(words for words, _ in videomap(data)) if word.start < 3600]
        print("the hour has", len(talk), "words")
        hour.write_text(as_vtt(cues_of(talk)))
    measure("caption file", [*VIDCAP, video], video)
    measure("again, as JSON", [*VIDCAP, video, "--format", "json"])
    measure("an hour", [*VIDCAP, hour], hour)
    measure("youcook2", [*VIDCAP, video, "--model", "youcook2"], video)
    measure("Whisper", [*VIDCAP, bare], bare)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
