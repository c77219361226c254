"""Queries whose answers among some clips are known from the clips' captions."""

import random
import string
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from support.reel_clips import Clip
from whenabouts.encoders.rival_texts import rival_words
from whenabouts.query.words import content_stems, is_content, split_words
from whenabouts.sources.shots.rivals import with_broader

RIGHT, DOUBTFUL, WRONG = 1, -1, 0
NAMED_SHARE = 0.25  # of a clip's captions
LEAST_AGREEMENT = 0.2  # of the clips that mention a word. Under this it is named in passing, and silence says little.
CAPTIONS_EACH, LOOKALIKES_EACH = 4, 6
ABSENT_WORDS, NONSENSE_WORDS = 150, 60
# What a caption would name if it were there, unlike a wall or a shirt.
COUNTABLE = {"animal", "vehicle", "instrument", "building", "weapon"}
STRIKING = COUNTABLE | {"food", "sport", "event", "landscape"}
SUBJECTS = STRIKING | {"cartoon", "game", "show", "cosmetics", "toy", "device", "music", "kitchenware"}
# Captions use these of the video or its sound, and not of what is seen.
UNSEEN = content_stems(
    """video clip scene footage show showing talking speaking explaining describing discussing giving doing making using
    going getting being something thing background picture image screen voice narrator song type different other"""
)


class Asked(NamedTuple):
    kind: str  # caption, near miss, keyword, lookalike, nonsense or picture
    text: str
    truth: np.ndarray  # (clips,) of RIGHT, DOUBTFUL and WRONG
    near: int = -1  # the clip that a near miss or a lookalike nearly describes
    example: tuple[int, int] | None = None  # a picture's clip, and its frame there


class Captioned:
    def __init__(self, clips: list[Clip]) -> None:
        self._clips, self._random = clips, random.Random(0)
        self._stems = [[with_broader(content_stems(one)) for one in clip.captions] for clip in clips]
        self._words = [set().union(*captions) for captions in self._stems]
        self._text = " ".join(caption for clip in clips for caption in clip.captions)
        self._striking = [word.lower() for word, names in rival_words().items() if STRIKING & set(names.split())]

    def truth(self, words: str) -> np.ndarray:
        stems, shares = content_stems(words), self._shares(words)
        is_mentioned = [stems <= words for words in self._words]
        return np.where(shares >= NAMED_SHARE, RIGHT, np.where(is_mentioned, DOUBTFUL, WRONG))

    def captions(self) -> list[Asked]:
        """Each is right for its own clip alone."""
        found = []
        for at, clip in enumerate(self._clips):
            for text in self._random.sample(clip.captions, min(CAPTIONS_EACH, len(clip.captions))):
                truth = np.full(len(self._clips), WRONG)
                truth[at] = RIGHT
                found.append(Asked("caption", text, truth))
        return found

    def near_misses(self, captions: list[Asked]) -> list[Asked]:
        """A short caption of each clip, with one thing swapped for another that the clip does not show."""
        found = {}
        for caption in sorted(captions, key=lambda one: len(one.text)):
            at, words = int(caption.truth.argmax()), caption.text.split()
            things = [place for place in range(1, len(words)) if words[place - 1] in ("a", "the")]
            things = [place for place in things if words[place] in rival_words()]
            if things and at not in found:
                truth = self.truth(other := self._random.choice(self._striking))
                words[self._random.choice(things)] = other
                if truth[at] == WRONG:
                    found[at] = Asked("near miss", " ".join(words), np.where(truth == WRONG, WRONG, DOUBTFUL), at)
        return list(found.values())

    def keywords(self) -> list[Asked]:
        """A word or two that captions agree on, things that are in none, and nonsense."""
        asked = [Asked("keyword", text, self.truth(text)) for text in self._agreed_words()]
        asked = [one for one in asked if np.mean(one.truth[one.truth != WRONG] == RIGHT) >= LEAST_AGREEMENT]
        absent = [one for one in self._random.sample(self._striking, len(self._striking)) if not self.truth(one).any()]
        asked += [Asked("keyword", self._worded(one), self.truth(one)) for one in absent[:ABSENT_WORDS]]
        for _ in range(NONSENSE_WORDS):
            lengths = self._random.choices(range(3, 10), k=self._random.choice((1, 1, 1, 2, 3, 5)))
            words = ("".join(self._random.choices(string.ascii_lowercase, k=length)) for length in lengths)
            asked.append(Asked("nonsense", " ".join(words), np.full(len(self._clips), WRONG)))
        return asked

    def lookalikes(self) -> list[Asked]:
        """For each thing that a clip is about, another of its sort that the clip does not show: a tiger for a cat."""
        found = []
        for word in filter(content_stems, self._striking):
            sort = rival_words().get(word)
            others = [
                other for other, names in rival_words().items() if sort and other != word and _is_akin(names, sort)
            ]
            for at in np.flatnonzero(self.truth(word) == RIGHT)[:LOOKALIKES_EACH] if others else ():
                if (truth := self.truth(other := self._random.choice(others).lower()))[at] == WRONG:
                    found.append(Asked("lookalike", self._worded(other), truth, int(at)))
        return found

    def pictures(self) -> list[Asked]:
        """A frame of each clip. That clip is right, and so are those that share the thing that it is most about."""
        things = [word for word, names in rival_words().items() if SUBJECTS & set(names.split())]
        things = list(filter(content_stems, things))
        shares = np.array([self._shares(thing) for thing in things])  # (things, clips)
        found = []
        for at, clip in enumerate(self._clips):
            named = shares[:, at] >= NAMED_SHARE
            truth = np.where((shares[named] > 0).any(axis=0), DOUBTFUL, WRONG)
            if named.any():
                truth[shares[shares[:, at].argmax()] >= NAMED_SHARE] = RIGHT
            else:  # of a person who talks, say, which many clips are
                truth[[not own.any() for own in (shares >= NAMED_SHARE).T]] = DOUBTFUL
            truth[at] = RIGHT
            found.append(Asked("picture", "", truth, example=(at, self._random.randrange(len(clip.track.vectors)))))
        return found

    def _shares(self, words: str) -> np.ndarray:
        """Of each clip's captions, that name it."""
        stems = content_stems(words)
        return np.array(
            [
                sum(stems <= one for one in captions) / len(captions) if stems <= all_words else 0
                for captions, all_words in zip(self._stems, self._words, strict=True)
            ]
        )

    def _agreed_words(self) -> list[str]:
        """Nouns and doings: what follows an article and ends its phrase, or is among the rivals' words."""
        found = {}
        for clip in self._clips:
            counts = Counter(one for caption in clip.captions for one in dict.fromkeys(_phrases(caption)))
            for phrase in (one for one, count in counts.items() if count >= NAMED_SHARE * len(clip.captions)):
                found.setdefault(frozenset(content_stems(phrase)), phrase)
        return [self._worded(phrase) for stems, phrase in found.items() if not stems & UNSEEN]

    def _worded(self, phrase: str) -> str:
        """Often with an article, if it takes one."""
        with_article = f"{'an' if phrase[0] in 'aeiou' else 'a'} {phrase}"
        takes_one = COUNTABLE & set(rival_words().get(phrase, "").split()) or f" {with_article} " in self._text
        is_bare = phrase.endswith(("s", "ing", "men", "people", "children")) or self._random.random() < 0.3
        return with_article if takes_one and not is_bare else phrase


def _is_akin(broader: str, other: str) -> bool:
    """Whether two lists of broader words share most of the shorter."""
    one, two = set(broader.split()), set(other.split())
    return len(one & two) > min(len(one), len(two)) / 2


def _phrases(caption: str) -> list[str]:
    words = ["", *split_words(caption), "and", "and"]
    found = [word for word in words if word in rival_words()]
    for at, (before, word) in enumerate(pairwise(words[:-2]), 1):
        after, is_opened = words[at + 1], before in ("a", "an", "the", "some")
        if is_content(word) and is_opened and not is_content(after):
            found.append(word)
        if is_content(word) and is_content(after) and not is_content(words[at + 2]):
            found += [f"{word} {after}"] * (word.endswith("ing") or (is_opened and not after.endswith(("s", "ing"))))
    return found
