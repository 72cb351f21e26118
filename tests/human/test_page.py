"""The pages in a real browser, from their files to the results."""

import pytest
from playwright.sync_api import expect

from vidcap.evaluation.scores import load_scores
from vidcap.human.results import write_estimate

COLOUR = """video => {
  const canvas = document.createElement("canvas").getContext("2d");
  canvas.drawImage(video, 0, 0);
  return [...canvas.getImageData(5, 5, 1, 1).data.slice(0, 3)];
}"""


def start(tab, page, name="Test rater"):
    tab.goto(page.as_uri())
    tab.get_by_label("Your name").fill(name)
    tab.get_by_role("button", name="Start").click()


def rate(tab, task):
    """As someone who likes the true sentence best and the garbled one least."""
    rows = tab.locator("tbody tr").all()
    texts = [row.inner_text() for row in rows]
    liking = [text.startswith("Someone") * 2 + ("person" in text) for text in texts]
    for rank, row in enumerate(sorted(range(len(rows)), key=liking.__getitem__)):
        rows[row].get_by_role("radio").nth(rank if task == "relevance" else 2 * min(liking[row], 2)).check()
    tab.get_by_role("button", name="Next").click()


def save(tab, folder):
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Save answers").click()
    download.value.save_as(folder / download.value.suggested_filename)


def test_ranking_plays_the_segment_and_becomes_the_table(study, tab):
    start(tab, *study.pages("relevance", gold=0))
    tab.wait_for_function("document.querySelector('video').currentTime > 0.1")
    assert tab.locator("video").evaluate(COLOUR) == pytest.approx([0, 255, 0], abs=45)
    assert tab.locator("video").evaluate("video => video.duration") == pytest.approx(0.95, abs=0.1)
    for row in tab.locator("tbody tr").all():
        row.get_by_role("radio").first.check()
    expect(tab.get_by_role("radio", checked=True)).to_have_count(1)
    expect(tab.get_by_role("button", name="Next")).to_be_disabled()
    for _ in range(3):
        rate(tab, "relevance")
    save(tab, study.folder / "relevance")
    rows, _ = study.table()
    assert rows == {
        "Fair": [3, None],
        "Twin": [3, None],
        "Poor": [1, None],
        "Absent": [None, None],
        "GroundTruth": [5, None],
    }


def test_grammar_has_no_video_and_resumes_for_the_same_person(study, tab):
    (page,) = study.pages("grammar")
    start(tab, page)
    expect(tab.locator("video")).to_have_count(0)
    rate(tab, "grammar")
    start(tab, page, "Another")
    expect(tab.get_by_text("Item 1 of 4")).to_be_visible()
    start(tab, page)
    expect(tab.get_by_text("Item 2 of 4")).to_be_visible()
    for _ in range(3):
        rate(tab, "grammar")
    save(tab, study.folder / "grammar")
    rows, notes = study.table()
    assert [rows[model][1] for model in ("Fair", "Poor", "GroundTruth")] == [3, 1, 5]
    assert "Grammar: raters kept 1, dropped for failing a gold item 0; 3 judgements" in notes


def test_written_captions_become_the_estimate(study, tab):
    start(tab, *study.pages("captions"))
    truths = {segment.id: segment.captions[0] for segment in study.segments}
    first, second, _ = (truths[item["segment"]] for item in study.key("captions")[1][0])
    assert first not in tab.content()
    for text in (first, second, "“café” ||| <b>"):
        expect(tab.get_by_role("button", name="Next")).to_be_disabled()
        tab.get_by_label("Your sentence").fill(text)
        tab.keyboard.press("Enter")
    save(tab, study.folder / "captions")
    write_estimate(study.folder / "segments.json", study.answers("captions"), study.folder / "estimate.json")
    assert load_scores(study.folder / "estimate.json")["writer 1"].metrics()["rouge_l"] == pytest.approx(
        200 / 3
    )
