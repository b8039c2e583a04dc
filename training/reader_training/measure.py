"""Runs the reader over each question's candidates: for the learning curve, and to find its mistakes."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import torch

from .corpus import Collection, Question
from .reader import Group, Reader

# About a thousand tokens at a time stay in the processor's cache.
PAIRS_AT_ONCE = 40
DECLINED = 0.8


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
    for batch in batches:
        groups = [Group(collection.passages[at].pieces, [text for _, text in asked[at]]) for at in batch]
        for passage, read in zip(batch, reader.read(groups), strict=True):
            for (at, _), logits in zip(asked[passage], read, strict=True):
                best_unit = int(logits.units.argmax()) if len(logits.units) else 0
                ranked[at].append(Read(passage, logits.passage.item(), best_unit))
    return [sorted(reads, key=lambda read: -read.logit) for reads in ranked]


def figures(questions: list[Question], ranked: list[list[Read]]) -> str:
    """The reader alone, without the fitted decision."""
    best = [reads[0] for reads in ranked]
    logits = np.array([read.logit for read in best])
    is_answerable = np.array([bool(question.answers) for question in questions])
    is_first = np.array([read.passage in question.answers for question, read in zip(questions, best, strict=True)])
    points = np.array([read.best_unit in each.answers.get(read.passage, ()) for each, read in zip(questions, best, strict=True)])
    is_given = logits > np.quantile(logits[~is_answerable], DECLINED)
    area = (logits[is_answerable, None] > logits[None, ~is_answerable]).mean()
    return (
        f"right passage first {is_first[is_answerable].mean():.3f}, AUC {area:.3f}, "
        f"right when {DECLINED:.0%} of the unanswerable are declined {(is_first & is_given)[is_answerable].mean():.3f}, "
        f"right unit of a right passage {points[is_first].mean():.3f}"
    )
