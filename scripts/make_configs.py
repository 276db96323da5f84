"""Write each preset as a config for `spacy train`: python scripts/make_configs.py FOLDER"""

import sys
from pathlib import Path

from spacy_subword.training.config import make_config
from spacy_subword.training.data.facts import LAYERS, Facts
from spacy_subword.training.preset import load_preset, preset_names
from spacy_subword.training.recipe import Recipe

HEADER = (
    "# Made from the preset by `make configs`, for 20,000 words. docs/shipping.md says how to use it.\n\n"
)
TYPICAL = Facts(set(LAYERS), n_words=20_000, capitalized=0.1)


def config_text(preset: str) -> str:
    vectors = "none" if "needs_vectors" in load_preset(preset) else None
    config = make_config(Recipe(["train"], "xx", ["dev"], preset, vectors), TYPICAL)
    config["paths"].update(train=None, dev=None)
    config["initialize"]["before_init"]["code"] = "${nlp.lang}"
    return HEADER + config.to_str(interpolate=False) + "\n"


def main(folder: Path) -> None:
    texts = {folder / f"{preset}.cfg": config_text(preset) for preset in preset_names()}
    folder.mkdir(exist_ok=True)
    for path in set(folder.glob("*.cfg")) - set(texts):
        if path.read_text("utf-8").startswith(HEADER):
            path.unlink()
    for path, text in texts.items():
        path.write_text(text, "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
