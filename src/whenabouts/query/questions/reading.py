"""Takes a sentence apart: its period, its camera, what it asks, which of the times it wants, and its event."""

import re
from dataclasses import replace

from whenabouts.query.grammar import noun_phrase
from whenabouts.query.lexicon import is_a, singular
from whenabouts.query.people import with_plain_people
from whenabouts.query.questions.everyday import ANYTHING, NOUN_EVENTS, plain_event, splits
from whenabouts.query.questions.openings import Opening, is_surely_asked, read_opening
from whenabouts.query.questions.periods import take_period
from whenabouts.query.questions.picks import Pick, take_pick
from whenabouts.query.questions.question import Ask, Footage, Question, Unanswered
from whenabouts.query.questions.unanswerable import unanswerable
from whenabouts.query.words import QUOTED, split_words

_FLAGS = re.IGNORECASE | re.VERBOSE
_LINK = r"(?:before|after|while|whilst|until|till|since|between|within|then)\b"
_FRONTED = re.compile(
    rf"(?P<clause>(?:{_LINK}|once|as\ soon\ as|when(?!\ (?:did|do|was|were|is|are|has|have))).+?),\ (?P<rest>.+?)\??",
    _FLAGS,
)
_LINKS = {
    "before": r"prior\ to",
    "after": r"once(?=\ \w+\ \w)|as\ soon\ as|since(?=\ \w+\ \w)",
    "while": r"(?<!time\ )when|during|at\ the\ (?:same\ )?time\ (?:as|that|when)",
    "then": r"followed\ by",
}
_PLACING = r"(?:^|\ )(?:on|in|at|from|by|to|into|near|outside)\ (?:(?:the|my|our)\ )?"
_NAMED_CAMERA = re.compile(
    rf"{_PLACING}(?:(?!(?:the|my|our|any|an?|this|that|front\ of|which|what)\b)"
    r"(?P<name>[\w-]+(?:\ [\w-]+)??)\ cam(?:era)?"
    r"|(?P<numbered>(?:cam(?:era)?|channel)\ ?\d+))\b",
    _FLAGS,
)
_BUSY = re.compile(
    r"""\b(?:the\ )?(?:(?P<least>quietest|calmest|emptiest|least\ (?:busy|crowded|active)|fewest
        |least(?!\ time|\ \w+\ \w+s\b))
    | busiest | gets?\ (?:busy|crowded) | most\ (?:busy|crowded|active) | peak | rush\ hour | max(?:imum)?
    | (?:highest|largest|biggest)(?=\ number) | (?<!at\ )most(?!\ time|\ recent))\b(?:\ number\ of)?""",
    _FLAGS,
)
_OF_A_PEAK = re.compile(
    r"""\b(?:what|which|when|was|were|is|are|did|do|does|had|has|have|saw|see|got|get(?!\ in)|it|its|at
    |in(?=\ the)|on|of|the|there|we|you|things
    |tell|me|show|us|time|hour|period|part|day|week|camera|minute|moment|\'s)s?\b|'s|[?.]""",
    _FLAGS,
)
# What is left of a question that the grammar could not turn into a statement.
_UNREAD = re.compile(
    r"(?:\b(?:did|does|do|how|which|whose|what)\ (?:the|an?|you|we|it|they|many|much)\b|\b\w*count\b).*", _FLAGS
)
_AT_ONCE = re.compile(r" (?:at once|at (?:the same|any one|one|a) time|together|simultaneously)\b", re.IGNORECASE)
_UNUSUAL = re.compile(
    r"""(?:(?:any|some)thing|what|any|all\ the|the)?\ ?(?:(?:that\ )?(?:is|was|looks?|looked|seems?|seemed)\ )?
    (?P<word>out\ of\ the\ ordinary|out\ of\ place|of\ (?:note|interest)|worth\ \w+(?:\ \w+)?
        |st(?:oo|an)d\ out|amiss|[\w-]+)
    (?:\ (?:activity|events?|things?|stuff|visits?))?
    (?:\ (?:that\ )?(?:happen\w*|going\ on|go\ on|to\ report|occur\w*))?""",
    _FLAGS,
)


def read_question(sentence: str, footage: Footage) -> Question:
    quotes = [one[0] for one in QUOTED.finditer(sentence)]
    numbers = iter(range(len(quotes)))
    masked = " ".join(QUOTED.sub(lambda _: f'"_{next(numbers)}"', sentence).split())
    question = _read(masked.translate({0x2019: "'", 0xFF1F: "?"}), footage)
    if question == Question(question.wording, question.wording):
        return Question(sentence, sentence)

    def unmasked(text: str) -> str:
        return re.sub(r'"_(\d+)"', lambda one: quotes[int(one[1])], text)

    unanswered = tuple(one._replace(words=unmasked(one.words)) for one in question.unanswered)
    return replace(question, event=unmasked(question.event), wording=unmasked(question.wording), unanswered=unanswered)


def split_off_pick(event: str, is_asked: bool) -> tuple[str, Pick | None]:
    """That of its first clause. A later one has its own."""
    link = re.search(rf",? (?:(?:and|but|just|right|shortly) )*{_LINK}", event, re.IGNORECASE)
    head, tail = (event[: link.start()], event[link.start() :]) if link else (event, "")
    head, pick = take_pick(head, is_asked)
    return head + tail, pick


def _read(sentence: str, footage: Footage) -> Question:
    if not re.search(r"\w", sentence):
        return Question(sentence, sentence)
    is_sure = is_surely_asked(sentence)
    is_question = bool(_opening(take_period(sentence, True)[0], is_sure))
    wording, period = take_period(sentence, is_question)
    if period and not footage.has_dates and (period.may_describe or not is_question):
        wording, period = sentence, None
    wording, camera, camera_words = _take_camera(wording, footage.cameras, is_question)
    question = Question(wording, wording, period=period, camera=camera, camera_words=camera_words)
    opening = _opening(wording, is_sure)
    if (opening or footage.is_all_fixed) and (special := _peak_or_unusual(question, opening)):
        return special
    event = _with_plain_links(opening.event) if opening else wording
    event, pick = split_off_pick(event, bool(opening) or footage.is_all_fixed)
    question = replace(question, event=event, pick=pick)
    if opening:
        question = replace(question, ask=opening.ask, is_verb_plain=opening.is_verb_plain)
        question = replace(question, unanswered=(*opening.unanswered, *unanswerable(event, True)))
        if not question.unanswered and (rest := _UNREAD.search(plain_event(event))):
            question = replace(question, unanswered=(Unanswered(rest[0], "those words were not understood"),))
    elif footage.is_all_fixed:
        question = replace(question, unanswered=tuple(unanswerable(event, False)))
    if pick:
        is_told = question.ask in (None, Ask.WHETHER) and not re.match(r"\W*(?:did|was|were|ha|is)", wording, _FLAGS)
        question = replace(question, ask=Ask.WHEN if is_told and opening else question.ask, is_verb_plain=True)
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


def _take_camera(sentence: str, cameras: tuple[str, ...], is_question: bool) -> tuple[str, str | None, str]:
    """A description names one only with the word "camera", since "on the porch" may be said of any video."""
    found, name = None, None
    for known in sorted(cameras, key=len, reverse=True):
        words = r"[\ _-]?".join(map(re.escape, split_words(known)))
        ending = rf"(?:\ cam(?:era)?\b|(?=$|[?.,]|\ {_LINK}))" if is_question else r"\ cam(?:era)?\b"
        if words and (found := re.search(rf"{_PLACING}(?:cam(?:era)?\ )?{words}{ending}", sentence, _FLAGS)):
            name = known
            break
        if (
            words
            and is_question
            and (found := re.search(rf"\b(?:the|my|our)\ {words}\ cam(?:era)?\b", sentence, _FLAGS))
        ):
            return f"{sentence[: found.start()]}the camera{sentence[found.end() :]}", known, found[0]
        subject = rf"\b(?:the|my|our)\ {words}(?=\ (?:the\ )?(?:\w+iest|quietest|most|least|empty|busy|used|occupied|in\ use)\b)"
        if words and is_question and (found := re.search(subject, sentence, _FLAGS)):
            return f"{sentence[: found.start()]}it{sentence[found.end() :]}", known, found[0]
    if not found and is_question and (found := _NAMED_CAMERA.search(sentence)):
        name = found["name"] or found["numbered"]
    if not found:
        return sentence, None, ""
    head = sentence[: found.start()]
    if re.match(r" into\b", found[0], re.IGNORECASE):  # whoever goes into it comes into its view
        head = re.sub(r"\b(?:go|goes|went|gone)$", "came", head) + " in"
    return f"{head}{sentence[found.end() :]}".strip(" ,"), name, found[0].strip()


def _peak_or_unusual(question: Question, opening: Opening | None) -> Question | None:
    wording = question.wording
    asked = re.sub(
        r"^(?:there|you \w+|what(?:'s| was| is)) |[?.]$", "", opening.event if opening else wording, flags=re.I
    )
    if re.fullmatch(r"(?:everything|all) (?:ok(?:ay)?|al(?:l )?right|fine|normal|well|quiet|as usual)", asked, re.I):
        return replace(question, ask=Ask.UNUSUAL, event=ANYTHING)
    for text in (asked, re.sub(r"^what(?:'s)? |\?$", "", wording, flags=re.IGNORECASE)):
        if match := _UNUSUAL.fullmatch(plain_event(text).replace("something", "anything")):
            word = match["word"].lower()
            if " " in word or word in ("amiss", "anomalies", "anomaly") or is_a(word, "unusual"):
                return replace(question, ask=Ask.UNUSUAL, event=ANYTHING)
    if not (busy := _BUSY.search(wording)) or re.search(r"\bat $", wording[: busy.start()]):
        return None
    rest = " ".join(_OF_A_PEAK.sub("", _AT_ONCE.sub("", f"{wording[: busy.start()]} {wording[busy.end() :]}")).split())
    subject = next((one for who, _ in splits(rest) if (one := noun_phrase(who)) and one.moves_itself), None)
    is_of_activity = not rest or re.search(
        "busiest|quietest|calmest|emptiest|crowded|busy|active|peak|rush", busy[0], re.I
    )
    if not (subject or is_of_activity or plain_event(rest) in NOUN_EVENTS.values()) or re.match("who", wording, re.I):
        return None
    event = rest if subject or not is_of_activity else ANYTHING
    if subject and (_AT_ONCE.search(wording) or "number" in busy[0].lower()):
        return replace(question, ask=Ask.HOW_MANY, event=f"{plain_event(event)} at once", counted=subject.head)
    unit = next((one for one in ("camera", "day") if re.search(rf"(?<!of )(?<!of the )\b{one}s?\b", wording, re.I)), "")
    unit = "time of day" if re.search(r"\b(?:of (?:the )?day|usually|typically)\b", wording, re.IGNORECASE) else unit
    ask, unanswered = Ask.QUIETEST if busy["least"] else Ask.BUSIEST, tuple(unanswerable(event, True))
    return replace(question, ask=ask, event=event, unit=unit, is_verb_plain=True, unanswered=unanswered)


def _with_counted(question: Question) -> Question:
    """Only what moves is followed, and so only that can be counted."""
    event = _AT_ONCE.sub(" at once", question.event)
    heads = [one for who, _ in splits(with_plain_people(event)) if (one := noun_phrase(who)) and not one.tail]
    mover = next((one.head for one in heads if one.moves_itself or singular(one.head) in NOUN_EVENTS), None)
    if mover or re.search(r"\b(?:were|was|been|got) \w+(?:ed|en|ft)\b", event):
        return replace(question, event=event, counted=mover or event.split()[0], is_verb_plain=True)
    if heads and is_a(heads[0].head, "deed", "sound") and not heads[0].is_solid:
        return replace(question, ask=Ask.HOW_MANY_TIMES)
    uncounted = Unanswered("how many", "only people, vehicles, animals and times are counted", "when were there", False)
    return replace(question, ask=Ask.WHEN, unanswered=(*question.unanswered, uncounted))
