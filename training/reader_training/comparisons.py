"""Pairs of questions, from which the reader learns to match a message with a staff answer's example."""

import random
import zlib
from dataclasses import dataclass
from typing import TypeVar

from .clusters import Cluster
from .corpus import Question
from .pages import ROOT
from .questions import TURN
from .reader import Group

# The twin of `HEADING` in `crates/answer/src/examples.rs`.
HEADING = "Same question:"
HELD_OUT_ONE_IN = 10
OTHERS_OF_A_WRITTEN = 5
STRANGERS_OF_A_DERIVED = 3
# Here a need's wordings share their answer, but often ask for different facts in it.
NO_PARAPHRASES = ("library-articles",)
UNTIDY = str.maketrans("áéíóú", "aeiou", "¿?.,'")

T = TypeVar("T")


@dataclass
class Comparison:
    example: str
    # Messages, each with whether it means the same.
    others: list[tuple[str, bool]]

    def is_held_out(self) -> bool:
        return zlib.crc32(self.example.encode()) % HELD_OUT_ONE_IN == 0

    def group(self) -> Group:
        return Group([(HEADING, None), (self.example, None)], [text for text, _ in self.others])


def load() -> list[Comparison]:
    comparisons = []
    for file in sorted((ROOT / "comparisons").glob("*.txt")):
        for line in file.read_text().splitlines():
            example, rest = line.split(" = ")
            same, other = rest.split(" != ")
            others = [(text, True) for text in same.split(" | ")] + [(text, False) for text in other.split(" | ")]
            comparisons.append(Comparison(example, others))
    return comparisons


def varied(comparison: Comparison, written: list[Comparison], chance: random.Random) -> Comparison:
    """Written near misses are tidier than rewordings, and in fewer languages. Neither may give the label away."""
    stranger = chance.choice([text for text, is_same in chance.choice(written).others if is_same][-2:])
    others = some([*comparison.others, (stranger, False)], OTHERS_OF_A_WRITTEN, chance)
    return Comparison(comparison.example, [(restyled(text, chance), is_same) for text, is_same in others])


def restyled(text: str, chance: random.Random) -> str:
    bare = text.lower().translate(UNTIDY)
    return chance.choice([bare, f"{bare.capitalize()}?"])


def derived_from(cluster: Cluster, count: int, chance: random.Random) -> list[Comparison]:
    """A cluster's questions share a subject, so those with other answers are near misses for one another."""
    if cluster.collection.name in NO_PARAPHRASES:
        return []
    questions = [question for question, _ in cluster.lists if TURN not in question.text]
    comparisons = []
    for question in some(questions, count, chance):
        wordings = [wording for wording in question.need.wordings if TURN not in wording]
        example = chance.choice(wordings[:2])
        strangers = [other.text for other in questions if has_other_answers(question, other)]
        others = [(wording, True) for wording in wordings if wording != example]
        others += [(other, False) for other in some(strangers, STRANGERS_OF_A_DERIVED, chance)]
        if others:
            comparisons.append(Comparison(example, others))
    return comparisons


def has_other_answers(one: Question, other: Question) -> bool:
    shares_a_unit = any(units & other.answers.get(passage, set()) for passage, units in one.answers.items())
    return bool(one.answers or other.answers) and not shares_a_unit


def some(items: list[T], count: int, chance: random.Random) -> list[T]:
    return chance.sample(items, min(len(items), count))
