"""A description or an example picture, made ready to be compared with frames."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.colours import recoloured
from whenabouts.query.parts import parts_of
from whenabouts.query.words import content_stems
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.rivals import Standing, ordinariness, standing_of, usual_text
from whenabouts.sources.shots.timeline import Timeline

FORMS = "word", "sentence", "picture"


@dataclass(frozen=True, eq=False)
class Sought:
    vectors: Floats  # (1 + parts, width): the whole, and then each part
    standings: tuple[Standing, ...]  # of each of those
    against: Floats  # (any, width): what it must be told from, such as itself in other colours
    ordinariness: float
    form: Floats  # its share in each of the FORMS
    offset: float = 0.0  # logits by which it fits any frame at all better than a text does

    @property
    def vector(self) -> Floats:
        return np.asarray(self.vectors[0])

    @property
    def is_picture(self) -> bool:
        return bool(self.form[FORMS.index("picture")])

    def curve(self, timeline: Timeline) -> Floats:
        return timeline.curve(self.vector) - self.offset


@lru_cache(maxsize=256)  # asked again for each video
def described(text: str, encoder: Encoder, against: tuple[str, ...] = ()) -> Sought:
    texts = text, *parts_of(text)
    if len(texts) == 1:  # in a longer description, a colour is a detail that the encoder often gets wrong
        against += tuple(recoloured(text))
    vectors, brevity = encoder.encode_text([*texts, *against]), 1 / max(len(content_stems(text)), 1)
    whole, *parts = (standing_of(vector, encoder, one) for vector, one in zip(vectors, texts, strict=False))
    # The bed is no rival of the dog that lies on it.
    standings = whole, *(one._replace(is_rival=one.is_rival & whole.is_rival) for one in parts)
    form = np.array([brevity, 1 - brevity, 0])
    return Sought(vectors[: len(texts)], standings, vectors[len(texts) :], ordinariness(vectors[0], encoder), form)


def pictured(vector: Floats, encoder: Encoder) -> Sought:
    scaled = constants.PICTURE_LOGITS / encoder.logit_scale * vector[None]
    standing = standing_of(vector + encoder.rivals.mean(axis=0), encoder)
    offset = constants.PICTURE_LOGITS * constants.UNRELATED_COSINE - float(vector @ usual_text(encoder))
    return Sought(scaled, (standing,), scaled[:0], 0.0, np.array([0.0, 0.0, 1.0]), offset)
