"""The reader's own mistakes: found on training questions, put before a labeller, and read back.

Where the reader is sure of a passage that no label names, either the reader or the label is wrong.
The labeller says which.
"""

import json
import re
from pathlib import Path

from . import questions
from .corpus import Collection
from .measure import read_all
from .reader import Reader

DEPTH = 8
# A wrong passage with a lower logit would not have been given as an answer.
SURE = -0.5


def write(reader: Reader, collection: Collection, folder: Path) -> None:
    """Writes a sheet of the questions whose first passage is not among their labels."""
    asked = [question for question in collection.questions if question.wording == 0 and not question.is_held_out]
    sheet = ""
    numbering: dict[str, list[str]] = {}
    for question, (best, *_) in zip(asked, read_all(reader, collection, asked, DEPTH), strict=True):
        if best.logit < SURE or best.passage in question.answers:
            continue
        passage = collection.passages[best.passage]
        sheet += f"\nQ: {' | '.join(question.need.wordings[:2])}\n"
        keys = iter(passage.keys)
        for text, unit in passage.pieces:
            if unit is None:
                sheet += f"# {text}\n"
            else:
                numbering[str(len(numbering) + 1)] = [question.need.wordings[0], passage.address, next(keys)]
                sheet += f"{len(numbering)} {text}\n"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{collection.name}.txt").write_text(sheet)
    (folder / f"{collection.name}.json").write_text(json.dumps(numbering))


def read(name: str, folder: Path) -> None:
    """Adds the units that the labeller found to answer, and marks every need on the sheet as hard."""
    numbering: dict[str, list[str]] = json.loads((folder / f"{name}.json").read_text())
    needs = questions.load(name)
    by_wording = {need.wordings[0]: need for need in needs}
    for wording, _, _ in numbering.values():
        by_wording[wording].hard = True
    for number in re.findall(r"\d+", (folder / f"{name}.labels").read_text()):
        wording, address, key = numbering[number]
        keys = by_wording[wording].answers.setdefault(address, [])
        keys += [] if key in keys else [key]
    questions.save(name, needs)
