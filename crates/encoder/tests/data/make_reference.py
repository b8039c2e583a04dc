#!/usr/bin/env python3
"""Writes reference.json and tiny-bert/, which the encoder's tests compare against.

    pip install numpy ml_dtypes safetensors "tokenizers<1"
    make_reference.py EMBEDDER_DIR RERANKER_DIR

Token ids come from Hugging Face's `tokenizers`. Outputs come from the plain fp32 forward pass below, which shares no
code with the crate. tiny-bert has random weights, and has what the two real models lack: WordPiece, token types, mean
pooling and f16. It serves as both embedder and reranker.
"""

import json
import math
import string
import sys
from pathlib import Path

import ml_dtypes  # noqa: F401 (lets numpy read bfloat16)
import numpy as np
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

HERE = Path(__file__).parent
HOURS = "The self-help center answers the phone from 9:00 a.m. to noon, except on court holidays. "
FEES = "\t## Copies\n\n| Item |  Price |\n| Certified copy\u00a0| $40 | \r\n"
TEXTS = [
    "",
    HOURS,
    FEES,
    "¿Dónde entrego los papeles de la pensión alimenticia?",
    "陪审员可以在法院对面免费停车。 Ｒｏｏｍ ② ﬁling 🚗 \U00013000\U00013001\u200b",
    HOURS + "Bring a photo ID, and leave food and drink outside. " * 60,
]
PAIRS = [
    ("When can I call the self-help center?", HOURS),
    ("¿A qué hora puedo llamar al centro de ayuda?", HOURS),
    ("Is there a fee for a marriage license?", HOURS),
    ("certified  copy price ", FEES),
    ("Can I bring a dog?", ""),
    ("What should I bring?", TEXTS[-1]),
    ("Which door is open? " * 70, "Use the north door. " * 80),
]


class Model:
    def __init__(self, folder):
        self.config = json.loads((folder / "config.json").read_text())
        tensors = load_file(folder / "model.safetensors").items()
        self.weights = {name.removeprefix("roberta.").removeprefix("bert."): value for name, value in tensors}
        self.is_bert = self.config["model_type"] == "bert"
        self.first_position = 0 if self.is_bert else 2
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.enable_truncation(self.config["max_position_embeddings"] - self.first_position)

    def tensor(self, name, rows=...):
        return self.weights[name][rows].astype(np.float32)

    def linear(self, x, name):
        return x @ self.tensor(f"{name}.weight").T + self.tensor(f"{name}.bias")

    def norm(self, x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + self.config["layer_norm_eps"])
        return x * self.tensor(f"{name}.LayerNorm.weight") + self.tensor(f"{name}.LayerNorm.bias")

    def states(self, tokens):
        count, heads = len(tokens.ids), self.config["num_attention_heads"]
        rows = {"word": tokens.ids, "position": np.arange(count) + self.first_position, "token_type": tokens.type_ids}
        x = sum(self.tensor(f"embeddings.{table}_embeddings.weight", rows[table]) for table in rows)
        x = self.norm(x, "embeddings")
        for number in range(self.config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            q, k, v = (
                self.linear(x, f"{layer}.attention.self.{part}").reshape(count, heads, -1).swapaxes(0, 1)
                for part in ("query", "key", "value")
            )
            scores = q @ k.swapaxes(1, 2) / math.sqrt(q.shape[-1])
            weights = np.exp(scores - scores.max(-1, keepdims=True))
            attended = (weights / weights.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(count, -1)
            x = self.norm(x + self.linear(attended, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
            wide = self.linear(x, f"{layer}.intermediate.dense")
            wide *= (1 + np.vectorize(math.erf, [np.float32])(wide / math.sqrt(2))) / 2
            x = self.norm(x + self.linear(wide, f"{layer}.output.dense"), f"{layer}.output")
        return x

    def embed(self, text):
        tokens = self.tokenizer.encode(text)
        vector = self.states(tokens).mean(0) if self.is_bert else self.states(tokens)[0]
        vector = [round(float(value), 4) for value in vector / np.linalg.norm(vector)]
        return {"text": text, "ids": tokens.ids, "vector": vector}

    def score(self, question, passage):
        tokens = self.tokenizer.encode(question, passage)
        hidden, output = ("pooler.dense", "classifier") if self.is_bert else ("classifier.dense", "classifier.out_proj")
        logit = self.linear(np.tanh(self.linear(self.states(tokens)[0], hidden)), output).item()
        return {"question": question, "passage": passage, "ids": tokens.ids, "logit": round(logit, 4)}


def write_tiny_bert(folder):
    (folder / "1_Pooling").mkdir(parents=True, exist_ok=True)
    letters = list(string.ascii_lowercase + "0123")
    pieces = ["[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{letter}" for letter in letters), *".,?-|$法"]
    pieces += ["the", "court", "self", "help", "cent", "##er", "##ing", "copy", "bring", "door"]
    tokenizer = Tokenizer(models.WordPiece({piece: id for id, piece in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.add_special_tokens(pieces[:3])
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", "[CLS] $A [SEP] $B:1 [SEP]:1", [("[CLS]", 1), ("[SEP]", 2)]
    )
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)

    width, inner, positions, layers = 32, 48, 63, 2
    config = {
        "model_type": "bert",
        "hidden_act": "gelu",
        "hidden_size": width,
        "intermediate_size": inner,
        "layer_norm_eps": 1e-12,
        "max_position_embeddings": positions,
        "num_attention_heads": 2,
        "num_hidden_layers": layers,
        "type_vocab_size": 2,
        "vocab_size": len(pieces),
    }
    (folder / "config.json").write_text(json.dumps(config, indent=2) + "\n")
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_mean_tokens": true}\n')

    random = np.random.default_rng(0)
    tables = {"word": len(pieces), "position": positions, "token_type": 2}
    tensors = {f"bert.embeddings.{name}_embeddings.weight": random.normal(size=(tables[name], width)) for name in tables}
    shapes = {"bert.embeddings.LayerNorm": [width], "bert.pooler.dense": [width, width], "classifier": [1, width]}
    parts = {f"attention.{part}": [width, width] for part in ("self.query", "self.key", "self.value", "output.dense")}
    parts |= {"attention.output.LayerNorm": [width], "output.LayerNorm": [width]}
    parts |= {"intermediate.dense": [inner, width], "output.dense": [width, inner]}
    shapes |= {f"bert.encoder.layer.{number}.{part}": parts[part] for number in range(layers) for part in parts}
    for name, shape in shapes.items():
        tensors[f"{name}.weight"] = random.normal(1 if "LayerNorm" in name else 0, 0.2, shape)
        tensors[f"{name}.bias"] = random.normal(0, 0.2, shape[0])
    save_file({name: value.astype(np.float16) for name, value in tensors.items()}, folder / "model.safetensors")


def cases(embedder, reranker):
    return {"texts": [embedder.embed(text) for text in TEXTS], "pairs": [reranker.score(*pair) for pair in PAIRS]}


if __name__ == "__main__":
    embedder, reranker = (Model(Path(folder)) for folder in sys.argv[1:])
    write_tiny_bert(HERE / "tiny-bert")
    tiny = Model(HERE / "tiny-bert")
    reference = {"real": cases(embedder, reranker), "tiny": cases(tiny, tiny)}
    (HERE / "reference.json").write_text(json.dumps(reference, ensure_ascii=False, separators=(",", ":")) + "\n")
