"""The figures of docs/tokenizer.md: words and sentences from raw text in ten languages, and their cost.

    python benchmarks/raw_text.py --data DIR --work DIR [--only zh,en] [--heads tagger] [--tokenizer-only]

Each model learns from its treebank's train file, or else from its dev file, and is kept in the work folder.
The test set is scored in paragraphs of ten sentences, and timed a sentence a text. Use one thread.
"""

import argparse
import time
from pathlib import Path

import spacy
from spacy.training import Example

from spacy_subword.corpus.docs import to_doc
from spacy_subword.corpus.read import read
from spacy_subword.corpus.reshape import surface_text
from spacy_subword.evaluation.scores import evaluate
from spacy_subword.tokenizer.tokenizer import NAME
from spacy_subword.training.recipe import Recipe
from spacy_subword.training.train import train

TREEBANKS = "zh_gsdsimp th_tud vi_vtb ta_ttb he_iahltwiki fr_sequoia tr_imst el_gdt hu_szeged en_ewt"


def fitted_tokenizer(lang: str, corpus: Path) -> tuple[spacy.Language, float]:
    nlp = spacy.blank(lang, config={"nlp": {"tokenizer": {"@tokenizers": NAME}}})
    examples = [Example(doc, doc) for doc in (to_doc(nlp.vocab, [sentence]) for sentence in read(corpus))]
    start = time.process_time()
    nlp.initialize(lambda: examples)
    return nlp, time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--only", default="", help="language codes, with commas")
    parser.add_argument("--heads", default="", help="as for train")
    parser.add_argument("--tokenizer-only", action="store_true", help="fit and time the tokenizer alone")
    arguments = parser.parse_args()
    for name in TREEBANKS.split():
        lang = name.partition("_")[0]
        if arguments.only and lang not in arguments.only.split(","):
            continue
        folder, model = max(arguments.data.glob(f"ud-2.*/{name}")), arguments.work / name
        corpus, *dev = (
            path for split in ("train", "dev") if (path := folder / f"{split}.conllu.gz").exists()
        )
        row: dict[str, object] = {}
        if arguments.tokenizer_only:
            nlp, seconds = fitted_tokenizer(lang, corpus)
            row["seconds to fit"] = round(seconds)
        else:
            if not model.exists():
                train(
                    Recipe([corpus], lang, dev, heads=list(filter(None, arguments.heads.split(",")))), model
                )
            nlp = spacy.load(model)
        test = list(read(folder / "test.conllu.gz"))
        texts, start = list(map(surface_text, test)), time.process_time()
        row["words/s"] = round(sum(map(len, nlp.pipe(texts))) / (time.process_time() - start))
        scores = evaluate(nlp, test, raw=True, join=10).scores
        names = ["word_f"] if arguments.tokenizer_only else ["word_f", "sents_f", "upos"]
        row |= {score: round(100 * scores[score], 2) for score in names if score in scores}
        print(name, row, "character model:", *sorted(nlp.tokenizer.learnt.routes.kinds), flush=True)


if __name__ == "__main__":
    main()
