"""Readers of published data sets: on the real files where those are at hand, else on files in their documented form."""

import gzip
import json
import os
import pickle

import pytest

from whenabouts import InputError, Span, Task
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.research.datasets.quirks import count_quirks

PAST_END, BACKWARDS = "spans that end past the video", "spans that start after their end"
STARTS_LATE, ZERO = "spans that start at or past the video's end", "spans of zero length"
WHITESPACE, UNORDERED = "queries with outer whitespace", "paragraphs listed out of time order"
REPEATS, DISAGREE = "queries that repeat another of their video", "queries on which no three annotators agree"
AS_PARAGRAPHS = {"task": Task.PARAGRAPH}

REAL_FILES = [
    ("charades_sta/charades_sta_test.txt", {}, 1334, 3720, {}),
    ("charades_sta/charades_sta_train.txt", {}, 5338, 12408, {BACKWARDS: 4}),
    ("charades_cd/charades_test_ood.json", AS_PARAGRAPHS, 1442, 3375, {PAST_END: 348, STARTS_LATE: 3, UNORDERED: 542}),
    ("charades_cd/charades_test_iid.json", {}, 333, 823, {}),
    ("charades_cd/charades_val.json", {}, 333, 859, {}),
    ("charades_cd/charades_train.json.gz", {}, 4564, 11071, {}),
    (
        "activitynet_captions/val_1.json.gz",
        AS_PARAGRAPHS,
        4917,
        17505,
        {WHITESPACE: 11639, PAST_END: 134, UNORDERED: 131},
    ),
    ("activitynet_captions/val_2.json", AS_PARAGRAPHS, 4885, 17031, {WHITESPACE: 11483, PAST_END: 111, UNORDERED: 171}),
    ("tacos/test.json", {}, 25, 4001, {PAST_END: 5, REPEATS: 832}),
    ("tacos/val.json", {}, 27, 4436, {}),
    ("tacos/train.json.gz", {}, 75, 9790, {PAST_END: 43}),
    ("youcook2/youcookii_annotations_trainval.json", {}, 457, 3492, {}),
    ("youcook2/youcookii_annotations_trainval.json", {"training": True}, 1333, 10337, {}),
    ("youcook2/youcookii_annotations_trainval.json", {"split": "all"}, 1790, 13829, {REPEATS: 12, WHITESPACE: 5}),
    ("didemo/val_data.json", {}, 1094, 4180, {DISAGREE: 1053}),
    ("didemo/test_data.json", {}, 1037, 4021, {DISAGREE: 1015}),
    ("tempo_hl/tempoHL+didemo_test.json", {}, 1037, 6747, {DISAGREE: 1015 + 1010}),
    ("tempo_hl/tempoHL+didemo_val.json.gz", {}, 1093, 7142, {"empty queries": 1}),
    ("tempo_tl/tempoTL+didemo_test.json.gz", {}, 1037, 9709, {"queries whose id gives the wrong type": 1077 + 58}),
    ("tempo_tl/tempoTL+didemo_val.json.gz", {}, 1093, 10305, {}),
    ("coin/COIN_excerpt.json", {"split": "all"}, 336, 1315, {REPEATS: 320}),
    (
        "nextgqa/test.csv",
        {},
        990,
        5553,
        {"spans that start below zero": 36, "questions that list their answer twice": 1},
    ),
    ("nextgqa/val.csv.gz", {}, 567, 3358, {PAST_END: 3}),
    ("nextgqa/gsub_val.json", {}, 567, 3358, {}),
    ("htstep/annotations_excerpt.json", {}, 11, 102, {}),
    ("qvhighlights/highlight_val_release.jsonl", {}, 1519, 1550, {}),
]


@pytest.fixture
def real(shared):
    return lambda name, **how: read_dataset(shared / "datasets/annotations" / name, name.partition("/")[0], **how)


@pytest.mark.parametrize(("name", "how", "videos", "queries", "quirks"), REAL_FILES)
def test_a_real_file_has_its_known_counts(name, how, videos, queries, quirks, real):
    dataset = real(name, **how)
    assert (len(dataset.videos), len(dataset.rows)) == (videos, queries)
    assert sum(len(sample.targets) for sample in dataset.samples) == queries
    assert quirks.items() <= count_quirks(dataset).items()


@pytest.mark.parametrize(
    ("name", "pairs", "moments", "with_steps", "steps", "empty_steps"),
    [("train.json.gz", 1507, 865, 550, 4145, 15), ("val.json", 477, 193, 78, 606, 3)],
)
def test_hirest_has_moments_and_steps(name, pairs, moments, with_steps, steps, empty_steps, real):
    rows = real(f"hirest/all_data_{name}").rows
    assert (len(rows), sum(not row.target.withheld for row in rows)) == (pairs, moments)
    paragraphs = real(f"hirest/all_data_{name}", **AS_PARAGRAPHS)
    assert (len(paragraphs.samples), len(paragraphs.rows)) == (with_steps, steps)
    assert count_quirks(paragraphs)[ZERO] == empty_steps


def test_hirests_placeholder_test_labels_are_never_scored(real, run):
    dataset = real("hirest/all_data_test.json.gz")
    assert (len(dataset.rows), count_quirks(dataset)["queries with placeholder test labels"]) == (1391, 776)
    result = run("eval", dataset.path, "--format", "hirest")
    assert result.status == 2 and "placeholder" in result.err


def test_an_article_holds_its_absent_steps(real, run):
    dataset = real("htstep/annotations_excerpt.json")
    (counts,) = run("inspect", dataset.path, "--format", "htstep", "--json").rows
    assert (counts["samples"], counts["spans"], counts["absent"]) == (11, 70, 102 - 45)
    assert {sample.request.task for sample in dataset.samples} == {Task.ARTICLE}


def test_tempo_has_annotators_and_a_context(real):
    row = real("tempo_hl/tempoHL+didemo_test.json").rows[1]
    assert (row.target.category, row.target.context_query) == ("before", "kid shakes head no")
    assert row.target.votes == (Span(0, 5),) * 3 and row.target.context.start >= 5 and len(row.candidates) == 21


def test_paragraphs_are_asked_in_time_order_under_their_own_ids(real):
    sample = real("charades_cd/charades_test_iid.json", **AS_PARAGRAPHS).samples[0]
    assert sample.targets[0].id == "WXXYY#4"
    starts = [target.spans[0].start for target in sample.targets]
    assert starts == sorted(starts)


def test_yt_temporal_has_a_transcript_and_timed_sentences(real):
    (sample,) = real("yt_temporal/WAaKRUoY6Io.grover.json").samples
    assert len(sample.request.transcript) == 641
    assert sample.request.queries[0] == "Guys, this is a delicious sweet onion tomato sauce."
    assert sample.targets[0].spans[0].start == 0 and 2 < sample.targets[0].spans[0].end < 4


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        content = content if isinstance(content, bytes) else content.encode()
        (folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return folder / next(iter(files))


def summary(dataset):
    return [(row.target.id, row.query, [(span.start, span.end) for span in row.target.spans]) for row in dataset.rows]


def vitt_line(video, milliseconds, tag):
    return json.dumps({"id": video, "annotations": [{"timestamp": milliseconds, "tag": tag}]}) + "\n"


MADE_FILES = {
    "charades_sta": (
        {
            "a.txt.gz": "AB 1 40.5##a person ## sits.\r\n\r\n",
            "Charades_v1_test.csv": 'id,script,length\nAB,"a, b",30\n',
        },
        [("AB#0", "a person ## sits.", [(1, 40.5)])],
    ),
    "queryd": (
        {
            "raw_captions_combined_filtered-v2.pkl": pickle.dumps(
                {"video-a": [["a", "cat"]], "video-b": [["a", "dog"]]}
            ),
            "times_captions_combined_filtered-v2.pkl": pickle.dumps({"video-a": [[1, 2]], "video-b": [[3.5, 3.5]]}),
            "train_list.txt": "video-a\n",
            "test_list.txt": "video-b\n",
        },
        [("video-b#0", "a dog", [(3.5, 3.5)])],
    ),
    "vitt": (
        {"ViTT-annotations.json": vitt_line("a", 1500, "Intro") + vitt_line("a", 2000, "Opening")},
        [("a#0", "Intro", [(1.5, 1.5)]), ("a#1", "Opening", [(2, 2)])],
    ),
    "crosstask": (
        {
            "tasks_primary.txt": "7\nMake Tea\nhttp://example.org\n3\nboil water,add milk,stir\n\n",
            "videos.csv": "7,a_b,url\n7,c,url\n9,related,url\n",
            "videos_val.csv": "7,a_b,url\n",
            "annotations/7_a_b.csv": "1,2.5,4\n3,5,6\n3,8,9\n",
            "annotations/7_c.csv": "2,1,2\n",
        },
        [("a_b#0", "boil water", [(2.5, 4)]), ("a_b#1", "add milk", []), ("a_b#2", "stir", [(5, 6), (8, 9)])],
    ),
    "videocc": (
        {"video_cc_public.csv": 'a,0,1500000,sun, sea\nyoutube.com/watch?v=abcdefghijk,1e6,2e6,"a ""b"""\n'},
        [("a#0", "sun, sea", [(0, 1.5)]), ("abcdefghijk#0", 'a "b"', [(1, 2)])],
    ),
    "yt_temporal": ({"a.txt": "0.5\t2\tchop the onion\n"}, [("a#0", "chop the onion", [(0.5, 2)])]),
}


@pytest.mark.parametrize("name", MADE_FILES)
def test_a_file_in_the_documented_form(name, tmp_path):
    files, expected = MADE_FILES[name]
    assert summary(read_dataset(write(tmp_path, files), name)) == expected


def test_charades_lengths_come_from_the_table_beside_it(tmp_path):
    assert count_quirks(read_dataset(write(tmp_path, MADE_FILES["charades_sta"][0]), "charades_sta")) == {PAST_END: 1}


def test_each_vitt_annotator_makes_a_paragraph(tmp_path):
    assert len(read_dataset(write(tmp_path, MADE_FILES["vitt"][0]), "vitt").samples) == 2


def test_a_pickle_that_would_run_code_is_refused(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    files = MADE_FILES["queryd"][0] | {"times_captions_combined_filtered-v2.pkl": pickle.dumps(MakesAFolder())}
    with pytest.raises(InputError, match="only plain data"):
        read_dataset(write(tmp_path, files), "queryd")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("name", "files", "cause"),
    [
        ("charades_sta", {"a.txt": "AB 1 2##ok\nAB 1##no end\n"}, "a.txt, line 2: expected VIDEO START END"),
        ("charades_sta", {"a.txt": "AB 1 nan##no\n"}, "line 1: .*finite"),
        ("tacos", {"a.json": '{"v": {"duration": 3}}'}, '"v.fps": Field required'),
        ("activitynet_captions", {"a.json": '{"v": {"duration": 3, "sentences": ["a"], "timestamps": []}}'}, "0 times"),
        ("htstep", {"annotations.json": "{}"}, "needs taxonomy.csv beside it"),
        ("didemo", {"a.json": "[]"}, "has no labels"),
        ("dido", {"a.json": "[]"}, "unknown format"),
        (None, {"a.txt": "AB 1 2##ok\n"}, "name it with --format"),
    ],
)
def test_a_wrong_file_is_named_with_its_cause(name, files, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read_dataset(write(tmp_path, files), name)
