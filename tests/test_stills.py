"""Pictures at given times, which own grounders and the report ask for."""

import pytest
from filming import remux

from whenabouts.media.stills import read_duration, read_stills


@pytest.mark.parametrize(("name", "shift"), [("a.mp4", 0), ("a.mkv", 0), ("a.ts", 100), ("a.h264", 0)])
def test_each_time_gives_the_picture_on_screen(name, shift, base, tmp_path):
    video = remux(base, tmp_path / name, shifts=(shift,))
    stills = read_stills(video, [14.9, 0, 12.05, 11.9, 15.2, 99, 14.9], longest_side=80)
    assert [bool(still[0, 0, 0] > 128) for still in stills] == [True, False, True, False, False, False, True]
    assert stills[0].shape == (60, 80, 3)
    assert read_duration(video) == pytest.approx(20, abs=0.1)
