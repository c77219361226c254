"""Languages, as files and people name them."""

from contextlib import suppress
from functools import lru_cache

_WITHOUT_SHORT_CODE = {"fil", "haw", "yue"}  # most words of three letters are some rare language's code
_USUAL_CODES = {"nb": "no", "cmn": "zh"}


@lru_cache(maxsize=1024)
def language_code(name: str | None) -> str | None:
    """`de` for de-AT, ger, deu, German or Deutsch. None for anything that is no language."""
    import langcodes

    if not name:
        return None
    with suppress(ValueError):
        code = langcodes.Language.get(name).language or ""
        if len(code := _USUAL_CODES.get(code, code)) == 2 or code in _WITHOUT_SHORT_CODE:
            return code if langcodes.tag_is_valid(code) else None
    with suppress(LookupError):
        found = langcodes.find(name)  # it also takes a name that only begins with a language's
        if name.casefold() in (found.language_name().casefold(), found.autonym().casefold()):
            return _USUAL_CODES.get(found.language or "", found.language)
    return None


def language_name(code: str) -> str:
    import langcodes

    return langcodes.Language.get(code).language_name()
