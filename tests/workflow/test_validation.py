"""The preset that scores the shipped networks, on small files in YouCook2's layouts."""

import json
from pathlib import Path

import pytest

from vidcap.errors import VidcapError
from vidcap.experiment.shipped import ShippedCaptioner
from vidcap.models.base import Job
from vidcap.segments import Segment, load_segments
from vidcap.support.files import restore

LINES = (Path(__file__).parents[1] / "captioning/narrations/omelette.txt").read_text().splitlines()
SECONDS_A_LINE = 6  # And so many time tokens, since the videos last 99 seconds.


def write_data(folder, splits):
    steps = [{"id": 0, "segment": [12, 24], "sentence": "crack the eggs into a bowl"}]
    steps += [{"id": 1, "segment": [24, 36], "sentence": "chop the mushrooms"}]
    said = " ".join(
        f"<time_token_{at * SECONDS_A_LINE}> <time_token_{(at + 1) * SECONDS_A_LINE}> {line}"
        for at, line in enumerate(LINES)
    )
    files = {
        "youcookii_annotations_trainval": {
            "database": {
                name: {"subset": splits[name], "duration": 99, "annotations": steps} for name in splits
            }
        },
        "videoid_2_subtitle_yc2c": {"v0_0": ["Crack three eggs into a bowl."]},
        "timechat_example_gt_file": {
            "annotations": [
                {"image_id": f"v{number}.mp4", "duration": 99, "asr_text": "" if number else said}
                for number in range(3)
            ]
        },
    }
    folder.mkdir(parents=True)
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content))


def test_untimed_videos_count_as_zero_in_the_whole_sets_table(tmp_path, vidcap_run):
    splits = {f"v{number}": "validation" if number < 4 else "training" for number in range(14)}
    write_data(tmp_path / "data/youcook2", splits)
    results = tmp_path / "results/validation"
    wanted = [f"results/validation/{name}/steps/vidcap/scores.json" for name in ("timed", "whole")]
    vidcap_run(tmp_path, *wanted, "--preset", "validation", "--config", "data=data")
    timed, whole = (restore(tmp_path / each, "scores")["folds"]["official"]["metrics"] for each in wanted)
    assert timed["f1"] > 0 and timed["soda_c"] > 0
    assert whole == pytest.approx({key: value * 3 / 4 for key, value in timed.items()})
    steps = restore(results / "timed/steps/vidcap/captioned/official.json", "predictions")["captions"]
    records = "".join(file.read_text() for file in (results / "provenance").rglob("*.json"))
    assert "shipped/captioner" in records and "shipped/steps" in records  # So new weights are scored anew.
    assert "egg" in " ".join(step["text"] for step in steps["v0"]) and steps["v1"] == []


def test_the_words_around_the_steps_reach_their_own_data_set_alone(tmp_path, vidcap_run):
    write_data(tmp_path / "data/youcook2", {"v0": "validation"})
    transcripts = tmp_path / "data/youcook2/azure_full_transcripts"
    transcripts.mkdir()
    (transcripts / "v0.txt").write_text("For the omelette, crack three eggs into a bowl.")
    wanted = [f"results/validation/{name}/segments.json" for name in ("whole", "surrounded")]
    vidcap_run(tmp_path, *wanted, "--preset", "validation", "--config", "data=data")
    own, longer = (load_segments(tmp_path / each)[0].speech for each in wanted)
    assert (own, longer) == (
        "Crack three eggs into a bowl.",
        "for the omelette Crack three eggs into a bowl.",
    )


def test_the_shipped_networks_are_not_tested_on_their_training_videos():
    with pytest.raises(VidcapError, match="folds: official"):
        ShippedCaptioner().fit([Segment("a", "a", split="test")], [], Job())
