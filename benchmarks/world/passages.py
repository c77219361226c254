"""What the world's language model is pre-trained on: repeating a list of sentences, with the details of those shown.

In place of a video, a passage begins with tokens that each blend the words of one sentence, in no order. Each also has
a number, and some answers give the least and the greatest of a sentence's. A real language model can read numbers too,
and one that cannot never learns to write a time.
"""

import random
import re
from functools import cache
from typing import NamedTuple

from whenabouts.core.types import Task
from whenabouts.research.models.edvtg import prompts
from world.scenes import ACTIONS, COLOURS, SHAPES, SIZES, Event, any_events

WORD = r"\n|\d|[A-Za-z]+|[^\w\s]"
FACTS = [*SHAPES, *ACTIONS, *COLOURS, *SIZES]
BLENDS, LINES = 16, 4
BLANK = "#"  # stands where ED-VTG will put a token of its own
END = "</s>"

_SHOWN, _ABSENT = 4, 2
_STRAYS = 0.1  # of answers say another sentence, so that the model heeds what it wrote


class InMind(NamedTuple):
    """What a token's state should tell."""

    sentence: str = ""
    is_shown: bool = False
    line: int | None = None
    numbers: tuple[float, float] = (0.5, 0.5)  # the least and the greatest, from 0 to 1

    def as_numbers(self) -> list[float]:
        lines = (float(self.line == at) for at in range(LINES))
        return [*facts(self.sentence), float(self.is_shown), *lines, *self.numbers]


class Passage(NamedTuple):
    blends: list[str]
    numbers: list[float]  # for each blend
    words: list[str]
    in_mind: list[InMind]  # for each word
    answers_from: int


def facts(sentence: str) -> list[float]:
    return [float(fact in sentence.split()) for fact in FACTS]


@cache
def words_of(text: str) -> list[str]:
    return re.findall(WORD, text)


def any_passage(rng: random.Random, task: Task) -> Passage:
    events = any_events(rng, _SHOWN + _ABSENT)
    shown = events[:_SHOWN]
    asked = rng.sample(events, 1 if task is Task.QUERY else LINES)
    if task is Task.PARAGRAPH:
        asked = rng.choices(shown, k=LINES)
    words, in_mind = [], []
    blends = _numbered_blends(rng, [event.detailed for event in shown])

    def write(text: str, thought: InMind) -> None:
        words.extend(words_of(text))
        in_mind.extend([thought] * len(words_of(text)))

    def recalled(event: Event, said: str, line: int) -> InMind:
        if event not in shown:
            return InMind(said, line=line)
        own = [number for sentence, number in blends if sentence == event.detailed]
        return InMind(event.detailed, True, line, (max(min(own) - 0.5 / BLENDS, 0), min(max(own) + 0.5 / BLENDS, 1)))

    def write_sentence(event: Event, said: str, line: int) -> None:
        *opening, last = said.split()
        for at, word in enumerate(opening):
            write(word, InMind(" ".join(opening[: at + 1]), line=line))
        write(last, recalled(event, said, line))

    queries = [event.detailed if rng.random() < 0.25 else event.vague for event in asked]
    write(f"\n{rng.choice(prompts.INSTRUCTIONS[task])}\n", InMind())
    for line, (event, query) in enumerate(zip(asked, queries, strict=True)):
        write_sentence(event, query, line)
        write("\n", recalled(asked[0], queries[0], 0))  # the list may end here

    answers_from, has_presence_token, has_digits = len(words), rng.random() < 0.5, rng.random() < 0.5
    for line, (event, query) in enumerate(zip(asked, queries, strict=True)):
        write("\n" * bool(line), recalled(event, query, line))
        write(BLANK * has_presence_token + prompts.OPENING, recalled(event, query, line))
        if rng.random() < _STRAYS:
            event = rng.choice(shown)
            query = event.detailed
        said = event.detailed if event in shown and rng.random() < 0.5 else query
        write_sentence(event, said, line)
        if event not in shown:
            write(prompts.NEVER_OCCURS, recalled(event, said, line))
            continue
        thought = recalled(event, said, line)
        digits = " to ".join(f"{round(99 * end):02}" for end in thought.numbers)
        write(f"{prompts.OCCURS} {digits if has_digits else BLANK * rng.choice([1, 1, 1, 2, 5])}", thought)
    # A model that had to learn this later would give up the last token's state for it.
    words.append(END)
    in_mind.append(InMind())

    return Passage([sentence for sentence, _ in blends], [number for _, number in blends], words, in_mind, answers_from)


def _numbered_blends(rng: random.Random, sentences: list[str]) -> list[tuple[str, float]]:
    """Those of one sentence have neighbouring numbers."""
    kinds = rng.sample([*sentences, ""], len(sentences) + 1)
    blends = sorted(sentences + rng.choices(kinds, k=BLENDS - len(sentences)), key=kinds.index)
    return rng.sample([(sentence, (at + rng.random()) / BLENDS) for at, sentence in enumerate(blends)], BLENDS)
