"""The messages of `messages/`, by intent and language."""

import zlib
from dataclasses import dataclass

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
