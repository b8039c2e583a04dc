"""The labelled questions. They hold no text of a page: an answer is an address and the digests of some of its units."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass

from .pages import ROOT

FOLDER = ROOT / "questions"
TURN = " >> "


@dataclass
class Need:
    """One thing that a visitor wants, in several wordings. The last is Spanish."""

    wordings: list[str]
    # The units that answer, by their pages' addresses. Empty if the collection does not answer.
    answers: dict[str, list[str]]
    # Whether it was written from the pages' titles alone.
    blind: bool
    # Whether the reader got it wrong after its first round, so that its labels were checked again.
    hard: bool = False


def unit_keys(units: Iterable[str]) -> list[str]:
    """What a label calls each of a page's units: a digest of its letters and digits, and a count if that repeats."""
    seen: Counter[str] = Counter()
    keys = []
    for unit in units:
        digest = hashlib.sha256("".join(filter(str.isalnum, unit.lower())).encode()).hexdigest()[:6]
        keys.append(f"{digest}.{seen[digest]}" if seen[digest] else digest)
        seen[digest] += 1
    return keys


def load(collection: str) -> list[Need]:
    path = FOLDER / f"{collection}.jsonl"
    return [Need(**json.loads(line)) for line in path.read_text().splitlines()] if path.exists() else []


def save(collection: str, needs: Iterable[Need]) -> None:
    lines = (json.dumps(asdict(need), ensure_ascii=False, separators=(",", ":")) + "\n" for need in needs)
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{collection}.jsonl").write_text("".join(lines))
