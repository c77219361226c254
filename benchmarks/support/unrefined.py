"""The default grounder without boundary refinement. An ED-VTG model with `decoder.starting_span` starts from it."""

from whenabouts.sources.seen.grounder import SimilarityGrounder


class Unrefined(SimilarityGrounder):
    def __init__(self, encoder) -> None:
        super().__init__(encoder, refine=False)
