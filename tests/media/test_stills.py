"""Pictures at given times, which own grounders and the report ask for."""

import numpy as np
import pytest
from filming import remux
from odd_streams import Stream, colour_of

from whenabouts.core.types import Span
from whenabouts.media.cutting import write_reel
from whenabouts.media.shot_changes import nearest_shot_changes
from whenabouts.media.stills import read_duration, read_stills


@pytest.mark.parametrize(("name", "shift"), [("a.mp4", 0), ("a.mkv", 0), ("a.ts", 100), ("a.h264", 0)])
def test_each_time_gives_the_picture_on_screen(name, shift, base, tmp_path):
    video = remux(base, tmp_path / name, shifts=(shift,))
    stills = read_stills(video, [14.9, 0, 12.05, 11.9, 15.2, 99, 14.9], longest_side=80)
    assert [bool(still[0, 0, 0] > 128) for still in stills] == [True, False, True, False, False, False, True]
    assert stills[0].shape == (60, 80, 3)
    assert read_duration(video) == pytest.approx(20, abs=0.1)


@pytest.mark.parametrize(
    ("stream", "cut"),
    [
        (Stream(refreshes=True, group=50, changes=(14.1,)), 14.13),
        (Stream("libx265", marks="all", group=50, changes=(14.1,)), 14.13),
        (Stream("mpeg4", "mkv", marks="all", group=50, changes=(14.1,)), 14.13),
        (Stream(b_frames=3, edits=((0, 1), (2, 16)), changes=(14.1,)), 13.13),
    ],
    ids=["intra refresh", "no table of keyframes", "false keyframes", "a lossless cut"],
)
def test_stills_cuts_and_clips_are_right_where_a_seek_misleads(stream, cut, tmp_path):
    video = stream.write(tmp_path)
    before, after = read_stills(video, [cut - 0.2, cut + 0.2])
    (first,) = read_stills(video, [0])
    assert (colour_of(before), colour_of(after)) == (0, 1)
    assert np.abs(before.astype(int) - first).mean() < 5
    assert nearest_shot_changes(video, [cut], stream.rate) == {cut: pytest.approx(cut, abs=0.07)}
    write_reel(tmp_path / "clip.mp4", [(video, Span(cut - 1, cut + 1))])
    assert [colour_of(one) for one in read_stills(tmp_path / "clip.mp4", [0, 0.8, 1.2, 1.9])] == [0, 0, 1, 1]
