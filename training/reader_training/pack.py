"""Cuts what was learned to a low rank, in the form that `crates/encoder/src/learned.rs` reads."""

import hashlib
from pathlib import Path

import torch
from safetensors.torch import save, save_file
from torch import Tensor

from .bert import Bert, Weights


def in_bytes(rows: Tensor) -> tuple[Tensor, Tensor]:
    scales = rows.abs().amax(1).clamp_min(1e-12) / 127
    return (rows / scales[:, None]).round().to(torch.int8), scales


def cut(model: Bert, rank: int) -> Weights:
    """Gives the tensors of the file, and leaves the model as they describe it."""
    packed: Weights = {}
    restored: Weights = {}
    for name, trained in model.trained.items():
        published = model.published.get(name, torch.zeros(())).float()
        change = trained.cpu() - published
        if change.dim() < 2 or min(change.shape) <= rank:
            packed[name] = change
            continue
        left, strengths, right = torch.linalg.svd(change, full_matrices=False)
        left, left_scales = in_bytes(left.T[:rank])
        right, right_scales = in_bytes(right[:rank])
        scales = strengths[:rank] * left_scales * right_scales
        packed |= {f"{name}.left": left.T.contiguous(), f"{name}.right": right.contiguous(), f"{name}.scales": scales}
        restored[name] = published + (left.T * scales) @ right.float()
    model.set_trained(restored)
    return packed


def write(model: Bert, packed: Weights, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file(packed, path, {"base": model.fingerprint, "version": hashlib.sha256(save(packed)).hexdigest()[:12]})
