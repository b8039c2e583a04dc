"""The reader's forward pass: the twin of `crates/encoder/src/reader.rs`, for many questions to a passage."""

import math
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from .bert import DEVICE, END, START, Bert, attention, mask_of, tensor
from .messages import INTENTS

QUESTION_HEAD = 24
QUESTION_TAIL = 48
PASSAGE_POSITION = 76
MAX_PASSAGE_TOKENS = 400
POINTING_LAYERS = (5, 7, 8, 9)
LEAST_ATTENTION = 1e-3
LEAST_SHARE = 0.01
# The lowest layers hardly change, and a frozen layer costs a third as much.
FIRST_TRAINED_LAYER = 2
# Questions attend in runs of about so many tokens. Each is masked from the others in its run, at a square's cost.
RUN_TOKENS = 112
MESSAGES_AT_ONCE = 60


@dataclass
class Group:
    """A passage, and the questions that are read against it."""

    pieces: list[tuple[str, str | None]]
    questions: list[str]


@dataclass
class Logits:
    passage: Tensor
    units: Tensor
    # The last state of the question's first token.
    state: Tensor


@dataclass
class Run:
    """Some of a passage's questions, as they follow one another among the rows."""

    lengths: list[int]
    mask: Tensor
    # From each pointing layer, for each question and unit: the clues of its heads.
    clues: list[Tensor] = field(default_factory=list)


@dataclass
class Block:
    """A passage's rows, and those of its questions after them."""

    size: int
    units: list[range]
    runs: list[Run]
    mask: Tensor
    # 1 where a token is part of a unit.
    membership: Tensor


class Reader(Bert):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, FIRST_TRAINED_LAYER)
        self.train("pointer.weight", torch.zeros(1, 2 * self.heads * len(POINTING_LAYERS) + 2))
        self.train("pointer.bias", torch.zeros(1))
        self.train("intent.weight", torch.zeros(len(INTENTS), self.width))
        self.train("intent.bias", torch.zeros(len(INTENTS)))

    def question_ids(self, text: str) -> list[int]:
        ids = self.ids(text)
        if len(ids) > QUESTION_HEAD + QUESTION_TAIL:
            ids = ids[:QUESTION_HEAD] + ids[-QUESTION_TAIL:]
        return [START, *ids, END]

    def passage_ids(self, pieces: list[tuple[str, str | None]]) -> tuple[list[int], list[range]]:
        ids = [START, END]
        units = []
        for text, unit in pieces:
            start = len(ids)
            if start >= MAX_PASSAGE_TOKENS:
                break
            ids += self.ids(text)[: MAX_PASSAGE_TOKENS - start]
            if unit is not None:
                units.append(range(start, len(ids)))
        return [*ids, END], units

    def read(self, groups: list[Group]) -> list[list[Logits]]:
        """For each group, the logits of each of its questions."""
        ids: list[int] = []
        positions: list[int] = []
        firsts = []
        blocks = []
        for group in groups:
            passage, units = self.passage_ids(group.pieces)
            ids += passage
            positions += [0, *range(PASSAGE_POSITION, PASSAGE_POSITION + len(passage) - 1)]
            questions = [self.question_ids(text) for text in group.questions]
            for question in questions:
                firsts.append(len(ids))
                ids += question
                positions += range(len(question))
            blocks.append(block_of(len(passage), units, [len(question) for question in questions]))

        states = self.look_up(ids, positions)
        for number in range(self.depth):
            states = self.layer(number, states, partial(attend_one_way, blocks, number in POINTING_LAYERS))
        hidden = torch.tanh(self.linear("classifier.dense", states[tensor(firsts)]))
        of_passages = iter(self.linear("classifier.out_proj", hidden)[:, 0].float().unbind())
        of_firsts = iter(states[tensor(firsts)].unbind())
        return [[Logits(next(of_passages), units, next(of_firsts)) for units in self.point(block)] for block in blocks]

    def message_states(self, messages: list[str]) -> Tensor:
        """A message's intent is told from its state when it is read against no text."""
        groups = (Group([], messages[at : at + MESSAGES_AT_ONCE]) for at in range(0, len(messages), MESSAGES_AT_ONCE))
        return torch.stack([logits.state for group in groups for logits in self.read([group])[0]]).float()

    def intent_logits(self, messages: list[str]) -> Tensor:
        weight, bias = self.trained["intent.weight"], self.trained["intent.bias"]
        return self.message_states(messages) @ weight.T + bias

    def point(self, block: Block) -> tuple[Tensor, ...]:
        """For each of the block's questions, the logits of the units."""
        clues = torch.cat([torch.cat(run.clues, 2) for run in block.runs])
        sizes = [[math.log(1 + len(unit)), math.log(len(block.units))] for unit in block.units]
        shape = torch.tensor(sizes, device=DEVICE).view(1, len(sizes), 2).expand(len(clues), -1, -1)
        logits = torch.cat([clues, shape], 2) @ self.working["pointer.weight"][0].float()
        return (logits + self.working["pointer.bias"].float()).unbind()


def block_of(size: int, units: list[range], lengths: list[int]) -> Block:
    membership = torch.zeros(size, len(units), device=DEVICE)
    for at, unit in enumerate(units):
        membership[unit.start : unit.stop, at] = 1
    block = Block(size, units, [], mask_of(torch.ones(size, size, dtype=torch.bool, device=DEVICE)), membership)
    for run in runs(lengths):
        owner = torch.repeat_interleave(tensor(run))
        of_passage = (torch.arange(size, device=DEVICE) > 0).expand(sum(run), size)
        block.runs.append(Run(run, mask_of(torch.cat([of_passage, owner[:, None] == owner], 1))))
    return block


def attend_one_way(blocks: list[Block], points: bool, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """A passage attends to itself. A question attends to itself and to all of its passage but the first token."""
    sizes = [size for block in blocks for size in (block.size, *(sum(run.lengths) for run in block.runs))]
    parts = zip(queries.split(sizes), keys.split(sizes), values.split(sizes), strict=True)
    mixed = []
    for block in blocks:
        query, passage_key, passage_value = next(parts)
        mixed.append(attention(query, passage_key, passage_value, block.mask)[0])
        for run in block.runs:
            query, key, value = next(parts)
            rows, weights = attention(query, torch.cat([passage_key, key]), torch.cat([passage_value, value]), run.mask)
            mixed.append(rows)
            if points:
                run.clues.append(clues_from(weights, block, run))
    return torch.cat(mixed)


def clues_from(weights: Tensor, block: Block, run: Run) -> Tensor:
    """Each unit's share of each head's attention, from the question's first token and from all of its tokens."""
    count = len(run.lengths)
    pools = torch.zeros(2, count, weights.shape[1], dtype=weights.dtype, device=DEVICE)
    start = 0
    for at, length in enumerate(run.lengths):
        pools[0, at, start] = 1
        pools[1, at, start : start + length] = 1 / length
        start += length
    paid = (pools.flatten(0, 1) @ weights)[:, :, : block.size].float() @ block.membership
    shares = paid / (paid.sum(2, keepdim=True) + LEAST_ATTENTION)
    # Times the number of units, an even share is 1 and its logarithm 0.
    clues = ((shares + LEAST_SHARE) * len(block.units)).log()
    return torch.unflatten(clues, 1, (2, count)).permute(2, 3, 1, 0).flatten(2)


def runs(lengths: list[int]) -> list[list[int]]:
    packed: list[list[int]] = []
    for length in lengths:
        if not packed or sum(packed[-1]) >= RUN_TOKENS:
            packed.append([])
        packed[-1].append(length)
    return packed
