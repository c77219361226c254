"""What the scorer is told of each sighting, for a description. Logits are the encoder's scaled cosines."""

import numpy as np

from whenabouts.core.types import Floats, unit
from whenabouts.query.colours import recoloured
from whenabouts.sources.objects.identity import sort_odds
from whenabouts.sources.objects.pictures import Pictures
from whenabouts.sources.objects.places import nearness
from whenabouts.sources.objects.subject import Subject
from whenabouts.sources.objects.watched import Watched
from whenabouts.sources.shots.measures import margins as rival_margins
from whenabouts.sources.shots.sought import described

Measures = dict[str, Floats | float]

_MOST_RIVALLED = 256
_NAMED = 0.3  # of the votes
CLEAR_SIZE = 0.2  # in heights of the picture
_CLEAR_SORT = 5.0  # log odds


def measures_of(watched: Watched, text: str, subject: Subject) -> Measures:
    paths, crops, encoder, of_crops = watched.paths, watched.crops, watched.encoder, watched.of_crops
    evidence, margin = of_crops((fit := crops.fit(text)) - crops.usual), crops.margin(text)
    peers = watched.has_crop & (watched.votes(watched.kinds_in(subject.category)) > _NAMED)
    peers = peers if peers.any() else watched.has_crop
    apart = unit(encoder.encode_query(text) - encoder.camera_background.mean(axis=0))
    measures: Measures = {
        "bias": 1.0,
        "no crop": ~watched.has_crop * 1.0,
        "margin": of_crops(margin),
        "rival margin": of_crops(_over_rivals(crops, text, margin)),
        # Its peers are as blurred as it is, and have the same ground behind them.
        "lead": (evidence - np.median(evidence[peers])) * watched.has_crop if peers.any() else 0.0,
        # The cosine of what sets its whole frame apart, and what sets the sentence apart.
        "specificity": 10 * (watched.frames_apart @ apart)[paths.frames],
        "size": np.log(np.minimum(paths.sizes / CLEAR_SIZE, 1)),
        "other sort": np.clip(sort_odds(watched, subject), -_CLEAR_SORT, 0),
    }
    if others := recoloured(text):
        own = of_crops(fit - np.max(list(map(crops.fit, others)), axis=0))
        measures |= {"has colour": 1.0, "colour": (own + paths.mean(own, watched.clearness)) / 2}
    if subject.companions:
        near = nearness(watched, watched.is_of(subject.companions), "with")
        measures |= {"has companion": 1.0, "companion": (paths.smoothed(near) + paths.mean(near)) / 2}
    return measures


def _over_rivals(crops: Pictures, text: str, margins: Floats) -> Floats:
    """The rivals that a shot has are many, so only the likeliest crops meet them. The rest fall as far behind."""
    best = np.argsort(-margins, kind="stable")[:_MOST_RIVALLED]
    own = rival_margins(crops.vectors[best], described(text, crops.encoder), crops.encoder)[0]
    guessed = margins + np.median(own - margins[best])
    guessed[best] = own
    return np.asarray(guessed)
