import json

import pytest

from vidcap.datasets.assembly import annotate, assemble
from vidcap.datasets.youcook2 import ANNOTATIONS, OBJECTS, SPEECH, YouCook2
from vidcap.datasets.youcook2_surrounded import SurroundedYouCook2
from vidcap.datasets.youcook2_timed import TimedYouCook2
from vidcap.download.manifest import Video, save_manifest
from vidcap.errors import VidcapError
from vidcap.segments import Segment, load_segments
from vidcap.support.files import restore, sha256_of, store

READER = {"source": "vidcap.datasets.youcook2:YouCook2", "settings": {}}
STEP = {"id": 0, "segment": [1, 5], "sentence": "stir"}


def annotated(folder, database):
    (folder / "source.json").write_text(json.dumps({"database": database}))
    annotate([folder / "source.json"], folder / "annotations.json", READER, ["annotations"])
    return folder / "annotations.json"


def video(*steps):
    return {"subset": "validation", "annotations": list(steps)}


def test_the_validation_set_is_what_is_tested_on(tmp_path):
    segments = load_segments(annotated(tmp_path, {"-a": video(STEP)}))
    assert segments == [Segment("-a_0", "-a", ("stir",), 1, 5, split="test")]


@pytest.mark.parametrize(
    ("database", "message"),
    [
        ({}, "no captioned segments"),
        ({"a": video(STEP, STEP)}, "'a_0' is used twice"),
        ({"a": video({**STEP, "sentence": "..."})}, "with words"),
        ({"a": video({**STEP, "segment": [5, 1]})}, "ends before it starts"),
        ({"a": video({**STEP, "sentence": None})}, "with words"),
        ({"a": video({**STEP, "segment": [float("nan"), 1]})}, "not a number"),
        ({"a": video({"id": 0})}, "not laid out as YouCook2"),
    ],
)
def test_faulty_annotations_are_named(tmp_path, database, message):
    with pytest.raises(VidcapError, match=rf"source\.json.*{message}"):
        annotated(tmp_path, database)


def test_videos_that_cannot_be_used_are_left_out_and_counted(tmp_path):
    files = {name: tmp_path / f"{name}.json" for name in ("segments", "selection", "speech", "manifest")}
    save_manifest(files["manifest"], {"a": Video("ok"), "b": Video("gone", "private"), "c": Video("ok")})
    store(
        files["speech"],
        "speech",
        {"speech": {"a_0": "hi"}, "sources": {"a": "local"}, "failed": {"c": "cut"}},
    )
    assemble(annotated(tmp_path, dict.fromkeys("abc", video(STEP))), **files)
    assert [(each.id, each.speech) for each in load_segments(files["segments"])] == [("a_0", "hi")]
    coverage = restore(files["selection"], "selection")["selection"]
    assert (coverage["videos"], coverage["annotated_videos"]) == (1, 3)
    assert {name: each["state"] for name, each in coverage["left_out"].items()} == {
        "b": "gone",
        "c": "without speech",
    }


def test_the_real_files_match_their_pins_and_published_counts(real_data):
    for source in (ANNOTATIONS, SPEECH, OBJECTS):
        assert sha256_of(source.find(real_data)) == source.sha256
    segments = YouCook2().read({"annotations": ANNOTATIONS.find(real_data)})
    assert len(segments) == 13_829
    assert len({each.video for each in segments if each.split == "test"}) == 457


def test_the_timed_subset_reads_speech_by_bins_and_never_the_answers(tmp_path):
    files = {"annotations": tmp_path / "steps.json", "timed_speech": tmp_path / "timed.json"}
    database = {"-a": video(STEP), "untimed": video(STEP), "c": video(STEP) | {"subset": "training"}}
    files["annotations"].write_text(json.dumps({"database": database}))
    said = "<time_token_0> <time_token_1> Add oil. <time_token_97> <time_token_99> Stir. "
    timed = {"image_id": "-a.mp4", "duration": 198, "asr_text": said}
    files["timed_speech"].write_text(json.dumps({"annotations": [timed]}))
    assert [each.video for each in TimedYouCook2().read(files)] == ["-a", "c"]
    words = TimedYouCook2().read_words(files)["-a"]
    assert [each.word for each in words] == ["Add", "oil.", "Stir."]
    assert (words[0].start, words[1].end, words[2].start) == (1, 3, 195)


def test_a_step_gains_the_eight_words_around_it_that_are_in_no_other_step(tmp_path):
    files = {
        "annotations": tmp_path / "steps.json",
        "speech": tmp_path / "said.json",
        "transcripts": tmp_path,
    }
    steps = [STEP | {"id": number, "segment": [number, number + 1]} for number in range(4)]
    files["annotations"].write_text(json.dumps({"database": {"-a": video(*steps), "b": video(STEP)}}))
    said = {
        "-a_0": "Stir that in.",
        "-a_1": "Now fry the rings.",
        "-a_2": "Heard otherwise.",
        "b_0": "Alone.",
    }
    files["speech"].write_text(json.dumps({name: [text] for name, text in said.items()}))
    (tmp_path / "-a.txt").write_text(
        "1 2 3 4 5 6 7 Club soda. Stir that in, quite gently. Now fry the rings. Bye."
    )
    assert [each.speech for each in SurroundedYouCook2().read(files)] == [
        "2 3 4 5 6 7 club soda Stir that in. quite gently",
        "quite gently Now fry the rings. bye",
        "Heard otherwise.",
        "",
        "Alone.",
    ]
