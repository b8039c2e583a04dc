"""Fits the reader's head for intents to the end. During training its input moves, and the rare intents never settle."""

import random

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from . import everyday
from .bert import tensor
from .corpus import Collection
from .messages import INTENTS, Message
from .reader import Reader
from .train_questions import Embedder

# It also keeps the head from leaning on differences so small that the encoder's 8 bits lose them.
RIDGE = 2e-3
STEPS = 150
EVERYDAY_QUESTIONS = 2000


@torch.no_grad()
def plain_messages(embedder: Embedder, collections: list[Collection]) -> list[Message]:
    """Everyday questions and situations, less those that the embedder takes for something else."""
    texts = random.Random(1).sample(everyday.questions(collections), EVERYDAY_QUESTIONS) + everyday.situations(
        collections
    )
    likeliest = embedder.intent_logits(embedder.embed_all(texts)).argmax(1).tolist()
    return [Message("plain", "", text) for text, at in zip(texts, likeliest, strict=True) if INTENTS[at] == "plain"]


def fit(reader: Reader, messages: list[Message]) -> None:
    messages = [message for message in messages if not message.is_held_out()]
    with torch.no_grad():
        states = reader.message_states([message.text for message in messages])
    mean, spread = states.mean(0), states.std(0)
    standard = (states - mean) / spread
    intents = tensor([INTENTS.index(message.intent) for message in messages])
    balance = intents.bincount() ** -0.6
    weight = torch.zeros_like(reader.trained["intent.weight"], requires_grad=True)
    bias = torch.zeros_like(reader.trained["intent.bias"], requires_grad=True)
    optimizer = torch.optim.LBFGS([weight, bias], max_iter=STEPS, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        value = cross_entropy(standard @ weight.T + bias, intents, balance) + RIDGE * weight.square().sum() / 2
        torch.autograd.backward(value)
        return value

    optimizer.step(loss)
    scaled = weight.detach() / spread
    reader.set_trained({"intent.weight": scaled, "intent.bias": bias.detach() - scaled @ mean})
