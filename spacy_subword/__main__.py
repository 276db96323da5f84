"""`python -m spacy_subword` is `spacy-subword`, also where that is not on the PATH."""

from spacy_subword.cli.app import main

if __name__ == "__main__":
    main()
