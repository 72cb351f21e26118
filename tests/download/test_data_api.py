"""The real google-api-python-client against the fake site."""

from pathlib import Path

import pytest

from vidcap.download.data_api import DataApi
from vidcap.errors import VidcapError
from vidcap.speech.captions import read_captions

NAMES = [f"video{number:06}" for number in range(120)]


@pytest.fixture
def tracks(site, oauth_file, tmp_path, settings):
    site.channels = dict.fromkeys(NAMES[:3], "mine") | {NAMES[3]: "theirs"}
    return lambda count, **more: DataApi(tmp_path, settings | more).tracks(NAMES[:count], "en")


def states(videos):
    return [videos[name].state for name in sorted(videos)]


def test_a_key_rules_out_gone_videos_fifty_at_a_time(site, server, make_manifest, settings, monkeypatch):
    monkeypatch.setenv("YOUTUBE_API_KEY", "SECRET-key")
    site.channels = {NAMES[77]: "theirs"}
    assert states(make_manifest(NAMES, youtube=settings)) == ["gone"] * 77 + ["ok"] + ["gone"] * 42
    assert site.visits == [NAMES[77]]
    calls = [asked for asked in server.asked if asked.path.endswith("/v3/videos")]
    assert [len(asked.query["id"].split(",")) for asked in calls] == [50, 50, 20]
    assert {asked.headers["X-Goog-Api-Key"] for asked in calls} == {"SECRET-key"}


def test_a_spent_quota_makes_no_video_gone(site, make_manifest, settings, monkeypatch):
    monkeypatch.setenv("YOUTUBE_API_KEY", "SECRET-key")
    site.api_errors["videos"] = [(403, "quotaExceeded")]
    assert states(make_manifest(NAMES[:1], youtube=settings)) == ["ok"]


def test_a_bad_key_is_named_but_not_shown(site, make_manifest, settings, monkeypatch):
    monkeypatch.setenv("YOUTUBE_API_KEY", "SECRET-key")
    site.api_errors["videos"] = [(400, "badRequest")]
    with pytest.raises(VidcapError, match="Check YOUTUBE_API_KEY") as error:
        make_manifest(NAMES[:1], youtube=settings)
    assert "SECRET" not in str(error.value)


def test_only_own_automatic_tracks_are_downloaded(site, server, tracks):
    found = tracks(5)
    assert states(found) == ["ok"] * 3 + ["gone"] * 2
    assert {read_captions(Path(found[name].path))[0].word for name in NAMES[:3]} == {"asr-en"}
    assert site.api_calls.count("captions") == 3
    assert server.asked[-1].headers["Authorization"] == "Bearer SECRET-access"


def test_the_quota_is_counted_across_runs(site, tracks):
    assert states(tracks(3, api_quota=600)) == ["ok", "ok", "pending"]
    assert "504 of the 600" in tracks(3, api_quota=600)[NAMES[2]].reason
    assert states(tracks(3, api_quota=756)) == ["ok"] * 3
    assert site.api_calls.count("captions") == 3


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        ((403, "forbidden"), ["gone", "ok"]),
        ((403, "quotaExceeded"), ["pending", "pending"]),
        ((403, "rateLimitExceeded"), ["ok", "ok"]),
        ((503, "backendError"), ["ok", "ok"]),
    ],
)
def test_the_reason_decides_and_not_the_status(site, tracks, error, expected):
    site.api_errors["captions/ASR-en"] = [error]
    assert states(tracks(2)) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"client_id": "a", "client_secret": "SECRET", "refresh_token": "revoked"}', "was revoked"),
        ('{"installed": {"client_secret": "SECRET"}}', "must hold client_id"),
    ],
)
def test_a_bad_token_file(tracks, oauth_file, content, cause):
    oauth_file.write_text(content)
    with pytest.raises(VidcapError, match=cause) as error:
        tracks(1)
    assert "SECRET" not in str(error.value)


def test_no_network_is_pending(tracks, dead_url, monkeypatch):
    monkeypatch.setenv("TEST_SERVER", dead_url)
    assert states(tracks(2)) == ["pending"] * 2
