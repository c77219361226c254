"""The words of a text, reduced so that two texts can be compared."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer

DETERMINERS = frozenset("""a an the some this these those his her its their my our your each another several""".split())
PREPOSITIONS = frozenset(
    """about above across against along among around at behind below beside between by down for from in inside into
    near of off on onto out outside over through to toward towards under up with without""".split()
)
_FUNCTION_WORDS = frozenset(
    """and or but as if so that which who what when where how there here it he she they we i you him them us me is are
    was were be been being am do does did has have had will would can could s t not no very then while""".split()
)
# Thai, Lao, Japanese and Chinese have no spaces, so each character counts as a word.
_UNSPACED = r"[\u0e01-\u0e30\u0e32\u0e40-\u0e46\u0e81-\u0eb0\u0ec0-\u0ec6\u3040-\u30ff\u3400-\u9fff]"
_WORD = re.compile(rf"{_UNSPACED}|(?:(?!{_UNSPACED})[^\W_])+")
# The first mark follows no letter or digit, as it does in: a 27" screen and a 15" laptop.
QUOTED = re.compile(r'(?<![A-Za-z0-9])"([^"]+)"|[“„]([^“”]+)[”“]|«([^»]+)»|「([^」]+)」')
_ASCII_WORD = re.compile("[a-z0-9]+")


def split_words(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    if text.isascii():  # several times as quick, which shows in transcripts
        return _ASCII_WORD.findall(text.lower())
    plain = "".join(one for one in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(one))
    return _WORD.findall(plain)


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    return str(snowballstemmer.stemmer("english").stemWord(word))  # a stemmer keeps state, so threads share none


def stems_of(text: str) -> list[str]:
    return list(map(stem, split_words(text)))


def is_content(word: str) -> bool:
    return word not in DETERMINERS and word not in PREPOSITIONS and word not in _FUNCTION_WORDS


def content_stems(text: str) -> set[str]:
    return {stem(word) for word in split_words(text) if is_content(word)}
