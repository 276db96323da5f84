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
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15))' || \
		{ echo "spacy-subword needs Python 3.15 or later. Name one, as in: make demo PYTHON=python3.15" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(BIN)/spacy-subword:
	$(MAKE) $(VENV)/.installed

# torch goes first and alone, so that no other package's range picks its build.
$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) $$(grep '^torch==' constraints.txt)
	$(INSTALL) --editable .
	touch $@

# The tests compare with bpemb's segmentation, which does not need the gensim that bpemb asks for.
$(VENV)/.installed-dev: $(VENV)/.installed
	$(INSTALL) --editable '.[dev]'
	$(INSTALL) --no-deps bpemb
	touch $@
