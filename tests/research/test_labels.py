"""People's own labels, as JSON Lines and as spreadsheets really save them."""

import pytest

from whenabouts import InputError, Span, Task
from whenabouts.research.datasets.formats import read_dataset

CLEAN = [("a.mp4", "a cat, asleep", (Span(1.5, 4), Span(3725, 3730.25))), ("a.mp4", "a dog", ())]
LINE = '{"video": "a.mp4", "query": "a cat", "spans": [[1, 2]]}\n'


@pytest.fixture
def read(tmp_path):
    def read(name, text):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_dataset(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "text",
    [
        'video,query,start,end\na.mp4,"a cat, asleep",1.5,4\na.mp4,a dog,,\na.mp4,"a cat, asleep",3725,3730.25\n',
        "\ufeffsep=;\r\nVideo;Query;Start;End\r\na.mp4;a cat, asleep;1,5;4\r\n;;;\r\n"
        "a.mp4;a cat, asleep;3.725;3.730,25\r\na.mp4;a dog;;\r\n",
        "My labels\n\nEND TIME (s)\tStart Time\tFile name\tDescription\tNotes\n0:04\t0:01.5\ta.mp4\ta cat, asleep\tx\n"
        "1:02:10.25\t01:02:05\t a.mp4 \ta cat, asleep\n\t\ta.mp4\ta dog",
        '"video", "query", "start", "end"\r"a.mp4", "a cat, asleep", "1.5 s", 4\r'
        'a.mp4,"a cat, asleep","3,725","3,730.25"\ra.mp4,a dog,,\r',
        "video|query|start|end\na.mp4|a cat, asleep|1.5|4\na.mp4|a dog||\na.mp4|A\xa0cat,  asleep|3725|3730.25\n",
    ],
    ids=["clean", "german excel", "title and other headers", "old mac", "a query typed again"],
)
def test_a_spreadsheet_gives_the_same_however_it_was_saved(text, read):
    assert [(row.video, row.query, row.target.spans) for row in read("l.CSV", text).rows] == CLEAN


def test_json_lines_may_have_a_bom_blank_lines_and_capitals(read):
    text = '\ufeff{"Video": "a.mp4", "QUERY": "a cat, asleep", "spans": [[1.5, 4], [3725, 3730.25]]}\r\n\r\n'
    rows = read("l.jsonl", text + '{"video": "a.mp4", "query": "a dog", "spans": [], "id": 7}').rows
    assert [(row.video, row.query, row.target.spans) for row in rows] == CLEAN
    assert [row.target.id for row in rows] == ["a.mp4#0", "7"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("l.csv", "video,query,start,end\n\na,b,5,2\n", "l.csv, line 3: .*the start, 5, is after the end, 2"),
        ("l.csv", "video,query,start,end\na,b,soon,2\n", "line 2: \"start\": 'soon' is not a time"),
        ("l.csv", "video,query,start,end\na,b,1:75,2:00\n", "line 2: .*not a time"),
        ("l.csv", "video,query,start,end\na,b,00:00:01:12,00:00:02:00\n", "line 2: .*not a time"),
        ("l.csv", "video,query,start,end\na,b,1,\n", "line 2: give a start and an end"),
        ("l.csv", "video,query,start,end\ncars.mp4,a red car\n", "line 2: the row ends before its start cell"),
        ("l.csv", "video,query,start,end\na,b, c,1,2\n", "line 2: more cells than the header"),
        ("l.csv", 'video,query,start,end\na,"b,1,2\na,c,1,2\n', "line 2: .*quotation marks"),
        ("l.csv", "video;query;start;end\na;b;1,250;2,500\n", "line 2: .*decimal or a thousands mark"),
        ("l.csv", "video,query,start,end\na,b,1,2\na,b,,\n", "line 3: this row and line 2 disagree"),
        ("l.csv", "video,query,start (ms),end (ms)\n", "not ms"),
        ("l.csv", "video,query,start\n", "a column for each of: end"),
        ("l.csv", bytes(range(256)), "save it as UTF-8"),
        ("l.jsonl", LINE + "{oops\n", "l.jsonl, line 2: Invalid JSON"),
        ("l.jsonl", LINE + LINE.replace("[[1, 2]]", "[1, 2]"), r"line 2: .*\[\[start, end\], ...\]"),
        ("l.jsonl", LINE + LINE.replace("a cat", " "), 'line 2: "query"'),
        ("l.jsonl", 2 * LINE.replace("{", '{"id": "x", '), "line 2: the id 'x' is already on line 1"),
        ("l.jsonl", LINE.replace("{", '{"version": 3, '), '"version"'),
        ("l.jsonl", "\n", "has no labels"),
    ],
)
def test_a_bad_row_is_named_by_file_and_line(name, text, cause, read):
    with pytest.raises(InputError, match=cause):
        read(name, text)


def test_rows_of_one_group_are_asked_together_in_the_files_order(read):
    rows = ["a,stir,5,6,Paragraph,p", "a,alone,1,2,,", "a,pour,1,2,paragraph,p", "a,stir,8,9,paragraph,p", "a,x,,,,q"]
    samples = read("l.csv", "\n".join(["video,query,start,end,task,group", *rows])).samples
    assert [(sample.request.task, sample.request.queries) for sample in samples] == [
        (Task.PARAGRAPH, ("stir", "pour", "stir")),
        (Task.QUERY, ("alone",)),
        (Task.ARTICLE, ("x",)),
    ]
