"""Each time that something is in view of a fixed camera, with the chance that it is what a sentence describes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from whenabouts.core.odds import probability
from whenabouts.core.types import Box, Floats, Moment, Span
from whenabouts.encoders.encoder import Encoder
from whenabouts.sources.shots.camera import constants
from whenabouts.sources.shots.camera.description import Description
from whenabouts.sources.shots.camera.footage import Footage, Pictures
from whenabouts.sources.shots.timeline import Frames, Timeline, runs_of, smoothed_peak

_CLEAREST_FRAMES = 3  # which a span is scored by
_CLEAR_SUBJECT = 3.0  # log odds; more counts no more


@dataclass(frozen=True)
class Occurrence:
    span: Span
    regions: NDArray[np.intp]  # the one that fits best in each frame
    box: Box  # around all the places where it is seen
    measures: dict[str, float]

    @property
    def moment(self) -> Moment:
        return Moment(self.span, _score(self.measures), box=self.box)


class Evidence:
    """How well a description fits each region and each frame."""

    def __init__(self, footage: Footage, description: Description) -> None:
        self.footage, self.description = footage, description
        crops, scenes = footage.crop_of, footage.scene_of
        evidence, category = description.evidence(*footage.others), description.category_odds(*footage.others)
        self._crop_evidence, self._margins = evidence[crops], description.margin(*footage.others)[crops]
        # (regions,) What fits the whole sentence well has its subject too.
        self.subjects = np.maximum(category[crops], np.minimum(self._margins, 0))
        # A large region may share the crop of another frame, or be the gap that someone left. Its own frame knows.
        in_frames = description.category_odds(*footage.frames)
        is_large = footage.regions["area"] > constants.LARGE_REGION
        most = np.where(is_large, in_frames[footage.frame_of] + constants.CROP_LEAD, np.inf)
        self.subjects = np.minimum(self.subjects, most)
        wrong = constants.WRONG_SUBJECT * np.minimum(self.subjects, 0)
        self.fits = self.subjects if description.is_category else self._crop_evidence + wrong
        self._best = footage.best_of(self.fits)

        subject = np.append(self.subjects, -np.inf)[footage.best_of(self.subjects)]
        if footage.is_whole and description.category:  # it may be in a region that has no crop
            in_frame = in_frames - np.maximum(category[scenes] + constants.SCENE_LEAD, 0)
            subject = np.where(footage.is_fixed, np.maximum(subject, in_frame), subject)
        level = np.clip(subject.max() - constants.SUBJECT_DROP, constants.FAINTEST_SUBJECT, constants.SUBJECT_LEVEL)
        self.in_view = (subject - level).clip(-constants.MOST_AGAINST, constants.MOST_AGAINST)

        self._frame_evidence = description.evidence(*footage.frames)
        self._best_frame = self._frame_evidence.max()
        empty = np.minimum(evidence[scenes], np.quantile(self.fits, 0.1) if len(crops) else np.inf)
        best_crop = np.where(self._best >= 0, np.append(self.fits, 0)[self._best], empty)
        mixed = constants.FRAME_SHARE * self._frame_evidence + (1 - constants.FRAME_SHARE) * best_crop
        self.curve = self.in_view if description.is_category else mixed
        self._contrast = self.curve.max() - np.quantile(self.curve, 0.1) + 1

    def occurrences(self) -> list[Occurrence]:
        """In the order of time."""
        runs = _best_runs(self._above_level() * self.footage.lengths)
        runs = [(first, stop) for first, stop in runs if (self._best[first:stop] >= 0).any()]
        peaks = [smoothed_peak(self.curve[first:stop]) for first, stop in runs]
        highest = max(peaks, default=0)
        return [
            self.occurrence(run, self._best[slice(*run)][self._best[slice(*run)] >= 0], highest - peak)
            for run, peak in zip(runs, peaks, strict=True)
        ]

    def occurrence(self, frames: Frames, regions: NDArray[np.intp], shortfall: float) -> Occurrence:
        """`shortfall` is how many more logits the video's best occurrence has."""
        footage, description = self.footage, self.description
        clearness = self.fits[regions] + self._frame_evidence[footage.frame_of[regions]]
        top = regions[np.argsort(-clearness, kind="stable")[:_CLEAREST_FRAMES]]
        alike = regions[self.fits[regions] >= np.median(self.fits[regions]) - constants.ALIKE_LOGITS]
        if description.is_category:
            measures = _category_measures(self.subjects[regions])
        else:
            crop = footage.others.vectors[footage.crop_of[top]].mean(axis=0)
            frame, usual = footage.frames.vectors[footage.frame_of[top]].mean(axis=0), footage.usual_beside(*frames)
            whole, subject = description.over_all_rivals(np.stack([crop, frame]))
            measures = {
                "description": 1.0,
                "description among others": footage.searched.get("other scenes", 0),
                "crop evidence": self._crop_evidence[top].mean(),
                "crop margin": self._margins[top].mean(),
                "specificity": description.specificity(frame - usual),
                "crop over all rivals": whole[0],
                # Or a kitchen would answer for "a horse in the kitchen".
                "missing subject": min(subject.max() - constants.MISSING_MARGIN, 0),
                "over recoloured": description.over_recoloured(crop),
                "subject": min(self.subjects[top].mean(), 0),
                "shortfall": shortfall / self._contrast,
                "frame shortfall": self._best_frame - self._frame_evidence[footage.frame_of[top]].mean(),
            }
        return Occurrence(footage.span(*frames), regions, Box.around(footage.boxes[alike]), measures | footage.searched)

    def _above_level(self) -> Floats:
        comes_and_goes = np.average(self.in_view < 0, weights=self.footage.lengths) > constants.VISITS_GAP
        if self.description.is_category or (self.description.is_of_visits and comes_and_goes):
            return np.asarray(self.in_view)
        curve, may_be = self.curve, self.in_view > min(-1, self.in_view.max() - constants.SUBJECT_DROP)
        peak = (smoothed_peak(np.where(may_be, curve, curve.min())) + curve[may_be].max()) / 2
        usual = np.quantile(curve[self.footage.is_fixed], 0.2)
        above = curve - peak + max(constants.LEVEL_SHARE * (peak - usual), constants.LEAST_DROP)
        above = np.maximum(above, np.append(self._margins, -np.inf)[self._best] - constants.CLEAR_MARGIN)
        return np.asarray(np.where(may_be, above, np.minimum(above, self.in_view)).clip(-constants.MOST_AGAINST))


def category_in_frames(timeline: Timeline, description: Description, encoder: Encoder) -> Iterator[Moment]:
    """Where "a person" or the like is, in a video that has no regions."""
    odds = description.category_odds(*Pictures.of(timeline.vectors, encoder))
    for first, stop in _best_runs((odds - constants.SUBJECT_LEVEL).clip(-constants.MOST_AGAINST) * timeline.lengths):
        yield Moment(timeline.span(first, stop), _score(_category_measures(odds[first:stop])))


def surest_category() -> float:
    return _score(_category_measures(np.array([np.inf])))


def _category_measures(odds: Floats) -> dict[str, float]:
    return {"category": 1.0, "category odds": min(np.sort(odds)[-_CLEAREST_FRAMES:].mean(), _CLEAR_SUBJECT)}


def _score(measures: dict[str, float]) -> float:
    weights = constants.SCORE_WEIGHTS | constants.SEARCHED_WEIGHTS
    odds = sum(weights[name] * value for name, value in measures.items())
    return max(round(probability(odds), 6), 1e-6)


def _best_runs(gains: Floats) -> Sequence[Frames]:
    """The runs of positive gains. Two are one if the gap between them loses less than either gains, and little."""
    runs: list[Frames] = []
    worth = 0.0
    for first, stop in runs_of(gains > 0).tolist():
        gain = float(gains[first:stop].sum())
        if runs and (loss := -float(gains[runs[-1][1] : first].sum())) < min(constants.BRIDGED_GAP, worth, gain):
            runs[-1], worth = (runs[-1][0], stop), worth + gain - loss
        else:
            runs.append((first, stop))
            worth = gain
    return runs
