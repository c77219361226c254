"""A CLIP or SigLIP model, which puts frames and sentences in one space. Each half loads when first used."""

import io
import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from whenabouts.core.errors import GpuError, InputError, ModelError, StorageError
from whenabouts.core.files import short_hash, write_atomically
from whenabouts.core.types import Floats, Pixels, unit
from whenabouts.encoders.background_sentences import NONSENSE, background_sentences, camera_sentences
from whenabouts.encoders.checksums import DamagedModelError, check_intact, is_intact, save_checksum
from whenabouts.encoders.converted_models import add_weights, convert_again, has_weights, repair, repair_all
from whenabouts.encoders.manifest import MANIFEST, ORIGIN, FrameFormat, FrameWeights, Manifest, Origin
from whenabouts.encoders.rival_texts import default_rival_vectors, rival_texts
from whenabouts.encoders.runtimes import Runtime, cpu_runtime, extra_weights, gpu_runtime, parse_runtime
from whenabouts.encoders.tokens import Tokenizer

if TYPE_CHECKING:  # each runtime is slow to import, so it is imported where it is used
    from whenabouts.encoders.openvino_runtime import OpenVinoFrames, OpenVinoText
    from whenabouts.encoders.pytorch.frame_tower import TorchFrames

log = logging.getLogger(__name__)

T = TypeVar("T")

_SAME_MODEL_COSINE = 0.99


class Encoder:
    def __init__(self, name: str, folder: Path, runtime: str = Runtime.AUTO) -> None:
        self.name = name
        self._asked_runtime = parse_runtime(runtime)
        self._folder = folder
        for file in (folder / ORIGIN, folder / MANIFEST):
            if not is_intact(file):
                repair(name, file)
        self._manifest = Manifest.load(folder)
        self.id, self.width = Origin.load(folder).id, self._manifest.width
        self.logit_scale = self._manifest.logit_scale
        self._text_lock, self._frames_lock = threading.Lock(), threading.Lock()
        self._text: OpenVinoText | None = None
        self._frames: OpenVinoFrames | TorchFrames | None = None
        self._sentence_vector = lru_cache(maxsize=16384)(self._encode_sentence)
        self.encode_query = lru_cache(maxsize=1024)(self._encode_query)

    @cached_property
    def runtime(self) -> Runtime:
        is_chosen = self._asked_runtime is not Runtime.AUTO
        return self._asked_runtime if is_chosen else gpu_runtime() or cpu_runtime(self._manifest)

    @property
    def frame_format(self) -> FrameFormat:
        if self._manifest.frames is None:
            raise ModelError(f"{self.name} can encode only text here, so it needs precomputed features")
        return self._manifest.frames

    def encode_frames(self, pictures: Iterable[Pixels]) -> Iterator[Floats]:
        """A unit vector for each picture, in order. Pictures must be in `frame_format`."""
        return map(unit, self.load_frames().encode(pictures))

    def load_frames(self) -> "OpenVinoFrames | TorchFrames":
        with self._frames_lock:
            if not (self._frames and self._frames.is_current):
                self._frames = self._load_frames_or_fall_back()
            return self._frames

    def encode_text(self, sentences: Sequence[str]) -> Floats:
        """(sentences, width) unit vectors. A sentence past the token limit is cut short."""
        return np.stack([self._sentence_vector(sentence) for sentence in sentences])

    def reads_whole(self, sentence: str) -> bool:
        return self._tokenizer.count(sentence) <= self._manifest.tokens.limit

    def check_length(self, sentence: str) -> None:
        if not self.reads_whole(sentence):
            count, limit = self._tokenizer.count(sentence), self._manifest.tokens.limit
            raise InputError(f"the query is too long: {count} tokens, and {self.name} reads {limit}. Shorten it")

    def prepare_for_search(self) -> None:
        """Do now the one-time work that the first search would do."""
        _ = self.background, self.camera_background, self.rivals, self.nonsense

    def repair(self) -> None:
        """Read all of the converted model, and make again whatever is damaged, missing or for another processor."""
        from whenabouts.encoders import processor

        def is_for_here() -> bool:
            return Manifest.load(self._folder).processor == processor.kind()

        repair_all(self.name, self._folder)
        if not is_for_here():
            convert_again(self.name, self._folder, is_for_here, extra_weights(self._asked_runtime))
        self._manifest = Manifest.load(self._folder)
        self._text = self._load_text(thorough=False)
        for sentences in (background_sentences(), list(camera_sentences()), NONSENSE):
            self.kept_vectors(sentences)
        if self._manifest.frames:
            self.load_frames()

    @cached_property
    def background(self) -> Floats:
        """Vectors of sentences about all sorts of things: what a query is compared with."""
        return self.kept_vectors(background_sentences())

    @cached_property
    def camera_background(self) -> Floats:
        """Vectors of `camera_sentences`."""
        return self.kept_vectors(list(camera_sentences()))

    @cached_property
    def nonsense(self) -> Floats:
        return self.kept_vectors(NONSENSE)

    @cached_property
    def rivals(self) -> Floats:
        """Vectors of `rival_texts`."""
        given, shared = default_rival_vectors(), rival_texts().index(background_sentences()[0])
        is_same_model = given.shape[1] == self.width and given[shared] @ self.background[0] > _SAME_MODEL_COSINE
        return given if is_same_model else self.kept_vectors(rival_texts())

    def kept_vectors(self, sentences: Sequence[str]) -> Floats:
        """As `encode_text`, for a long list that never changes. Its vectors are kept on disk."""
        text = "".join(f"{sentence}\n" for sentence in sentences)
        path = self._folder / f"background-{short_hash(text)[:12]}.npy"
        if not is_intact(path):
            with self._text_lock:
                self._text = self._load_text(thorough=True)  # these vectors are kept
            content = io.BytesIO()
            np.save(content, self.encode_text(sentences))
            write_atomically(path, content.getvalue())
            save_checksum(path)
        return np.asarray(np.load(path))

    def _encode_query(self, event: str) -> Floats:
        """With a second wording. That evens out how high a sentence scores, but blurs where it peaks."""
        return unit(self.encode_text([event, f"a video of {event.rstrip('. ')}"]).sum(axis=0))

    def _encode_sentence(self, sentence: str) -> Floats:
        # Always alone, so that a vector never depends on what else was asked.
        with self._text_lock:
            ids = self._tokenizer.ids(sentence)
            if not (self._text and self._text.is_current):
                self._text = self._load_text(thorough=False)
            return unit(self._text.encode(ids))

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        self._repairing(lambda: check_intact(self._folder / self._manifest.tokens.file))
        return Tokenizer(self._folder, self._manifest.tokens)

    def _load_text(self, thorough: bool) -> "OpenVinoText":
        from whenabouts.encoders.openvino_runtime import OpenVinoText

        return self._repairing(lambda: OpenVinoText(self._folder, thorough))

    def _load_frames_or_fall_back(self) -> "OpenVinoFrames | TorchFrames":
        _ = self.frame_format  # which raises if there is no frame tower
        try:
            return self._load_frames()
        except GpuError as error:
            log.warning("frames are encoded on the CPU, because %s", error)
        self.runtime = cpu_runtime(self._manifest)
        return self._load_frames()

    def _load_frames(self) -> "OpenVinoFrames | TorchFrames":
        if self.runtime.weights is FrameWeights.TORCH:
            from whenabouts.encoders.pytorch.frame_tower import TorchFrames, check_device

            check_device(self.runtime)
            self._add_missing_weights()
            return self._repairing(lambda: TorchFrames(self._folder, self.runtime, self.frame_format.side))

        from whenabouts.encoders.openvino_runtime import OpenVinoFrames, check_intel_gpu

        if self.runtime is Runtime.INTEL_GPU:
            check_intel_gpu()
        self._add_missing_weights()
        return self._repairing(lambda: OpenVinoFrames(self._folder, self.runtime))

    def _add_missing_weights(self) -> None:
        try:
            if not has_weights(self._folder, self.runtime.weights):
                add_weights(self.name, self._folder, self.runtime.weights)
        except (ModelError, StorageError) as error:
            if self._asked_runtime is Runtime.AUTO and self.runtime.weights is FrameWeights.TORCH:
                raise GpuError(f"the model is not ready for the GPU: {error}") from error
            raise

    def _repairing(self, load: Callable[[], T]) -> T:
        try:
            return load()
        except DamagedModelError as error:
            repair(self.name, error.file)
        if Origin.load(self._folder).id != self.id:
            raise ModelError(f"{self.name} has changed since it was first converted; start again to use the new one")
        return load()
