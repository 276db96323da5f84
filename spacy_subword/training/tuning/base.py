"""The pipeline that is fine-tuned, and the config that starts from it."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import spacy

from spacy_subword.corpus.annotations import TREE
from spacy_subword.errors import InputError
from spacy_subword.training.data.facts import FEW_WORDS, Facts
from spacy_subword.training.preset import ENCODER, HEADS, Tree, merge
from spacy_subword.training.schedule import Schedule

#: With fewer words, another language code is not enough to give up what the model knew.
_ENOUGH_TO_MOVE = 300
_RATE_FOR_FEW = 2e-3
_BASE = "${paths.base}"


@dataclass(frozen=True)
class Base:
    folder: Path
    config: Tree
    meta: dict[str, Any]

    @classmethod
    def find(cls, model: str | Path) -> Self:
        folder = Path(model).resolve()
        if not folder.exists() and spacy.util.is_package(str(model)):
            folder = next(spacy.util.get_package_path(str(model)).glob("*/config.cfg"), folder / "_").parent
        if not (folder / "config.cfg").is_file():
            raise InputError(f"{model} is neither a pipeline's folder nor an installed one")
        try:
            config = spacy.util.load_config(folder / "config.cfg", interpolate=True)
            base = cls(folder, config, spacy.util.load_meta(folder / "meta.json"))
            factories = base.factories
        except (ValueError, KeyError) as error:
            raise InputError(
                f"{model} has a damaged config.cfg or meta.json: {str(error).strip()}"
            ) from error
        if ENCODER not in factories.values():
            raise InputError(f"{folder} has no {ENCODER} to fine-tune")
        return base

    @property
    def factories(self) -> dict[str, str]:
        """By the name of each component, in order."""
        return {name: self.config["components"][name]["factory"] for name in self.config["nlp"]["pipeline"]}

    def strings(self) -> list[str]:
        """Those of its vocab, if it has a component of another package, which may need them."""
        if set(self.factories.values()) <= {ENCODER, *HEADS}:
            return []
        return json.loads((self.folder / "vocab" / "strings.json").read_bytes())

    def is_moved(self, lang: str, facts: Facts) -> bool:
        """Whether the model is to learn another language, in place of knowing its own better."""
        return lang != self.meta["lang"] and facts.n_words >= _ENOUGH_TO_MOVE

    def worth_training(self, heads: list[str], facts: Facts) -> list[str]:
        """Corrections that happen to have trees are too few to make a parser for a pipeline that has none."""
        if facts.n_words >= FEW_WORDS or TREE.head in self.factories.values():
            return heads
        return [name for name in heads if name != TREE.head] or heads

    def schedule(self, schedule: Schedule, lang: str, facts: Facts, taught: Collection[str]) -> Tree:
        """What fine-tuning changes in a preset's schedule."""
        changes: Tree = {"learn_rate": schedule.learn_rate / 2, "epochs": schedule.epochs / 2}
        if self.is_moved(lang, facts):
            return changes | {"min_steps": -(-schedule.min_steps // 2)}
        if not set(taught) <= set(self.factories.values()):  # a new head has everything to learn
            changes = {"learn_rate": min(schedule.learn_rate, 2 * _RATE_FOR_FEW)}
        elif facts.n_words < FEW_WORDS:
            changes["learn_rate"] = min(changes["learn_rate"], _RATE_FOR_FEW)
        return changes | {"min_steps": 200, "min_batch_words": 200}

    def start(self, config: Tree, lang: str, facts: Facts, taught: Collection[str]) -> None:
        """Change a config for the new data alone into one that adds that data to this pipeline.

        `taught` are the factories of the heads that the data has labels for.
        """
        moved, factories = self.is_moved(lang, facts), self.factories
        heads = [name for name, factory in factories.items() if factory in HEADS]
        untaught = [name for name in heads if factories[name] not in taught]
        config["paths"]["base"] = str(self.folder)
        config["components"] = self._components(config["components"])
        starts, frozen = {}, []
        for name, factory in factories.items():
            if factory in (ENCODER, *HEADS):
                starts[name] = {"start_from": _BASE}
            else:
                frozen.append(name)
        config["training"].setdefault("frozen_components", []).extend(frozen)
        merge(config["initialize"], {"components": starts})
        if frozen or not moved:  # spaCy sources components within one language only
            config["nlp"]["lang"] = self.config["nlp"]["lang"]
        if config["nlp"]["lang"] == self.config["nlp"]["lang"]:
            config["initialize"]["tokenizer"] = {"start_from": _BASE}
        if not moved:
            for corpus in config["corpora"].values():
                corpus["base"] = _BASE
            config["corpora"]["train"]["mentions"] = "subword_ner" in taught
            if facts.n_words < FEW_WORDS:  # an early checkpoint might lack the corrections
                config["training"]["dropout"] = 0.2
                config["training"]["optimizer"]["L2"] = 0.0
                config["training"]["eval_frequency"] = config["training"]["max_steps"]
        if rehearsed := untaught if moved else heads:
            config["training"]["before_update"] = {
                "@callbacks": "spacy_subword.Rehearsal.v1",
                "base": _BASE,
                "heads": rehearsed,
                "untaught": untaught,
                **_strength(facts.n_words, moved),
            }

    def _components(self, fresh: Tree) -> Tree:
        """The saved components, and among them those of the `fresh` heads that the pipeline lacks.

        A new head runs after the one that finds the sentences, and leaves that job to it.
        """
        factories = self.factories
        blocks = {name: self._block(name) for name in factories}
        names = list(factories)
        for name in (name for name in fresh if name not in factories.values()):
            if name in names:
                raise InputError(f"{self.folder} has another kind of component under the name {name}")
            earlier = (ENCODER, *HEADS[: HEADS.index(name)])
            finders = [old for old in names if blocks[old].get("model", {}).get("sentences")]
            before = [old for old in names if factories[old] in earlier] + finders[:1]
            names.insert(max(map(names.index, before)) + 1, name)
            model = fresh[name]["model"]
            model["sentences"] = not finders
            if "upstream" in model.get("tok2vec", ()):
                model["tok2vec"]["upstream"] = next(old for old in names if factories.get(old) == ENCODER)
            blocks[name], factories[name] = fresh[name], name
        return {name: blocks[name] for name in names}

    def _block(self, name: str) -> Tree:
        """Another package's component stays as it is, and so needs its own copy of our encoder."""
        block = self.config["components"][name]
        if block["factory"] in (ENCODER, *HEADS):
            return block
        tok2vec = block.get("model", {}).get("tok2vec", {})
        upstream = tok2vec.get("upstream", "*")
        listens = (
            "Listener" in tok2vec.get("@architectures", "")
            and self.factories.get(upstream, ENCODER) == ENCODER
        )
        return {"source": str(self.folder)} | ({"replace_listeners": ["model.tok2vec"]} if listens else {})


def _strength(n_words: int, moved: bool) -> Tree:
    """The more new words there are, the more of the encoder they may change."""
    share = min(300 / n_words, 1)
    return {
        "weight": round(1 + 14 * share, 2),
        "encoder_weight": 0.0 if moved else round(5 * share, 2),
        "real_words": min(n_words // 50, 200),
    }
