"""Fits the decision to the held-out questions, through citewell itself."""

import json
import shutil
from itertools import groupby
from pathlib import Path

from .corpus import Citewell, Collection, Question, write_questions
from .questions import TURN


def held_out(collection: Collection) -> list[Question]:
    """One wording of each need, by turns, since a need's wordings mostly stand or fall together."""
    questions = [question for question in collection.questions if question.is_held_out]
    needs = [list(wordings) for _, wordings in groupby(questions, key=lambda question: id(question.need))]
    return [wordings[number % len(wordings)] for number, wordings in enumerate(needs)]


def row_of(collection: Collection, question: Question) -> dict[str, str]:
    """The question as `citewell eval` takes it. A reply must hold the longest labelled unit of some passage."""
    answers = []
    for passage, places in question.answers.items():
        units = [collection.passages[passage].units()[place] for place in places]
        cells = [cell for unit in units for cell in unit.split("|")]
        answers.append(max(cells, key=len).replace("\n", " "))
    return {
        "namespace": collection.name,
        "wording": question.need.wordings[question.wording],
        "answer": "|".join(answers),
        "page": "|".join(Path(address).name for address in question.need.answers),
    }


def fit(citewell: Citewell, collections: list[Collection], learned: Path) -> None:
    rows = [row_of(each, question) for each in collections for question in held_out(each) if TURN not in question.text]
    asked = citewell.work / "held-out.csv"
    write_questions(asked, rows)
    report = json.loads(citewell.run("eval", asked, "--fit", "--json", learned=learned))
    (citewell.work / "held-out.json").write_text(json.dumps(report))
    shutil.copy(report.pop("fit"), learned / "fit.json")
    del report["questions"]
    print("On the held-out questions:", report)
