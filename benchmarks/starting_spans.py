"""What ED-VTG starts from: the default grounder, with the ends of its spans left rough."""

from whenabouts.grounding.similarity import SimilarityGrounder


class StartingSpans(SimilarityGrounder):
    def __init__(self, encoder) -> None:
        super().__init__(encoder, refine=False)
