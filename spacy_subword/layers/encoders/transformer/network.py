"""A Hugging Face encoder as a part: fetched once, then rebuilt from the saved model alone."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
lazy from transformers.initialization import no_init_weights

from spacy_subword.errors import InputError
from spacy_subword.extras import require
from spacy_subword.layers.batch.gold import FitData
from spacy_subword.layers.encoders.piece_table import quantize
from spacy_subword.layers.nn.part import Part
from spacy_subword.layers.nn.precision import uses_bfloat16
from spacy_subword.memo import Memo
from spacy_subword.vectors.segmenter import Segmenter, segmenter_from_bytes
from spacy_subword.vectors.transformer import pretrained, word_segmenter

#: Settings that name code to run, or that describe the download and not the network.
_IGNORED = {"auto_map", "attn_implementation", "experts_implementation", "dtype", "torch_dtype"}
#: RoBERTa's first positions belong to padding.
_RESERVED_POSITIONS = 2


class Network(Part):
    """The encoder up to the last layer that is read. `layers` are two fractions of its whole depth.

    Input embeddings that do not train are kept in int8, and a frozen encoder's matrices in bfloat16.
    """

    def __init__(self, name: str, frozen: bool, layers: tuple[float, float], train_embeddings: bool) -> None:
        super().__init__()
        self.name, self.frozen, self.layers = name, frozen, layers
        self.train_embeddings = train_embeddings
        if frozen:
            self.register_state_dict_post_hook(_narrow_matrices)

    def fit(self, corpus: FitData) -> dict[str, Tensor]:
        if self.data:
            return self.state_dict()
        with _quietly():
            config = pretrained("AutoConfig", self.name)
            if config.is_encoder_decoder or not hasattr(config, "num_hidden_layers"):
                raise InputError(f"{self.name} is a {config.model_type} model, which is not a text encoder")
            tokenizer = pretrained("AutoTokenizer", self.name)
            model, report = pretrained(
                "AutoModel", self.name, output_loading_info=True, ignore_mismatched_sizes=True
            )
        if report["mismatched_keys"]:
            raise InputError(f"the weights of {self.name} have other sizes than its config.json gives")
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise InputError(f"{self.name} has no weights for {missing[0]}")
        with torch.no_grad():  # through the module, since some scale their rows
            embeddings = model.float().get_input_embeddings()
            table = embeddings(torch.arange(embeddings.num_embeddings))
        first, last = (round(share * config.num_hidden_layers) for share in self.layers)
        self.data = {
            **_describe_tokenizer(self.name, tokenizer, len(table)),
            "config": _describe_config(config, max(last, 1)),
            "layers": [first, last],
            "table": list(table.shape),
        }
        weights = {f"body.{key}": weight for key, weight in model.state_dict().items()}
        weights |= {"embedding.weight": table} if self.train_embeddings else quantize(table)
        self.build()  # to learn which weights are kept
        # Copies, as the originals may be mapped from a file. Dtypes are as saved, so saving changes nothing.
        return {key: weights[key].to(like.dtype, copy=True) for key, like in self.state_dict().items()}

    def build(self) -> None:
        transformers = require("transformers", "transformers")
        config = transformers.AutoConfig.for_model(**_plain(json.loads(self.data["config"])))
        with no_init_weights():  # they are then allocated but never touched
            self.body = transformers.AutoModel.from_config(config, trust_remote_code=False)
        self.body.set_input_embeddings(nn.Identity())
        if hasattr(self.body, "pooler"):
            self.body.pooler = None
        self.body.requires_grad_(not self.frozen).eval()
        self._matrices = [module for module in self.body.modules() if isinstance(module, nn.Linear)]
        size, width = self.data["table"]
        if self.train_embeddings:
            self.embedding = nn.Embedding.from_pretrained(torch.empty(size, width), freeze=False, sparse=True)
        else:
            self.codes = nn.Buffer(torch.empty(size, width, dtype=torch.int8))
            self.scales = nn.Buffer(torch.empty(size, 1))
        self.width: int = config.hidden_size
        positions = getattr(config, "max_position_embeddings", 0) - _RESERVED_POSITIONS
        #: The most pieces of text that one row can hold; `None` for no limit.
        self.room = positions - len(self.data["before"] + self.data["after"]) if positions > 0 else None
        self._pieces = Memo(
            partial(_pieces, segmenter_from_bytes(self.data["segmenter"]), self.data["unknown"]), 2**16
        )

    def forget(self) -> None:
        if self.frozen:
            dtype = torch.bfloat16 if uses_bfloat16(self.device.type) else torch.float32
            if self._matrices[0].weight.dtype != dtype:
                for matrix in self._matrices:
                    matrix.to(dtype)

    def train(self, mode: bool = True) -> Network:
        if self.frozen:
            self.training = False
            return self
        return super().train(mode)

    def __getstate__(self) -> dict[str, Any]:
        """The weights without the body, on which `transformers` hangs hooks that cannot be pickled."""
        left_out: dict[str, Any] = {"_modules": {}, "_matrices": [], "_pieces": None}
        return super().__getstate__() | left_out | {"weights": self.state_dict(keep_vars=True)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        weights = state.pop("weights")
        super().__setstate__(state)
        if weights:
            self.build()
            self.load_state_dict(weights, assign=True)
            self.to(self.device).forget()

    def segment(self, words: list[str]) -> list[list[int]]:
        return list(map(self._pieces.__getitem__, words))

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """[rows, pieces] to [rows, pieces, width]: the mean of the layers that are read."""
        if not self.frozen:
            return self._states(ids, mask)
        low = self._matrices[0].weight.dtype == torch.bfloat16
        with torch.no_grad(), torch.autocast(self.device.type, torch.bfloat16, enabled=low):
            return self._states(ids, mask)

    def _states(self, ids: Tensor, mask: Tensor) -> Tensor:
        inputs = self.embedding(ids) if self.train_embeddings else self.codes[ids] * self.scales[ids]
        output = self.body(inputs_embeds=inputs, attention_mask=mask, output_hidden_states=True)
        first, last = self.data["layers"]
        states = output.hidden_states[first : last + 1]
        return sum(states[1:], states[0].float()) / len(states)


def _pieces(segmenter: Segmenter, unknown: int, word: str) -> list[int]:
    return segmenter([word])[0] or [unknown]


def _narrow_matrices(network: Network, weights: dict[str, Tensor], prefix: str, metadata: object) -> None:
    for path, module in network.named_modules():
        if isinstance(module, nn.Linear):
            for name, _ in module.named_parameters(prefix + path):
                weights[name] = weights[name].bfloat16()


def _describe_tokenizer(name: str, tokenizer: Any, n_embeddings: int) -> dict[str, Any]:
    segmenter = word_segmenter(name, getattr(tokenizer, "backend_tokenizer", None))
    if segmenter.size > n_embeddings:
        raise InputError(f"the tokenizer of {name} has more pieces than the model has embeddings")
    if segmenter.size <= len(tokenizer.all_special_ids):
        raise InputError(f"{name} has no tokenizer files")
    sample = tokenizer("a", return_special_tokens_mask=True)
    ids, is_special = sample["input_ids"], sample["special_tokens_mask"]
    return {
        "segmenter": segmenter.to_bytes(),
        "before": ids[: is_special.index(0)],
        "after": ids[len(ids) - is_special[::-1].index(0) :],
        "unknown": tokenizer.unk_token_id or 0,
    }


def _describe_config(config: Any, depth: int) -> str:
    config.num_hidden_layers, config.use_cache = depth, False
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[:depth]
    return json.dumps(_plain(json.loads(config.to_json_string(use_diff=False))))


def _plain(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key not in _IGNORED and key[:1] != "_"}


@contextmanager
def _quietly() -> Iterator[None]:
    """Hold back the report that a checkpoint's language-model head goes unused."""
    logging = require("transformers", "transformers").logging
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
