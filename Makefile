PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt

.PHONY: demo test lint configs

demo: $(VENV)/.installed
	$(BIN)/spacy-subword train assets/train.conllu --dev assets/dev.conllu --lang en --output output/demo/model
	$(BIN)/spacy-subword tag output/demo/model assets/sample.txt

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

configs: | $(BIN)/spacy-subword
	$(BIN)/python scripts/make_configs.py configs

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(BIN)/spacy-subword:
	$(MAKE) $(VENV)/.installed

$(VENV)/.installed-dev: EXTRAS := [dev]

# torch goes first and alone, so that no other package's range picks its build.
$(VENV)/.installed $(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) $$(grep '^torch==' constraints.txt)
	$(INSTALL) --editable '.$(EXTRAS)'
	touch $(VENV)/.installed $@
