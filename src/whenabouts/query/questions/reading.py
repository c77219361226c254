"""Takes a sentence apart: its period, its camera, what it asks, which of the times it wants, and its event."""

import re
from dataclasses import replace

from whenabouts.query.chains import LINK_WORD
from whenabouts.query.grammar import noun_phrase
from whenabouts.query.lexicon import is_a
from whenabouts.query.numbers import with_plain_lengths
from whenabouts.query.people import with_plain_people
from whenabouts.query.questions.cameras import take_camera
from whenabouts.query.questions.everyday import comes_and_goes, plain_event, splits
from whenabouts.query.questions.openings import Opening, is_surely_asked, read_opening
from whenabouts.query.questions.overviews import AT_ONCE, as_peak, as_unusual
from whenabouts.query.questions.periods import take_period
from whenabouts.query.questions.picks import Pick, take_pick
from whenabouts.query.questions.question import Ask, Footage, Question, Unanswered
from whenabouts.query.questions.unanswerable import unanswerable
from whenabouts.query.words import QUOTED

_FLAGS = re.IGNORECASE | re.VERBOSE
_FRONTED = re.compile(
    rf"""(?P<clause>(?:{LINK_WORD}|once|as\ soon\ as|when(?!\ (?:did|do|was|were|is|are|has|have))).+?),
    \ (?P<rest>.+?)\??""",
    _FLAGS,
)
_LINKS = {
    "before": r"prior\ to",
    "after": r"once(?=\ \w+\ \w)|as\ soon\ as|since(?=\ \w+\ \w)",
    "while": r"(?<!time\ )when|during|at\ the\ (?:same\ )?time\ (?:as|that|when)",
    "then": r"followed\ by",
}
# What is left of a question that the grammar could not turn into a statement.
_UNREAD = re.compile(
    r"(?:\b(?:did|does|do|how|which|whose|what)\ (?:the|an?|you|we|it|they|many|much)\b|\b\w*count\b).*", _FLAGS
)


def read_question(sentence: str, footage: Footage) -> Question:
    quotes = [one[0] for one in QUOTED.finditer(sentence)]
    numbers = iter(range(len(quotes)))
    masked = " ".join(QUOTED.sub(lambda _: f'"_{next(numbers)}"', sentence).split())
    question = _read(masked.translate({0x2019: "'", 0xFF1F: "?"}), footage)
    if question == Question(question.wording, question.wording):
        return Question(sentence, sentence)

    def unmasked(text: str) -> str:
        return re.sub(r'"_(\d+)"', lambda one: "".join(quotes[int(one[1]) :][:1]) or one[0], text)

    unanswered = tuple(one._replace(words=unmasked(one.words)) for one in question.unanswered)
    return replace(question, event=unmasked(question.event), wording=unmasked(question.wording), unanswered=unanswered)


def split_off_pick(event: str, of_nouns: bool, is_question: bool) -> tuple[str, Pick | None]:
    """That of its first clause. A later one has its own."""
    link = re.search(rf",? (?:(?:and|but|just|right|shortly) )*{LINK_WORD}", event, re.IGNORECASE)
    head, tail = (event[: link.start()], event[link.start() :]) if link else (event, "")
    head, pick = take_pick(head, of_nouns, is_question)
    return head + tail, pick


def _read(sentence: str, footage: Footage) -> Question:
    if not re.search(r"\w", sentence):
        return Question(sentence, sentence)
    is_sure = is_surely_asked(sentence)
    sentence = with_plain_lengths(sentence) if is_sure else sentence
    is_question = bool(_opening(take_period(sentence, True)[0], is_sure))
    wording, period = take_period(sentence, is_question)
    if period and not footage.has_dates and (period.may_describe or not is_question):
        wording, period = sentence, None
    wording, camera, camera_words = take_camera(wording, footage.cameras, is_question)
    question = Question(wording, wording, period=period, camera=camera, camera_words=camera_words)
    opening = _opening(wording, is_sure)
    overview = as_unusual(question, opening.event if opening else wording) or as_peak(question)
    if overview and (opening or (footage.is_all_fixed and " " in wording)):
        return overview
    event = _with_plain_links(opening.event) if opening else wording
    event, pick = split_off_pick(event, bool(opening) or footage.is_all_fixed, bool(opening))
    question = replace(question, event=event, pick=pick)
    if opening:
        question = replace(question, ask=opening.ask, is_verb_plain=opening.is_verb_plain)
        question = replace(question, unanswered=(*opening.unanswered, *unanswerable(event, True)))
        if not question.unanswered and (rest := _UNREAD.search(plain_event(event))):
            question = replace(question, unanswered=(Unanswered(rest[0], "those words were not understood"),))
    elif footage.is_all_fixed:
        question = replace(question, unanswered=tuple(unanswerable(event, False)))
    question = replace(question, is_verb_plain=question.is_verb_plain or bool(pick))  # "the first to leave"
    return _with_counted(question) if question.ask is Ask.HOW_MANY else question


def _opening(sentence: str, is_sure: bool) -> Opening | None:
    """With "After the van left, who came in?" turned round."""
    if (fronted := _FRONTED.fullmatch(sentence)) and (opening := read_opening(fronted["rest"], is_sure=False)):
        return opening._replace(event=f"{opening.event} {fronted['clause'][0].lower()}{fronted['clause'][1:]}")
    return read_opening(sentence, is_sure)


def _with_plain_links(event: str) -> str:
    for plain, others in _LINKS.items():
        event = re.sub(rf"(?<=\S\ )(?:{others})(?=\ (?!(?:i|we)\b)\S)", plain, event, flags=_FLAGS)
    return event


def _with_counted(question: Question) -> Question:
    """Only what moves is followed, and so only that can be counted."""
    event = AT_ONCE.sub(" at once", question.event)
    heads = [one for who, _ in splits(with_plain_people(event)) if (one := noun_phrase(who)) and not one.tail]
    mover = next((one.head for one in heads if comes_and_goes(one)), None)
    if mover or re.search(r"\b(?:were|was|been|got) \w+(?:ed|en|ft)\b", event):
        return replace(question, event=event, counted=mover or event.split()[0], is_verb_plain=True)
    if heads and is_a(heads[0].head, "deed", "sound") and not heads[0].is_solid:
        return replace(question, ask=Ask.HOW_MANY_TIMES)
    uncounted = Unanswered("how many", "only people, vehicles, animals and times are counted", "when were there", False)
    return replace(question, ask=Ask.WHEN, unanswered=(*question.unanswered, uncounted))
