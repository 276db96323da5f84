"""Tiny pretrained models, built on the spot, and every preset trained on them at toy sizes."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch
lazy import transformers

from spacy_subword.corpus.read import read
from spacy_subword.training.preset import load_preset
from spacy_subword.training.recipe import Recipe
from spacy_subword.training.train import train
from spacy_subword.vectors.bpemb import save_bpemb
from spacy_subword.vectors.segmenter import learn_segmenter
from spacy_subword.vectors.table import VectorTable

ASSETS = Path(__file__).parents[1] / "assets"

#: What makes each architecture tiny.
TOY_SIZES = {
    "CRFLemmatizer": {},
    "CharacterLM": {},
    "Characters": {"embedding_width": 8, "hidden_width": 8},
    "Entities": {},
    "Listener": {},
    "MetaLSTM": {"word_width": 16, "hidden_width": 8},
    "Morpheus": {"embedding_width": 8, "hidden_width": 8},
    "Morphology": {"width": 8},
    "Parser": {},
    "PerceptronLemmatizer": {},
    "PieceLSTM": {"width": 8, "hidden_width": 8},
    "Pieces": {"width": 8},
    "Recurrent": {"hidden_width": 8},
    "ScriptLemmatizer": {},
    "Shape": {"width": 4},
    "Tagger": {},
    "Transformer": {},
    "Words": {"width": 8},
}


def blocks(tree, path=()):
    for key, value in tree.items():
        if isinstance(value, dict):
            if "@architectures" in value:
                yield ".".join((*path, key)), value
            yield from blocks(value, (*path, key))


def toy_sizes(preset):
    overrides = {}
    for path, block in blocks(load_preset(preset)):
        name = block["@architectures"].split(".")[1]
        if name not in TOY_SIZES:
            pytest.fail(f"the preset {preset} uses {name}: give it toy settings in TOY_SIZES, in {__file__}")
        overrides |= {f"{path}.{key}": value for key, value in TOY_SIZES[name].items()}
    return overrides


@pytest.fixture(scope="session")
def toy_corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "train.conllu"
    sentences = (ASSETS / "train.conllu").read_text(encoding="utf-8").split("\n\n")
    path.write_text("\n\n".join(sentences[:24]) + "\n\n", encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def toy_treebank(toy_corpus):
    """The same with made-up trees, in which each word hangs from the one before."""
    rows = [line.split("\t") for line in toy_corpus.read_text(encoding="utf-8").split("\n")]
    for row in rows:
        if row[0].isdigit():
            row[6:8] = (
                str(int(row[0]) - 1),
                {"1": "root"}.get(row[0], "punct" if row[3] == "PUNCT" else "obj"),
            )
    path = toy_corpus.with_name("trees.conllu")
    path.write_text("\n".join(map("\t".join, rows)), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def toy_sentences(toy_corpus):
    return [sentence.words for sentence in read(toy_corpus)]


@pytest.fixture(scope="session")
def tiny_transformer(tmp_path_factory, toy_sentences):
    """The folder of a random four-layer encoder of this type, with 40 positions."""
    from tokenizers import Tokenizer, implementations, processors

    @cache
    def build(model_type="bert"):
        specials = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>"}
        options = {"special_tokens": list(specials.values()), "vocab_size": 400, "show_progress": False}
        if model_type == "xlm-roberta":
            learner, options["unk_token"] = implementations.SentencePieceUnigramTokenizer(), "<unk>"
        elif model_type in ("roberta", "modernbert"):
            learner = implementations.ByteLevelBPETokenizer()
        else:
            learner = implementations.BertWordPieceTokenizer(unk_token="<unk>", lowercase=False)
        learner.train_from_iterator(map(" ".join, toy_sentences), **options)
        backend = Tokenizer.from_str(learner.to_str())
        backend.post_processor = processors.TemplateProcessing("<s> $A </s>", None, [("<s>", 0), ("</s>", 2)])
        sizes = {"hidden_size": 16, "num_hidden_layers": 4, "num_attention_heads": 2, "intermediate_size": 32}
        config = transformers.AutoConfig.for_model(
            model_type, vocab_size=400, max_position_embeddings=40, pad_token_id=1, **sizes
        )
        config.initializer_range = 0.2  # large enough for context to matter
        folder = tmp_path_factory.mktemp(model_type)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            transformers.AutoModel.from_config(config).save_pretrained(folder)
        tokenizer = transformers.PreTrainedTokenizerFast(
            tokenizer_object=backend, model_max_length=38, **specials
        )
        tokenizer.save_pretrained(folder)
        return folder

    return build


@pytest.fixture(scope="session")
def tiny_vectors(tmp_path_factory, toy_sentences):
    """A folder as `spacy-subword vectors --characters` leaves it: BPEmb files and language models."""
    from spacy_subword.training.pretrain.characters import TextSample, learn_characters

    folder = tmp_path_factory.mktemp("vectors")
    segmenter = learn_segmenter([word for words in toy_sentences for word in words], 200)
    vectors = np.random.default_rng(0).normal(size=(segmenter.size, 8)).astype(np.float32)
    save_bpemb(VectorTable(segmenter, vectors, "bpemb"), folder)
    sample = TextSample()
    for words in toy_sentences:
        sample.add(" ".join(words))
    learn_characters(sample, width=8, epochs=1).save(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_fasttext(tmp_path_factory, toy_sentences, fasttext):
    path = tmp_path_factory.mktemp("fasttext") / "tiny.bin"
    fasttext.write(path, sorted({word for words in toy_sentences for word in words}))
    return path


@pytest.fixture(scope="session")
def train_toy(request, tmp_path_factory, toy_corpus):
    """Train a preset for a few steps on the tiny models that it takes, and return its folder."""

    def run(preset, *, overrides=(), gpu_id=-1, corpus=toy_corpus, **options):
        settings = load_preset(preset)
        if "${vars.vectors}" in str(settings) and "vectors" not in options:
            fixture = "tiny_fasttext" if preset == "fasttext" else "tiny_vectors"
            options["vectors"] = str(request.getfixturevalue(fixture))
        if "${vars.transformer}" in str(settings) and not {"transformer", "start_from"} & set(options):
            options["transformer"] = str(request.getfixturevalue("tiny_transformer")())
        schedule = {"schedule.steps": 4, "training.eval_frequency": 4}
        overrides = toy_sizes(preset) | schedule | dict(overrides)
        folder = tmp_path_factory.mktemp(preset)
        train(
            Recipe([corpus], "en", [corpus], preset, overrides=overrides, **options),
            folder,
            gpu_id=gpu_id,
        )
        return folder

    return run


@pytest.fixture(scope="session")
def toy_folder(train_toy):
    return cache(train_toy)


@pytest.fixture(scope="session")
def labels():
    return lambda doc: [
        (t.text, t.pos_, t.tag_, str(t.morph), t.lemma_, t.ent_iob_, t.ent_type_) for t in doc
    ]
