import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from vidcap.captioning.video_captioner import VideoCaptioner
from vidcap.cli import main


@pytest.fixture
def caption(parrot, capfd):
    def run(*arguments):
        main(["caption", "--model", str(parrot), *map(str, arguments)])
        return capfd.readouterr().out

    return run


@pytest.mark.parametrize(
    "times",
    [
        "start,end\n0,2\n60,61.5\n",
        "\ufeffMy steps\r\n\r\nTitle;Start time;END\r\nb;1:00;0:01:01,5\r\n;;\r\na;0:00;0:02\r\n",
        '[{"start": 0, "end": 2, "text": "old"}, {"start": "1:00", "end": 61.5}]',
        "[[0, 2], [60, 61.5]]",
    ],
)
def test_the_users_own_times(caption, narrated, tmp_path, times):
    video, _ = narrated("card")
    (tmp_path / "times").write_text(times, encoding="utf-8", newline="")
    steps = json.loads(caption(video, "--segments", tmp_path / "times", "--format", "json"))
    assert [(step["start"], step["end"]) for step in steps] == [(0, 2), (60, 61.5)]
    assert steps[0]["text"].startswith("hello my lovely crafters")


@pytest.mark.parametrize(
    ("times", "message"),
    [
        ("start,end\n5,2\n", "line 2: it runs from 5 to 2"),
        ("start,end\n1:75,2:00\n", "line 2: its start '1:75' is not a time"),
        ("start,end\n00:05:00,01:05:00\n", "a spreadsheet took for hours"),
        ("start,end\n5000,6000\n", "but the video ends at"),
        ("start,end\n", "has 0 steps"),
        ("0,5\n", "no header"),
        ('{"start": 1}', "must list steps"),
        ("[[0, NaN]]", "end after it starts"),
    ],
)
def test_bad_times_are_named(caption, narrated, tmp_path, times, message):
    (tmp_path / "times.csv").write_text(times)
    with pytest.raises(SystemExit, match=rf"times\.csv.*{message}"):
        caption(narrated("card")[0], "--segments", tmp_path / "times.csv")


def test_users_files_are_kept_and_ours_are_not_taken_for_speech(caption, narrated):
    video, _ = narrated("card")
    for theirs in (video, video.with_suffix(".en.srt")):
        with pytest.raises(SystemExit, match="so it is kept"):
            caption(video, "-o", theirs)
    expected = caption(video)
    caption(video, "-o", video.with_suffix(".en.vtt"))
    assert video.with_suffix(".en.vtt").read_text().startswith("WEBVTT\n")
    assert caption(video) == expected


def test_a_folder_goes_on_past_bad_videos_and_resumes(caption, narrated, tmp_path, monkeypatch, caplog):
    narrated("card", "videos/-card")
    bike, _ = narrated("puncture", "videos/more/bike")
    (tmp_path / "videos/broken.mp4").write_text("not a video")
    with pytest.raises(SystemExit, match="Of 3 videos: 2 captioned, 1 failed"):
        caption(tmp_path / "videos", "--format", "json")
    assert "Cannot read" in caplog.text
    assert "tire" in (tmp_path / "videos/more/bike.steps.json").read_text()

    (tmp_path / "videos/broken.mp4").unlink()
    captions = bike.with_suffix(".en.srt")
    captions.write_text(captions.read_text().replace("tire", "tyre"))
    captioned, original = [], VideoCaptioner.caption
    monkeypatch.setattr(
        VideoCaptioner, "caption", lambda *given: captioned.append(given[1]) or original(*given)
    )
    caption(tmp_path / "videos", "--format", "json")
    assert captioned == [bike]
    assert "tyre" in (tmp_path / "videos/more/bike.steps.json").read_text()


def test_an_address_is_fetched_once_with_its_captions_and_its_secrets_are_not_shown(
    caption, narrated, tmp_path, caplog
):
    video, _ = narrated("card", "site/card")
    expected = caption(video)
    (video.parent / "index.html").write_text(
        '<title>Card</title><video src="card.mp4">'
        '<track kind="captions" srclang="en" src="card.en.srt"></video>'
    )
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=video.parent)
    ) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        address = f"127.0.0.1:{site.server_port}"
        assert caption(f"http://{address}/card.mp4", "--transcript", video.with_suffix(".en.srt")) == expected
        assert caption(f"http://{address}/index.html") == expected
        with pytest.raises(SystemExit, match=r"Cannot fetch.*404") as refusal:
            caption(f"http://cook:hunter2@{address}/gone.mp4?token=hunter3")
        site.shutdown()
    assert "hunter" not in str(refusal.value) + caplog.text
    assert caption(f"http://{address}/index.html") == expected


def test_the_page_plays_the_step_that_is_clicked(caption, narrated, tmp_path, tab):
    video, _ = narrated("card", "my #1 <b>card & 100%")
    steps = json.loads(caption(video, "--format", "json"))
    caption(video, "-o", tmp_path / "pages/card.html")
    tab.goto((tmp_path / "pages/card.html").as_uri())
    assert tab.inner_text("h1") == video.stem
    assert tab.locator(".text").all_text_contents() == [step["text"] for step in steps]
    assert tab.evaluate("[...document.images].map(image => image.naturalWidth)") == [48] * len(steps)
    assert len(set(tab.evaluate("[...document.images].map(image => image.src)"))) == len(steps)
    tab.wait_for_function("video.readyState > 0")
    tab.evaluate("video.playbackRate = 0")
    tab.locator("button").nth(2).click()
    tab.wait_for_selector("li:nth-child(3) [aria-current=true]")
    assert tab.evaluate("[video.currentTime, video.paused]") == [
        pytest.approx(steps[2]["start"], abs=0.01),
        False,
    ]
    assert tab.is_hidden("#unplayable")

    video.unlink()
    tab.reload()
    tab.wait_for_selector("#unplayable")
