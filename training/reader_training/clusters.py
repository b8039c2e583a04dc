"""Batches of questions that share their candidates, so that one pass over a passage serves many of them."""

import random
from dataclasses import dataclass, field

import numpy as np

from .corpus import Collection, Question

QUESTIONS = 24
# A question is read against up to so many passages that answer it, and between so many that do not.
MAX_POSITIVES = 2
MIN_NEGATIVES = 2
MAX_NEGATIVES = 4
# Its negatives come from so many of its first wrong candidates, and always include one of the very first.
NEAR = 12
HARDEST = 2


@dataclass
class Cluster:
    collection: Collection
    # Each question, with the passages that it is read against.
    lists: list[tuple[Question, list[int]]] = field(default_factory=list)


def negatives(question: Question) -> list[int]:
    return [candidate.passage for candidate in question.candidates if candidate.passage not in question.answers][:NEAR]


def gather(collection: Collection, questions: list[Question], chance: random.Random) -> list[Cluster]:
    """Puts each question in one cluster. A cluster grows by the question that needs the fewest new passages."""
    questions = chance.sample(questions, len(questions))
    shape = (len(collection.passages), len(questions))
    answers, near, hardest = np.zeros(shape, bool), np.zeros(shape, bool), np.zeros(shape, bool)
    for at, question in enumerate(questions):
        answers[list(question.answers), at] = True
        near[negatives(question), at] = True
        hardest[negatives(question)[:HARDEST], at] = True
    is_unanswerable = ~answers.any(0)
    is_waiting = np.ones(len(questions), bool)

    clusters = []
    while is_waiting.any():
        members: list[Question] = []
        passages: set[int] = set()
        while len(members) < QUESTIONS and is_waiting.any():
            have = list(passages)
            lacks_hardest = ~hardest[have].any(0)
            lacks_answer = ~(answers[have].any(0) | is_unanswerable)
            missing = np.maximum(MIN_NEGATIVES - near[have].sum(0), lacks_hardest) + lacks_answer
            # The first is taken by chance, or the unanswerable ones, which need least, would all come first.
            at = int(np.where(is_waiting, missing * bool(members), np.inf).argmin())
            is_waiting[at] = False
            members.append(questions[at])
            complete(passages, questions[at], chance)
        clusters.append(Cluster(collection, [(member, listed(member, passages, chance)) for member in members]))
    return clusters


def complete(passages: set[int], question: Question, chance: random.Random) -> None:
    """Adds what the question needs and the cluster lacks."""
    if question.answers and passages.isdisjoint(question.answers):
        found = [candidate.passage for candidate in question.candidates if candidate.passage in question.answers]
        passages.add(chance.choice(found[:MAX_POSITIVES] or list(question.answers)))
    wrong = negatives(question)
    if passages.isdisjoint(wrong[:HARDEST]):
        passages.add(chance.choice(wrong[:HARDEST]))
    while len(passages.intersection(wrong)) < min(MIN_NEGATIVES, len(wrong)):
        passages.add(wrong[int(chance.triangular(0, len(wrong), 0))])


def listed(question: Question, passages: set[int], chance: random.Random) -> list[int]:
    right = sorted(passages.intersection(question.answers))
    wrong = [passage for passage in negatives(question) if passage in passages]
    return chance.sample(right, min(len(right), MAX_POSITIVES)) + wrong[:MAX_NEGATIVES]
