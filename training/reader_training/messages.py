"""The messages of `messages/`, by intent and language."""

import random
import zlib
from collections import Counter
from dataclasses import dataclass, replace
from itertools import accumulate

from .pages import ROOT

# The twin of `Intent` in `crates/answer/src/intent.rs`, in the same order.
INTENTS = ("plain", "follow_up", "new_subject", "danger", "self_harm", "legal_advice", "own_case", "person", "courtesy")
HELD_OUT_ONE_IN = 10


@dataclass(frozen=True)
class Message:
    intent: str
    language: str
    text: str

    def is_held_out(self) -> bool:
        return zlib.crc32(self.text.encode()) % HELD_OUT_ONE_IN == 0


def load() -> list[Message]:
    files = sorted((ROOT / "messages").glob("*.tsv"))
    return [Message(*line.split("\t")) for file in files for line in file.read_text().splitlines() if line]


class Urn:
    """The messages that are trained on, to be drawn by chance. Rare intents come more often than their share."""

    def __init__(self, messages: list[Message]) -> None:
        self.messages = [message for message in messages if not message.is_held_out()]
        counts = Counter(message.intent for message in self.messages)
        self.odds = list(accumulate(counts[message.intent] ** -0.35 for message in self.messages))

    def draw(self, count: int, chance: random.Random) -> tuple[list[int], list[Message]]:
        """Their places, and the messages as a person might have mistyped them."""
        places = chance.choices(range(len(self.messages)), cum_weights=self.odds, k=count)
        return places, [replace(self.messages[at], text=mistyped(self.messages[at].text, chance)) for at in places]


def mistyped(text: str, chance: random.Random) -> str:
    if chance.random() < 0.3:
        text = text.lower().strip("¿?¡!.")
    if chance.random() < 0.15 and len(text) > 12:
        at = chance.randrange(1, len(text))
        text = text[:at] + text[at + 1 :]
    return text
