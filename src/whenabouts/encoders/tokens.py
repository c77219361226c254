"""Tokenises as the model's own tokeniser does, without importing transformers."""

from collections.abc import Callable
from pathlib import Path

from whenabouts.encoders.manifest import TokenFormat


class Tokenizer:
    def __init__(self, folder: Path, form: TokenFormat) -> None:
        self._form = form
        self._split = _load(folder / form.file)

    def count(self, text: str) -> int:
        return len(self._split(normalise(text)))

    def ids(self, text: str) -> list[int]:
        """The model's input. Text past the limit is cut, keeping the end token."""
        ids, limit = self._split(normalise(text)), self._form.limit
        if len(ids) > limit:
            return ids[: limit - 1] + ids[-1:]
        return ids if self._form.pad_id is None else ids + [self._form.pad_id] * (limit - len(ids))


def normalise(text: str) -> str:
    """CLIP and SigLIP were both trained on lower case."""
    return " ".join(text.lower().split())


def _load(file: Path) -> Callable[[str], list[int]]:
    if file.suffix == ".model":
        from sentencepiece import SentencePieceProcessor

        pieces = SentencePieceProcessor(model_proto=file.read_bytes())
        return lambda text: pieces.encode(text, add_eos=True)

    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_buffer(file.read_bytes())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return lambda text: tokenizer.encode(text).ids
