import json
from collections import Counter

import numpy as np
import pytest

from whenabouts import Answer, Moment, Span
from whenabouts.query.words import split_words
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.research.datasets.tempo import template_rows

LABELS = "video,query,start,end\nv.mp4,The dog jumps.,0,4\nv.mp4,it sits,5,9\nv.mp4,a far bird,20,25\nv.mp4,no cat,,\n"


def test_two_adjacent_moments_give_five_sentences(run, tmp_path):
    (tmp_path / "mine.csv").write_text(LABELS)
    command = "tempo", tmp_path / "mine.csv", "--out", tmp_path / "tempo.jsonl"
    assert run(*command).status == 0 and "--overwrite" in run(*command).err
    rows = read_dataset(tmp_path / "tempo.jsonl").rows
    jumps, sits = Span(0, 4), Span(5, 9)
    assert [(row.query, row.target.spans[0], row.target.context) for row in rows[4:8]] == [
        ("The dog jumps before it sits", jumps, sits),
        ("Before it sits, The dog jumps", jumps, sits),
        ("it sits after The dog jumps", sits, jumps),
        ("After The dog jumps, it sits", sits, jumps),
    ]
    assert [(row.query, row.target.spans) for row in rows[8:]] == [("The dog jumps then it sits", (Span(0, 9),))]
    (counts,) = run("temporal-words", tmp_path / "tempo.jsonl", "--json").rows
    assert [counts[word] for word in ("sentences", "before", "after", "then", "while")] == [9, 2, 2, 1, 0]
    assert "larger --gap" in run(*command, "--overwrite", "--gap", 0).err


def test_the_real_tempo_tl_file_is_made_again_from_its_plain_rows(shared):
    rows = read_dataset(next((shared / "datasets/annotations/tempo_tl").glob("*test*")), "tempo_tl").rows
    made = list(template_rows(rows))
    assert Counter(row.target.category for row in made) == {"before": 2 * 1137, "after": 2 * 1137, "then": 1137}

    def key(row):
        return row.video, tuple(split_words(row.query)), row.target.spans

    ours, theirs = set(map(key, made)), {key(row) for row in rows if row.target.context}
    assert len(ours & theirs) > 0.99 * max(len(ours), len(theirs))


class Scripted:
    """Right about the first video's context and moment, and about the second's only when told its context."""

    def ground(self, video, request):
        is_right = video.id == "a" or request.context
        if request.queries == ("a bird lands",):
            return [Answer((Moment(Span(4, 8) if is_right else Span(0, 1), 0.9),))]
        return [Answer((Moment(Span(0, 4), 0.9, Span(4, 8)) if is_right else Moment(Span(8, 9), 0.9, Span(4, 5)),))]


def test_the_analyses_equal_values_worked_out_by_hand(run, tmp_path):
    label = {"query": "a cat jumps before a bird lands", "spans": [[0, 4]], "context": [4, 8]}
    (tmp_path / "labels.jsonl").write_text("".join(json.dumps(label | {"video": name}) + "\n" for name in "ab"))
    for name in "ab":
        np.save(tmp_path / f"{name}.npy", np.eye(10))
    asked = "eval", tmp_path / "labels.jsonl", "--features", tmp_path, "--model", "test_tempo:Scripted", "--context"
    (report,) = run(*asked, "--json").rows
    sections = (
        "by_type",
        "context_from_sentence",
        "context_from_fragment",
        "context_given",
        "gain_where_context_found",
    )
    assert [report[f"metrics_{name}"]["before"]["mIoU"] for name in sections] == pytest.approx([50, 62.5, 50, 100, 50])
    assert "context given: before" in run(*asked).out
