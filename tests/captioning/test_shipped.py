"""The weights in the package, on narrations that were written for these tests."""

import json
import subprocess
import sys

import pytest

import vidcap
from vidcap.captioning.video_captioner import SHIPPED
from vidcap.errors import VidcapError
from vidcap.models.pretrained.consensus import is_flawed
from vidcap.models.writer.spelling import plain, stem

SCALD = """Hi there, and today we're looking at scalds.
So first, you want to hold the hand under cool running water for 20 minutes.
Never put ice on it.
Some people will tell you to rub in toothpaste, but that only traps the heat.
Then we're going to wrap it loosely in cling film.
That's all from me, see you next time."""
CURRY = """Welcome back, this curry is for my son, who can't have nuts.
I'm going to fry 2 onions, sorry, 3 onions in the oil.
Most people would add cashews here, but we use sunflower seeds.
Now simmer it for 15 minutes, until it's thick.
Don't forget to subscribe."""
LECTURE = """Good morning. Last week we talked about the causes of the French Revolution, and today we
turn to its first year. By the spring of 1789 the crown was bankrupt. Think about what that meant for a
king who had never had to ask for money. The Estates General had not met for generations, and nobody
agreed on how it should vote. Historians still argue about whether what followed was inevitable. Remember
that most people lived in villages, and that bread took half of a worker's wage. We will come back to
that next week."""


@pytest.fixture(scope="module")
def writer():
    return vidcap.load()


@pytest.fixture(scope="module")
def youcook2():
    return vidcap.load("youcook2")


def text_of(steps):
    return " ".join(step["text"] for step in steps)


def bare(speech):
    """As automatic captions have it."""
    return " ".join(map(plain, speech.split()))


def test_each_models_weights_are_small():
    sizes = {each.name: sum(file.stat().st_size for file in each.iterdir()) for each in SHIPPED.iterdir()}
    assert sizes["writer"] < 25e6 and sizes["captioner"] + sizes["steps"] < 25e6
    assert sizes["picture"] < 15e6


def test_a_recipe_gets_its_steps_and_amounts_without_chatter(writer, narrated):
    video, lines = narrated("omelette")
    steps = writer.caption(video)
    assert lines[0]["end"] - 3 < steps[0]["start"] and steps[-1]["start"] < lines[-1]["start"]
    times = [step[end] for step in steps for end in ("start", "end")]
    assert times == sorted(times)
    text = text_of(steps)
    amounts = ["three eggs", "half an onion", "a tablespoon of butter", "four minutes", "two minutes"]
    assert sorted(amounts, key=text.index) == amounts
    assert "grandmother" not in text and "subscribe" not in text
    assert text.startswith("Crack three eggs into a bowl")
    assert all(step["section"] and step["said"] and step["source"] == "speech" for step in steps)


@pytest.mark.parametrize(("name", "things"), [("puncture", ("tube", "patch")), ("card", ("fold", "balloon"))])
def test_other_trades_get_only_words_that_were_said(writer, narrated, name, things):
    video, lines = narrated(name)
    steps = writer.caption(video)
    written = {stem(plain(word)) for word in text_of(steps).split()}
    assert len(steps) >= 4
    assert {*map(stem, things)} <= written <= {stem(word) for line in lines for word in line["text"].split()}


@pytest.mark.parametrize("form", [str, bare])
def test_a_prohibition_stays_one(writer, narrated, form):
    text = text_of(writer.caption(narrated(form(SCALD), "scald")[0]))
    assert "20 minutes" in text and "cling film" in text and "never put ice on" in text.lower()
    assert "toothpaste" not in text or "people will tell you" in text


@pytest.mark.parametrize("form", [str, bare])
def test_the_correction_and_the_choice_are_taken(writer, narrated, form):
    text = text_of(writer.caption(narrated(form(CURRY), "curry")[0]))
    assert "3 onions" in text and "2 onions" not in text
    assert "sunflower seeds" in text and "cashews" not in text and "subscribe" not in text


def test_unpunctuated_speech_is_punctuated_beside_speech_that_is(writer, narrated):
    video, lines = narrated("omelette")
    alone = text_of(writer.caption(video))
    joined = "\n".join([SCALD, CURRY, *(line["text"] for line in lines)])
    text = text_of(writer.caption(narrated(joined, "joined")[0]))
    assert "Never put ice on it." in text and "Crack three eggs into a bowl" in text
    assert text[text.index("Crack") :].count(".") >= alone.count(".") - 2


def test_amounts_keys_and_commands_survive_as_said(writer):
    said = {
        "1.5": "Now we're going to pour in 1.5 litres of stock.",
        "1/2": "Then I'll add 1/2 a cup of sugar.",
        "350°F": "Go ahead and preheat the oven to 350°F.",
        "Ctrl+Z": "So just press Ctrl+Z to undo that.",
        "git add -p": "Next, run git add -p in the terminal.",
    }
    for exact, text in zip(said, writer.describe([*said.values()]), strict=True):
        assert exact in text


def test_describe_keeps_the_butter_and_leaves_a_silent_step_empty(writer):
    speech = ["Okay, so now I’m going to chop up two onions.", "", "And then fry them in butter!"]
    for texts in (writer.describe(speech), writer.describe([*map(bare, speech)])):
        assert texts[:2] == ["Chop up two onions.", ""]
        assert texts[2].startswith("Fry") and texts[2].endswith("in butter.")
    assert writer.describe(["", " "]) == ["", ""]
    assert writer.describe([]) == []
    with pytest.raises(VidcapError, match="takes a list"):
        writer.describe("chop the onions")


def test_a_stray_word_gives_no_nonsense(writer):
    assert writer.describe(["Ask.", "", "", ""])[1:] == ["", "", ""]


def test_a_given_time_does_not_part_never_from_its_verb(writer, narrated):
    video, _ = narrated("Never mix the bleach with ammonia.", "bleach")
    steps = writer.caption(video, segments=[(0, 0.3), (0.3, 3)])
    assert [step["text"] for step in steps] == ["", "Never mix the bleach with ammonia."]


def test_a_lecture_gets_a_message(writer, narrated):
    with pytest.raises(VidcapError, match=r"No step was found in the speech of .*lecture"):
        writer.caption(narrated(LECTURE, "lecture")[0])


def test_a_transcript_needs_neither_video_nor_torch(writer, narrated):
    captions = narrated("omelette")[0].with_suffix(".en.srt")
    steps = writer.caption(captions)
    code = "import json, sys, vidcap; steps = vidcap.load().caption(sys.argv[1]); "
    code += "print(json.dumps([steps, 'torch' in sys.modules]))"
    assert json.loads(subprocess.check_output([sys.executable, "-c", code, captions])) == [steps, False]


def test_youcook2_finds_a_recipes_steps(youcook2, narrated):
    video, lines = narrated("omelette")
    steps = youcook2.caption(video)
    assert 4 <= len(steps) <= 9
    assert lines[0]["end"] - 3 < steps[0]["start"] and steps[-1]["end"] < lines[-1]["start"] + 3
    text = text_of(steps)
    assert text.index("egg") < text.index("mushroom") < text.index("cheese")
    assert not any(is_flawed(step["text"].split()) for step in steps)
    assert "grandmother" not in text


def test_youcook2_invents_no_step_for_chatter(youcook2, narrated):
    video, lines = narrated("omelette")
    steps = youcook2.caption(video, segments=[(line["start"], line["end"]) for line in lines[1:4]])
    assert "grandmother" in steps[1]["said"]
    assert [bool(step["text"]) for step in steps] == [True, False, True]


def test_youcook2_describes_alike_whatever_the_case_and_punctuation(youcook2):
    speech = ["Okay, so now I’m going to chop up two onions.", "", "And then fry them in butter!"]
    texts = youcook2.describe(speech)
    assert texts == youcook2.describe([*map(bare, speech)])
    assert "onion" in texts[0]
    assert youcook2.describe(["", " "]) == ["", ""]
    assert youcook2.describe([]) == []


def test_youcook2_is_checked_too(youcook2, narrated):
    video, lines = narrated("never put ice on a burn", "burn")
    end = lines[0]["end"]
    steps = youcook2.caption(video, segments=[(0, end), (end, end + 1)])
    assert [step["text"].lower().rstrip(".") for step in steps] == ["never put ice on a burn", ""]


def test_a_name_beats_a_folder(parrot, monkeypatch):
    monkeypatch.chdir(parrot.parent)
    parrot.rename("youcook2")
    assert vidcap.load("youcook2").folder == SHIPPED / "captioner"
    assert vidcap.load("./youcook2").describe(["as said"]) == ["as said"]


@pytest.mark.parametrize(
    "speech",
    [
        "hola a todos hoy vamos a hacer una tortilla primero pelamos las patatas y las cortamos en rodajas",
        "zuerst schneiden wir die Zwiebel in kleine Würfel und dann braten wir sie in Butter an",
        "まず 玉ねぎを 切って から フライパンで 炒めます",
    ],
)
def test_captions_in_another_language_are_refused(writer, narrated, speech):
    video, _ = narrated(speech, "foreign")
    for segments in (None, [(0, 2)]):
        with pytest.raises(VidcapError, match="does not seem to be in English"):
            writer.caption(video, segments=segments)


def test_a_video_without_sound_gets_no_steps(writer, narrated):
    video, _ = narrated("card")
    video.with_suffix(".en.srt").unlink()
    with pytest.raises(VidcapError, match=r"card\.mp4 holds no speech.* is blank"):
        writer.caption(video)
