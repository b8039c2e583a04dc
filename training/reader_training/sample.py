"""What the trained models give for one input. A test of the encoder checks that Rust gives the same."""

import json
from pathlib import Path

import torch

from .reader import Group, Reader
from .train_questions import Embedder

QUESTION = "how much do i get for jury duty"
HEADING = "Jury service:"
UNITS = ("Bring your summons to room 104.", "Jurors are paid $15 a day from the second day.", "Parking is free.")


def rounded(logits: torch.Tensor) -> list[float]:
    return [round(logit, 2) for logit in logits.tolist()]


@torch.no_grad()
def write(reader: Reader, embedder: Embedder, path: Path) -> None:
    [[logits]] = reader.read([Group([(HEADING, None), *((unit, unit) for unit in UNITS)], [QUESTION])])
    sample = {
        "question": QUESTION,
        "heading": HEADING,
        "units": UNITS,
        "passage_logit": round(logits.passage.item(), 2),
        "unit_logits": rounded(logits.units),
        "embedder_intent_logits": rounded(embedder.intent_logits(embedder.embed([QUESTION]))[0]),
        "reader_intent_logits": rounded(reader.intent_logits([QUESTION])[0]),
    }
    path.write_text(json.dumps(sample, indent=2) + "\n")
