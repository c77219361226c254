"""What else a frame could be of: everyday words and sentences, which a query must fit it better than."""

from functools import cache

from whenabouts.encoders.background_sentences import background_sentences, data_lines


@cache
def rival_words() -> dict[str, str]:
    """Each with the broader words that are true of it, as "animal" is of "dog"."""
    groups = (line.split(":") for line in data_lines("rival_words.txt") if not line.startswith("#"))
    return {word.strip(): broader for broader, words in groups for word in words.split(",")}


@cache
def rival_texts() -> list[str]:
    """The words come first."""
    return [*rival_words(), *background_sentences(), *data_lines("rival_sentences.txt")]
