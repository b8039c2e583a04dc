"""The parts of XLM-RoBERTa that both trainings share. Tokens are rows of one flat matrix, with no padding."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

START, END = 0, 2
FIRST_POSITION = 2
# Kernels are compiled for each shape, so rows are rounded up to these multiples.
LINEAR_BLOCK = 128
ATTENTION_BLOCK = 32
# Half precision is several times as fast where the processor or a GPU has it, and far slower where it is emulated.
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
DTYPE = torch.bfloat16 if DEVICE.type == "cuda" or torch.cpu._is_avx512_bf16_supported() else torch.float32

Weights = dict[str, Tensor]
Attend = Callable[[Tensor, Tensor, Tensor], Tensor]


class Bert:
    """A published model. `trained` holds full-precision copies of the weights that may change."""

    def __init__(self, folder: Path, first_trained_layer: int) -> None:
        config = json.loads((folder / "config.json").read_text())
        self.depth: int = config["num_hidden_layers"]
        self.heads: int = config["num_attention_heads"]
        self.width: int = config["hidden_size"]
        self.epsilon: float = config["layer_norm_eps"]
        self.fingerprint = fingerprint(folder / "model.safetensors")
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.ids: Callable[[str], list[int]] = cache(self.tokenize)

        tensors = load_file(folder / "model.safetensors")
        self.published: Weights = {name.removeprefix("roberta."): tensor for name, tensor in tensors.items()}
        self.working: Weights = {name: tensor.to(DEVICE, DTYPE) for name, tensor in self.published.items()}
        self.trained: Weights = {}
        prefixes = ("classifier.", *(f"encoder.layer.{number}." for number in range(first_trained_layer, self.depth)))
        for name, tensor in self.published.items():
            if name.startswith(prefixes):
                self.train(name, tensor)

    def tokenize(self, text: str) -> list[int]:
        ids: list[int] = self.tokenizer.encode(text, add_special_tokens=False).ids
        return ids

    def train(self, name: str, start: Tensor) -> None:
        self.trained[name] = start.to(DEVICE, torch.float32, copy=True)
        self.working[name] = start.to(DEVICE, DTYPE, copy=True).requires_grad_()

    def set_trained(self, weights: Weights) -> None:
        with torch.no_grad():
            for name, tensor in weights.items():
                self.trained[name].copy_(tensor)
                self.working[name].copy_(tensor)

    def linear(self, name: str, states: Tensor) -> Tensor:
        return functional.linear(states, self.working[f"{name}.weight"], self.working[f"{name}.bias"])

    def norm(self, name: str, states: Tensor) -> Tensor:
        weight, bias = self.working[f"{name}.weight"], self.working[f"{name}.bias"]
        return functional.layer_norm(states, (self.width,), weight, bias, self.epsilon)

    def look_up(self, ids: list[int], positions: list[int]) -> Tensor:
        words = self.working["embeddings.word_embeddings.weight"][tensor(ids)]
        places = self.working["embeddings.position_embeddings.weight"][tensor(positions) + FIRST_POSITION]
        kind = self.working["embeddings.token_type_embeddings.weight"][0]
        return self.norm("embeddings.LayerNorm", words + places + kind)

    def layer(self, number: int, states: Tensor, attend: Attend) -> Tensor:
        """`attend` takes queries, keys and values of the shape (tokens, heads, head width), and gives the like."""
        name = f"encoder.layer.{number}"
        count = len(states)
        states = functional.pad(states, (0, 0, 0, -count % LINEAR_BLOCK))
        projected = (self.linear(f"{name}.attention.self.{part}", states) for part in ("query", "key", "value"))
        mixed = attend(*(rows[:count].view(count, self.heads, -1) for rows in projected)).reshape(count, self.width)
        mixed = self.linear(f"{name}.attention.output.dense", functional.pad(mixed, (0, 0, 0, -count % LINEAR_BLOCK)))
        states = self.norm(f"{name}.attention.output.LayerNorm", states + mixed)
        inner = functional.gelu(self.linear(f"{name}.intermediate.dense", states))
        return self.norm(f"{name}.output.LayerNorm", states + self.linear(f"{name}.output.dense", inner))[:count]


def tensor(numbers: list[int]) -> Tensor:
    return torch.tensor(numbers, dtype=torch.long, device=DEVICE)


def mask_of(allowed: Tensor) -> Tensor:
    """What `attention` adds to its scores, given which key each query may see. Both are padded, to keep shapes few."""
    queries, keys = allowed.shape
    padded = functional.pad(allowed, (0, -keys % ATTENTION_BLOCK, 0, -queries % ATTENTION_BLOCK))
    return torch.zeros_like(padded, dtype=DTYPE).masked_fill(~padded, -1e4)


def attention(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """The mixed values, and the padded weights by head, query and key.

    Written out, this is several times as fast on a CPU as the library's fused attention.
    """
    count, _, head_width = queries.shape
    padded = (functional.pad(rows, (0, 0, 0, 0, 0, -len(rows) % ATTENTION_BLOCK)) for rows in (queries, keys, values))
    queries, keys, values = (rows.transpose(0, 1) for rows in padded)
    weights = torch.baddbmm(mask, queries, keys.transpose(1, 2), alpha=head_width**-0.5).softmax(-1)
    return (weights @ values).transpose(0, 1)[:count], weights


def fingerprint(weights: Path) -> str:
    """The twin of `fingerprint` in `crates/citewell/src/models/mod.rs`."""
    digest = hashlib.sha256()
    last = weights.stat().st_size - 1024
    with weights.open("rb") as file:
        for step in range(65):
            file.seek(last * step // 64)
            digest.update(file.read(1024))
    return digest.hexdigest()[:24]


class Optimizer:
    """AdamW on the full-precision weights, with a warm-up and then a straight decline to zero."""

    WARM_UP = 0.04
    # Weights that the published model lacks start from nothing, and must move faster.
    NEW_WEIGHTS_BOOST = 30

    def __init__(self, model: Bert, rate: float, steps: int) -> None:
        self.model = model
        old = [weights for name, weights in model.trained.items() if name in model.published]
        new = [weights for name, weights in model.trained.items() if name not in model.published]
        groups = [{"params": old, "lr": rate}, {"params": new, "lr": rate * self.NEW_WEIGHTS_BOOST}]
        self.adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.0, fused=True)
        self.schedule = torch.optim.lr_scheduler.LambdaLR(
            self.adam, lambda step: min((step + 1) / (self.WARM_UP * steps + 1), 1 - step / steps)
        )

    def step(self) -> None:
        for name, weights in self.model.trained.items():
            working = self.model.working[name]
            weights.grad = None if working.grad is None else working.grad.float()
            working.grad = None
        torch.nn.utils.clip_grad_norm_(list(self.model.trained.values()), 1.0, foreach=True)
        self.adam.step()
        self.schedule.step()
        self.model.set_trained(self.model.trained)
