"""Fits the scorer of shots on `reels-train` and `activitynet`, and writes data/scorer.json.

python benchmarks/run.py fit-scorer SETS
"""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from support.common import PROJECT
from support.scorer_examples import KINDS, Example, Examples

from whenabouts.indexing.library import Library
from whenabouts.loading import load_encoder
from whenabouts.sources.shots.constants import LUCKY_SCENES
from whenabouts.sources.shots.scorer import KNEE, Scorer
from whenabouts.sources.shots.sought import FORMS
from whenabouts.store.store import Store

PENALTY = 1.0  # on the squares of the weights, once each measure has a spread of 1
# Of wrong spans, by the kind of query. These are few in the data, and are the mistakes that a user notices most.
WRONG_WEIGHTS = {"near miss": 2.0, "lookalike": 4.0, "nonsense": 4.0}
RANKING_WEIGHT = 8.0  # of putting a caption's own span first among those that it finds
MOST_BEND = 0.8
# In a small search, a word that is asked for is likelier to be there. How much likelier only follows from how the
# examples are drawn, and left free it gives a tiger 0.7 on a cat.
LEAST_WORD_SPREAD = -5.0
# More of these is never worse. That also keeps the fit from leaning on two measures that nearly cancel.
RISING = {"evidence", "rest of the clip", "margin", "wide margin", "kinds", "weakest part", "shared names"}
# Each form has no weight for these. With the levels, a word would ignore its rival words, and a tiger pass for a cat.
UNUSED = {
    "word": {"log scenes", "level", "span level", "kinship", "sameness", "shared names", "commonness"},
    "sentence": {"shared names", "commonness"},
    "picture": {"log scenes", "spread", "nonsense"},  # with the spread, a video of one scene would match any picture
}


class Fit:
    def __init__(self, examples: list[Example]) -> None:
        self.names, self.forms = list(examples[0].measures), np.array([one.sought.form for one in examples])
        values = np.array([[one.measures[name] for name in self.names] for one in examples])
        self.means, self.spreads = values.mean(axis=0), values.std(axis=0)
        self.means[(values.max(axis=0) == 0) | (self.spreads == 0)] = 0  # a measure that is 0 then needs no weight
        self.spreads[self.spreads == 0] = 1
        self.values, self.right = (values - self.means) / self.spreads, np.array([one.is_right for one in examples])
        self.crowding = np.array([one.searched.crowding for one in examples])
        self.counts = np.array([one.weight * (one.is_right or WRONG_WEIGHTS.get(one.kind, 1)) for one in examples])
        kinds = np.array([one.kind for one in examples])
        # A caption is labelled right for one clip, however many it is true of. Among many, that would hide them all.
        is_large = np.array([one.searched.scenes > LUCKY_SCENES for one in examples])
        self.is_trusted = ~(is_large & np.isin(kinds, ("caption", "near miss")))
        searches = np.unique([(id(one.sought), id(one.searched)) for one in examples], axis=0, return_inverse=True)[1]
        self.ranked = np.flatnonzero((kinds == "caption") & (np.bincount(searches, self.right)[searches] == 1))
        self.searches = searches[self.ranked]

    def loss(self, numbers: np.ndarray, counts: np.ndarray) -> tuple[float, np.ndarray]:
        """And its slope. `numbers` has each measure's weights, and then the bends."""
        table = numbers.reshape(-1, len(FORMS))
        total, bend = ((self.values @ table[:-1]) * self.forms).sum(axis=1), self.forms @ table[-1] * self.crowding
        odds = total - bend * (past := np.maximum(total - KNEE, 0))
        errors = counts * (expit(odds) - self.right)
        per_total = errors * (1 - bend * (past > 0))

        shares, is_first = np.exp(total[self.ranked].clip(-40, 40)), self.right[self.ranked]
        shares /= np.bincount(self.searches, shares)[self.searches]
        per_total[self.ranked] += RANKING_WEIGHT * (shares - is_first)

        misfit = counts @ (np.logaddexp(0, odds) - self.right * odds) - RANKING_WEIGHT * np.log(shares[is_first]).sum()
        slopes = self.values.T @ (per_total[:, None] * self.forms), -(errors * past * self.crowding) @ self.forms
        return misfit + PENALTY * numbers @ numbers, np.vstack(slopes).ravel() + 2 * PENALTY * numbers

    def scorer(self) -> Scorer:
        """The weights come from the trusted examples, and then the bends from all."""
        bends = [(0, MOST_BEND if form == "sentence" else 0) for form in FORMS]  # only there is a twin labelled wrong
        free = [
            (0, 0) if name in UNUSED[form] else (0 if name in RISING else None, None)
            for name in self.names
            for form in FORMS
        ]
        spread = self.names.index("spread")
        free[spread * len(FORMS) + FORMS.index("word")] = LEAST_WORD_SPREAD * self.spreads[spread], 0
        trusted = self.counts * self.is_trusted
        numbers = minimize(self.loss, np.zeros(len(free + bends)), (trusted,), jac=True, bounds=free + bends).x
        fixed = [(one, one) for one in numbers[: len(free)]]
        table = minimize(self.loss, numbers, (self.counts,), jac=True, bounds=fixed + bends).x.reshape(-1, len(FORMS))
        weights = table[:-1] / self.spreads[:, None]
        weights[self.names.index("bias")] -= self.means @ weights
        return Scorer(dict(zip(self.names, weights.round(4).tolist(), strict=True)), table[-1].round(4).tolist())


def save(scorer: Scorer) -> None:
    rows = ",\n".join(f"    {json.dumps(name)}: {weights}" for name, weights in scorer.weights.items())
    text = f'{{\n  "weights": {{\n{rows}\n  }},\n  "bend": {scorer.bend}\n}}\n'
    (PROJECT / "src/whenabouts/data/scorer.json").write_text(text)
    print(text)


def main(sets: Path) -> None:
    encoder = load_encoder()
    examples = list(Examples(sets, Library(Store(), encoder), encoder))
    print({kind: sum(one.kind == kind for one in examples) for kind in KINDS})
    save(Fit(examples).scorer())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
