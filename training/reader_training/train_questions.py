"""Tunes the embedder for questions alone, to find their passages and to show intent. Stored vectors stay valid."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from . import everyday
from .bert import DEVICE, DTYPE, END, START, Bert, Optimizer, attention, mask_of, tensor
from .corpus import Candidate, Collection
from .messages import INTENTS, Message, Urn
from .questions import TURN
from .reader import runs

# The server keeps a second copy of each layer that is tuned, at 1.8 MB.
FIRST_TRAINED_LAYER = 2
RATE = 2e-4
BATCH = 64
MESSAGES_A_STEP = 96
SITUATIONS_A_STEP = 14
CRISES = [INTENTS.index("danger"), INTENTS.index("self_harm")]
# The vector has unit length, so the head's logits need a scale to reach any certainty.
INTENT_SCALE = 10.0
TEMPERATURE = 0.025
# The pull toward the published model's vector, which keeps it good at subjects that the questions never touch.
ANCHOR = 2.0
# The twin of `WORD_WEIGHT` in `crates/search/src/search.rs`.
WORD_WEIGHT = 0.25


class Embedder(Bert):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, FIRST_TRAINED_LAYER)
        self.train("intent.weight", torch.zeros(len(INTENTS), self.width))
        self.train("intent.bias", torch.zeros(len(INTENTS)))

    def intent_logits(self, vectors: Tensor) -> Tensor:
        """The twin of `Embedder::classify` in `crates/encoder/src/embedder.rs`."""
        return INTENT_SCALE * self.linear("intent", vectors.to(DTYPE)).float()

    def embed(self, texts: list[str]) -> Tensor:
        ids = [[START, *self.ids(text), END] for text in texts]
        lengths = [len(each) for each in ids]
        sizes = [sum(run) for run in runs(lengths)]
        owners = torch.repeat_interleave(tensor(lengths)).split(sizes)
        masks = [mask_of(owner[:, None] == owner) for owner in owners]

        def attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
            parts = zip(queries.split(sizes), keys.split(sizes), values.split(sizes), masks, strict=True)
            return torch.cat([attention(*part)[0] for part in parts])

        states = self.look_up([id for each in ids for id in each], [at for size in lengths for at in range(size)])
        for number in range(self.depth):
            states = self.layer(number, states, attend)
        firsts = tensor(lengths).cumsum(0) - tensor(lengths)
        return torch.nn.functional.normalize(states[firsts].float())

    @torch.no_grad()
    def embed_all(self, texts: list[str]) -> Tensor:
        return torch.cat([self.embed(texts[at : at + BATCH]) for at in range(0, len(texts), BATCH)])


def passage_vectors(collection: Collection) -> Tensor:
    return torch.from_numpy(np.stack([passage.vector for passage in collection.passages])).to(DEVICE)


def distinct(collection: Collection) -> Tensor:
    """Which passages stand for their repeats."""
    first = {passage.digest: at for at, passage in reversed(list(enumerate(collection.passages)))}
    return torch.isin(torch.arange(len(collection.passages), device=DEVICE), tensor(list(first.values())))


def intent_loss(embedder: Embedder, urn: Urn, anchors: Tensor, chance: random.Random) -> Tensor:
    places, drawn = urn.draw(MESSAGES_A_STEP, chance)
    vectors = embedder.embed([message.text for message in drawn])
    intents = tensor([INTENTS.index(message.intent) for message in drawn])
    # Only a plain message depends on its vector for finding passages. The others are free to move apart.
    pulls = torch.where(intents == INTENTS.index("plain"), ANCHOR, ANCHOR / 10)
    drift = 1 - (vectors * anchors[places]).sum(1)
    return pulls @ drift + cross_entropy(embedder.intent_logits(vectors), intents, reduction="sum")


def lenient_loss(chances: Tensor) -> Tensor:
    """For a label that is only presumed. Unlike the logarithm, it gives up on an example that is clearly otherwise."""
    return (1 - chances.clamp_min(1e-6) ** 0.5).sum() * 2


def train(embedder: Embedder, collections: list[Collection], messages: list[Message]) -> None:
    examples = [
        (collection, question)
        for collection in collections
        for question in collection.questions
        if question.answers and not question.is_held_out
    ]
    anchors = embedder.embed_all([question.text for _, question in examples])
    urn = Urn(messages)
    situations = everyday.situations(collections)
    message_anchors = embedder.embed_all([message.text for message in urn.messages])
    vectors = {collection.name: passage_vectors(collection) for collection in collections}
    repeats = {collection.name: ~distinct(collection) for collection in collections}
    chance = random.Random(1)
    order = chance.sample(range(len(examples)), len(examples))
    steps = len(order) // BATCH
    optimizer = Optimizer(embedder, RATE, steps)
    for step in range(steps):
        batch = order[step * BATCH : (step + 1) * BATCH]
        embedded = embedder.embed([examples[at][1].text for at in batch])
        loss = ANCHOR * (1 - (embedded * anchors[batch]).sum(1)).sum()
        loss = loss + intent_loss(embedder, urn, message_anchors, chance)
        alone = embedded[tensor([place for place, at in enumerate(batch) if TURN not in examples[at][1].text])]
        loss = loss + lenient_loss(embedder.intent_logits(alone).softmax(1)[:, INTENTS.index("plain")]) / 2
        told = embedder.intent_logits(embedder.embed(chance.sample(situations, SITUATIONS_A_STEP))).softmax(1)
        loss = loss + lenient_loss(1 - told[:, CRISES].sum(1))
        for at, vector in zip(batch, embedded.unbind(), strict=True):
            collection, question = examples[at]
            logits = (vectors[collection.name] @ vector / TEMPERATURE).masked_fill(repeats[collection.name], -torch.inf)
            loss = loss + logits.logsumexp(0) - logits[list(question.answers)].logsumexp(0)
        torch.autograd.backward(loss / BATCH)
        optimizer.step()


def search_again(embedder: Embedder, collection: Collection) -> Collection:
    """The collection with the candidates that the tuned embedder finds, near enough: a passage that was no candidate
    before gets half the lowest BM25 share of those that were."""
    questions = collection.questions
    cosines = embedder.embed_all([question.text for question in questions]) @ passage_vectors(collection).T
    cosines[:, ~distinct(collection)] = -1
    found = []
    for question, row in zip(questions, cosines, strict=True):
        known = {candidate.passage: candidate for candidate in question.candidates}
        guess = min(candidate.words for candidate in question.candidates) / 2
        nearest: list[int] = row.topk(min(len(known), len(row))).indices.tolist()
        candidates = [known.get(passage, Candidate(passage, 0, guess, "")) for passage in {*known, *nearest}]
        candidates = [replace(each, score=row[each.passage].item() + WORD_WEIGHT * each.words) for each in candidates]
        found.append(replace(question, candidates=sorted(candidates, key=lambda each: -each.score)[: len(known)]))
    return replace(collection, questions=found)
