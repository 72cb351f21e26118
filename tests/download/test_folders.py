import hashlib
import os
from pathlib import Path

import pytest

from vidcap.download import folders
from vidcap.errors import VidcapError


@pytest.fixture
def fill(tmp_path):
    def write(*names, content=None):
        for name in names:
            path = tmp_path / "data" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content or name)
        return tmp_path / "data"

    return write


def test_what_each_name_stands_for(fill, make_manifest):
    expected = {
        "-a": "deep/er/-a.MP4",
        "b.v2": "b.v2.webm",
        "c": "c.JpG",
        "d": "frames/d",
        "e": "e/e.mkv",
        "caf\u00e9": "cafe\u0301.avi",
    }
    decoys = ["-a.jpg", "deep/._b.v2.mp4", ".trash/c.mp4", "f.en.vtt", "f.mp4.part", "e/cover.jpg"]
    data = fill(*(path for path in expected.values() if "." in path), "frames/d/1.png", *decoys)
    videos = make_manifest([*expected, "f"], [data])
    assert videos.pop("f").state == "absent"
    assert {name: str(Path(video.path).relative_to(data)) for name, video in videos.items()} == expected
    assert videos["c"].identity == hashlib.sha256(b"c.JpG").hexdigest()


def test_linked_folders_are_followed_once(fill, make_manifest, tmp_path):
    data = fill("other.mp4", "../disk/a.mp4")
    (data / "videos").symlink_to(tmp_path / "disk")
    (tmp_path / "disk" / "back").symlink_to(data)
    assert make_manifest(["a"], [data])["a"].path == str(data / "videos" / "a.mp4")


def test_two_videos_of_one_name_must_be_copies(fill, make_manifest):
    data = fill("train/a.mp4", "test/a.mp4", content="same")
    assert make_manifest(["a"], [data])["a"].state == "ok"
    fill("test/a.mp4", content="other")
    with pytest.raises(VidcapError, match=r"test/a.mp4 and .*train/a.mp4 differ"):
        make_manifest(["a"], [data])


def test_only_touched_files_are_read_again(fill, make_manifest, monkeypatch):
    data = fill("a.mp4", "b.mp4", "c/1.jpg")
    before = make_manifest("abc", [data])
    read, sha256_of = [], folders.sha256_of
    monkeypatch.setattr(folders, "sha256_of", lambda path: read.append(path.name) or sha256_of(path))
    fill("b.mp4", "c/2.jpg", content="replaced")
    after = make_manifest("abc", [data])
    assert sorted(read) == ["1.jpg", "2.jpg", "b.mp4"]
    assert [before[name] == after[name] for name in "abc"] == [True, False, False]


def test_the_listing_changes_with_videos_at_depth_and_with_nothing_else(fill):
    data = fill("x/y/a.mp4")

    def listing():
        return folders.listing([str(data)], folders.MEDIA_ENDINGS)

    first = listing()
    fill("x/y/notes.txt")
    assert listing() == first
    os.utime(data / "x/y/a.mp4", (0, 0))
    second = listing()
    fill("x/y/b.mp4")
    assert len({first, second, listing()}) == 3
