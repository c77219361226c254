"""Against hallucination: a text model turns a sentence into yes/no questions, and a second model answers them."""

import re

from whenabouts.core.types import Clip
from whenabouts.query.words import content_stems
from whenabouts.research.labelling.attempts import Attempt, LabellingModels
from whenabouts.search.refining.frame_sampling import IS_SHOWN

_WRITE_QUESTIONS = (
    "Write up to three short yes/no questions, one on each line, that check the details of a sentence about a picture."
    " If the sentence is true, the answer to each must be yes.\nSentence: {sentence}"
)
_QUESTION = re.compile(r"\b(?:Is|Are|Does|Do|Has|Have|Can|Was|Were)\b[^?\n.]+\?")
_MOST_QUESTIONS, _QUESTION_TOKENS = 3, 48
_ON_TOPIC = 0.75  # of a question's words must come from the sentence


def write_questions(models: LabellingModels, sentence: str) -> list[str]:
    """A small model's questions stray, so those are dropped. With none left, the sentence itself is asked."""
    reply = models.writer.ask(Clip(), _WRITE_QUESTIONS.format(sentence=sentence), _QUESTION_TOKENS, opening="Is")
    known = content_stems(sentence + " wearing picture scene shown visible")
    questions = [
        question
        for question in dict.fromkeys(_QUESTION.findall(reply))
        if (asked := content_stems(question)) and len(asked & known) >= _ON_TOPIC * len(asked)
    ]
    return questions[:_MOST_QUESTIONS] or [IS_SHOWN.format(query=sentence)]


def verify(models: LabellingModels, clip: Clip, sentence: str) -> Attempt:
    attempt = Attempt(sentence)
    for question in write_questions(models, sentence):
        probability = models.verifier.agree(clip, question)
        attempt.checks.append((question, probability))
        if probability is None or probability < models.pass_mark:
            attempt.fault = "the verifier gave no answer" if probability is None else "the verifier said no"
            break
    return attempt
