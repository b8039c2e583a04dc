"""Passages and candidates, as citewell itself cuts and finds them, joined with the labels."""

import base64
import csv
import json
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import pages, questions

# No weight is trained on these. They fit the decision and draw the learning curve.
HELD_OUT = ("tuolumne", "merced", "wa-superior")
# These have no like among the held-out collections, so one need in so many of theirs is held out too.
PARTLY_HELD_OUT = {"us-agencies": 5, "library-articles": 5}


@dataclass
class Passage:
    address: str
    title: str
    # What the reader reads, each piece with its unit's Markdown if it is a unit.
    pieces: list[tuple[str, str | None]]
    vector: NDArray[np.float32]
    digest: int
    keys: list[str] = field(default_factory=list)

    def units(self) -> list[str]:
        return [unit for _, unit in self.pieces if unit is not None]


@dataclass
class Candidate:
    passage: int
    score: float
    # The BM25 share within the score.
    words: float
    # The glossary's wordings that the reader sees after the question.
    hint: str


@dataclass
class Question:
    text: str
    need: questions.Need
    # Its place among its need's wordings.
    wording: int
    is_held_out: bool
    # The places of the units that answer, for each passage that has any.
    answers: dict[int, set[int]]
    candidates: list[Candidate]


@dataclass
class Collection:
    name: str
    passages: list[Passage]
    questions: list[Question]

    def held_out(self) -> list[Question]:
        """One wording of each held-out need, by turns, since a need's wordings mostly stand or fall together."""
        asked = [question for question in self.questions if question.is_held_out]
        needs = [list(wordings) for _, wordings in groupby(asked, key=lambda question: id(question.need))]
        return [wordings[number % len(wordings)] for number, wordings in enumerate(needs)]


@dataclass
class Citewell:
    """The binary, and the folder that holds everything made on the way."""

    binary: Path
    work: Path

    def run(self, *arguments: str | Path, learned: Path | None = None) -> str:
        """Without `learned`, the models are used as they were published."""
        options: list[str | Path] = [
            "--data-dir",
            self.work / "data",
            "--learned",
            learned or self.work / "nothing-learned",
        ]
        command = [self.binary, *arguments, *options]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    def models(self) -> Path:
        """A folder with the published models, each in a folder of its own."""
        folder = self.work / "models"
        if not folder.exists():
            self.run("download", folder)
        return folder

    def export(self, name: str, wordings: list[str]) -> list[dict[str, Any]]:
        """A line for each passage, then for each wording. Only a change to the wordings makes it run again."""
        asked = self.work / "exports" / f"{name}.csv"
        exported = asked.with_suffix(".jsonl")
        before = asked.read_bytes() if exported.exists() else None
        if before is None:
            self.run("add", self.work / "pages" / name, "--namespace", name)
        write_questions(asked, [{"wording": wording} for wording in wordings or ["none"]])
        if asked.read_bytes() != before:
            exported.write_text(self.run("eval", asked, "--export", "--namespace", name))
        return [json.loads(line) for line in exported.read_text().split("\n") if line]


def write_questions(path: Path, rows: list[dict[str, str]]) -> None:
    """Writes a file for `citewell eval`. A row's `wording` may have earlier turns."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, ["namespace", "earlier", "question", "answer", "page"], extrasaction="ignore")
        writer.writeheader()
        for row in rows:
            *earlier, question = row["wording"].split(questions.TURN)
            writer.writerow({**row, "earlier": "|".join(earlier), "question": question})


def load(citewell: Citewell, name: str) -> Collection:
    needs = questions.load(name)
    lines = citewell.export(name, [wording for need in needs for wording in need.wordings])
    passages = passages_of(name, [line for line in lines if "pieces" in line])
    asked = iter(line for line in lines if "question" in line)

    # Of passages that repeat one another, the first stands for all.
    first = {passage.digest: at for at, passage in reversed(list(enumerate(passages)))}
    places = {
        (passage.address, key): (first[passage.digest], unit)
        for passage in passages
        for unit, key in enumerate(passage.keys)
    }
    collection = Collection(name, passages, [])
    for number, need in enumerate(needs):
        answers: dict[int, set[int]] = defaultdict(set)
        for label in ((address, key) for address, keys in need.answers.items() for key in keys):
            if label in places:
                answers[places[label][0]].add(places[label][1])
        is_held_out = name in HELD_OUT or (name in PARTLY_HELD_OUT and number % PARTLY_HELD_OUT[name] == 0)
        for at, wording in enumerate(need.wordings):
            line = next(asked)
            candidates = [Candidate(first[digest], *rest) for digest, *rest in line["candidates"]]
            # A label whose units have all changed says nothing any more.
            if answers or not need.answers:
                collection.questions.append(Question(wording, need, at, is_held_out, dict(answers), candidates))
    return collection


def passages_of(name: str, lines: list[dict[str, Any]]) -> list[Passage]:
    addresses = {Path(address).name: address for address in pages.collections()[name]}
    passages = []
    for line in sorted(lines, key=lambda line: (line["filename"], line["number"])):
        stored = base64.b64decode(line["vector"])
        vector = np.frombuffer(stored[4:], np.int8).astype(np.float32) * np.frombuffer(stored[:4], np.float32)
        address = addresses[Path(line["filename"]).name]
        pieces = [(text, unit) for text, unit in line["pieces"]]
        passages.append(Passage(address, line["title"] or address, pieces, vector, line["digest"]))
    for _, group in groupby(passages, key=lambda passage: passage.address):
        page = list(group)
        keys = iter(questions.unit_keys(unit for passage in page for unit in passage.units()))
        for passage in page:
            passage.keys = [next(keys) for _ in passage.units()]
    return passages
