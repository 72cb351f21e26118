"""The weights in the package, on narrations that were written for these tests."""

import pytest

import vidcap
from vidcap.captioning.video_captioner import SHIPPED
from vidcap.errors import VidcapError
from vidcap.models.pretrained.consensus import LINKS, is_flawed


@pytest.fixture(scope="module")
def captioner():
    return vidcap.load()


def test_the_weights_are_small():
    assert sum(file.stat().st_size for file in SHIPPED.glob("*/*")) < 25e6


def test_a_recipe_gets_its_steps_without_greeting_or_farewell(captioner, narrated):
    video, lines = narrated("omelette")
    steps = captioner.caption(video)
    assert 4 <= len(steps) <= 9
    assert lines[0]["end"] - 3 < steps[0]["start"] and steps[-1]["end"] < lines[-1]["start"] + 3
    times = [step[end] for step in steps for end in ("start", "end")]
    assert times == sorted(times)
    text = " ".join(step["text"] for step in steps)
    assert text.index("egg") < text.index("mushroom") < text.index("cheese")
    assert not any(is_flawed(step["text"].split()) for step in steps)


@pytest.mark.parametrize(("name", "things"), [("puncture", ("tube", "patch")), ("card", ("fold", "balloon"))])
def test_other_trades_get_only_words_that_were_said(captioner, narrated, name, things):
    video, lines = narrated(name)
    steps = captioner.caption(video)
    written = {word for step in steps for word in step["text"].split()}
    assert len(steps) >= 4
    said = [word for line in lines for word in line["text"].split()]
    assert {*things} <= written <= LINKS | {*said, *(word.removesuffix("s") for word in said)}


def test_a_stray_word_gives_no_nonsense(captioner):
    assert {*captioner.describe(["Ask.", "", "", ""])[1:]} <= {"", "ask"}


def test_describe_ignores_case_and_punctuation_and_invents_no_recipe(captioner):
    plain = captioner.describe(
        ["okay so now i'm going to chop up two onions", "", "and then fry them in butter"]
    )
    assert plain == captioner.describe(
        ["Okay, so now I’m going to chop up two onions.", "", "And then fry them in butter!"]
    )
    assert "onion" in plain[0] and plain[1] and plain[2].startswith("fry the onions")
    assert "butter" in captioner.describe(["first chop up two onions", "now fry them in butter"])[1]
    assert captioner.describe(["", " "]) == ["", ""]
    assert captioner.describe([]) == []
    with pytest.raises(VidcapError, match="takes a list"):
        captioner.describe("chop the onions")


@pytest.mark.parametrize(
    "speech",
    [
        "hola a todos hoy vamos a hacer una tortilla primero pelamos las patatas y las cortamos en rodajas",
        "zuerst schneiden wir die Zwiebel in kleine Würfel und dann braten wir sie in Butter an",
        "まず 玉ねぎを 切って から フライパンで 炒めます",
    ],
)
def test_captions_in_another_language_are_refused(captioner, narrated, speech):
    video, _ = narrated(speech, "foreign")
    for segments in (None, [(0, 2)]):
        with pytest.raises(VidcapError, match="does not seem to be in English"):
            captioner.caption(video, segments=segments)


def test_a_video_without_sound_gets_no_steps(captioner, narrated):
    video, _ = narrated("card")
    video.with_suffix(".en.srt").unlink()
    with pytest.raises(VidcapError, match=r"card\.mp4 holds no speech"):
        captioner.caption(video)
