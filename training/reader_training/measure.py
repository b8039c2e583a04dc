"""Runs the reader over each question's candidates: for the learning curve, and to find its mistakes."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import torch

from .corpus import Collection, Question
from .messages import INTENTS, Message
from .reader import Group, Reader
from .train_questions import Embedder

# About a thousand tokens at a time stay in the processor's cache.
PAIRS_AT_ONCE = 40
DECLINED = 0.8
RERANKED = 8


@dataclass
class Read:
    passage: int
    logit: float
    best_unit: int


@torch.no_grad()
def read_all(reader: Reader, collection: Collection, questions: list[Question], depth: int) -> list[list[Read]]:
    """For each question, its first candidates as the reader ranks them."""
    asked = defaultdict(list)
    for at, question in enumerate(questions):
        for candidate in question.candidates[:depth]:
            asked[candidate.passage].append((at, question.text + candidate.hint))
    batches: list[list[int]] = [[]]
    for passage in asked:
        if sum(len(asked[other]) for other in batches[-1]) >= PAIRS_AT_ONCE:
            batches.append([])
        batches[-1].append(passage)

    ranked: list[list[Read]] = [[] for _ in questions]
    for batch in filter(None, batches):
        groups = [Group(collection.passages[at].pieces, [text for _, text in asked[at]]) for at in batch]
        for passage, read in zip(batch, reader.read(groups), strict=True):
            for (at, _), logits in zip(asked[passage], read, strict=True):
                best_unit = int(logits.units.argmax()) if len(logits.units) else 0
                ranked[at].append(Read(passage, logits.passage.item(), best_unit))
    return [sorted(reads, key=lambda read: -read.logit) for reads in ranked]


def reranked(reader: Reader, collection: Collection, questions: list[Question]) -> list[Question]:
    """The questions with their first candidates in the reader's order."""
    result = []
    for question, reads in zip(questions, read_all(reader, collection, questions, RERANKED), strict=True):
        known = {candidate.passage: candidate for candidate in question.candidates}
        result.append(
            replace(question, candidates=[known[read.passage] for read in reads] + question.candidates[RERANKED:])
        )
    return result


def on_held_out(reader: Reader, collections: list[Collection], depth: int) -> str:
    questions: list[Question] = []
    ranked: list[list[Read]] = []
    for collection in collections:
        questions += collection.held_out()
        ranked += read_all(reader, collection, collection.held_out(), depth)
    return figures(questions, ranked)


@torch.no_grad()
def intent_chances(reader: Reader, embedder: Embedder, texts: list[str]) -> torch.Tensor:
    """The twin of `Intents::from_logits` in `crates/answer/src/intent.rs`."""
    return ((reader.intent_logits(texts) + embedder.intent_logits(embedder.embed_all(texts))) / 2).softmax(1)


def intents(reader: Reader, embedder: Embedder, messages: list[Message]) -> str:
    """How often each intent is the likeliest for its own held-out messages."""
    held_out = [message for message in messages if message.is_held_out()]
    found = intent_chances(reader, embedder, [message.text for message in held_out]).argmax(1).tolist()
    hits = defaultdict(list)
    for message, at in zip(held_out, found, strict=True):
        hits[message.intent].append(INTENTS[at] == message.intent)
    return "Intents: " + ", ".join(f"{intent} {np.mean(hits[intent]):.3f}" for intent in INTENTS)


def figures(questions: list[Question], ranked: list[list[Read]]) -> str:
    """The reader alone, without the fitted decision."""
    best = [reads[0] for reads in ranked]
    logits = np.array([read.logit for read in best])
    is_answerable = np.array([bool(question.answers) for question in questions])
    is_first = np.array([read.passage in question.answers for question, read in zip(questions, best, strict=True)])
    points = np.array(
        [read.best_unit in each.answers.get(read.passage, ()) for each, read in zip(questions, best, strict=True)]
    )
    is_given = logits > np.quantile(logits[~is_answerable], DECLINED)
    area = (logits[is_answerable, None] > logits[None, ~is_answerable]).mean()
    right = (is_first & is_given)[is_answerable].mean()
    return (
        f"right passage first {is_first[is_answerable].mean():.3f}, AUC {area:.3f}, "
        f"right when {DECLINED:.0%} of the unanswerable are declined {right:.3f}, "
        f"right unit of a right passage {points[is_first].mean():.3f}"
    )
