import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidcap.cli import main
from vidcap.errors import VidcapError
from vidcap.speech import captions
from vidcap.speech.words import Word

TTML = (
    '<tt xmlns="http://www.w3.org/ns/ttml" xmlns:p="http://www.w3.org/ns/ttml#parameter" {}>'
    "<body>{}</body></tt>"
)
# In each, "we're" begins at 1 s, "hot" at 2 s and "350" at 3661 s.
FORMATS = {
    "srt": "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>we're</i>\n\n2\n00:00:02,000 --> 00:00:03,000\n"
    "- hot [pan\nsizzles]\n(laughs)\n\n3\n01:01:01,000 --> 01:01:02,000\n350\n",
    "bare srt": "0:0:1,0 --> 0:0:2,0\nwe're\n\n0:0:2,0 --> 0:0:3,0\nhot\n\n1:1:1,0 --> 1:1:2,0\n350",
    "vtt": "WEBVTT\n\nSTYLE\n::cue {color: red}\n\nfirst\n00:01.000 --> 00:03.000 line:0\n"
    "<v Ann>&gt;&gt; we&#39;re"
    "<00:02.000><c> hot</c>\n\nNOTE not\nspoken\n\nthe oven\n01:01:01.000 --> 01:01:02.000\n♪ 350♪\n",
    "sbv": "0:00:01.000,0:00:02.500\nwe're\n\n0:00:02.000,0:00:03.000\nhot\n\n1:01:01.000,1:01:02.000\n350\n",
    "json3": '{"events": [{"tStartMs": 0, "id": 1}, {"tStartMs": 1000, "dDurationMs": 3000, "segs": '
    '[{"utf8": "we\'re"}, {"utf8": " hot", "tOffsetMs": 1000}]}, '
    '{"tStartMs": 1500, "segs": [{"utf8": "\\n"}]}, '
    '{"tStartMs": 9000, "segs": [{"utf8": "[Music]"}]}, {"tStartMs": 3661000, "segs": [{"utf8": "350"}]}]}',
    "srv1": '<transcript><text start="1" dur="5">we&amp;#39;re</text><text start="2" dur="1">hot</text>'
    '<text start="3661" dur="1">350</text></transcript>',
    "srv2": '<timedtext><text t="1000" d="900">we&amp;#39;re</text><text t="2000" d="900" append="1">'
    ' hot</text><text t="3661000" d="900">350</text></timedtext>',
    "srv3": '<timedtext format="3"><body><p t="1000" d="3000"><s>we&#39;re</s><s t="1000"> hot</s></p>'
    '<p t="2990" a="1">\n</p><p t="3661000" d="900">350</p></body></timedtext>',
    "ttml": TTML.format(
        'p:frameRate="25" p:tickRate="10"',
        '<div begin="500ms"><p begin="5t" dur="2s">we\'re<br/><span begin="25f">hot</span></p>'
        '<p begin="01:01:00:12.5" end="2h"><metadata>no</metadata>350</p></div>',
    ),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("captions") / "a.txt"

    def read_text(text):
        path.write_bytes(text.encode())
        return captions.read_captions(path)

    return read_text


def said(words):
    return " ".join(word.word for word in words)


def written(cues, kind="srt"):
    def clock(time):
        return f"00:{time // 60:02.0f}:{time % 60:06.3f}".replace(".", "," if kind == "srt" else ".")

    blocks = [f"{clock(start)} --> {clock(end)}\n{text}\n\n" for start, end, text in cues]
    if kind == "vtt":
        return "WEBVTT\n\n" + "".join(blocks)
    return "".join(f"{number}\n{block}" for number, block in enumerate(blocks, 1))


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_same_words_however_saved(read, kind):
    for text in (FORMATS[kind], "\ufeff\r\n" + FORMATS[kind].replace("\n", "\r\n")):
        assert [word[:2] for word in read(text)] == [("we're", 1), ("hot", 2), ("350", 3661)]


def test_accents_are_composed(read):
    assert said(read(written([(0, 1, "saute\u0301")]))) == "saut\u00e9"


def test_words_share_their_cue_until_the_next_begins(read):
    assert read(written([(2, 3, "three"), (0, 9, "a dozen")])) == [
        Word("a", 0, 0.5),
        Word("dozen", 0.5, 2),
        Word("three", 2, 3),
    ]


LINES = st.lists(
    st.lists(st.sampled_from(["stir", "again", "2"]), min_size=1, max_size=2), min_size=1, max_size=8
)


@given(LINES, st.sampled_from(["vtt", "srt"]), st.sampled_from([" ", ""]))
def test_scrolling_repeats_go_and_the_speakers_stay(read, lines, kind, blank):
    cues, above = [], blank
    for second, line in enumerate(lines):
        mark = f"<00:00:{second:02}.500> " if kind == "vtt" else " "
        cues += [(second, second + 0.99, f"{above}\n{mark.join(line)}")]
        above = " ".join(line)
        cues += [(second + 0.99, second + 1, f"{above}\n{blank}")]
    assert said(read(written(cues, kind))) == " ".join(word for line in lines for word in line)


@given(LINES)
def test_a_file_that_does_not_scroll_keeps_every_repeat(read, lines):
    lines = [" ".join(line) for line in lines]
    assert said(read(written([(n, n + 1, line) for n, line in enumerate(lines)]))) == " ".join(lines)


def test_three_lines_that_scroll_without_flashes(read):
    shown = ["a", "a\nb", "a\nb\nb", "b\nb\nc", "b\nc\nd"]
    assert said(read(written([(n, n + 1, text) for n, text in enumerate(shown)]))) == "a b b c d"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no timed cues"),
        ("Just a recipe.", "no timed cues"),
        (FORMATS["srt"].replace("00:00:02,000 -->", "00:00:0x,000 -->"), "line 6"),
        (FORMATS["srt"].replace("02,000 -->", "02,000 ->"), "line 6"),
        (FORMATS["json3"][:80], "line 1"),
        (FORMATS["srv3"][:80], "line 1"),
        ('{"segments": []}', "'events' is missing"),
        ("<html></html>", "another kind"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(read, text, cause):
    with pytest.raises(VidcapError, match=f"a.txt cannot be read as captions: .*{cause}"):
        read(text)


@given(
    st.sampled_from(list(FORMATS.values())),
    st.integers(0, 300),
    st.integers(0, 9),
    st.text('<>":,\n-09', max_size=2),
)
def test_damage_gives_words_in_order_or_a_message(read, text, at, lost, added):
    try:
        words = read(text[:at] + added + text[at + lost :])
    except VidcapError as error:
        assert "a.txt" in str(error)
    else:
        assert all(word.start <= word.end for word in words)
        assert words == sorted(words, key=lambda word: word.start)


def test_a_huge_file_is_refused(read, monkeypatch):
    monkeypatch.setattr(captions, "LARGEST_BYTES", 10)
    with pytest.raises(VidcapError, match="too large"):
        read(FORMATS["srt"])


def test_the_command_prints_json_that_it_can_read(read, tmp_path, capsys):
    (tmp_path / "a.SRT").write_text(FORMATS["srt"])
    main(["transcript", str(tmp_path / "a.SRT"), "--json"])
    printed = capsys.readouterr().out
    assert json.loads(printed)[0] == {"word": "we're", "start": 1, "end": 2}
    assert read(printed) == read(FORMATS["srt"])


@pytest.mark.parametrize(
    ("name", "count"), [("rolling_word_times.vtt", 206), ("auto.json3", 1710), ("auto_1.srv3", 204)]
)
def test_real_files(real_data, name, count):
    assert len(captions.read_captions(real_data / "subtitles" / name)) == count
