"""What an object does, from its speed, its direction and its shape. Each is a chance for every sighting."""

from functools import lru_cache

import numpy as np

from whenabouts.core import boxes as geometry
from whenabouts.core.types import Floats
from whenabouts.query.object_query import Doing, ObjectQuery, Side
from whenabouts.sources.objects.paths import NEARBY, Paths
from whenabouts.sources.objects.places import is_on_furniture
from whenabouts.sources.objects.watched import Watched

# In its own sizes a second. Walking is about 0.75 heights a second, and running 1.2 or more.
STILL, _RUNNING, _BOUNCING = 0.2, 1.0, 0.2
_SHARPNESS = 7.0  # log odds for a factor of e in speed
_GAITS = {Doing.WALKING: "a person walking", Doing.RUNNING: "a person running", Doing.JUMPING: "a person jumping"}
_UPRIGHT_TEXT = "a person standing"
_PATH_ODDS, _BRIEF_PATH_ODDS, _PER_GAIT_LOGIT = 5.0, 1.5, 1.0
_POSTURES = {
    Doing.STANDING: ("a person standing", "a person walking", "a person running"),
    Doing.SITTING: ("a person sitting on a chair", "a person sitting on a sofa"),
    Doing.LYING: ("a person lying down", "a person lying on the ground"),
    Doing.BENDING: ("a person bending down", "a person kneeling"),
}
# The log of its width over its height, and of its height over the tallest that it was nearby: means, and spreads.
_SHAPES = {
    Doing.STANDING: (-1.0, 0.45, 0.0, 0.14),
    Doing.SITTING: (-0.5, 0.4, -0.27, 0.2),
    Doing.LYING: (0.55, 0.55, -0.9, 0.5),
    Doing.BENDING: (-0.35, 0.4, -0.3, 0.22),
}
_CROP_WEIGHT = 0.8
_LEANINGS = {
    Doing.STANDING: 0.0,
    Doing.SITTING: 0.3,
    Doing.LYING: -1.0,
    Doing.BENDING: -1.2,
}  # against the encoder's own
_SEATED = 1.5  # log odds for sitting, on furniture
_TELLING_SIZES, _UPRIGHT = (0.05, 0.15), 4.0  # in heights of the picture; log odds of standing, if nothing tells
_PERSPECTIVE = 1.6  # for a camera at the height of a table; a higher one has less
_ON_THE_SPOT = 0.3


def chance_of(watched: Watched, query: ObjectQuery, is_being: bool) -> Floats:
    paths, doing = watched.paths, query.doing
    chances = _of_speed(paths, doing) if doing else np.ones(len(paths))
    if doing in _GAITS and is_being:
        chances = _with_crops(watched, doing, chances)
    if doing in _POSTURES:
        chances = chances * (postures(watched)[doing] if is_being else _of_a_thing(paths, doing))
    for side, sign in ((query.towards, 1), (query.away_from, -1)):
        chances = chances * (_heading(paths, side, sign) if side else 1)
    return np.asarray(chances)


def _with_crops(watched: Watched, gait: Doing, by_path: Floats) -> Floats:
    """A path tells little of someone who comes straight on, fills the picture, or is followed by the camera."""
    paths, fits = watched.paths, {one: watched.crops.fit(text) for one, text in _GAITS.items()}
    own = fits.pop(gait)
    leads = watched.of_crops(own - np.max([*fits.values(), watched.crops.fit(_UPRIGHT_TEXT)], axis=0), -1)
    most = _BRIEF_PATH_ODDS if paths.is_brief else _PATH_ODDS
    odds = np.log(by_path.clip(1e-6) / (1 - by_path).clip(1e-6)).clip(-most, most)
    odds += _PER_GAIT_LOGIT * (1 - most / (_PATH_ODDS + 1)) * paths.smoothed(leads)
    return np.asarray(1 / (1 + np.exp(-odds)))


@lru_cache(maxsize=1)  # a summary asks for each in turn
def postures(watched: Watched) -> dict[Doing, Floats]:
    paths = watched.paths
    shapes = np.log(paths.boxes[:, 2].clip(1e-3) * paths.aspect / paths.boxes[:, 3].clip(1e-3))
    heights = paths.boxes[:, 3].clip(1e-3)
    # Whoever has kept one height all along may have been sitting all along.
    has_changed = np.interp(np.log(paths.most(heights) * paths.most(1 / heights)), (0.1, 0.3), (0.2, 1))
    # What the picture's edge cuts off, or what is tiny, may have any shape.
    is_whole = geometry.margins(paths.boxes)[:, 1::2].min(axis=1) > geometry.AT_EDGE
    trust = np.where(is_whole, 1, 0.4) * np.interp(paths.nearby_most(paths.sizes), _TELLING_SIZES, (0, 1))
    odds = []
    for doing, (shape, shape_spread, drop, drop_spread) in _SHAPES.items():
        of_box = ((shapes - shape) / shape_spread) ** 2
        of_box += has_changed * ((_drops(paths) - drop) / drop_spread) ** 2
        in_crop = watched.of_crops(watched.crops.best_of(*_POSTURES[doing]))
        seated = _SEATED * is_on_furniture(watched) if doing is Doing.SITTING else 0
        odds.append(_CROP_WEIGHT * in_crop + _LEANINGS[doing] + seated - trust * np.minimum(of_box, 10) / 2)
    odds[0] += _UPRIGHT * (1 - np.interp(paths.sizes, _TELLING_SIZES, (0, 1))) + _UPRIGHT * ~watched.has_crop
    # Whoever comes in or leaves at the edge is only a head at first.
    is_passing_edge = (
        ~is_whole & ~(paths.goes_on & np.roll(paths.goes_on, 1)) & (paths.sizes < 0.6 * paths.nearby_most(paths.sizes))
    )
    odds[0] += 2 * _UPRIGHT * is_passing_edge
    odds[0] += _UPRIGHT / 2 * (not watched.classes)  # a blob has its shadow in it
    shares = np.exp(odds - np.max(odds, axis=0))
    return dict(zip(_SHAPES, shares / shares.sum(axis=0), strict=True))


def _drops(paths: Paths) -> Floats:
    """The log of its height over the most that it had nearby, less what being further away explains."""
    heights, feet = paths.boxes[:, 3].clip(1e-3), paths.boxes[:, 1] + paths.boxes[:, 3]
    drops = np.zeros(len(paths))
    for step in (paths.before, paths.after):
        other = np.arange(len(paths))
        for _ in range(NEARBY):
            other = step(other)
            further = _PERSPECTIVE * (feet[other] - feet).clip(0) / heights[other]
            drops = np.minimum(drops, np.log(heights / heights[other]) + further)
    return drops


def faster_than(speeds: Floats, limit: float) -> Floats:
    return np.asarray(1 / (1 + (limit / np.maximum(speeds, 1e-3)) ** _SHARPNESS))


def _of_speed(paths: Paths, doing: Doing) -> Floats:
    moves, travels = faster_than(paths.ground_speeds, STILL), np.where(paths.travels, 1, _ON_THE_SPOT)
    # The size of what is partly outside the picture is not known, and so neither is its speed.
    runs = faster_than(paths.speeds, _RUNNING) * np.where(paths.is_cut, 0.15, 1)
    bounce = np.nan_to_num(paths.sightings["bounce"].astype(float)) / paths.full_sizes
    across = np.abs(paths.velocities[:, 0]) * paths.aspect / paths.full_sizes
    jumps = faster_than(bounce, _BOUNCING / (2.5 if paths.is_brief else 1)) * (1 - faster_than(across, 2 * STILL))
    runs = np.maximum(runs, faster_than(bounce, _BOUNCING / 2) * paths.is_brief)
    match doing:
        case Doing.STILL:
            return np.asarray(np.minimum(1 - moves, np.maximum(paths.before(1 - moves), paths.after(1 - moves))))
        case Doing.STANDING | Doing.SITTING:
            return 1 - faster_than(paths.ground_speeds, (1 if doing is Doing.STANDING else 2.5) * STILL)
        case Doing.MOVING:
            return np.asarray(np.maximum(moves, paths.smoothed(moves)) * travels)
        case Doing.WALKING:
            return np.asarray(moves * (1 - runs) * (1 - jumps) * travels)
        case Doing.RUNNING:
            return np.asarray(runs)
        case Doing.JUMPING:
            return jumps
    return np.ones(len(paths))


def _of_a_thing(paths: Paths, doing: Doing) -> Floats:
    """A bag sits or lies wherever it rests, but a bottle lies only once it is wider than high."""
    is_flat = paths.boxes[:, 2] * paths.aspect > paths.boxes[:, 3]
    return np.asarray(np.where((is_flat & ~paths.is_cut) | (doing is not Doing.LYING), 1, 0.1))


def _heading(paths: Paths, side: Side, sign: int) -> Floats:
    steps = paths.smoothed(np.where(np.isnan(paths.steps), paths.velocities, paths.steps)) * (paths.aspect, 1)
    if side is Side.CAMERA:  # it looks down on the ground, so what is nearer is lower
        side = Side.BOTTOM
    along = steps[:, list(Side).index(side) % 2] * (-1 if side in (Side.LEFT, Side.TOP) else 1)
    return np.asarray(np.interp(sign * along / (np.hypot(*steps.T) + 1e-6), (0.3, 0.7), (0, 1)))
