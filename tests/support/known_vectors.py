"""The tests encode the same few pictures and sentences many times, so their processes share the real vectors."""

import hashlib
import sqlite3
import threading
from contextlib import closing, contextmanager

import numpy as np
import pytest

from whenabouts.encoders.encoder import Encoder


class _Vectors:
    def __init__(self, database):
        self._database, self._lock = database, threading.Lock()
        self._run("PRAGMA synchronous = OFF")
        self._run("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector)")

    def of(self, encoder, given, contents, encode):
        """A test that names a runtime always runs it."""
        if encoder._asked_runtime != "auto":
            return list(encode(given))
        keys = [hashlib.sha256(encoder.id.encode() + content).digest() for content in contents]
        new = {key: one for key, one in zip(keys, given, strict=True) if not self._rows(key)}
        for key, vector in zip(new, encode(new.values()), strict=True):
            self._run("INSERT OR IGNORE INTO vectors VALUES (?, ?)", key, vector.astype(np.float32).tobytes())
        return [np.frombuffer(self._rows(key)[0][0], np.float32).copy() for key in keys]

    def _rows(self, key):
        return self._run("SELECT vector FROM vectors WHERE key = ?", key)

    def _run(self, statement, *values):
        with self._lock:
            return self._database.execute(statement, values).fetchall()


@contextmanager
def each_encoded_once(file):
    real_frames, real_sentence = Encoder.encode_frames, Encoder._encode_sentence

    def encode_frames(encoder, pictures):
        pictures = list(pictures)
        contents = (one.tobytes() for one in pictures)
        return iter(known.of(encoder, pictures, contents, lambda new: real_frames(encoder, new)))

    def encode_sentence(encoder, sentence):
        contents = [ascii(sentence).encode()]
        return known.of(encoder, [sentence], contents, lambda new: [real_sentence(encoder, one) for one in new])[0]

    database = sqlite3.connect(file, timeout=60, isolation_level=None, check_same_thread=False)
    with closing(database), pytest.MonkeyPatch.context() as patch:
        known = _Vectors(database)
        patch.setattr(Encoder, "encode_frames", encode_frames)
        patch.setattr(Encoder, "_encode_sentence", encode_sentence)
        yield
