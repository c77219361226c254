"""Languages, as files and people name them."""

from contextlib import suppress
from functools import lru_cache

_WITHOUT_SHORT_CODE = {"fil", "haw", "yue"}  # most words of three letters are some rare language's code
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


def language_name(code: str) -> str:
    import langcodes

    return langcodes.Language.get(code).language_name()
