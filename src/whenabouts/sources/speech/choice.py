"""What the user may choose about transcribing."""

from dataclasses import dataclass

from whenabouts.core.errors import InputError
from whenabouts.core.languages import language_code

DEFAULT_WHISPER = "openai/whisper-base"
WHISPER_SIZES = ("tiny", "base", "small", "medium", "large-v3", "large-v3-turbo")


@dataclass(frozen=True)
class Speech:
    """How to get a transcript. `whisper` is a size, a hub name or a folder; `language` is a code such as "de"."""

    whisper: str | None = None
    language: str | None = None

    @property
    def language_code(self) -> str | None:
        if self.language and not language_code(self.language):
            raise InputError(f"there is no language {self.language!r}; give a code such as en or de")
        return language_code(self.language)

    @property
    def whisper_name(self) -> str:
        return f"openai/whisper-{self.whisper}" if self.whisper in WHISPER_SIZES else self.whisper or DEFAULT_WHISPER
