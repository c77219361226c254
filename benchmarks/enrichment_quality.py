"""Whether a checkpoint's enrichments are sentences, keep the query's meaning, and describe the right clip.

python benchmarks/enrichment_quality.py SETS FOLDER

It takes the model with MIL and its predictions from the FOLDER of `edvtg_enrichment.py`, and asks for each clip of
`reels` by its shortest caption. Needs `pip install pycocoevalcap`.
"""

import re
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from pycocoevalcap.cider.cider import Cider
from results import table
from transformers import pipeline

from whenabouts.core.types import Span
from whenabouts.indexing.library import Library
from whenabouts.loading import load_encoder
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.research.evaluation.predictions import Predictions, read_predictions
from whenabouts.research.evaluation.running import predict
from whenabouts.research.evaluation.statistics import difference, estimate, percent
from whenabouts.research.evaluation.video_folder import VideoFolder
from whenabouts.research.models.edvtg.inputs import InputBuilder
from whenabouts.research.models.opening import open_checkpoint
from whenabouts.store.store import Store

JUDGE = "facebook/bart-large-mnli"
DANGLING = re.compile(r"\b(a|an|the|and|or|of|to|in|at|with|for|is|are|while|that|his|their)$")


def words_of(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def is_one_sentence(text: str) -> bool:
    """It does not break off, begin a second sentence, or say three words in a row twice."""
    words = words_of(text)
    runs = list(zip(words, words[1:], words[2:], strict=False))
    return not (DANGLING.search(" ".join(words)) or re.search(r"[.!?\n]\s*\w", text)) and len(set(runs)) == len(runs)


def cider(texts: list[str], captions: list[list[str]]) -> np.ndarray:
    said = {at: [" ".join(words_of(text))] for at, text in enumerate(texts)}
    references = {at: [" ".join(words_of(text)) for text in own] for at, own in enumerate(captions)}
    return Cider().compute_score(references, said)[1]


def main(sets: Path, folder: Path) -> None:
    vague, captions = read_dataset(sets / "reels/vague.jsonl"), defaultdict(list)
    for one in read_dataset(sets / "reels/captions.jsonl").rows:
        captions[one.video, one.target.spans].append(one.query)
    rows = list({(one.video, one.target.spans): one for one in reversed(vague.rows)}.values())[::-1]
    references = [[text for text in captions[one.video, one.target.spans] if text != one.query] for one in rows]
    dataset, encoder, queries = replace(vague, rows=tuple(rows)), load_encoder(), [one.query for one in rows]
    videos = VideoFolder(dataset, None, lambda: Library(Store(), encoder))
    grounder, real = open_checkpoint(folder / "mil", encoder).grounder(), InputBuilder._features

    def texts_of(predictions: Predictions) -> list[str]:
        return [predictions.answers[one.target.id].moments[0].enriched or one.query for one in rows]

    def written_from(features) -> list[str]:
        with patch.object(InputBuilder, "_features", features):
            return texts_of(predict(dataset, videos.open, grounder, print))

    def elsewhere(builder: InputBuilder, video, seen: Span) -> torch.Tensor:
        start = (seen.start + video.duration / 2) % max(video.duration - seen.length, 1)
        return real(builder, video, Span(start, start + seen.length))

    texts = {
        "Its frames": texts_of(read_predictions([folder / "mil-vague.jsonl"])),
        "Another clip's frames": written_from(elsewhere),
        "Blank frames": written_from(lambda *given: torch.zeros_like(real(*given))),
        "The query, unchanged": queries,
    }
    judge, ours = pipeline("text-classification", JUDGE), percent(cider(texts["Its frames"], references))
    columns = "Enriched, %", "As one sentence that keeps the meaning, %", "CIDEr", "Lower than with its frames by"
    with table("enrichment-quality", "Written from", *columns) as row:
        for title, said in texts.items():
            pairs = [{"text": text, "text_pair": query} for text, query in zip(said, queries, strict=True)]
            enriched = [pair for pair in pairs if pair["text"] != pair["text_pair"]]
            whole = [pair for pair in enriched if is_one_sentence(pair["text"])]
            good = sum(judge(pair)["label"] == "entailment" for pair in whole)
            own = percent(cider(said, references))
            score, gain = estimate({0: own, 1: difference(ours, own)}, [one.video for one in rows]).values()
            lower = "{:.1f} ({:.1f} to {:.1f})".format(gain.value, *gain.interval) if gain.value else ""
            row(title, 100 * len(enriched) / len(rows), 100 * good / len(rows), score.value, lower)

    with table("edvtg-enrichments", "MSR-VTT's caption", "From its frames", "From another clip's") as row:
        for at in np.random.default_rng(0).permutation(len(rows))[:8]:
            row(queries[at], texts["Its frames"][at], texts["Another clip's frames"][at])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
