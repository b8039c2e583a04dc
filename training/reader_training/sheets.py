"""The sheets that a language model labels (see `labelling.md`), and its labels read back."""

import json
import re
from collections import defaultdict
from pathlib import Path

from .corpus import Collection
from .questions import TURN, Need

SHEET_CHARACTERS = 80_000
# A longer run of numbers is a slip of the pen.
LONGEST_RUN = 40

# The address and key of the unit that each number on a sheet stands for.
Numbering = dict[str, list[str]]


def write(collection: Collection, folder: Path) -> None:
    numbering: Numbering = {}
    sheets = [""]
    address = None
    for passage in collection.passages:
        lines = [] if passage.address == address else [f"\n=== {passage.title}"]
        address = passage.address
        keys = iter(passage.keys)
        for text, unit in passage.pieces:
            if unit is None:
                lines.append(f"# {text}")
            else:
                numbering[str(len(numbering) + 1)] = [address, next(keys)]
                lines.append(f"{len(numbering)} {text}")
        if len(sheets[-1]) > SHEET_CHARACTERS:
            sheets.append("")
        sheets[-1] += "\n".join(lines) + "\n"
    folder.mkdir(parents=True, exist_ok=True)
    for number, sheet in enumerate(sheets, start=1):
        (folder / f"sheet-{number}.txt").write_text(sheet)
    (folder / "titles.txt").write_text("\n".join(dict.fromkeys(passage.title for passage in collection.passages)))
    (folder / "numbering.json").write_text(json.dumps(numbering))


def read(folder: Path) -> list[Need]:
    """The needs in a labeller's files. A line that does not keep to the format is left out."""
    numbering: Numbering = json.loads((folder / "numbering.json").read_text())
    blind_labels = dict(line.partition(" ")[::2] for line in lines_of(folder, "blind-labels.txt"))
    needs = []
    for pattern, blind in [("blind.txt", True), ("seen-*.txt", False)]:
        for line in lines_of(folder, pattern):
            label, *wordings = (part.strip() for part in line.split("|"))
            answers = answers_of(blind_labels.get(label, "") if blind else label, numbering)
            is_whole = all(turn.strip() for wording in wordings for turn in wording.split(TURN.strip()))
            if answers is not None and len(wordings) == 3 and is_whole:
                needs.append(Need(wordings, answers, blind))
    return needs


def lines_of(folder: Path, pattern: str) -> list[str]:
    return [line for path in sorted(folder.glob(pattern)) for line in path.read_text().splitlines()]


def answers_of(label: str, numbering: Numbering) -> dict[str, list[str]] | None:
    if label.strip() == "-":
        return {}
    answers = defaultdict(list)
    for first, last in re.findall(r"(\d+)(?:-(\d+))?", label):
        run = [str(number) for number in range(int(first), int(last or first) + 1)]
        if len(run) > LONGEST_RUN or any(number not in numbering for number in run):
            return None
        for number in run:
            address, key = numbering[number]
            answers[address].append(key)
    return dict(answers) or None
