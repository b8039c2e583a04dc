"""The questions as examples of what is no crisis. They have no label of intent, but about 99 in 100 tell of none."""

import re

from .corpus import Collection
from .questions import TURN

SENTENCE_END = re.compile(r"(?<=[.!?]) ")


def questions(collections: list[Collection]) -> list[str]:
    asked = (question for each in collections for question in each.questions)
    return [question.text for question in asked if not question.is_held_out and TURN not in question.text]


def situations(collections: list[Collection]) -> list[str]:
    """What people say of themselves before they ask. Each sentence of a message is searched for a crisis on its own."""
    return [sentence for text in questions(collections) for sentence in SENTENCE_END.split(text)[:-1]]
