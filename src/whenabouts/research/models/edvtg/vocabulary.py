"""Turns prompts and answers into token ids.

The new tokens are numbered after the language model's own and are unknown to its tokeniser, so no user's text can
spell one.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Any

from whenabouts.core.types import Request, Span
from whenabouts.research.models.edvtg import prompts
from whenabouts.research.models.edvtg.settings import EdVtgSettings

Ids = tuple[int, ...]

VIDEO = -1  # stands for all the video tokens
TIME_STEPS = 100  # for times as text or as tokens
MAX_QUERY_TOKENS = 96
_FRAME_TOKENS = 16  # at most, around each query in the prompt and its answer


class New(IntEnum):
    INT = 0
    POINT = 1
    PRESENT = 2
    ABSENT = 3
    FIRST_TIME = 4


def count_new_tokens(settings: EdVtgSettings) -> int:
    return New.FIRST_TIME + TIME_STEPS * (settings.times == "tokens")


class Vocabulary:
    def __init__(self, tokenizer: Any, size: int, settings: EdVtgSettings) -> None:
        """`size` is the number of rows in the language model's embedding."""
        self._tokenizer, self._settings, self.size = tokenizer, settings, size
        self._words = lru_cache(maxsize=1 << 16)(self._encode)
        self.interval, self.point = size + New.INT, size + New.POINT
        self.present, self.absent = size + New.PRESENT, size + New.ABSENT
        self.occurs, self.never_occurs = self._words(prompts.OCCURS), self._words(prompts.NEVER_OCCURS)
        self.joining_words, self.empty_words = (
            [self._words(word)[0] for word in words] for words in (prompts.JOINING_WORDS, prompts.EMPTY_WORDS)
        )
        self.newline, self.end = self._words("\n"), (tokenizer.eos_token_id,)

        # A time is two decimal digits, or one token of a hundred.
        digits = tuple(tokenizer.convert_tokens_to_ids(list("0123456789")))
        steps = tuple(range(size + New.FIRST_TIME, size + New.FIRST_TIME + TIME_STEPS))
        self.time_symbols: Ids = digits if settings.times == "text" else steps
        self.symbols_per_time = 2 if settings.times == "text" else 1
        self.between_times = self._words(" to") if settings.times == "text" else ()

        before, _, rest = settings.prompt.partition("{video}")
        self._template = [
            tuple(tokenizer.encode(part, add_special_tokens=False)) for part in (before, *rest.split("{instruction}"))
        ]

    def query(self, text: str) -> Ids:
        return self._words(" " + " ".join(text.split()).rstrip("."))[:MAX_QUERY_TOKENS]

    def text(self, ids: Sequence[int]) -> str:
        return str(self._tokenizer.decode([one for one in ids if one < self.size], skip_special_tokens=True)).strip()

    def groups(self, queries: Sequence[str]) -> Iterator[slice]:
        """Runs of queries whose prompt and answers keep to the limit on text, with a quarter left for the rest."""
        first, used = 0, 0
        for index, query in enumerate(queries):
            length = len(self.query(query))
            cost = length + (MAX_QUERY_TOKENS if self._settings.enriches else length) + _FRAME_TOKENS
            if used + cost > 0.75 * self._settings.max_text_tokens:
                yield slice(first, index)
                first, used = index, 0
            used += cost
        yield slice(first, len(queries))

    def prompt(self, request: Request, window: Span, wording: int = 0) -> Ids:
        before, between, after = self._template
        instruction = self._words(" " + prompts.INSTRUCTIONS[request.task][wording])
        queries = [one for query in request.queries for one in (*self.newline, *self.query(query))]
        return (*before, VIDEO, *between, *self._transcript(request, window), *instruction, *queries, *after)

    def opening(self, is_present: bool) -> Ids:
        flag = (self.present if is_present else self.absent,) if self._settings.presence_first else ()
        return (*flag, *self._words(prompts.OPENING))

    def answer(self, text: Ids, span: Span | None) -> Ids:
        """Equation 2. `span` is in fractions of the window, and None for a query that is not there."""
        if span is None:
            return (*self.opening(False), *text, *self.never_occurs)
        if self._settings.times == "decoder":
            return (*self.opening(True), *text, *self.occurs, self.interval if span.length else self.point)
        times = (*self._time(span.start), *self.between_times, *self._time(span.end))
        return (*self.opening(True), *text, *self.occurs, *times)

    def read_span(self, symbols: Sequence[int]) -> Span:
        """The inverse of the times in `answer`."""
        values = [self.time_symbols.index(symbol) for symbol in symbols]
        steps = [10 * values[0] + values[1], 10 * values[2] + values[3]] if self.symbols_per_time == 2 else values
        return Span(*sorted(step / (TIME_STEPS - 1) for step in steps))

    def _time(self, fraction: float) -> Ids:
        step = round(fraction * (TIME_STEPS - 1))
        return tuple(self.time_symbols[value] for value in (divmod(step, 10) if self.symbols_per_time == 2 else [step]))

    def _transcript(self, request: Request, window: Span) -> Ids:
        """Where it is too long, each line is cut short, so that the end of the video is not left out."""
        lines = [
            self._words(f" {max(0, line.span.start - window.start):.0f} {' '.join(line.text.split())}")
            for line in request.transcript
            if line.span.end >= window.start and line.span.start <= window.end
        ]
        if not lines or not self._settings.transcript or self._settings.blind:
            return ()
        room = self._settings.max_text_tokens // 4 - 64  # less the instruction and the template
        lines = lines[:: -(-len(lines) * _FRAME_TOKENS // room)]
        each = room // len(lines) - len(self.newline) if sum(map(len, lines)) + len(lines) > room else None
        generated = [one for line in lines for one in (*self.newline, *line[:each])]
        return (*self._words(" " + prompts.TRANSCRIPT_TITLE), *generated, *self.newline)

    def _encode(self, text: str) -> Ids:
        # After a word, since some tokenisers treat the start of a text specially.
        anchor, whole = (
            self._tokenizer.encode(one, add_special_tokens=False, split_special_tokens=True)
            for one in ("a", "a" + text)
        )
        return tuple(whole[len(anchor) :])
