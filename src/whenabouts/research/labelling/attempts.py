"""The pipeline's three models, and the record of what they made of one label."""

from dataclasses import dataclass, field

from whenabouts.core.protocols import VisionLanguageModel


@dataclass(frozen=True)
class LabellingModels:
    captioner: VisionLanguageModel
    writer: VisionLanguageModel  # reads only text: it writes questions, paraphrases and negative steps
    verifier: VisionLanguageModel
    frames: int  # of a clip
    tries: int
    pass_mark: float  # the least chance of yes that the verifier may give a question


@dataclass
class Attempt:
    sentence: str
    fault: str | None = None
    checks: list[tuple[str, float | None]] = field(default_factory=list)  # each question, and the chance of yes


@dataclass
class Outcome:
    """For one label, or for one video's negative steps."""

    key: str
    attempts: list[Attempt] = field(default_factory=list)
    skipped: str | None = None  # why nothing was tried

    @property
    def kept(self) -> list[str]:
        return [attempt.sentence for attempt in self.attempts if not attempt.fault]
