"""The pipelines and the texts that `speed.py` times, each made once and kept in a work folder."""

import json
import subprocess
import sys
import time
from collections.abc import Iterable
from functools import cache
from itertools import chain
from pathlib import Path

from spacy.cli.init_config import init_config
from thinc.api import Config

from spacy_subword.corpus.read import read
from spacy_subword.corpus.reshape import surface_text
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.write import write_conllu

XLM_R = "FacebookAI/xlm-roberta-base"
HUNGARIAN = "ud-2.15/hu_szeged/{}.conllu.gz"
_ENGLISH_TRAINING = ["ud-2.15/en_ewt/dev.conllu.gz", "uner/en_ewt/dev.iob2.gz"]
_ENGLISH = ["ud-2.15/en_ewt/test.conllu.gz", "sigmorphon-2019/en_gum"]
_MORE_ENGLISH = ["lemma-paper/en_ewt", "wikiann/en", "sigmorphon-2019/en_ewt"]


def python(*arguments: object) -> str:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def stock_config(train: Path, dev: Path, transformer: str | None) -> Config:
    """spaCy's own `efficiency` config for Hungarian, or its transformer one with a tagger."""
    heads = ["morphologizer"] if transformer else ["morphologizer", "trainable_lemmatizer"]
    config = init_config(lang="hu", pipeline=heads, gpu=bool(transformer), silent=True)
    for part, path in (("train", train), ("dev", dev)):
        config["corpora"][part] = {"@readers": "spacy_subword.Corpus.v1", "path": f"${{paths.{part}}}"}
        config["paths"][part] = str(path)
    config["training"]["max_steps"] = 3000
    if transformer:
        config["components"]["transformer"]["model"]["name"] = transformer
        config["system"]["gpu_allocator"] = None
    return config


class Workshop:
    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work = data, work
        work.mkdir(parents=True, exist_ok=True)

    def model(self, name: str) -> str:
        if name == "en_core_web_sm":
            return name
        path = self.work / name
        if not path.exists():
            print(f"making {path}", file=sys.stderr)
            self._make(name, path)
        return str(path)

    @cache  # noqa: B019
    def texts(self, name: str) -> tuple[Path, int]:
        """A JSON list of texts, with the same as prose beside it, and their number of gold words."""
        sentences, join = {
            "sentences": lambda: (self._take(_ENGLISH, 100_000), 1),
            "paragraphs": lambda: (self._take(_ENGLISH, 100_000), 10),
            "document": lambda: (self._take(_ENGLISH, 100_000), 10**9),
            "few": lambda: (self._take(_ENGLISH, 15_000), 1),
            "million": lambda: (self._take([*_ENGLISH, *_MORE_ENGLISH] * 2, 1_000_000), 10),
            "hungarian": lambda: (
                self._take(["nerkor/test", "nerkor/dev", "wikiann/hu/dev.tsv.gz"], 100_000),
                1,
            ),
            "few-hungarian": lambda: (self._take([HUNGARIAN.format("test")], 5_000), 1),
        }[name]()
        lines = [surface_text(sentence).strip() for sentence in sentences]
        texts = [" ".join(lines[at : at + join]) for at in range(0, len(lines), join)]
        path = self.work / f"{name}.json"
        path.write_text(json.dumps(texts), encoding="utf-8")
        path.with_suffix(".txt").write_text("\n\n".join(texts), encoding="utf-8")
        return path, sum(len(sentence.words) for sentence in sentences)

    def stock_config(self, transformer: str | None = None) -> Path:
        corpus = (self.data / HUNGARIAN.format(part) for part in ("train", "dev"))
        path = self.work / ("stock-transformer.cfg" if transformer else "stock.cfg")
        stock_config(*corpus, transformer).to_disk(path)
        return path

    def training_log(self, name: str, gpu_id: int) -> list[dict[str, float]]:
        """Seconds, words and dev scores at each evaluation of one `spacy train` run on the Hungarian data."""
        log = self.work / f"{name}.log.json"
        if not log.exists():
            config = self.stock_config() if name == "stock" else Path(self.model("hu-tags")) / "config.cfg"
            python(
                Path(__file__).with_name("logged_training.py"), config, self.work / f"{name}-run", log, gpu_id
            )
        return json.loads(log.read_text())

    def _take(self, paths: Iterable[str], n_words: int) -> list[Sentence]:
        taken = []
        for sentence in chain.from_iterable(read(self.data / path) for path in paths):
            taken.append(sentence)
            if (n_words := n_words - len(sentence.words)) <= 0:
                break
        return taken

    def _make(self, name: str, path: Path) -> None:
        command, train = ["-m", "spacy_subword"], ["-m", "spacy_subword", "train", "--output", path]
        raw = [self.data / "nerkor/train", self.data / "wikiann/hu/train.tsv.gz"]
        english = [*(self.data / file for file in _ENGLISH_TRAINING), "--lang", "en"]
        hungarian = [self.data / HUNGARIAN.format("train"), "--dev", self.data / HUNGARIAN.format("dev")]
        ours = {
            "en": english,
            "en-vectors": [*english, "--vectors", XLM_R],
            "hu": [*hungarian, "--lang", "hu"],
            "hu-tags": [*hungarian, "--lang", "hu", "--heads", "tagger,lemmatizer"],
            "hu-vectors": [*hungarian, "--lang", "hu", "--vectors", XLM_R],
            "hu-accurate": [*hungarian, "--lang", "hu", "--preset", "accurate"],
            "nerkor": [self.data / "nerkor/train", "--lang", "hu"],
        }
        if name in ours:
            python(*train, *ours[name])
        elif name == "hu-distilled":
            options = ["--train", *hungarian, "--vectors", XLM_R, "--output", path]
            python(*command, "distill", self.model("hu-accurate"), *raw, *options)
        elif name == "stock":
            self.training_log(name, -1)
            path.symlink_to("stock-run/model-best")
        elif name == "stock-transformer":  # its speed does not depend on training, so it gets none
            import spacy

            spacy.training.initialize.init_nlp(spacy.util.load_config(self.stock_config(XLM_R))).to_disk(path)
        else:
            self._train_udpipe(path)

    def _train_udpipe(self, path: Path) -> None:
        from ufal import udpipe

        with (text := self.work / "udpipe.conllu").open("w", encoding="utf-8") as file:
            write_conllu(read(self.data / HUNGARIAN.format("train")), file)
        reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
        reader.setText(text.read_text(encoding="utf-8"))
        while reader.nextSentence(sentence := udpipe.Sentence()):
            sentences.push_back(sentence)
        start = time.perf_counter()
        # The tokenizer's epochs change its accuracy, which is not measured here, and not its speed.
        model = udpipe.Trainer.train(
            "morphodita_parsito", sentences, udpipe.Sentences(), "epochs=3", "", "none"
        )
        path.write_bytes(model)
        print(f"UDPipe trained in {time.perf_counter() - start:.0f} s", file=sys.stderr)
