import json
from pathlib import Path

import numpy as np
import platformdirs
import pytest

from vidcap.captioning.formats import as_srt
from vidcap.cli import main
from vidcap.experiment.store import save_model
from vidcap.vision.encoding import video_bytes

NARRATIONS = Path(__file__).with_name("narrations")
SECONDS_A_WORD = 0.4


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda _: tmp_path / ".cache")


LIGHT_METER = """
from PIL import ImageStat

class LightMeter:
    def caption(self, state, segments):
        levels = (ImageStat.Stat(each.media.pictures()[0]).mean[0] for each in segments)
        return ["A dark room." if level < 100 else "Open the curtains." for level in levels]
"""


@pytest.fixture(scope="session")
def light_meter(tmp_path_factory):
    """A model that only sees, and loads in no time."""
    folder = tmp_path_factory.mktemp("light_meter")
    (folder / "light_meter.py").write_text(LIGHT_METER)
    captioner = {"source": f"{folder}/light_meter.py:LightMeter", "settings": {}, "inputs": ["video"]}
    save_model(folder / "model", {}, captioner=captioner, dev_rouge_l=0)
    return folder / "model"


@pytest.fixture
def film():
    def make(file, seconds=70, height=32, width=48):
        """A silent video whose brightness is twice the time."""
        frames = (np.full((height, width, 3), 2 * at % 256, np.uint8) for at in range(seconds))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(video_bytes(frames, 1))
        return file

    return make


@pytest.fixture
def narrated(tmp_path, film):
    def make(narration, name=None):
        """A video with a caption file beside it; and each line's times."""
        file = NARRATIONS / f"{narration}.txt"
        lines, now = [], 0
        for line in file.read_text().splitlines() if file.exists() else [narration]:
            lines.append(
                {"start": now, "end": (now := now + len(line.split()) * SECONDS_A_WORD), "text": line}
            )
        video = film(tmp_path / f"{name or narration}.mp4", int(now) + 2)
        video.with_suffix(".en.srt").write_text(as_srt(lines), encoding="utf-8")
        return video, lines

    return make


@pytest.fixture
def parrot(tmp_path):
    """A model that repeats the speech, and loads in no time."""
    captioner = {"source": "vidcap.models.baselines:Speech", "settings": {}, "inputs": ["speech"]}
    save_model(tmp_path / ".parrot", {}, captioner=captioner, dev_rouge_l=0)
    return tmp_path / ".parrot"


@pytest.fixture
def export(capfd):
    def run(*arguments):
        main(["export", *map(str, arguments)])
        return capfd.readouterr().out

    return run


@pytest.fixture
def omelette():
    """Steps as an author has corrected them."""
    rows = [
        (2, 12, "Crack 3 eggs into a bowl.", "so I crack three eggs", "The eggs"),
        (12, 20.5, "Add salt. Whisk for a minute.", "some salt and whisk", "The eggs"),
        (25, 35, "Melt the butter.", "in goes the butter", "The pan"),
        (36, 48, "Pour in the eggs.", "and pour them in", "The pan"),
        (50, 56, "Fold it, and serve.", "fold and serve", "To serve"),
    ]
    return [
        dict(zip(("start", "end", "text", "said", "section"), row, strict=True), source="speech")
        for row in rows
    ]


@pytest.fixture
def saved(tmp_path):
    def save(steps, name="omelette"):
        file = tmp_path / f"{name}.steps.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(steps))
        return file

    return save


@pytest.fixture
def odd_texts():
    """Each would be markup, a formula or a separator in some format."""
    return [
        """Say "when", it's 5" wide; or not""",
        "</script><script>document.title = 'run'</script><!-- <b>",
        "=1+1",
        "--> 00:00:01,000 --> 00:00:02,000",
        "'=2 stays",
        "@SUM(A1) &amp; {{ 7 * 7 }} {\\an8} C:\\new",
        "# *Crème* _brûlée_ [a](b) ![c](d) `e` ~~f~~ | $g$ 🍮 #",
    ]


@pytest.fixture
def odd(odd_texts):
    return [
        {
            "start": 10 * at,
            "end": 10 * at + 10,
            "text": text,
            "said": text,
            "section": text,
            "source": "speech",
        }
        for at, text in enumerate(odd_texts)
    ]
