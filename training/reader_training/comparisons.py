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
# These only make training examples. No answer depends on them.
FILLERS = {"a", "an", "the", "is", "are", "do", "does", "i", "my", "your", "of", "it", "there", "el", "la", "un", "una"}
OPENINGS = ("hi", "so", "quick question", "can you tell me", "i need to know", "hola")
ALIKE = {
    word: [other for other in group if other != word]
    for group in (
        ("court", "courthouse"),
        ("fee", "cost", "price"),
        ("get", "obtain"),
        ("lawyer", "attorney"),
        ("ticket", "citation"),
        ("need", "have"),
        ("child", "kid"),
        ("forms", "papers", "paperwork"),
        ("i", "we"),
        ("the", "your"),
        ("what", "whats"),
        ("corte", "tribunal", "juzgado"),
    )
    for word in group
}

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


def from_another_side(comparison: Comparison, chance: random.Random) -> Comparison:
    """A rewording as the example. It may share words with the other rewordings, and few with the near misses."""
    example = chance.choice([text for text, is_same in comparison.others if is_same][:3])
    others = [(comparison.example, True), *(other for other in comparison.others if other[0] != example)]
    return Comparison(example.capitalize(), others)


def varied(comparison: Comparison, written: list[Comparison], chance: random.Random) -> Comparison:
    """Written near misses are tidier than rewordings, and in fewer languages. Neither may give the label away."""
    stranger = chance.choice([text for text, is_same in chance.choice(written).others if is_same][-2:])
    others = some([*comparison.others, (stranger, False)], OTHERS_OF_A_WRITTEN, chance)
    return Comparison(comparison.example, [(restyled(text, chance), is_same) for text, is_same in others])


def with_echoes(comparison: Comparison, chance: random.Random) -> Comparison:
    """Written rewordings share few of the example's words, and near misses many. Alone, they teach that a visitor who
    nearly repeats the example means something else."""
    echoes = [(restyled(echo(comparison.example, chance), chance), True) for _ in range(chance.randint(1, 2))]
    return Comparison(comparison.example, comparison.others + echoes)


def echo(text: str, chance: random.Random) -> str:
    """The same question in nearly the same words."""
    words = text.lower().translate(UNTIDY).split()
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(words))
        match chance.randrange(6):
            case 0 | 1 | 2:
                # An edit that some word allows is the most lifelike, so it goes before the place that was drawn.
                places = [place for place, word in enumerate(words) if word in ALIKE]
                if places:
                    at = chance.choice(places)
                    words[at] = chance.choice(ALIKE[words[at]])
            case 3:
                words[at] = mistyped(words[at], chance)
            case 4:
                words = [word for word in words if word not in FILLERS or chance.random() < 0.4] or words
            case _:
                words = [chance.choice(OPENINGS), *words] if chance.random() < 0.6 else [*words, "please"]
    return " ".join(words)


def mistyped(word: str, chance: random.Random) -> str:
    at = chance.randrange(len(word))
    return word[:at] + word[at + 1 :] if len(word) > 5 and word.isalpha() else word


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
