"""Trains citewell's reader, question encoder and language detector, or prepares and reads back labelling."""

import argparse
from pathlib import Path

from . import mistakes, questions, sheets
from .corpus import Citewell
from .steps import Training


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="training/run", description=__doc__)
    parser.add_argument("--binary", type=Path, required=True, help="a build of citewell")
    parser.add_argument("--work", type=Path, required=True, help="a folder for checkpoints and results")
    parser.add_argument("--pages", type=Path, help="the outside pages; without them, only our own sites are used")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--install", action="store_true", help="after training, put the results into the crates")
    action.add_argument("--sheets", action="store_true", help="write each collection's sheets for a labeller")
    action.add_argument("--mistakes", action="store_true", help="write the first round's mistakes for a labeller")
    action.add_argument("--labels", action="store_true", help="add what the labellers wrote to the questions")
    return parser.parse_args()


def write_mistakes(training: Training) -> None:
    reader = training.published_reader()
    training.first_round(reader)
    for collection in training.collections:
        mistakes.write(reader, collection, training.work / "mistakes")


def read_labels(work: Path) -> None:
    for labels in work.glob("sheets/*/blind-labels.txt"):
        known = questions.load(labels.parent.name)
        asked = {need.wordings[0] for need in known}
        new = [need for need in sheets.read(labels.parent) if need.wordings[0] not in asked]
        questions.save(labels.parent.name, known + new)
    for labels in work.glob("mistakes/*.labels"):
        mistakes.read(labels.stem, labels.parent)


def main() -> None:
    arguments = parse_arguments()
    training = Training(Citewell(arguments.binary, arguments.work), arguments.pages)
    if arguments.sheets:
        for collection in training.exported:
            sheets.write(collection, training.work / "sheets" / collection.name)
    elif arguments.mistakes:
        write_mistakes(training)
    elif arguments.labels:
        read_labels(training.work)
    else:
        training.run()
        if arguments.install:
            training.install()


main()
