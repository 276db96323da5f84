"""The files in `version-1` were saved by the release that wrote that version. Never save them again."""

import json
import sys
from pathlib import Path

import pytest

from spacy_subword.errors import InputError

OLD = Path(__file__).with_name("version-1")
TOKENS = {
    "xx": "Zum |parkda|ki |kapıda|ki |okul-ban|, |abbr. |(|Hà Nội|) |31. |yol|.|Ev |Boeing[12|] |gim|me",
    "zh": "朋友|在|图书馆|学习|O|s|l|o|的|大|书|。",
}


@pytest.mark.parametrize("lang", TOKENS)
def test_version_1_cuts_as_it_did(kit, lang, tmp_path):
    nlp = kit.blank(lang)
    nlp.tokenizer.from_disk(OLD / f"{lang}.json")
    nlp.to_disk(tmp_path)
    saved_again = kit.blank(lang).from_disk(tmp_path)
    tuned = kit.fit(["朋友|在|学习|。"], lang, start_from=str(tmp_path)) if lang == "zh" else nlp
    for each in nlp, saved_again, tuned:
        doc = each(TOKENS[lang].replace("|", ""))
        assert "|".join(token.text_with_ws for token in doc) == TOKENS[lang]
        assert [parts[1].form for _, parts in doc._.contractions] == ["dem"] * (lang == "xx")


@pytest.mark.parametrize(("lang", "package"), [("ja", "sudachipy"), ("th", "pythainlp"), ("vi", "pyvi")])
def test_version_1_still_needs_its_segmenter(kit, lang, package, monkeypatch):
    monkeypatch.setitem(sys.modules, package, None)
    tokenizer, content = kit.blank(lang).tokenizer, (OLD / "zh.json").read_bytes()
    for saved in content, json.dumps(json.loads(content) | {"learnt": None}).encode():
        with pytest.raises(InputError, match=f"pip install {package}"):
            tokenizer.from_bytes(saved)("a")
        assert package in tokenizer.requirements
