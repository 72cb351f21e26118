"""Scenes, and steps from the picture alone."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import vidcap
from vidcap.captioning.scenes import Scenes
from vidcap.captioning.screen.reading import ScreenReader
from vidcap.captioning.step import NoSteps
from vidcap.captioning.video_captioner import NAMED
from vidcap.errors import VidcapError
from vidcap.vision.encoding import video_bytes

FPS, DARK, BRIGHT = 2, 50, 200


@pytest.fixture
def shots(tmp_path):
    def make(*shots, pan=0):
        """Each shot is its seconds and its brightness, or None for black. It pans by `pan` pixels a frame."""
        draw, frames = np.random.default_rng(0), []
        for seconds, level in shots:
            blocks = draw.integers(-45, 45, (4, 6, 3)).repeat(16, 0).repeat(16, 1)
            picture = (blocks + level if level else 0 * blocks).astype(np.uint8)
            frames += [np.roll(picture, pan * at, 1) for at in range(int(seconds * FPS))]
        (video := tmp_path / "shots.mp4").write_bytes(video_bytes(iter(frames), FPS))
        return video

    return make


@pytest.fixture
def sees(light_meter, monkeypatch):
    monkeypatch.setitem(NAMED, "picture", light_meter)
    monkeypatch.setattr(ScreenReader, "read", lambda *_: [])


def told(steps):
    assert all((step["source"], step["said"]) == ("picture", "") for step in steps)
    return [(step["start"], step["end"], step["text"]) for step in steps]


@pytest.mark.parametrize("pan", [0, 6])
def test_scenes_end_at_cuts_however_the_camera_moves(shots, pan):
    video = shots((5, DARK), (8, DARK), (4, BRIGHT), pan=pan)
    assert Scenes(video, 17).spans() == [(0, 5), (5, 13), (13, 17)]


def test_a_long_shot_is_split_and_quick_cuts_are_thinned(shots):
    assert Scenes(shots((75, DARK)), 75).spans() == [(0, 25), (25, 50), (50, 75)]
    spans = Scenes(shots(*[(2, DARK), (2, BRIGHT)] * 50), 200).spans()
    assert 20 < len(spans) <= 27 and all(2.5 <= end - start <= 30 for start, end in spans)


@pytest.mark.parametrize("model", [None, "picture"])
def test_like_scenes_are_joined_blank_ones_left_out_and_none_is_an_order(sees, shots, model):
    video = shots((4, DARK), (4, DARK), (4, None), (4, DARK), (4, BRIGHT))
    assert told(vidcap.load(model).caption(video)) == [
        (0, 8, "A dark room."),
        (12, 16, "A dark room."),
        (16, 20, "Seen: Open the curtains."),
    ]


def test_a_users_own_times_all_stay(sees, shots):
    steps = vidcap.load().caption(shots((6, DARK), (4, None)), segments=[(0, 3), (3, 6), (6, 10)])
    assert told(steps) == [(0, 3, "A dark room."), (3, 6, "A dark room."), (6, 10, "")]


@pytest.mark.parametrize("model", [None, "picture"])
def test_a_blank_picture_gets_a_message(sees, shots, model):
    with pytest.raises(NoSteps, match=r"picture of .*shots\.mp4 is blank"):
        vidcap.load(model).caption(shots((5, None)))


def test_a_slide_is_not_described(sees, tmp_path):
    slide = Image.new("RGB", (320, 180), "white")
    ImageDraw.Draw(slide).text((30, 30), "The Estates\nThe clergy paid no tax", "black", font_size=22)
    (video := tmp_path / "slide.mp4").write_bytes(video_bytes([np.asarray(slide)] * 4, 1))
    with pytest.raises(NoSteps, match="only slides"):
        vidcap.load("picture").caption(video)


def test_talk_is_not_described_unasked(sees, shots, narrated):
    video, captions = shots((9, DARK)), narrated("It was a cold year, and nobody remembers why.", "talk")[0]
    captions = captions.with_suffix(".en.srt")
    with pytest.raises(NoSteps, match="--model picture"):
        vidcap.load().caption(video, captions)
    with pytest.raises(VidcapError, match=r"talk\.en\.srt has no picture"):
        vidcap.load("picture").caption(captions)
