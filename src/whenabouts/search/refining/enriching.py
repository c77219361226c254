"""Enrich and detect with no training: look at the best candidates, say what is there, and ground that.

A rewrite describes the place that it was made from, so grounding it only confirms that place. The choice between
places is therefore made by asking whether each shows the *original* query.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from whenabouts.combining.nms import nms
from whenabouts.core.odds import log_odds
from whenabouts.core.protocols import Grounder, Shortlist, Video, VisionLanguageModel
from whenabouts.core.types import Answer, Clip, Moment, Request
from whenabouts.query.parsing import Query, queries_of
from whenabouts.search.refining.frame_sampling import IS_SHOWN, sample_clip
from whenabouts.search.refining.rewrites import ENRICH, SENTENCE_TOKENS, fault, first_sentence
from whenabouts.search.refining.validation import ask

_CANDIDATES = 3
_HOPELESS = 0.05  # a score below this is not worth a look
_CHECK_WEIGHT = 0.5  # of the check's log odds, beside the grounder's
_REACH = 1.5  # log odds: a candidate further behind the best is not checked
_MARGIN = 1.0  # log odds by which the check must prefer another span; less is noise among look-alike shots
_SAME_IOU = 0.7


@dataclass(frozen=True)
class _Checked:
    moment: Moment
    clip: Clip
    check: float  # log odds that it shows the query


class EnrichingGrounder:
    shortlist = Shortlist(videos=3, keeps_rest=True)

    def __init__(self, grounder: Grounder, model: VisionLanguageModel) -> None:
        self._grounder, self._model = grounder, model

    def ground(self, video: Video, request: Request) -> list[Answer]:
        answers = ask(self._grounder, video, request)
        return [
            replace(answer, moments=self._improved(video, query, answer.moments, bool(request.candidates)))
            for query, answer in zip(queries_of(request), answers, strict=True)
        ]

    def _improved(self, video: Video, query: Query, moments: Sequence[Moment], is_fixed: bool) -> tuple[Moment, ...]:
        # A still cannot show "before" or "after", so those stay as the grounder placed them.
        if not moments or moments[0].score < _HOPELESS or query.temporal:
            return tuple(moments)
        near = [one for one in moments[:_CANDIDATES] if log_odds(one.score) >= log_odds(moments[0].score) - _REACH]
        checked = [self._check(video, query.text, one) for one in near]
        first = checked[0]

        def combined_log_odds(one: _Checked) -> float:
            return log_odds(one.moment.score) + _CHECK_WEIGHT * (one.check + (_MARGIN if one is first else 0))

        checked.sort(key=combined_log_odds, reverse=True)
        ranked = [one.moment for one in checked] + list(moments[len(near) :])

        rewrite = first_sentence(self._model.ask(checked[0].clip, ENRICH.format(query=query.text), SENTENCE_TOKENS))
        if not fault(query.text, rewrite):
            best = ranked[0] if is_fixed else self._regrounded(video, query, rewrite, checked[0])
            ranked[0] = replace(best, enriched=rewrite)
        # The scores keep their ranks, so an absent event looks no more present than it did.
        rescored = [replace(one, score=old.score) for one, old in zip(ranked, moments, strict=True)]
        return tuple(rescored if is_fixed else nms(rescored))

    def _regrounded(self, video: Video, query: Query, rewrite: str, best: _Checked) -> Moment:
        (answer,) = ask(self._grounder, video, Request((rewrite,), literal=query.is_literal))
        for moment in answer.moments[:1]:
            is_new = moment.span.iou(best.moment.span) < _SAME_IOU
            if is_new and self._check(video, query.text, moment).check > best.check + _MARGIN:
                return moment
        return best.moment

    def _check(self, video: Video, query: str, moment: Moment) -> _Checked:
        clip = sample_clip(video, moment.span, frames=1)
        probability = self._model.agree(clip, IS_SHOWN.format(query=query))
        return _Checked(moment, clip, 0.0 if probability is None else log_odds(min(max(probability, 0.002), 0.998)))
