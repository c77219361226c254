"""Sentences that differ from a query in its colour. What is really in a picture fits it better than they do."""

_COLOURS = "red blue green yellow white black grey brown".split()
_SHADES = {"gray": "grey", "silver": "grey", "maroon": "red", "navy": "blue", "dark": "black", "light": "white"}
_RARE_COLOURS = "orange purple pink".split()


def recoloured(sentence: str) -> list[str]:
    """With each other colour in place of the first that it names."""
    words = sentence.lower().split()
    for at, word in enumerate(words):
        if word in (*_COLOURS, *_SHADES, *_RARE_COLOURS) and (word != "light" or words[at + 1 :]):
            named = {_SHADES.get(one, one) for one in words}
            return [" ".join([*words[:at], colour, *words[at + 1 :]]) for colour in _COLOURS if colour not in named]
    return []
