"""Fits the decision to the held-out questions, through citewell itself."""

import json
from pathlib import Path

import torch

from . import comparisons
from .corpus import Citewell, Collection, Question, write_questions
from .questions import TURN
from .reader import Reader

# A staff answer to the wrong question does more harm than a missed one, after which the site is still searched.
NEAR_MISSES_MATCHED = 0.095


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


@torch.no_grad()
def same_question(reader: Reader) -> float:
    """The probability from which two questions are taken to mean the same."""
    held_out = [each for each in comparisons.load() if each.is_held_out()]
    read = [logits for each in held_out for logits in reader.read([each.group()])[0]]
    chances = torch.stack([logits.passage for logits in read]).sigmoid().cpu()
    is_same = torch.tensor([is_same for each in held_out for _, is_same in each.others])
    threshold = chances[~is_same].quantile(1 - NEAR_MISSES_MATCHED).item()
    matched = (chances[is_same] >= threshold).float().mean()
    print(f"Comparisons: {matched:.3f} of held-out rewordings reach {threshold:.3f}")
    return threshold


def fit(citewell: Citewell, collections: list[Collection], reader: Reader, learned: Path) -> None:
    rows = [row_of(each, question) for each in collections for question in each.held_out() if TURN not in question.text]
    asked = citewell.work / "held-out.csv"
    write_questions(asked, rows)
    report = json.loads(citewell.run("eval", asked, "--fit", "--json", learned=learned))
    (citewell.work / "held-out.json").write_text(json.dumps(report))
    fitted = json.loads(Path(report.pop("fit")).read_text())
    fitted["same_question"] = round(same_question(reader), 3)
    (learned / "fit.json").write_text(json.dumps(fitted, indent=2) + "\n")
    del report["questions"]
    print("On the held-out questions:", report)
