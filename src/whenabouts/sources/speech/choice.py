"""What the user may choose about transcribing."""

from dataclasses import dataclass

from whenabouts.core.errors import InputError
from whenabouts.core.languages import language_code

DEFAULT_WHISPER = "openai/whisper-base"
WHISPER_SIZES = ("tiny", "base", "small", "medium", "large-v3", "large-v3-turbo")


@dataclass(frozen=True)
class Speech:
    """The settings for transcribing: `whisper` is a size, a hub name or a folder, and `language` a code, as "de"."""

    whisper: str | None = None
    language: str | None = None

    @property
    def language_code(self) -> str | None:
        """The language's code, or None if it is to be detected. An unknown one raises `InputError`."""
        if self.language and not language_code(self.language):
            raise InputError(f"there is no language {self.language!r}; give a code such as en or de")
        return language_code(self.language)

    @property
    def whisper_name(self) -> str:
        """The hub name or the folder of the Whisper model."""
        return f"openai/whisper-{self.whisper}" if self.whisper in WHISPER_SIZES else self.whisper or DEFAULT_WHISPER
