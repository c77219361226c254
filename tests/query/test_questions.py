"""What a question asks, of when, of where, and what in it cannot be answered."""

from pathlib import Path

import pytest
from accuracy.question_wordings import FOOTAGE, reading
from hypothesis import given
from hypothesis import strategies as st

from whenabouts.query.parsing import parse_query
from whenabouts.query.questions.question import Footage


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("when is the dog most excited?", "when: the dog most excited"),
        ("someone pops in", ": appears a person"),
        ("how many female customers?", "how many: women"),
        ("how many of the visitors were men?", "how many: men"),
        ("did anyone spend 25s or more here?", "whether: a person 25-inf s"),
        ("was anyone here 16:58-16:59?", "whether: a person; 16:58-16:59"),
        ("who came in from 5pm onwards?", "who: appears a person; 17:00-24:00"),
        ("who came in?", "who: appears a person"),
        ("Has anybody been round?", "whether: a person"),
        ("how many folks showed up", "how many: appears a person"),
        ("how many came in?", "how many: appears a person"),
        ("did any blokes hang around for more than a minute?", "whether: men 60-inf s"),
        ("can you tell me if anybody popped in", "whether: appears a person"),
        ("when did somebody most recently enter", "when: last appears a person"),
        ("who was the last to leave?", "who: last disappears a person"),
        ("which visitor stayed longest?", "who: longest a person"),
        ("how long did it last?", "how long: anything"),
        ("how long was the room empty?", "how long: no a person"),
        ("which camera saw the most cars?", "busiest camera: cars"),
        ("what is the most people that were here at once?", "how many: a person at once"),
        ("anything weird going on today?", "unusual: anything; today"),
        ("who dropped in yesterday", "who: a person; yesterday"),
        ("how many people came in yesterday?", "how many: appears a person; yesterday"),
        ("anyone around between 2 and 4 last night?", "whether: a person; last night; 02:00-04:00"),
        ("any visitors after 5 on Mondays?", "whether: a person; 17:00-24:00; weekdays 0"),
        ("was there a fox after 11pm?", "whether: a fox; 23:00-06:00"),
        ("did anyone go into the garage at night?", "whether: appears a person; 18:00-06:00; camera garage"),
        ("a cat on the front door camera", ": a cat; camera front door"),
        ("After the van left, who came in?", "who: (appears a person after disappears the van)"),
        ("who was here when the dog barked?", "who: (a person while the dog barked)"),
        (
            "the van leaves after someone gets out, before the dog barks",
            ": ((disappears the van after appears a person) before the dog barks)",
        ),
        ("a cat after a dog after a bird", ": (a cat after (a dog after a bird))"),
        ("a cat after the second time a dog barks", ": (a cat after second a dog barks)"),
        ("a man waits until the van arrives", ": (a man still until appears the van)"),
        ("within five minutes of a bang, a man runs", ": (a man running near 0-300 s a bang)"),
        ("a cat between a door opening and a dog barking", ": (a cat between a door opening and a dog barking)"),
    ],
)
def test_a_question_is_read(text, expected):
    assert reading(text) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("did Dave come in?", "Dave"),
        ("did dave sit down", "dave"),
        ("when did Mrs Jones arrive?", "Mrs Jones"),
        ("is Dave's car there?", "Dave's"),
        ("when did my wife get home?", "my wife"),
        ("a stranger comes in", "a stranger"),
        ("suspicious person", "suspicious"),
        ("did anyone come while I was out?", "while I was out"),
        ("did anyone come in a second time?", "a second time"),
        ("did anyone come after closing time?", "after closing time"),
        ("what colour was the car?", "what colour"),
        ("how many chairs are there?", "how many"),
    ],
)
def test_what_cannot_be_answered_is_named(text, words):
    assert [one.words for one in parse_query(text, footage=FOOTAGE).question.unanswered] == [words]


@pytest.mark.parametrize(
    "text",
    [
        *["a city at night", "black friday", "yesterday", "the day after tomorrow", "count the eggs", "odd socks"],
        *["a man stands between a car and a tree", "a cat in the garage", "grandma blows out the candles"],
        *[
            "When he's done, he waves",
            "nobody around",
            "plumber arrives",
            "Dancer jumps",
            "first aid",
            "safety first",
            "a mountain peak",
            "motion",
            "the company",
            "funny",
        ],
        *["an important slide", "the second floor", "stir until smooth", 'a sign says "who came in last night?"'],
    ],
)
def test_a_description_asks_nothing(text):
    query = parse_query(text, footage=FOOTAGE)
    assert (query.event, query.temporal, query.question.is_asked, query.question.period) == (text, None, False, None)


def test_a_period_is_words_where_no_video_has_a_date():
    assert parse_query("a wedding in 2019").event == "a wedding in 2019"
    assert parse_query("a wedding in 2019", footage=Footage(has_dates=True)).event == "a wedding"
    assert parse_query("when does he sleep at night?").question.period is None


WORDS = """who when did how many long the last first time second anyone came in between and 5 5pm 25:61 yesterday
    within of minutes until after before , ? " camera garage most busiest Dave's while I on 0th half past 99"""


@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=10).map(" ".join))
def test_any_words_can_be_read(text):
    assert parse_query(text, footage=FOOTAGE).text == text


def test_the_wordings_that_the_grammar_was_written_with_are_read():
    lines = Path(__file__).with_name("questions.tsv").read_text().splitlines()
    assert [
        text for text, wanted in (one.split("\t") for one in lines) if reading(text) not in wanted.split(" | ")
    ] == []
