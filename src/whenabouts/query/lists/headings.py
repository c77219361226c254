"""What a heading says of the lines under it, in recipes, manuals and agendas."""

import re
from enum import Enum, auto

from whenabouts.query.words import split_words


class Topic(Enum):
    STEPS = auto()  # all the steps follow
    STAGE = auto()  # steps follow, and there may be others above
    SUPPLIES = auto()
    ASIDE = auto()  # notes, warnings, who attends


# English, and the two main headings of a recipe in German, French, Spanish, Italian, Portuguese, Dutch and Swedish.
# They are compared without case, accents or punctuation.
_HEADINGS = {
    Topic.STEPS: r"""(?:(?:the|cooking|recipe|assembly|installation|meeting|today\ s|step\ by\ step)\ )?
        (?:method|directions?|instructions?|steps|procedure|agenda(?:\ items)?) | step\ by\ step | what\ to\ do
        | running\ order | order\ of\ business | zubereitung | anleitung | tagesordnung | etapes | ordre\ du\ jour
        | preparacion | elaboracion | instrucciones | pasos | preparazione | procedimento | modo\ de\ (?:preparo|fazer)
        | bereiding(?:swijze)? | gor\ sa\ har""",
    Topic.STAGE: r"""preparation | assembly | installation | how\ to\b.* | to\ (?:make|assemble)\b.*
        | schedule | program(?:me)?""",
    Topic.SUPPLIES: r"""(?:(?:the|main|dry|wet|special|required|key)\ )?
        (?:ingredients?|equipment|tools|materials|supplies|parts|utensils|hardware)
        (?:\ (?:and\ )?(?:list|needed|required|included|equipment|tools|materials|parts)|\ for\ .*)?
        | (?:(?:what|things)\ )?you(?:\ ll|\ will)?\ need | shopping(?:\ list)? | (?:what\ s\ )?in\ the\ box
        | (?:package|box)\ contents | requirements | prerequisites | zutaten(?:\ fur\ .*)?
        | ingredient(?:es|i|en) | ingredienser""",
    Topic.ASIDE: r"""(?:(?:recipe|cook\ s|chef\ s|top|pro|important|safety)\ )?(?:notes?|tips?|warnings?|precautions)
        | tips\ (?:and\ )?tricks | caution | safety(?:\ (?:information|instructions))? | troubleshooting | warranty
        | specifications | nutrition(?:al)?(?:\ (?:facts|information|info))?(?:\ per\ .*)? | storage | variations
        | substitutions | faqs? | attendees | attending | participants | invitees | present | absent | apologies
        | references | sources?""",
}
_TOPICS = {topic: re.compile(pattern, re.VERBOSE) for topic, pattern in _HEADINGS.items()}
_LABELS = re.compile(
    r"""(?:(?:prep|preparation|cook|cooking|bake|baking|total|rest|resting|estimated|start|end)\ )?time (?:\ required)?
    | prep | total | serves | servings | yields? | makes | calories | difficulty | cuisine | course | author
    | date | when | where | location | venue | chair | facilitator | note\ taker | title | subject | purpose
    | nb | important | danger | notice | hint | next\ meeting""",
    re.VERBOSE,
)
# With no colon: "Serves 4", "Prep time 10 min".
_FACT = re.compile(
    r"(?:serves|servings|yields?|(?:prep|cook|cooking|total) time)\b\W*\d|makes \d+( \w+)?$", re.IGNORECASE
)
_LONGEST_HEADING = 80  # characters


def topic_of(heading: str) -> Topic | None:
    words = _words(heading)
    return next((topic for topic, pattern in _TOPICS.items() if pattern.fullmatch(words)), None)


def is_remark(line: str) -> bool:
    """A line that stands alone and is no step, such as "Tip: use cold butter" or "Date: 3 May"."""
    label, _, rest = line.partition(":")
    if not rest.strip("*_ "):
        return bool(_FACT.match(line.lstrip("*_")))
    return topic_of(label) in (Topic.SUPPLIES, Topic.ASIDE) or bool(_LABELS.fullmatch(_words(label)))


def _words(heading: str) -> str:
    return " ".join(split_words(re.sub(r"\(.*\)", "", heading))) if len(heading) <= _LONGEST_HEADING else ""
