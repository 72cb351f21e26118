import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidcap.errors import VidcapError
from vidcap.tabular import has_header, read_table

COLUMNS = {"video": ("video_id", "clip"), "caption": ("sentence",), "start": ()}


def read(folder, text):
    path = folder / "table.csv"
    path.write_bytes(text.encode())
    return list(read_table(path, COLUMNS, optional=["start"]))


@pytest.mark.parametrize(
    "text",
    [
        'video,caption\n-a,"stir, then serve"\nb,chop\n',
        '\ufeffVideo ID;SENTENCE\r\n-a;stir, then serve\r\n;\r\n\r\nb;"chop"',
        "Captions, by video\n\nnote\t caption \tclip\t\nx\tstir, then serve\t-a\t\n\tchop\tb\n",
        "video| caption\n-a| stir, then serve\nvideo| caption\nb| chop\n",
        'sep=,\n,"video", "caption",start\n0,-a, "stir, then serve" ,\n1,b,chop\n',
    ],
)
def test_layouts_read_alike(tmp_path, text):
    rows = read(tmp_path, text)
    assert [(row["video"], row["caption"], row["start"]) for row in rows] == [
        ("-a", "stir, then serve", ""),
        ("b", "chop", ""),
    ]


@given(
    st.lists(st.text('ab ,;"\né', min_size=1).map(str.strip).filter(bool), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
)
def test_what_a_spreadsheet_saves_comes_back(tmp_path_factory, captions, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("video", "caption"), *enumerate(captions)])
    rows = read(tmp_path_factory.mktemp("table"), text.getvalue())
    assert [row["caption"] for row in rows] == captions


def test_rows_know_their_lines(tmp_path):
    rows = read(tmp_path, 'Title\nvideo,caption\na,"two\nlines"\n\nb,one\n')
    assert [row.line for row in rows] == [3, 6]


def test_stray_quotes_between_tabs_swallow_no_rows(tmp_path):
    rows = read(tmp_path, 'video\tcaption\na\t"go\nb\tstop"\nc\t"Hi" he says\n')
    assert [row["caption"] for row in rows] == ['"go', 'stop"', '"Hi" he says']


def test_a_long_cell(tmp_path):
    assert len(read(tmp_path, f'video,caption\na,"{"x" * 200_000}"')[0]["caption"]) == 200_000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        ("a,stir\n", r"no header with the columns video \(or video_id, clip\), caption"),
        ("video,caption,Caption\n", "line 1: two columns"),
        ("video,caption\na,stir, then serve\n", "line 2: it has more cells"),
        ('video,caption\na,ok\nb,"stir\nc,chop\n', "line 3: a double quote is never closed"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(VidcapError, match=message):
        read(tmp_path, text)


def test_numbers(tmp_path):
    rows = read(tmp_path, "video;caption;start\na;x;1,5\na;x;2.250\na;x;1,234\na;x;nan\na;x;\n")
    assert [row.number("start") for row in rows[:2]] == [1.5, 2.25]
    for row, message in zip(rows[2:], ["line 4: .* ambiguous", "not a number", "empty"], strict=True):
        with pytest.raises(VidcapError, match=message):
            row.number("start")


def test_has_header(tmp_path):
    read(tmp_path, "clip,sentence\n")
    assert has_header(tmp_path / "table.csv", COLUMNS, optional=["start"])
    assert not has_header(tmp_path / "table.csv", COLUMNS)
