"""Trains the language detector: the twin of `crates/search/src/language.rs`."""

import random
import zlib
from itertools import groupby
from pathlib import Path

import torch
from torch import Tensor

from .corpus import Collection
from .messages import Message
from .questions import TURN

BUCKETS = 1 << 14
LONGEST_GRAM = 4
# A weight is stored in a byte, in steps of this size.
STEP = 1 / 8
QUESTIONS_A_LANGUAGE = 5000
SENTENCES = 1500
PASSES = 12
BATCH = 256


def buckets(text: str) -> list[int]:
    features = []
    for is_word, letters in groupby(text.lower(), str.isalpha):
        word = "".join(letters)
        if is_word:
            padded = f" {word} "
            features += [
                padded[at : at + size] for size in range(2, LONGEST_GRAM + 1) for at in range(len(padded) - size + 1)
            ]
            features += [padded] * 2
            # A script shows in a letter's code, even if the letter itself was never seen.
            features += [
                f"#{ord(letter) >> shift}/{shift}" for letter in word if not letter.isascii() for shift in (0, 7, 12)
            ]
    return [zlib.crc32(feature.encode()) % BUCKETS for feature in features]


def samples(messages: list[Message], collections: list[Collection], chance: random.Random) -> list[tuple[str, str]]:
    """Texts with their languages. A quarter come again as only one or two of their words, as people type keywords."""
    needs = [question.need for each in collections for question in each.questions if question.wording == 0]
    needs = chance.sample(needs, min(len(needs), QUESTIONS_A_LANGUAGE))
    texts = [(message.text, message.language) for message in messages if not message.is_held_out()]
    for need in needs:
        texts += [(chance.choice(need.wordings[:2]).split(TURN)[-1], "en"), (need.wordings[2].split(TURN)[-1], "es")]
    for text, language in texts[::4]:
        words = text.split()
        start = chance.randrange(len(words))
        texts.append((" ".join(words[start : start + 2]), language))
    english = [passage for each in collections for passage in each.passages if "/es-" not in passage.address]
    texts += [(chance.choice(passage.pieces)[0], "en") for passage in chance.choices(english, k=SENTENCES)]
    return texts


def logits(weights: Tensor, texts: list[list[int]]) -> Tensor:
    flat = torch.tensor([bucket for text in texts for bucket in text], dtype=torch.long)
    lengths = torch.tensor([len(text) for text in texts])
    sums = torch.nn.functional.embedding_bag(flat, weights, lengths.cumsum(0) - lengths, mode="sum")
    return sums / lengths.clamp_min(1).sqrt()[:, None]


def train(messages: list[Message], collections: list[Collection], path: Path) -> None:
    """Writes a line of the languages' codes, then a row of weights for each bucket."""
    chance = random.Random(1)
    examples = [(buckets(text), language) for text, language in samples(messages, collections, chance)]
    codes = ["en", *sorted({language for _, language in examples} - {"en"})]
    counts = torch.tensor([sum(language == code for _, language in examples) for code in codes])
    # Rare languages count for more, but not so much that a doubtful word is taken for one of them.
    balance = (counts.max() / counts) ** 0.5
    weights = torch.zeros(BUCKETS, len(codes), requires_grad=True)
    optimizer = torch.optim.Adagrad([weights], lr=0.5, initial_accumulator_value=1e-6)
    for _ in range(PASSES):
        chance.shuffle(examples)
        for at in range(0, len(examples), BATCH):
            batch = examples[at : at + BATCH]
            right = torch.tensor([codes.index(language) for _, language in batch])
            optimizer.zero_grad()
            torch.autograd.backward(
                torch.nn.functional.cross_entropy(logits(weights, [text for text, _ in batch]), right, balance)
            )
            optimizer.step()

    steps = (weights.detach() / STEP).round().clamp(-127, 127).to(torch.int8)
    path.write_bytes(" ".join(codes).encode() + b"\n" + steps.numpy().tobytes())
    held_out = [message for message in messages if message.is_held_out()]
    found = logits(steps.float(), [buckets(message.text) for message in held_out]).argmax(1).tolist()
    right_share = sum(codes[at] == message.language for at, message in zip(found, held_out, strict=True)) / len(found)
    print(f"Languages: {right_share:.3f} of {len(found)} held-out messages are told right")
