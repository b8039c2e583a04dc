"""Trains the reader to judge passages, to point at units, to compare questions, and to tell intents."""

import random
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from . import comparisons, messages
from .bert import DEVICE, Optimizer, tensor
from .clusters import Cluster
from .comparisons import Comparison
from .corpus import Collection, Question
from .reader import Group, Logits, Reader

CLUSTERS_A_STEP = 2
CHECKPOINT_STEPS = 50
# How much each loss counts beside the ranking of a question's passages.
EACH_PASSAGE_WEIGHT = 0.25
POINTING_WEIGHT = 0.5
COMPARING_WEIGHT = 0.5
INTENT_WEIGHT = 0.4


@dataclass
class Round:
    """A learning rate, and how much else is trained on together with each cluster."""

    rate: float
    written_comparisons: int
    derived_comparisons: int
    messages: int
    # Whether comparisons also come with near repeats of their examples, and with other examples.
    echoes: bool = False


def read_lists(
    reader: Reader, collection: Collection, lists: list[tuple[Question, list[int]]], extra: list[Group]
) -> tuple[list[list[Logits]], list[list[Logits]]]:
    """The logits of each question for each of its passages, and those of the extra groups."""
    asked = defaultdict(list)
    for question, passages in lists:
        hints = {candidate.passage: candidate.hint for candidate in question.candidates}
        for passage in passages:
            asked[passage].append(question.text + hints.get(passage, ""))
    read = reader.read([Group(collection.passages[at].pieces, texts) for at, texts in asked.items()] + extra)
    by_passage = {at: iter(logits) for at, logits in zip(asked, read, strict=False)}
    return [[next(by_passage[passage]) for passage in passages] for _, passages in lists], read[len(asked) :]


def marks(flags: list[bool]) -> Tensor:
    return torch.tensor(flags, device=DEVICE)


def choice_loss(logits: Tensor, is_right: Tensor) -> Tensor:
    """Any right option will do."""
    return logits.logsumexp(0) - logits[is_right].logsumexp(0)


def question_losses(question: Question, passages: list[int], read: list[Logits]) -> tuple[Tensor, Tensor]:
    """The loss of judging a question's passages, and that of pointing within those that answer."""
    logits = torch.stack([logits.passage for logits in read])
    answers = [passage in question.answers for passage in passages]
    # "None of them" is an option too, at a logit of zero.
    judging = choice_loss(torch.cat([logits, logits.new_zeros(1)]), marks([*answers, not any(answers)]))
    judging = judging + EACH_PASSAGE_WEIGHT * cross_entropy(logits, marks(answers).float(), reduction="sum")

    pointing = logits.new_zeros(())
    for passage, own in zip(passages, read, strict=True):
        is_right = marks([unit in question.answers.get(passage, ()) for unit in range(len(own.units))])
        if is_right.any():
            each = cross_entropy(own.units, is_right.float(), reduction="sum") / len(own.units) ** 0.5
            pointing = pointing + (choice_loss(own.units, is_right) + each) / sum(answers)
    return judging, pointing


def cluster_losses(
    reader: Reader, cluster: Cluster, examples: list[Comparison], drawn: list[messages.Message]
) -> Tensor:
    """The losses of judging, pointing, comparing and telling intents."""
    extra = [each.group() for each in examples]
    if drawn:
        extra.append(Group([], [message.text for message in drawn]))
    read, others = read_lists(reader, cluster.collection, cluster.lists, extra)
    losses = [question_losses(*listed, own) for listed, own in zip(cluster.lists, read, strict=True)]
    judging, pointing = (torch.stack(kind).sum() for kind in zip(*losses, strict=True))
    comparing = judging.new_zeros(())
    for example, own in zip(examples, others, strict=False):
        is_same = marks([is_same for _, is_same in example.others]).float()
        comparing = comparing + cross_entropy(torch.stack([each.passage for each in own]), is_same, reduction="sum")
    telling = judging.new_zeros(())
    if drawn:
        intents = tensor([messages.INTENTS.index(message.intent) for message in drawn])
        logits = reader.linear("intent", torch.stack([each.state for each in others[-1]])).float()
        telling = torch.nn.functional.cross_entropy(logits, intents, reduction="sum")
    return torch.stack([judging, pointing, comparing, telling])


def train(reader: Reader, clusters: list[Cluster], plan: Round, checkpoint: Path) -> None:
    """One pass over the clusters. It goes on from the checkpoint, if there is one."""
    steps = len(clusters) // CLUSTERS_A_STEP
    optimizer = Optimizer(reader, plan.rate, steps)
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        reader.set_trained(saved["weights"])
        done = saved["done"]
        if done >= saved["steps"]:
            return
        optimizer.adam.load_state_dict(saved["adam"])
        optimizer.schedule.load_state_dict(saved["schedule"])

    weights = torch.tensor([1, POINTING_WEIGHT, COMPARING_WEIGHT, INTENT_WEIGHT], device=DEVICE)
    written = [each for each in comparisons.load() if not each.is_held_out()]
    urn = messages.Urn(messages.load())
    recent = []
    for step in range(done + 1, steps + 1):
        batch = clusters[(step - 1) * CLUSTERS_A_STEP : step * CLUSTERS_A_STEP]
        count = sum(len(cluster.lists) for cluster in batch)
        total = torch.zeros_like(weights)
        chance = random.Random(step)
        for cluster in batch:
            examples = comparisons.derived_from(cluster, plan.derived_comparisons, chance)
            for chosen in chance.sample(written, plan.written_comparisons):
                is_turned = plan.echoes and chance.random() < 0.35
                varied = comparisons.varied(
                    comparisons.from_another_side(chosen, chance) if is_turned else chosen, written, chance
                )
                examples.append(comparisons.with_echoes(varied, chance) if plan.echoes else varied)
            losses = cluster_losses(reader, cluster, examples, urn.draw(plan.messages, chance)[1]) / count
            torch.autograd.backward(losses @ weights)
            total += losses.detach()
        optimizer.step()
        recent.append(total)
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            state = {"adam": optimizer.adam.state_dict(), "schedule": optimizer.schedule.state_dict()}
            torch.save(
                {"weights": reader.trained, "done": step, "steps": steps, **state}, checkpoint.with_suffix(".draft")
            )
            checkpoint.with_suffix(".draft").replace(checkpoint)
            judging, pointing, comparing, telling = torch.stack(recent).mean(0).tolist()
            print(
                f"step {step} of {steps}, {time.process_time():.0f} CPU-seconds: "
                f"judging {judging:.3f}, pointing {pointing:.3f}, comparing {comparing:.3f}, intents {telling:.3f}",
                flush=True,
            )
            recent = []
