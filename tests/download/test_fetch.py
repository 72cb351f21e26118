import hashlib
import random
import threading

import pytest

from vidcap.download import fetch as fetching
from vidcap.errors import VidcapError

CONTENT = random.Random(0).randbytes(50_000)


class File:
    """Honours Range and If-Range, and drops each connection after `limit` bytes."""

    def __init__(self, content=CONTENT, tag='"one"', limit=None):
        self.content, self.tag, self.limit = content, tag, limit

    def __call__(self, asked):
        status, first, size = 200, 0, len(self.content)
        headers = {"ETag": self.tag} if self.tag else {}
        if "Range" in asked.headers and asked.headers["If-Range"] == self.tag:
            status, first = 206, int(asked.headers["Range"][6:-1])
            if first >= size:
                return 416, {"Content-Range": f"bytes */{size}"}, b""
            headers["Content-Range"] = f"bytes {first}-{size - 1}/{size}"
        return status, {**headers, "Content-Length": size - first}, self.content[first:][: self.limit]


@pytest.fixture
def target(tmp_path):
    return tmp_path / "set" / "file.bin"


@pytest.fixture
def fetch(server, target, monkeypatch):
    monkeypatch.setattr(fetching, "WAITS", (0, 0))
    pinned = hashlib.sha256(CONTENT).hexdigest()
    return lambda url=server.url, sha256=pinned: fetching.fetch(target, "set/file.bin", url, sha256)


def stop_halfway(server, fetch):
    first = iter([File(limit=20_000)])
    server.answer = lambda asked: next(first, lambda _: (503, {}, b""))(asked)
    with pytest.raises(VidcapError, match="HTTP 503"):
        fetch(sha256=None)


def test_broken_connections_are_continued(server, fetch, target):
    server.answer = File(limit=12_000)
    fetch()
    assert target.read_bytes() == CONTENT
    assert [asked.headers["Range"] for asked in server.asked] == [None] + [
        f"bytes={n * 12_000}-" for n in (1, 2, 3, 4)
    ]


def test_the_next_run_continues(server, fetch, target):
    stop_halfway(server, fetch)
    assert not target.exists()
    server.answer = File()
    fetch(sha256=None)
    assert server.asked[-1].headers["Range"] == "bytes=20000-"
    assert target.read_bytes() == CONTENT


def test_a_file_that_changed_is_not_joined_to_the_old_one(server, fetch, target):
    stop_halfway(server, fetch)
    server.answer = File(CONTENT[::-1], tag='"two"')
    fetch(sha256=None)
    assert target.read_bytes() == CONTENT[::-1]


def test_a_server_that_never_finishes_and_cannot_continue_is_given_up(server, fetch, target):
    server.answer = File(tag=None, limit=100)
    with pytest.raises(VidcapError, match="broke or stalled"):
        fetch(sha256=None)
    assert not target.exists()


def test_a_wrong_checksum_keeps_nothing(server, fetch, target):
    server.answer = File(b"other")
    with pytest.raises(VidcapError, match=hashlib.sha256(b"other").hexdigest()):
        fetch()
    assert not target.exists()
    server.answer = File()
    fetch()
    assert target.read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("answer", "cause"),
    [((404, {}, b""), "HTTP 404"), ((200, {"Content-Type": "text/html"}, b"Log in"), "web page")],
)
def test_a_refusal_is_not_tried_again(server, fetch, answer, cause):
    server.answer = lambda _: answer
    with pytest.raises(VidcapError, match=cause):
        fetch(sha256=None)
    assert len(server.asked) == 1


def test_a_silent_server_times_out(server, fetch, monkeypatch):
    monkeypatch.setattr(fetching, "STALL_SECONDS", 0.05)
    done = threading.Event()
    server.answer = lambda _: done.wait(10) and (200, {}, b"")
    with pytest.raises(VidcapError, match="ReadTimeout"):
        fetch()
    done.set()


def test_no_network_says_where_to_put_the_file_and_hides_the_proxy_password(fetch, dead_url, monkeypatch):
    monkeypatch.setenv("http_proxy", dead_url.replace("//", "//me:SECRET@"))
    monkeypatch.setattr(fetching.time, "sleep", lambda _: pytest.fail("waited"))
    with pytest.raises(
        VidcapError, match=r"cannot be reached.*<folder>/set/file.bin.*data=<folder>"
    ) as error:
        fetch(dead_url)
    assert "SECRET" not in str(error.value)


def test_a_file_without_an_address(fetch):
    with pytest.raises(VidcapError, match="no public address"):
        fetch(None)
