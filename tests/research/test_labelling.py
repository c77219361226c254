import json
import re
from types import SimpleNamespace

import pytest
from filming import film, red_from_12_to_15
from mock_captioner import colours, describing
from mock_server import chatting
from starlette.responses import JSONResponse

from whenabouts import Answer, Moment, Request, Span, Task
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.search.refining.enriching import EnrichingGrounder
from whenabouts.search.refining.rewrites import fault, first_sentence
from whenabouts.search.refining.written_spans import read_span

SMALL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"


@pytest.fixture
def labels(video):
    rows = [
        ("a screen glows", [[12, 15]]),
        ("the screen glows", [[3, 3]]),
        ("a screen jumps", [[12, 15]]),
        ("a cat", []),
    ]
    lines = [json.dumps({"video": "b.mp4", "query": query, "spans": spans}) for query, spans in rows]
    lines.append(json.dumps({"video": "gone.mp4", "query": "it glows", "spans": [[0, 1]]}))
    (path := video.with_name("labels.jsonl")).write_text("\n".join(lines))
    return path


def label(run, labels, server, *options):
    out, models = (
        labels.parent / "made/out.jsonl",
        ("--captioner", server.name, "--verifier", f"second@{server.address}"),
    )
    result = run("label", labels, "--out", out, *models, "--json", *options)
    return result, out.exists() and read_dataset(out).rows


def test_the_pipeline_crops_verifies_retries_and_else_keeps_the_original(run, labels):
    with chatting(describing) as server:
        result, rows = label(run, labels, server)
        assert "--restart" in label(run, labels, server)[0].err
    enriched = ["A <b>red</b> red screen glows.", "A <b>blue</b> blue screen glows.", None, None, None]
    assert [row.target.enriched for row in rows] == enriched
    assert (rows[0].video, rows[0].query, rows[0].target.id) == ("../b.mp4", "a screen glows", "b.mp4#0")
    assert rows[0].target.labelled_by == "model-labelled: enriched by mock, questions by mock, verified by second"
    (tally,) = result.rows
    assert (tally["kept"], tally["not_kept"], sum(tally["skipped"].values())) == (2, {"adds an action": 1}, 2)
    assert sum("jumps" in one.prompt for one in server.requests) == 3
    assert not any("elephants" in one.prompt for one in server.requests)
    sheet = (labels.parent / "made/out.jsonl.html").read_text()
    assert "The verifier said no:" in sheet and "&lt;b&gt;red" in sheet and sheet.count("<img") == 9


def test_a_stopped_run_goes_on_where_it_was(run, labels):
    with chatting(lambda asked: JSONResponse({}, 404) if "jumps" in asked.prompt else describing(asked)) as server:
        stopped, rows = label(run, labels, server, "--concurrency", 1)
    assert (stopped.status, rows) == (2, False)
    (journal,) = labels.parent.glob("made/*.unfinished")
    journal.write_bytes(journal.read_bytes() + b'\n{"key": "b.mp4#2", "att')
    with chatting(describing) as server:
        result, _ = label(run, labels, server)
    assert result.rows[0]["kept"] == 2 and not journal.exists()
    assert all("jumps" in one.prompt for one in server.requests)


def test_the_variants_see_no_video_or_all_of_it(run, labels):
    with chatting(describing) as server:
        _, rows = label(run, labels, server, "--kind", "paraphrase", "--limit", 1)
        assert "plain screen" in rows[0].target.enriched and not server.requests[0].pictures
        label(run, labels, server, "--kind", "uncropped", "--limit", 1, "--restart")
    assert colours(server.requests[1]) == ["blue"] * 5 + ["red"] + ["blue"] * 2


def test_negative_steps_are_new_and_not_seen(run, labels):
    with chatting(describing) as server:
        result, rows = label(run, labels, server, "--kind", "negatives", "--limit", 3)
    assert result.rows[0]["not_kept"] == {"like another step": 1, "seen in the video": 1}
    assert {row.query for row in rows if not row.target.spans} == {"someone waves a flag.", "a dog barks."}
    assert {row.task for row in rows} == {Task.ARTICLE} and len(rows) == 5


def test_narration_about_the_picture_becomes_a_query(run, video):
    (narration := video.with_name("b.txt")).write_text("1\t4\tDo subscribe!\n12\t15\tNow look at this screen\n")
    with chatting(describing) as server:
        _, rows = label(
            run, narration, server, "--kind", "narration", "--format", "yt_temporal", "--videos", video.parent
        )
    assert [(row.query, row.target.spans) for row in rows] == [("A <b>red</b> red screen glows.", (Span(12, 15),))]


def test_real_models_label_a_real_video(run, sample, tmp_path):
    (tmp_path / "in.jsonl").write_text(
        json.dumps({"video": str(sample), "query": "a cup of coffee", "spans": [[4, 8]]})
    )
    options = "--captioner", SMALL, "--frames", 1, "--tries", 1, "--json"
    assert run("label", tmp_path / "in.jsonl", "--out", tmp_path / "out.jsonl", *options).rows[0]["tried"] == 1
    assert (tmp_path / "out.jsonl.html").read_text().count("coffee") > 1


@pytest.mark.parametrize(
    ("query", "rewrite", "why"),
    [
        ("person opens the door", "A man in a red shirt is opening a white door in a kitchen.", None),
        ("a woman drinks", "A woman wearing running shoes drinks water while sitting on a bench.", None),
        ("a woman talks", "A woman in a green dress speaks into a microphone.", None),
        ("a red car", "A shiny red car on a wet street.", None),
        ("person opens the door", "A man stands beside a white door.", "drops the action"),
        ("person opens the door", "A man opens a white door and walks into the hall.", "adds an action"),
        ("a person sits", "A woman sits on a sofa, eating an apple.", "adds an action"),
        ("a red car", "A quiet street at night.", "drops the subject"),
        ("person opens the door", "The person is opening a door.", "adds nothing"),
        ("a cat", "", "empty reply"),
    ],
)
def test_a_rewrite_keeps_the_action_and_adds_none(query, rewrite, why):
    assert fault(query, first_sentence(rewrite)) == why


@pytest.mark.parametrize(
    "reply",
    [
        "12.5 to 75 seconds",
        "The event happens in 12.5 - 75.0 seconds.",
        "From 12.5s\u201375s",
        "between 0:12.5 and 1:15",
        "00:00:12.500 --> 00:01:15.000",
        "[12.5, 75.0]",
        '```json\n{"start_time": "12.5", "end_time": 75}\n```',
        "It starts at **12.5** seconds and ends at 1 minute 15 seconds.",
        "<think>Perhaps 3 to 4.</think><answer><12.5 seconds> to <75.0 seconds></answer>",
    ],
)
def test_the_usual_ways_of_writing_a_span(reply):
    assert read_span(reply, 100) == Span(12.5, 75)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "It does not happen.",
        "At 12 seconds",
        "75 to 12",
        "90 to 500",
        "frames 3 to 5",
        "1, 2, 3, 4",
        "10 to 20%",
        "-5 to 3",
    ],
)
def test_what_is_no_span_is_never_made_one(reply):
    assert read_span(reply, 100) is None


def timing(asked):
    """Says when it sees red, and has no span for any other query."""
    times = [float(part["text"][1:].split()[0]) for part in asked.parts[:-1:2]]
    red = [time for time, colour in zip(times, colours(asked), strict=True) if colour == "red"]
    if "yes or no" in asked.prompt:
        return "yes"
    return f"{red[0]} to {red[-1]}" if red and re.search("a screen glows|a red screen", asked.prompt) else "Lovely!"


def test_a_served_model_grounds_from_timed_frames_and_its_failures_are_counted(run, labels, tmp_path):
    with chatting(timing) as server:
        (report,) = run("eval", labels, "--model", server.name, "--save", tmp_path / "run.jsonl", "--json").rows
    first, second, *_ = map(json.loads, (tmp_path / "run.jsonl").read_text().splitlines())
    assert first["spans"] == [pytest.approx([12, 15, 1], abs=0.5)]
    assert (second["spans"], second["unparsed"], report["unparsed_answers"]) == ([], "Lovely!", 3)
    assert "no span, counted as misses: 3" in run("eval", labels, "--predictions", tmp_path / "run.jsonl").out


def test_a_long_video_is_narrowed_to_windows(run, tmp_path):
    long = film(tmp_path / "long.mp4", lambda time: red_from_12_to_15(time - 200), range(600), rate=2)
    with chatting(timing) as server:
        (found,) = run("find", "a red screen", long, "--model", server.name, "--json").rows
    assert (found["start"], found["end"]) == pytest.approx((212, 215), abs=2)  # a frame every 2 s


class BlueFirst:
    def ground(self, video, request):
        return [Answer((Moment(Span(0, 5), 0.6), Moment(Span(12, 15), 0.5)))]


def test_enriching_keeps_the_first_of_two_near_ties_unless_the_check_is_clear():
    first, second = Moment(Span(0, 5), 0.6), Moment(Span(10, 15), 0.59)
    grounder = SimpleNamespace(ground=lambda video, request: [Answer((first, second))])
    video = SimpleNamespace(frames=lambda times, side: times)
    for rng, best in ((0.6, first), (0.9, second)):
        checks = iter([0.5, rng])
        model = SimpleNamespace(agree=lambda clip, question, checks=checks: next(checks), ask=lambda *asked: "")
        (answer,) = EnrichingGrounder(grounder, model).ground(video, Request(("a red screen",)))
        assert answer.moments[0].span == best.span


def test_enriching_lets_the_check_choose_and_raises_no_score(run, video):
    with chatting(describing) as server:
        asked = "find", "a red screen", video, "--model", "test_labelling:BlueFirst", "--enricher", server.name
        rows = run(*asked, "--json").rows
    assert [(row["start"], row["score"]) for row in rows] == [(12, 0.6), (0, 0.5)]
    assert [row["enriched"] for row in rows] == ["A <b>red</b> red screen glows.", None]
    with chatting(lambda asked: describing(asked).replace(" glows", " in a dark room")) as server:
        assert "red screen in a dark room" in run("find", "a red screen", video, "--enricher", server.name).out
