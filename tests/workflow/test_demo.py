"""The real workflow, from generated files to the report."""

import csv

import pytest

from vidcap.files import restore

DEMO = ("--preset", "demo")


@pytest.fixture(scope="module")
def folder(tmp_path_factory, vidcap_run):
    folder = tmp_path_factory.mktemp("a folder with spaces")
    vidcap_run(folder, *DEMO)
    return folder


def table(folder, dataset, name):
    with (folder / f"results/demo/{dataset}/tables/{name}.csv").open(encoding="utf-8") as file:
        return {row["model"]: row for row in csv.DictReader(file)}


def test_table_2_has_the_papers_rows_and_the_promised_columns(folder):
    rows = table(folder, "youcook2", "captioning")
    assert list(rows)[:6] == ["CNST", "ASC", "FASC", "RET", "AT", "AT+Video"]
    assert list(rows["AT"])[:5] == ["model", "bleu4", "meteor", "rouge_l", "cider"]
    assert float(rows["AT"]["rouge_l"]) > float(rows["FASC"]["rouge_l"]) > float(rows["ASC"]["rouge_l"])


def test_frames_tell_the_cookware_and_speech_the_ingredient(folder):
    data = folder / "results/demo/youcook2"
    truth = {
        each["id"]: each["captions"][0] for each in restore(data / "segments.json", "segments")["segments"]
    }

    def accuracy(model, place):
        found = restore(data / f"predictions/{model}/0.json", "predictions")["captions"]
        return sum(text.split()[place] == truth[name].split()[place] for name, text in found.items()) / len(
            found
        )

    ingredient, cookware = 2, -1
    assert (
        min(accuracy("AT", ingredient), accuracy("AT+Video", ingredient), accuracy("AT+Video", cookware))
        > 0.9
    )
    assert max(accuracy("AT", cookware), accuracy("Video", ingredient)) < 0.6
    rows = table(folder, "youcook2", "captioning")
    assert float(rows["AT+Video"]["cider"]) > float(rows["AT"]["cider"]) + 1


@pytest.mark.parametrize(("name", "count"), [("captioning", 5), ("frames", 5), ("svo_any", 13)])
def test_every_msvd_row_runs(folder, name, count):
    scores = [list(row.values())[1] for row in table(folder, "msvd", name).values()]
    assert len(scores) == count
    assert all(scores)


def test_every_table_and_the_report_say_that_the_data_is_synthetic(folder):
    results = folder / "results/demo"
    files = [results / "index.html", *results.glob("*/tables/*")]
    assert len(files) > 40
    assert [file for file in files if "synthetic" not in file.read_text(encoding="utf-8")] == []


def test_a_second_run_has_nothing_to_do(folder, planned_jobs):
    assert planned_jobs(folder, *DEMO) == {}
    assert not any((folder / "cache").glob("training/*/*"))


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("captioners={constant: {sentence: stir}}", {"fit": 2, "predict": 2, "score": 1}),
        ("datasets={youcook2: {folds: 3}}", {"fold": 1, "fit": 6, "predict": 6, "score": 6, "statistics": 1}),
        ("captioners={transformer: {grid: {l2: [0.0005, 1e-3]}}}", {"fit": 4, "predict": 4, "score": 2}),
        ("average=videos", {}),
    ],
)
def test_a_change_reruns_only_what_it_touches(folder, planned_jobs, change, expected):
    jobs = planned_jobs(folder, *DEMO, "youcook2", "--config", change)
    assert jobs == {**expected, "caption_table": 1, "youcook2": 1}
