title: spacy-subword
description: >-
  From a treebank to a wheel: `spacy project run all . --vars.treebank UD_Hungarian-Szeged`.
  Variables need the `.` before them. docs/shipping.md describes them.

vars:
  # What `spacy-subword fetch` takes, or demo for the corpus in assets/.
  treebank: "demo"
  # A corpus of your own instead: a file, or a folder with train.*, dev.* and test.*. It needs lang.
  data: ""
  # A language code. Left as it is, the treebank's own is used.
  lang: "${vars.treebank}"
  preset: "fast"
  gpu_id: -1
  version: "0.1.0"
  # Raw text for the student: a file or a folder.
  raw: "corpora/raw"
  teacher: "accurate"

# More options for the commands, as in TRAIN_OPTIONS="--seed 1". A variable's value cannot start with --.
env:
  train: TRAIN_OPTIONS
  student: STUDENT_OPTIONS
  sweep: SWEEP_OPTIONS

workflows:
  all: [prepare, train, evaluate, package]
  distill: [prepare, teacher, student, package-student]
  tagging-paper: [study-pos, study-ner, study-vocabulary-size]
  lemma-paper: [study-lemmas, study-morphology]
  languages: [study-languages]

commands:
  - name: prepare
    help: Fetch or read the corpus, and hold out the splits that it lacks.
    script:
      - python scripts/prepare.py --treebank "${vars.treebank}" --data "${vars.data}" --lang "${vars.lang}" --output "output/${vars.lang}/corpus"

  - name: train
    help: Train a pipeline.
    script:
      - python -m spacy_subword train "output/${vars.lang}/corpus/train.conllu" --dev "output/${vars.lang}/corpus/dev.conllu" --lang "@output/${vars.lang}/corpus/LANGUAGE" --preset "${vars.preset}" --gpu-id ${vars.gpu_id} --output "output/${vars.lang}/${vars.preset}" ${env.train}
    deps: ["output/${vars.lang}/corpus"]
    outputs: ["output/${vars.lang}/${vars.preset}"]

  - name: evaluate
    help: Score it on the test set.
    script:
      - python -m spacy_subword evaluate "output/${vars.lang}/${vars.preset}" "output/${vars.lang}/corpus/test.conllu" --gpu-id ${vars.gpu_id} --json "output/${vars.lang}/${vars.preset}.json" --html "output/${vars.lang}/${vars.preset}.html"
    deps: ["output/${vars.lang}/${vars.preset}", "output/${vars.lang}/corpus"]
    outputs: ["output/${vars.lang}/${vars.preset}.json", "output/${vars.lang}/${vars.preset}.html"]

  - name: package
    help: Make its wheel.
    script:
      - python -m spacy_subword package "output/${vars.lang}/${vars.preset}" --name "${vars.preset}" --version "${vars.version}" --test "output/${vars.lang}/corpus/test.conllu" --output "output/${vars.lang}/wheels" --force
    deps: ["output/${vars.lang}/${vars.preset}"]

  - name: teacher
    help: Train the pipeline that labels the raw text.
    script:
      - python -m spacy_subword train "output/${vars.lang}/corpus/train.conllu" --dev "output/${vars.lang}/corpus/dev.conllu" --lang "@output/${vars.lang}/corpus/LANGUAGE" --preset "${vars.teacher}" --gpu-id ${vars.gpu_id} --output "output/${vars.lang}/teacher" ${env.train}
    deps: ["output/${vars.lang}/corpus"]
    outputs: ["output/${vars.lang}/teacher"]

  - name: student
    help: Train a fast pipeline on the corpus and on the teacher's labels.
    script:
      - python -m spacy_subword distill "output/${vars.lang}/teacher" "${vars.raw}" --train "output/${vars.lang}/corpus/train.conllu" --dev "output/${vars.lang}/corpus/dev.conllu" --gpu-id ${vars.gpu_id} --output "output/${vars.lang}/student" ${env.student}
    deps: ["output/${vars.lang}/teacher", "${vars.raw}", "output/${vars.lang}/corpus"]
    outputs: ["output/${vars.lang}/student"]

  - name: package-student
    help: Make the student's wheel.
    script:
      - python -m spacy_subword package "output/${vars.lang}/student" --name student --version "${vars.version}" --test "output/${vars.lang}/corpus/test.conllu" --output "output/${vars.lang}/wheels" --force
    deps: ["output/${vars.lang}/student"]

  - name: study-pos
    help: POS on six small treebanks (the tagging paper's Table 7).
    script:
      - python -m spacy_subword sweep studies/tagging-pos.toml --data corpora --fetch --output output/studies/tagging-pos ${env.sweep}

  - name: study-ner
    help: NER on WikiAnn, alone and from a multilingual model (its Table 9).
    script:
      - python -m spacy_subword sweep studies/tagging-ner.toml --data corpora --fetch --output output/studies/tagging-ner ${env.sweep}

  - name: study-vocabulary-size
    help: The best vocabulary size by corpus size (its Appendix C).
    script:
      - python -m spacy_subword sweep studies/vocabulary-size.toml --data corpora --fetch --output output/studies/vocabulary-size ${env.sweep}

  - name: study-lemmas
    help: Lemmas in and out of domain (the lemmatization paper's Tables 12 to 17).
    script:
      - python -m spacy_subword sweep studies/lemmas.toml --data corpora --fetch --output output/studies/lemmas ${env.sweep}

  - name: study-morphology
    help: Lemmas by level of morphology (its Tables 6 and 7).
    script:
      - python -m spacy_subword sweep studies/morphology.toml --data corpora --fetch --output output/studies/morphology ${env.sweep}

  - name: study-languages
    help: Train and package each language in studies/languages.toml.
    script:
      - python -m spacy_subword sweep studies/languages.toml --data corpora --fetch --output output/studies/languages --wheels output/wheels ${env.sweep}
