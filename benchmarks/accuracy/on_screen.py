"""Text on screen and chapters, on generated lectures, and what `--ocr` adds to indexing.

python benchmarks/run.py on-screen FOOTAGE FOLDER [--no-timing]

FOOTAGE has speech.mp4 for the inset, and cars.mp4, bottles.mp4 and room.mp4, which have no text.
"""

import random
import shutil
import sys
from collections import Counter
from pathlib import Path
from statistics import fmean

from support.common import WHENABOUTS, run, starts_f1
from support.decks import SENTENCES, STYLES, Lecture, lecture
from support.results import table

import whenabouts
from whenabouts import Span
from whenabouts.query.words import is_content, split_words, stem, stems_of


def terms(deck: Lecture) -> list[tuple[str, int, Span]]:
    """Of each bullet, a word that is nowhere else in the lecture."""
    counts = Counter(stems_of(" ".join([*(text for text, *_ in deck.bullets), *deck.titles])))
    found = []
    for text, size, *ends in deck.bullets:
        if own := [
            word for word in split_words(text) if len(word) > 3 and is_content(word) and counts[stem(word)] == 1
        ]:
            found.append((random.Random(text).choice(own), size, Span(*ends)))
    return found


def absent(deck: Lecture) -> list[str]:
    """Words and pairs of words from the sentences of other lectures."""
    shown = " ".join([*(text for text, *_ in deck.bullets), *deck.titles, "evening course autumn term"])
    stems, phrases = f" {' '.join(stems_of(shown))} ", set()
    for words in map(split_words, SENTENCES):
        phrases |= {" ".join(words[at : at + count]) for count in (1, 2) for at in range(len(words))}
    wanted = sorted(one for one in phrases if len(one) > 3 and f" {' '.join(stems_of(one))} " not in stems)
    return random.Random(0).sample(wanted, 300)


def search(decks: list[Lecture], index: Path) -> None:
    def is_right(deck: Lecture, query: str, span: Span, **options: object) -> bool:
        found = whenabouts.find(query, deck.path, top=1, min_score=0, index_dir=index, **options)
        return bool(found) and found[0].span.iou(span) >= 0.7

    def is_blindly_right(deck: Lecture, span: Span) -> bool:
        return max(map(Span, deck.starts, deck.starts[1:]), key=lambda one: one.length).iou(span) >= 0.7

    asked = [(deck, *term) for deck in decks for term in terms(deck)]
    columns = "Count", "Quoted", "Unquoted", "Unquoted, without `--ocr`", "Blind: the longest slide"
    with table("ocr-terms", "A term's slide comes first, %", *columns) as row:
        for title, own in {"All": asked, "In type of 18 px": [one for one in asked if one[2] == 18]}.items():
            ways = ('"{}"', None), ("{}", None), ("{}", False)
            hits = [
                [is_right(deck, form.format(term), span, ocr=ocr) for deck, term, _, span in own] for form, ocr in ways
            ]
            hits.append([is_blindly_right(deck, span) for deck, *_, span in own])
            row(title, len(own), *(100 * fmean(one) for one in hits))

    with table("ocr-absent", "Queries", "Count", "Nothing found, %") as row:
        found = [whenabouts.find(f'"{one}"', deck.path, index_dir=index) for deck in decks for one in absent(deck)]
        print([(one[0].query, one[0].written) for one in found if one], file=sys.stderr)
        row("Quoted words that are nowhere", len(found), 100 * fmean(not one for one in found))


def chapters(decks: list[Lecture], index: Path) -> None:
    with table("chapters-slides", "Lecture", "F1", "Titles right, %", "F1 without `--ocr`", "Blind: even parts") as row:
        for deck in decks:
            read, seen = (whenabouts.chapters(deck.path, ocr=ocr, index_dir=index) for ocr in (None, False))
            even = [at * read[-1].end / len(deck.starts) for at in range(len(deck.starts))]
            first, *others = (
                f"{starts_f1(starts, deck.starts):.2f}"
                for starts in ([one.start for one in read], [one.start for one in seen], even)
            )
            row(
                deck.path.stem,
                first,
                100 * fmean(title in [one.query for one in read] for title in deck.titles),
                *others,
            )


def cost(videos: dict[str, list[Path]], index: Path) -> None:
    with table("ocr-cost", "Video", "Without, s", "With `--ocr`, s", "Ratio") as row:
        for title, paths in videos.items():
            seconds = []
            for options in ([], ["--ocr"]):
                shutil.rmtree(index, ignore_errors=True)
                seconds.append(run(*WHENABOUTS, "index", *paths, "--index", index, *options).seconds)
            row(title, *seconds, f"{seconds[1] / seconds[0]:.2f}")


def main(footage: Path, folder: Path, is_timed: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    decks = [lecture(name, folder, footage / "speech.mp4") for name in STYLES]
    whenabouts.index([deck.path for deck in decks], ocr=True, index_dir=folder / "index")
    search(decks, folder / "index")
    chapters(decks, folder / "index")
    if is_timed:
        videos = {
            "Lectures with an inset": [deck.path for deck in decks if STYLES[deck.path.stem].has_inset],
            "Slides alone": [deck.path for deck in decks if not STYLES[deck.path.stem].has_inset],
            "No text": [footage / name for name in ("cars.mp4", "bottles.mp4", "room.mp4")],
        }
        cost(videos, folder / "timed")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), "--no-timing" not in sys.argv)
