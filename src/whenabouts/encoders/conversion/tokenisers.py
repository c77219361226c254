"""Saves a model's tokeniser in a form that loads quickly, from whichever files it came with."""

import re
from pathlib import Path

import tokenizers
from sentencepiece import SentencePieceProcessor
from tokenizers import decoders, models, normalizers, pre_tokenizers, processors

from whenabouts.core.errors import ModelError
from whenabouts.encoders.manifest import TokenFormat
from whenabouts.encoders.model_settings import model_type, read_settings
from whenabouts.encoders.tokens import normalise

JSON_FILE, _PIECES_FILE = "tokenizer.json", "tokenizer.model"

_PROBES = ("a red car", "She's 42, isn't she? (Yes!)", "ein größerer café-tisch", "红色屏幕 🙂")
_CLIP_WORDS = r"'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"
_CLIP_START, _CLIP_END = "<|startoftext|>", "<|endoftext|>"


def save_text_tokeniser(source: Path, target: Path, limit: int, is_padded: bool) -> TokenFormat:
    """SentencePiece if it agrees: with SigLIP 2's 256,000 pieces, the JSON takes longer to load than a whole search."""
    settings = read_settings(source / "special_tokens_map.json") | read_settings(source / "tokenizer_config.json")
    pad = settings.get("pad_token") or "<pad>"
    pad = pad["content"] if isinstance(pad, dict) else pad
    whole = read_tokeniser(source)
    if whole:
        whole.no_padding()
        whole.no_truncation()
    for file in source.glob("*.model"):
        pieces = SentencePieceProcessor(model_proto=file.read_bytes())
        # Without the JSON, only SigLIP 2's is known to need nothing but its pieces.
        if _agree(pieces, whole) if whole else re.match("Gemma|Siglip2", settings.get("tokenizer_class", "")):
            (target / _PIECES_FILE).write_bytes(file.read_bytes())
            return TokenFormat(_PIECES_FILE, limit, pieces.piece_to_id(pad) if is_padded else None)
    if not whole:
        raise ModelError(f"it has no {JSON_FILE}")
    if is_padded and whole.token_to_id(pad) is None:
        raise ModelError("its tokenizer_config.json names no token for padding")
    whole.save(str(target / JSON_FILE), pretty=False)
    return TokenFormat(JSON_FILE, limit, whole.token_to_id(pad) if is_padded else None)


def read_tokeniser(source: Path) -> tokenizers.Tokenizer | None:
    """Fine-tuned models often come with only their vocabulary."""
    if (source / JSON_FILE).is_file():
        return tokenizers.Tokenizer.from_buffer((source / JSON_FILE).read_bytes())
    if (source / "vocab.txt").is_file():
        return tokenizers.Tokenizer.from_str(tokenizers.BertWordPieceTokenizer(str(source / "vocab.txt")).to_str())
    if (source / "vocab.json").is_file() and (source / "merges.txt").is_file():
        vocabulary = models.BPE.read_file(str(source / "vocab.json"), str(source / "merges.txt"))
        if model_type(source) == "whisper":
            return _whisper_tokeniser(models.BPE(*vocabulary), read_settings(source / "added_tokens.json"))
        return _clip_tokeniser(models.BPE(*vocabulary, end_of_word_suffix="</w>", unk_token=_CLIP_END))
    return None


def _agree(pieces: SentencePieceProcessor, whole: tokenizers.Tokenizer) -> bool:
    return all(pieces.encode(text, add_eos=True) == whole.encode(text).ids for text in map(normalise, _PROBES))


def _clip_tokeniser(model: models.BPE) -> tokenizers.Tokenizer:
    made = tokenizers.Tokenizer(model)
    made.normalizer = normalizers.NFC()
    words = pre_tokenizers.Split(tokenizers.Regex(_CLIP_WORDS), "removed", invert=True)
    made.pre_tokenizer = pre_tokenizers.Sequence([words, pre_tokenizers.ByteLevel(add_prefix_space=False)])
    ends = [(token, made.token_to_id(token)) for token in (_CLIP_START, _CLIP_END)]
    made.post_processor = processors.TemplateProcessing(f"{_CLIP_START} $A {_CLIP_END}", special_tokens=ends)
    return made


def _whisper_tokeniser(model: models.BPE, added: dict[str, int]) -> tokenizers.Tokenizer:
    made = tokenizers.Tokenizer(model)
    made.pre_tokenizer, made.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    made.add_special_tokens(["<|endoftext|>", *sorted(added, key=added.__getitem__)])
    return made
