"""The whole training, step by step. Each step leaves a file in the work folder, and goes on from it when run again."""

import random
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch

from . import (
    clusters,
    corpus,
    fit,
    intent_head,
    measure,
    messages,
    pages,
    sample,
    train_languages,
    train_questions,
    train_reader,
)
from .corpus import Citewell, Collection, Question
from .pack import cut, write
from .questions import TURN
from .reader import Reader
from .train_questions import Embedder
from .train_reader import Round

CRATES = pages.ROOT.parent / "crates"
EMBEDDER = "ibm-granite/granite-embedding-107m-multilingual"
RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
# Together these keep the files of weights under 8 MB.
READER_RANK = 72
EMBEDDER_RANK = 48
FIRST_ROUND = Round(rate=1.3e-4, written_comparisons=2, derived_comparisons=2, messages=0)
SECOND_ROUND = Round(rate=8e-5, written_comparisons=5, derived_comparisons=1, messages=28)
THIRD_ROUND = Round(rate=7e-5, written_comparisons=36, derived_comparisons=0, messages=12)
THIRD_ROUND_CLUSTERS = 170
FOURTH_ROUND = Round(rate=6e-5, written_comparisons=30, derived_comparisons=2, messages=0, echoes=True)
FOURTH_ROUND_CLUSTERS = 70
# The twin of `DEPTH` in `crates/answer/src/judge.rs`.
DEPTH = 12


@dataclass
class Training:
    citewell: Citewell
    outside_pages: Path | None

    @property
    def work(self) -> Path:
        return self.citewell.work

    @property
    def learned(self) -> Path:
        return self.work / "learned"

    def published_reader(self) -> Reader:
        return Reader(self.citewell.models() / RERANKER)

    @cached_property
    def exported(self) -> list[Collection]:
        """With the candidates that the published embedder finds."""
        return [corpus.load(self.citewell, name) for name in pages.lay_out(self.work / "pages", self.outside_pages)]

    @cached_property
    def embedder(self) -> Embedder:
        embedder = Embedder(self.citewell.models() / EMBEDDER)
        checkpoint = self.work / "questions.pt"
        if checkpoint.exists():
            embedder.set_trained(torch.load(checkpoint))
        else:
            train_questions.train(embedder, self.exported, messages.load())
            torch.save(embedder.trained, checkpoint)
        write(embedder, cut(embedder, EMBEDDER_RANK), self.learned / "questions.safetensors")
        return embedder

    @cached_property
    def collections(self) -> list[Collection]:
        """With the candidates that the tuned embedder finds, since those are what the reader will meet."""
        return [train_questions.search_again(self.embedder, collection) for collection in self.exported]

    def all_clusters(self, seed: int) -> list[clusters.Cluster]:
        chosen = [(each, [asked for asked in each.questions if not asked.is_held_out]) for each in self.collections]
        return shuffled_clusters(chosen, seed)

    def first_round(self, reader: Reader) -> None:
        """Every question once."""
        train_reader.train(reader, self.all_clusters(seed=1), FIRST_ROUND, self.work / "round-1.pt")

    def second_round(self, reader: Reader) -> None:
        """The kinds that matter most once more, and the reader's mistakes against the passages that misled it."""
        chosen = []
        for collection in self.collections:
            asked = [question for question in collection.questions if not question.is_held_out]
            hard = [question for question in asked if question.need.hard]
            others = [question for question in asked if not question.need.hard and is_worth_repeating(question)]
            chosen.append((collection, measure.reranked(reader, collection, hard) + others))
        train_reader.train(reader, shuffled_clusters(chosen, seed=2), SECOND_ROUND, self.work / "round-2.pt")

    def third_round(self, reader: Reader) -> None:
        """Mostly comparisons. It starts between the first two rounds, which ranks passages better than either does."""
        first, second = (torch.load(self.work / f"round-{number}.pt")["weights"] for number in (1, 2))
        reader.set_trained(second | {name: (weights + second[name]) / 2 for name, weights in first.items()})
        chosen = self.all_clusters(seed=3)[:THIRD_ROUND_CLUSTERS]
        train_reader.train(reader, chosen, THIRD_ROUND, self.work / "round-3.pt")

    def fourth_round(self, reader: Reader) -> None:
        """Comparisons in which shared words are no clue."""
        chosen = self.all_clusters(seed=4)[:FOURTH_ROUND_CLUSTERS]
        train_reader.train(reader, chosen, FOURTH_ROUND, self.work / "round-4.pt")

    def ship(self, reader: Reader) -> None:
        """The head for intents is fitted to the weights as they are after the cut, and then written with them."""
        packed = cut(reader, READER_RANK)
        intent_head.fit(reader, messages.load() + intent_head.plain_messages(self.embedder, self.collections))
        packed |= {name: reader.trained[name].cpu() for name in ("intent.weight", "intent.bias")}
        write(reader, packed, self.learned / "reader.safetensors")

    def report(self, stage: str, reader: Reader) -> None:
        print(f"{stage}: {measure.on_held_out(reader, self.collections, DEPTH)}", flush=True)

    def run(self) -> None:
        self.learned.mkdir(parents=True, exist_ok=True)
        train_languages.train(messages.load(), self.exported, self.learned / "languages.bin")
        reader = self.published_reader()
        self.first_round(reader)
        self.report("First round", reader)
        self.second_round(reader)
        self.report("Second round", reader)
        self.third_round(reader)
        self.report("Third round", reader)
        self.fourth_round(reader)
        self.ship(reader)
        self.report("Fourth round, as it is shipped", reader)
        print(measure.intents(reader, self.embedder, messages.load()), flush=True)
        sample.write(reader, self.embedder, self.learned / "sample.json")
        fit.fit(self.citewell, self.collections, reader, self.learned)

    def install(self) -> None:
        """Puts what was learned where the next build takes it from."""
        shutil.copy(self.learned / "languages.bin", CRATES / "search")
        for name in ("questions.safetensors", "reader.safetensors", "fit.json", "sample.json"):
            shutil.copy(self.learned / name, CRATES / "citewell" / "learned")


def is_worth_repeating(question: Question) -> bool:
    """Questions that were written without sight of the pages are the most like real ones."""
    return question.need.blind or TURN in question.text


def shuffled_clusters(chosen: list[tuple[Collection, list[Question]]], seed: int) -> list[clusters.Cluster]:
    chance = random.Random(seed)
    gathered = [cluster for collection, asked in chosen for cluster in clusters.gather(collection, asked, chance)]
    chance.shuffle(gathered)
    return gathered
