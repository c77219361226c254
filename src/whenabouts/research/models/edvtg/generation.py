"""Equations 1 and 2: the language model writes each query, enriched or not, and then the token for its times."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import torch
from torch import Tensor

from whenabouts.core.types import Span
from whenabouts.research.models.cpu_generation import kernels_for
from whenabouts.research.models.edvtg.network import Network
from whenabouts.research.models.edvtg.settings import EdVtgSettings
from whenabouts.research.models.edvtg.token_buffer import TokenBuffer
from whenabouts.research.models.edvtg.vocabulary import MAX_QUERY_TOKENS, Ids, New, Vocabulary

_MOST_ADDED = 48  # tokens; a model that rambles is stopped


@dataclass(frozen=True)
class Generated:
    """What was said of one query. `when` is h_int for the decoder, or a span that was written out."""

    text: Ids
    score: float
    when: Tensor | Span
    is_instant: bool = False


class ConstrainedGeneration:
    """Ours: greedy within the frame of an answer, so that N queries always give N answers, in order."""

    def __init__(
        self, network: Network, vocabulary: Vocabulary, settings: EdVtgSettings, buffer: TokenBuffer, may_enrich: bool
    ) -> None:
        self._network, self._vocabulary, self._settings, self._buffer = network, vocabulary, settings, buffer
        self._enriches = may_enrich and settings.enriches  # another model was only ever taught to repeat the query
        self._endings = vocabulary.occurs[0], vocabulary.never_occurs[0]
        self._stops = [*self._endings, *vocabulary.newline[-1:], *vocabulary.end]
        self._barred = [
            token for token in vocabulary.empty_words if settings.extends_query and token not in self._stops
        ]

    def answer(self, query: Ids, head_start: float) -> Generated:
        """`head_start` is added to the log odds that the query is present."""
        buffer, vocabulary = self._buffer, self._vocabulary
        begin = len(buffer)
        buffer.write(vocabulary.opening(True))  # whatever the odds, for a best guess
        text_begin = len(buffer)
        buffer.write(query)  # as a draft, since one step checks all of it and most answers begin with it
        is_drafted = self._enriches or not self._settings.presence_first
        logits = self._word_logits(buffer.states[text_begin - 1 :]) if is_drafted else None
        text = self._enriched(query, logits) if self._enriches and logits is not None else query
        buffer.write(vocabulary.occurs)
        when, is_instant = self._token() if self._settings.times == "decoder" else (self._times(), False)

        if logits is None or self._settings.presence_first:
            log_odds = self._network.presence(buffer.states[begin - 1]) + head_start
        else:
            log_odds = self._presence(query, logits)
        if log_odds < 0:  # later answers follow what the model would have said
            buffer.rewind(begin)
            buffer.write(vocabulary.answer(query, None))
        buffer.write(vocabulary.newline)
        return Generated(text, float(log_odds.sigmoid()), when, is_instant)

    def _presence(self, query: Ids, logits: Tensor) -> Tensor:
        """Its log odds, with no token for it. Only what is present gets enriched, so every enrichment counts for it."""
        occurs, never = self._endings
        if not self._enriches:
            return logits[-1, occurs].float() - logits[-1, never].float()
        absent = logits.float().log_softmax(dim=-1)[range(len(query) + 1), [*query, never]].sum()
        return (-absent.expm1()).log() - absent

    def _enriched(self, query: Ids, logits: Tensor) -> Ids:
        """Equation 1. The buffer ends with the query, and `logits` predict its tokens and the next."""
        buffer, begin = self._buffer, len(self._buffer) - len(query)
        agreed, token = self._departure(query, logits)
        text = list(query[:agreed])
        buffer.rewind(begin + agreed)
        while token not in self._stops and len(text) < min(len(query) + _MOST_ADDED, MAX_QUERY_TOKENS):
            text.append(token)
            buffer.write([token])
            (logits,) = self._word_logits(buffer.states[-1:])
            logits[self._barred] = -torch.inf
            token = int(logits.argmax())
        if token in self._stops and text:
            return tuple(text)
        buffer.rewind(begin)  # it said nothing, or did not come to an end
        buffer.write(query)
        return query

    def _departure(self, query: Ids, logits: Tensor) -> tuple[int, int]:
        """How many of the query's tokens are kept, and the token after them.

        The plain query is weighed against all enrichments together. Token by token it would meet only one of them,
        and win whenever their chance is split among several details.
        """
        plain, chances = [*query, self._endings[0]], logits.float().softmax(dim=-1)
        kept = chances[range(len(plain)), plain].cumprod(dim=0)
        if kept[-1] > 0.5:
            return len(query), plain[-1]
        if self._settings.extends_query:
            joining = self._vocabulary.joining_words
            return len(query), joining[int(chances[-1, joining].argmax())]
        at = int(kept.diff(prepend=kept.new_ones(1)).argmin())
        chances[at, plain[at]] = 0
        return at, int(chances[at].argmax())

    def _word_logits(self, states: Tensor) -> Tensor:
        with kernels_for(len(states)):
            logits: Tensor = self._network.language.head(states)
        return logits

    def _token(self) -> tuple[Tensor, bool]:
        buffer = self._buffer
        buffer.write([self._vocabulary.interval])
        logits = self._network.language.new_logits(buffer.states[-2])
        if is_instant := bool(logits[New.POINT] > logits[New.INT] + 1e-3):
            buffer.rewind(len(buffer) - 1)
            buffer.write([self._vocabulary.point])
        return buffer.states[-1], is_instant

    def _times(self) -> Span:
        buffer, vocabulary, symbols = self._buffer, self._vocabulary, []
        for index in range(2 * vocabulary.symbols_per_time):
            if index == vocabulary.symbols_per_time:
                buffer.write(vocabulary.between_times)
            logits = self._network.language.logits(buffer.states[-1])[list(vocabulary.time_symbols)]
            symbols.append(vocabulary.time_symbols[int(logits.argmax())])
            buffer.write(symbols[-1:])
        return vocabulary.read_span(symbols)


def generate_freely(
    network: Network, vocabulary: Vocabulary, buffer: TokenBuffer, queries: Sequence[Ids]
) -> list[Generated]:
    """As in the paper. A line with times scores 1; any other, or one that was never written, scores 0."""
    begin, reply = len(buffer), list[int]()
    while len(reply) < 2 * MAX_QUERY_TOKENS * len(queries):
        token = int(torch.argmax(network.language.logits(buffer.states[-1])))
        if (token,) == vocabulary.end:
            break
        reply.append(token)
        buffer.write([token])

    runs = groupby(enumerate(reply), lambda pair: pair[1] == vocabulary.newline[-1])
    lines = [list(line) for is_break, line in runs if not is_break]
    generated = [Generated(query, 0.0, Span(0, 1)) for query in queries]
    for index, line in enumerate(lines[: len(queries)]):
        ids = [token for _, token in line]
        end = max((at for at, token in enumerate(ids) if token == vocabulary.occurs[0]), default=len(ids))
        text, wanted = tuple(ids[len(vocabulary.opening(True)) : end]), 2 * vocabulary.symbols_per_time
        if network.decoder and ids[-1] in (vocabulary.interval, vocabulary.point):
            generated[index] = Generated(text, 1.0, buffer.states[begin + line[-1][0]], ids[-1] == vocabulary.point)
        elif len(symbols := [token for token in ids[end:] if token in vocabulary.time_symbols]) == wanted:
            generated[index] = Generated(text, 1.0, vocabulary.read_span(symbols))
    return generated
