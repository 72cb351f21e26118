"""Steps from text on the screen. Most tests start from readings, and two from pixels."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw

import vidcap
from vidcap.captioning.screen.joining import joined
from vidcap.captioning.screen.notes import Note
from vidcap.captioning.screen.reading import Box, Line, Reading, ScreenReader
from vidcap.cli import main
from vidcap.errors import VidcapError
from vidcap.vision.encoding import video_bytes

MIDDLE, CORNER = (0.5, 0.5), (0.88, 0.06)
PANCAKES = [
    ("Fluffy Pancakes", 0, 3),
    ("2 cups flour", 4, 7),
    ("melted butter", 8, 11),
    ("Whisk until smooth", 12, 15),
    ("Fry for 2 minutes", 16, 19),
]
STEPS = ["2 cups flour.", "Melted butter.", "Whisk until smooth.", "Fry for 2 minutes."]
NARRATION = """Hi, today we are making a simple dough, and it is going to be great.
First put the flour in a large bowl.
That is the one that my grandmother always used, back when we lived by the sea.
Then add two eggs and knead it for ten minutes.
I have been doing this for years, and I still enjoy every moment of it.
Finally bake it in the oven until it is golden."""
LECTURE = """Good morning. Last week we talked about the causes of the French Revolution.
By the spring of 1789 the crown was bankrupt, and nobody agreed on how the Estates should vote.
Historians still argue about whether what followed was inevitable."""


@pytest.fixture(scope="module")
def captioner():
    return vidcap.load()


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """onnxruntime's threads spin while they wait, which slows the tests beside these."""
    monkeypatch.setattr("vidcap.captioning.screen.reading.MOST_THREADS", 1)


def readings(texts, times):
    def line(text, place=MIDDLE):
        (across, down), half = place, min(0.008 * len(text), 0.45)
        return Line(text, 0.99, Box(across - half, down - 0.03, across + half, down + 0.03), True)

    return [
        Reading(time, [line(text, *at) for text, start, end, *at in texts if start <= time < end], 16 / 9)
        for time in times
    ]


@pytest.fixture
def showing(captioner, film, tmp_path, monkeypatch):
    def steps(texts, video=None, **options):
        """Of a video that shows each (text, start, end, place)."""
        length = max(text[2] for text in texts)
        monkeypatch.setattr(ScreenReader, "read", lambda *_: readings(texts, np.arange(0, length + 1, 0.5)))
        monkeypatch.setattr(ScreenReader, "glance", lambda *_: readings(texts, np.linspace(0, length, 8)))
        return captioner.caption(video or film(tmp_path / "silent.mp4", int(length) + 1), **options)

    return steps


def texts_of(steps):
    return [step["text"] for step in steps]


def burnt_in(path, texts, fps=4):
    def frames():
        for time in np.arange(0, max(text[2] for text in texts), 1 / fps):
            picture = Image.new("RGB", (320, 180), "#604020")
            for text, start, end, *place in texts:
                if start <= time < end:
                    at, size = np.multiply(place[0] if place else MIDDLE, picture.size), 11 if place else 24
                    ImageDraw.Draw(picture).text(tuple(at), text, "white", anchor="mm", font_size=size)
            yield np.asarray(picture)

    path.write_bytes(video_bytes(frames(), fps))
    return path


def test_a_silent_video_gives_its_steps_without_its_watermark_or_advert(captioner, tmp_path):
    video = burnt_in(
        tmp_path / "a.mp4", [*PANCAKES, ("Subscribe for more", 20, 22), ("YumTV", 0, 22, CORNER)]
    )
    steps = captioner.caption(video)
    assert [(step["start"], step["end"], step["text"]) for step in steps] == [
        *zip((4, 8, 12, 16), (8, 12, 16, 20), STEPS, strict=True)
    ]
    assert {(step["source"], step["section"]) for step in steps} == {("screen", "Fluffy Pancakes")}
    with pytest.raises(SystemExit):
        main(["caption", str(video), "--no-screen"])


def test_only_pictures_that_change_are_read(tmp_path):
    video = burnt_in(tmp_path / "a.mp4", [("2 eggs", 0, 10), ("3 eggs", 10, 20)])
    found = ScreenReader().read(video, 20)
    assert [(each.time, each.lines[0].text) for each in found] == [(0, "2 eggs"), (10, "3 eggs")]


@pytest.mark.parametrize(
    "clutter",
    [
        [("Kitchen Tales", 0, 20, CORNER)],
        [("Kitchen Tales", 0, 20, (0.5, 0.9))],
        [("@jo_bakes", 0, 9, (0.3, 0.3)), ("@jo_bakes", 9, 20, (0.7, 0.8))],
        [("Use code JO20 for 20% off", 9, 11, (0.5, 0.9))],
        [("Like us on Facebook", 20, 23), ("tasty tales", 20, 23, (0.5, 0.2))],
        [("Music by Anna Smith", 20, 23)],
        [("BAKE WITH JO", 4, 7, CORNER)],
        [("Anna Smith", 8, 10, (0.2, 0.85))],
    ],
)
def test_names_credits_and_adverts_are_left_out(showing, clutter):
    assert texts_of(showing(PANCAKES + clutter)) == STEPS


def test_two_labels_at_once_make_one_step(showing):
    steps = showing([*PANCAKES, ("milk", 8, 11, (0.15, 0.6))])
    assert steps[1]["text"] == "Melted butter. Milk."


def test_a_misreading_is_outvoted(showing):
    wrong = [("2 cups flour", 4, 5.5), ("2 cvps flour", 5.5, 6), ("2 cups flour", 6, 7)]
    assert texts_of(showing([PANCAKES[0], *wrong, *PANCAKES[2:]])) == STEPS


def test_what_stands_under_a_prohibition_is_no_order(showing):
    texts = [
        ("DO", 0, 12, (0.25, 0.2)),
        ("DON'T", 0, 12, (0.75, 0.2)),
        ("Cool it for 20 minutes", 2, 12, (0.25, 0.4)),
        ("Use ice", 4, 12, (0.75, 0.4)),
        ("Cover it with cling film", 6, 12, (0.25, 0.6)),
        ("Apply butter", 8, 12, (0.75, 0.6)),
    ]
    assert texts_of(showing(texts)) == [
        "Cool it for 20 minutes.",
        "Don't use ice.",
        "Cover it with cling film.",
        "Don't apply butter.",
    ]


@pytest.mark.parametrize(
    ("cards", "text"),
    [
        (["DO NOT", "OPEN THE LID"], "do not open the lid."),
        (["Never, ever...", "...open the lid"], "never, ever open the lid."),
        (["Open the lid", "No!"], "open the lid. no."),
        (["Common mistakes", "Open the lid"], "common mistakes: open the lid."),
        (["So now we're going to open the lid"], "open the lid."),
    ],
)
def test_a_sentence_is_written_whole_across_cards(showing, cards, text):
    more = [(card, 20 + 2 * at, 22 + 2 * at) for at, card in enumerate(cards)]
    assert [each.lower() for each in texts_of(showing(PANCAKES + more))[len(STEPS) :]] == [text]


def test_a_list_that_appears_at_once_keeps_its_order(showing):
    items = ["1. Water the plant", "2. Loosen the roots", "3. Fill the pot with soil"]
    steps = showing([(item, 0, 11.9, (0.5, 0.3 + 0.2 * at)) for at, item in enumerate(items)])
    assert [(step["start"], step["text"]) for step in steps] == [
        (4 * at, f"{item[3:]}.") for at, item in enumerate(items)
    ]


@pytest.mark.parametrize("is_narrated", [False, True])
@pytest.mark.parametrize(
    "slides",
    [
        [["The Estates", "• The clergy paid no tax", "• 97% were commoners"], ["Read chapter 5 for Monday"]],
        [["Density", "• 1 ml of water weighs 1 g", "• Ice floats"], ["Buoyancy", "• Archimedes' principle"]],
        [["Our Summer Trip"], ["Day 2"], ["Sunset at the beach"], ["Follow your dreams"]],
    ],
)
def test_a_lecture_or_a_holiday_gives_no_steps(showing, narrated, slides, is_narrated):
    texts = [
        (text, 4 * number, 4 * number + 4, (0.5, 0.2 + 0.2 * row))
        for number, slide in enumerate(slides)
        for row, text in enumerate(slide)
    ]
    with pytest.raises(VidcapError, match="No step was found" if is_narrated else "no steps as text"):
        showing(texts, narrated(LECTURE, "talk")[0] if is_narrated else None)


def test_shown_amounts_join_the_spoken_step(showing, narrated):
    video, [speech] = narrated(NARRATION, "dough")
    shown = {"flour": "500 g flour", "eggs": "2 eggs", "oven": "220°C"}
    words = NARRATION.split()
    times = {word: speech["end"] * words.index(word) / len(words) for word in shown}
    texts = [(text, times[word], times[word] + 2) for word, text in shown.items()]
    spoken, steps = showing(texts, video), showing(texts, video, screen=True)
    told = " ".join(texts_of(spoken))
    assert "500" not in told
    expected = told.replace("flour", "flour (500 g)") + " On screen: 220°C."
    assert " ".join(texts_of(steps)) == expected
    assert [{**step, "text": ""} for step in steps] == [{**step, "text": ""} for step in spoken]


def test_a_users_own_times_are_filled_from_the_screen(showing):
    steps = showing(PANCAKES, segments=[(3, 11.5), (11.5, 20)])
    assert [(step["text"], step["source"]) for step in steps] == [
        (" ".join(part), "screen") for part in (STEPS[:2], STEPS[2:])
    ]


def test_a_narrated_video_loads_nothing_to_read_its_screen(narrated):
    script = "import sys, vidcap; vidcap.load().caption(sys.argv[1]); sys.exit('cv2' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, narrated(NARRATION, "dough")[0]], check=True)


def test_the_option_needs_a_picture(captioner, narrated):
    with pytest.raises(VidcapError, match="--screen needs a video"):
        captioner.caption(narrated(NARRATION, "dough")[0].with_suffix(".en.srt"), screen=True)


def test_an_amount_that_differs_from_the_spoken_one_stands_beside_it():
    spoken = [{"start": 0, "end": 5, "text": "Add two eggs.", "said": "", "section": "", "source": "speech"}]
    [step], apart = joined(spoken, [Note(1, 3, "3 eggs.", "label")], [])
    assert (step["text"], apart) == ("Add two eggs. On screen: 3 eggs.", [])


def test_a_narrated_video_without_spoken_steps_gets_those_that_it_shows(showing, narrated):
    assert texts_of(showing(PANCAKES, narrated(LECTURE, "talk")[0])) == STEPS
