"""The stages of a search, with sources of evidence whose moments are known."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whenabouts import Answer, Moment, Span
from whenabouts.combining.fusion import fuse
from whenabouts.core.protocols import Shortlist
from whenabouts.media.metadata.capture import Capture
from whenabouts.query.parsing import parse_query
from whenabouts.search.pipeline import Pipeline
from whenabouts.sources.bounds import Bounds
from whenabouts.sources.source import Source


class Listed(Source):
    """Has a list of moments for each video. It serves as the picture, as another source, and as a slow grounder."""

    name = "seen"

    def __init__(self, listed):
        self.listed, self.searched = listed, []

    def moments(self, video, query, region):
        self.searched.append(video.id)
        return self.listed[video.id]

    def ground(self, video, request):
        return [Answer(tuple(self.moments(video, None, None)))]

    def index(self, video, rebuild=False):
        pass

    def has(self, video):
        return True

    def bounds(self, query, videos, wanted=None):
        return Bounds(np.ones(len(videos)), lambda at: max((one.score for one in self.listed[at]), default=0))

    def among(self, videos):
        return self


def videos(count):
    facts = {"duration": 60, "offline": False, "is_quick": False, "capture": Capture(), "opening": None}
    facts |= {"has_objects": False}
    return [SimpleNamespace(id=at, path=Path(str(at)), record=SimpleNamespace(path=at), **facts) for at in range(count)]


def search(pipeline, count, top=10, min_score=0):
    found = pipeline.search(parse_query("it"), videos(count), top, min_score, pytest.fail).matches
    return [(int(one.video.name), one.span, one.score) for one in found]


def scoring(*scores):
    return Listed([[Moment(Span(0, 10), score)] for score in scores])


def test_the_surest_source_gives_the_ends_and_the_others_raise_its_score():
    seen, heard = [Moment(Span(0, 10), 0.8), Moment(Span(20, 30), 0.3)], [Moment(Span(2, 4), 0.6, words="a")]
    assert fuse([seen, heard]) == (Moment(Span(0, 10), 0.92, words="a"), seen[1])
    written = [Moment(Span(9, 12), 0.4), Moment(Span(25, 26), 0.1)]
    assert fuse([seen, heard, written]) == (Moment(Span(0, 10), 0.952, words="a"), seen[1])


def moments_from(scores):
    return sorted(
        (Moment(Span(10 * at, 10 * at + 9), score) for at, score in scores.items()), key=lambda one: -one.score
    )


moments = st.dictionaries(st.integers(0, 3), st.sampled_from([0.1, 0.3, 0.5, 0.8, 0.99]), max_size=3).map(moments_from)


@given(st.lists(st.tuples(moments, moments, moments), min_size=1, max_size=12), st.integers(1, 5), st.floats(0, 1))
def test_selection_finds_what_grounding_every_video_finds(by_video, top, min_score):
    first, *others = map(Listed, zip(*by_video, strict=True))
    everything = [(at, one.span, one.score) for at, sources in enumerate(by_video) for one in fuse(sources)]
    best = [one for one in sorted(everything, key=lambda one: -one[2])[:top] if one[2] >= min_score]
    assert search(Pipeline(first, others), len(by_video), top, min_score) == best


def test_only_the_videos_that_can_reach_the_top_are_grounded():
    picture = scoring(0.2, 0.9, 0.5, 0.9, 0.9)
    assert [video for video, *_ in search(Pipeline(picture), 5, top=2)] == picture.searched == [1, 3]


@pytest.mark.parametrize(("keeps_rest", "expected"), [(True, [2, 0, 1]), (False, [2, 1])])
def test_a_slow_grounder_refines_only_its_shortlist(keeps_rest, expected):
    slow = scoring(1, 0.1, 0.7)
    slow.shortlist = Shortlist(2, keeps_rest)
    assert [video for video, *_ in search(Pipeline(scoring(0.2, 0.9, 0.5), refiners=[slow]), 3)] == expected
    assert slow.searched == [1, 2]


def test_any_other_grounder_is_asked_about_every_video_of_a_small_library():
    picture, own = scoring(0.9, 0.1), scoring(0.2, 0.7)
    assert [video for video, *_ in search(Pipeline(picture, refiners=[own]), 2)] == [1, 0]
    assert picture.searched == []
