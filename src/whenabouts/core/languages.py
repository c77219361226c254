"""Languages, as files and people name them."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

_WITHOUT_SHORT_CODE = {"fil", "haw", "yue"}  # most words of three letters are some rare language's code
_SHORT_PLACES = {"latam", "latino", "usa"}
_USUAL_CODES = {"nb": "no", "cmn": "zh"}


@lru_cache(maxsize=1024)
def language_code(name: str | None) -> str | None:
    """`de` for de-AT, ger, deu, German or Deutsch. None for anything that is no language."""
    import langcodes

    for look_up in (langcodes.Language.get, langcodes.find) if name else ():
        with suppress(ValueError, LookupError):
            code = look_up(name or "").language or ""
            code = _USUAL_CODES.get(code, code)
            if (len(code) == 2 or code in _WITHOUT_SHORT_CODE) and langcodes.tag_is_valid(code):
                return code
    return None


def language_in(words: Sequence[str]) -> tuple[str | None, bool]:
    """The language that a name's words give, and whether they say nothing else but its place or its script."""
    codes = list(map(language_code, words))
    if len(words) > 1 and codes[-1] and language_code(" ".join(words)) == codes[-1]:  # Latin American Spanish
        return codes[-1], True
    first = next(iter(codes), None)  # in "en.hi", the second is "hearing impaired"
    return first, all(codes) or bool(first and _is_variety(first, words[1:]))


def _is_variety(code: str, words: Sequence[str]) -> bool:
    import langcodes

    name = " ".join(words)
    for kind in ("territory", "script"):
        with suppress(LookupError):
            return bool(langcodes.find_name(kind, name))
    is_short_name = name in _SHORT_PLACES or (len(name) in (2, 4) and langcodes.tag_is_valid(f"{code}-{name}"))
    return is_short_name or language_code(f"{name} {language_name(code)}") == code  # French (Canadian)


def language_name(code: str) -> str:
    import langcodes

    return langcodes.Language.get(code).language_name()
