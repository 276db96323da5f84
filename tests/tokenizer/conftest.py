import json
import random

import pytest
import spacy
from spacy.training import Example

from spacy_subword.corpus.docs import to_doc
from spacy_subword.corpus.read import read
from spacy_subword.corpus.sentence import Multiword, Sentence

NOUNS = ["ev", "park", "okul", "köy", "orman", "sokak", "bahçe", "deniz", "şehir", "masa", "yol", "kitap"]
CHINESE = ["我们", "喜欢", "北京", "大学生", "的", "书", "朋友", "在", "学习", "图书馆"]


class Kit:
    """Makes small corpora, and tokenizers fitted to them."""

    nouns = NOUNS

    @staticmethod
    def sentence(marked):
        """`|` parts tokens, `+` parts the words of one, `zum=zu+dem` is a contraction and `_` is a space."""
        result = Sentence([], [], upos=[])
        for chunk in marked.split():
            for token in chunk.split("|"):
                form, _, parts = token.rpartition("=")
                words = parts.replace("_", " ").split("+")
                if len(words) > 1:
                    start = len(result.words)
                    result.multiwords.append(Multiword(start, start + len(words), form or "".join(words)))
                result.words += words
                result.upos += ["NOUN"] + ["PART"] * (len(words) - 1)
                result.spaces += [bool(form)] * (len(words) - 1) + [False]
            result.spaces[-1] = True
        return result

    @staticmethod
    def blank(lang="xx"):
        return spacy.blank(lang, config={"nlp": {"tokenizer": {"@tokenizers": "spacy_subword.Tokenizer.v1"}}})

    def fit(self, sentences, nlp="xx", start_from=None, **user_data):
        nlp = self.blank(nlp) if isinstance(nlp, str) else nlp
        docs = [to_doc(nlp.vocab, [self.sentence(s) if isinstance(s, str) else s]) for s in sentences]
        for doc in docs:
            doc.user_data.update(user_data)
        nlp.tokenizer.initialize(lambda: [Example(doc, doc) for doc in docs], start_from=start_from)
        return nlp

    @staticmethod
    def corpus():
        lines = [f"{noun}da+ki {noun}-ban zum=zu+dem {noun} {noun}da|." for noun in NOUNS]
        return [*lines, *(f"{n}. {noun} abbr. yol|, Hà_Nội l'+été|." for n, noun in enumerate(NOUNS, 5))]

    @staticmethod
    def chinese(size=100):
        rng = random.Random(0)
        return ["|".join(rng.choices(CHINESE, k=8)) + "|。" for _ in range(size)]

    @staticmethod
    def cut(nlp, text):
        """The tokens, with `|` between them."""
        return "|".join(token.text for token in nlp(text))

    @staticmethod
    def view(doc):
        """Everything that the tokenizer sets, with tuples and lists alike."""
        return [(t.text, t.norm_) for t in doc], doc.text, json.dumps([doc._.multiwords, doc._.contractions])


@pytest.fixture(scope="session")
def kit():
    return Kit()


@pytest.fixture(scope="session")
def nlp(kit):
    return kit.fit(kit.corpus())


@pytest.fixture(scope="session")
def english(kit, assets):
    return kit.fit(read(assets / "train.conllu"), "en")


@pytest.fixture(scope="session")
def chinese(kit):
    return kit.fit(kit.chinese(), "zh")
