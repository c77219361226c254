"""Sentences that differ from a query in one word. What is really in a picture fits it better than they do."""

from whenabouts.query.subjects import head_noun
from whenabouts.query.words import is_content

_COLOURS = "red blue green yellow white black grey brown".split()
_SHADES = {"gray": "grey", "silver": "grey", "maroon": "red", "navy": "blue", "dark": "black", "light": "white"}
_RARE_COLOURS = "orange purple pink".split()
_MOST_SHORTENED = 6  # each takes a run of the encoder


def shortened(sentence: str) -> list[str]:
    """Each without one of the words that describe its subject."""
    words, head = sentence.split(), head_noun(sentence)
    places = [at for at, word in enumerate(words) if is_content(word.lower()) and word.lower().strip(".,") != head]
    return [" ".join(words[:at] + words[at + 1 :]) for at in places[:_MOST_SHORTENED] if len(words) > 1]


def recoloured(sentence: str) -> list[str]:
    """With each other colour in place of the first that it names."""
    words = sentence.lower().split()
    for at, word in enumerate(words):
        if word in (*_COLOURS, *_SHADES, *_RARE_COLOURS) and (word != "light" or words[at + 1 :]):
            named = {_SHADES.get(one, one) for one in words}
            return [" ".join([*words[:at], colour, *words[at + 1 :]]) for colour in _COLOURS if colour not in named]
    return []
