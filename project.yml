title: spacy-subword
description: >-
  From a treebank to a wheel: `spacy project run all . --vars.treebank UD_Hungarian-Szeged`.
  Variables need the `.` before them. docs/shipping.md describes them. This file needs no other beside it.

vars:
  # What `spacy-subword fetch` takes, or demo for the corpus that comes with the package.
  treebank: "demo"
  # A corpus of your own instead: a file, or a folder, whose splits go by their names. It needs lang.
  data: ""
  # One more corpus to learn from, such as entities beside a treebank: a path, or what `fetch` takes.
  second: ""
  # How to read data and second, where that is not detected.
  format: ""
  columns: ""
  encoding: ""
  labels: ""
  second_format: ""
  second_columns: ""
  second_encoding: ""
  second_labels: ""
  # A language code. Left as it is, the treebank's own is used.
  lang: "${vars.treebank}"
  preset: "fast"
  gpu_id: -1
  # For the wheel. Its name follows the language: news gives hu_news.
  name: "${vars.preset}"
  student_name: "student"
  version: "0.1.0"
  author: ""
  licence: ""
  # Raw text for the student: a file or a folder.
  raw: "corpora/raw"
  teacher: "accurate"
  # For `copy`: any spaCy pipeline, or a Hugging Face token classifier.
  model: "en_core_web_lg"

# More options for the commands, as in TRAIN_OPTIONS="--seed 1". A variable's value cannot start with --.
env:
  prepare: PREPARE_OPTIONS
  train: TRAIN_OPTIONS
  student: STUDENT_OPTIONS
  package: PACKAGE_OPTIONS
  sweep: SWEEP_OPTIONS

workflows:
  all: [prepare, train, evaluate, package]
  distill: [prepare, teacher, student, package-student]
  language: [train-language, package-language]
  copy: [train-copy, package-copy]
  tagging-paper: [study-pos, study-ner, study-vocabulary-size]
  lemma-paper: [study-lemmas, study-morphology]
  languages: [study-languages]

commands:
  - name: prepare
    help: Fetch or read the corpus, and hold out the splits that it lacks.
    script:
      - python -m spacy_subword.project prepare "--treebank=${vars.treebank}" "--data=${vars.data}" "--second=${vars.second}" "--lang=${vars.lang}" "--format=${vars.format}" "--columns=${vars.columns}" "--encoding=${vars.encoding}" "--labels=${vars.labels}" "--second-format=${vars.second_format}" "--second-columns=${vars.second_columns}" "--second-encoding=${vars.second_encoding}" "--second-labels=${vars.second_labels}" "--output=output/${vars.lang}/corpus" ${env.prepare}

  - name: train
    help: Train a pipeline.
    script:
      - python -m spacy_subword.project train "output/${vars.lang}/corpus/*/" --lang "@output/${vars.lang}/corpus/LANGUAGE" --preset "${vars.preset}" --gpu-id ${vars.gpu_id} --output "output/${vars.lang}/${vars.preset}" ${env.train}
    deps: ["output/${vars.lang}/corpus"]
    outputs: ["output/${vars.lang}/${vars.preset}"]

  - name: evaluate
    help: Score it on the test set.
    script:
      - python -m spacy_subword.project evaluate "output/${vars.lang}/${vars.preset}" "output/${vars.lang}/corpus/*/test.conllu" --gpu-id ${vars.gpu_id} --json "output/${vars.lang}/${vars.preset}.json" --html "output/${vars.lang}/${vars.preset}.html"
    deps: ["output/${vars.lang}/${vars.preset}", "output/${vars.lang}/corpus"]
    outputs: ["output/${vars.lang}/${vars.preset}.json", "output/${vars.lang}/${vars.preset}.html"]

  - name: package
    help: Make its wheel.
    script:
      - python -m spacy_subword.project package "output/${vars.lang}/${vars.preset}" --name "${vars.name}" --version "${vars.version}" "--author=${vars.author}" "--licence=${vars.licence}" "--test=output/${vars.lang}/corpus/*/test.conllu" --output "output/${vars.lang}/wheels" ${env.package}
    deps: ["output/${vars.lang}/${vars.preset}"]

  - name: teacher
    help: Train the pipeline that labels the raw text.
    script:
      - python -m spacy_subword.project train "output/${vars.lang}/corpus/*/" --lang "@output/${vars.lang}/corpus/LANGUAGE" --preset "${vars.teacher}" --gpu-id ${vars.gpu_id} --output "output/${vars.lang}/teacher" ${env.train}
    deps: ["output/${vars.lang}/corpus"]
    outputs: ["output/${vars.lang}/teacher"]

  - name: student
    help: Train a fast pipeline on the corpus and on the teacher's labels.
    script:
      - python -m spacy_subword.project distill "output/${vars.lang}/teacher" "${vars.raw}" "--train=output/${vars.lang}/corpus/*/" --gpu-id ${vars.gpu_id} --output "output/${vars.lang}/student" ${env.student}
    deps: ["output/${vars.lang}/teacher", "${vars.raw}", "output/${vars.lang}/corpus"]
    outputs: ["output/${vars.lang}/student"]

  - name: package-student
    help: Make the student's wheel.
    script:
      - python -m spacy_subword.project package "output/${vars.lang}/student" --name "${vars.student_name}" --version "${vars.version}" "--author=${vars.author}" "--licence=${vars.licence}" "--test=output/${vars.lang}/corpus/*/test.conllu" --output "output/${vars.lang}/wheels" ${env.package}
    deps: ["output/${vars.lang}/student"]

  - name: train-language
    help: Train on the public corpora of lang, which may be an English name.
    script:
      - python -m spacy_subword.project train --lang "${vars.lang}" --preset "${vars.preset}" --gpu-id ${vars.gpu_id} --output "output/${vars.lang}/public" ${env.train}
    outputs: ["output/${vars.lang}/public"]

  - name: package-language
    help: Make its wheel.
    script:
      - python -m spacy_subword.project package "output/${vars.lang}/public" --name "${vars.name}" --version "${vars.version}" "--author=${vars.author}" "--licence=${vars.licence}" --output "output/${vars.lang}/wheels" ${env.package}
    deps: ["output/${vars.lang}/public"]

  - name: train-copy
    help: Train a fast copy of model on its labels for the raw text, with no gold data.
    script:
      - python -m spacy_subword.project distill "${vars.model}" "${vars.raw}" --gpu-id ${vars.gpu_id} --output "output/copies/${vars.student_name}" ${env.student}
    deps: ["${vars.raw}"]
    outputs: ["output/copies/${vars.student_name}"]

  - name: package-copy
    help: Make the copy's wheel.
    script:
      - python -m spacy_subword.project package "output/copies/${vars.student_name}" --name "${vars.student_name}" --version "${vars.version}" "--author=${vars.author}" "--licence=${vars.licence}" --output output/copies/wheels ${env.package}
    deps: ["output/copies/${vars.student_name}"]

  - name: study-pos
    help: POS on six small treebanks (the tagging paper's Table 7).
    script:
      - python -m spacy_subword.project sweep studies/tagging-pos.toml --data corpora --fetch --output output/studies/tagging-pos ${env.sweep}

  - name: study-ner
    help: NER on WikiAnn, alone and from a multilingual model (its Table 9).
    script:
      - python -m spacy_subword.project sweep studies/tagging-ner.toml --data corpora --fetch --output output/studies/tagging-ner ${env.sweep}

  - name: study-vocabulary-size
    help: The best vocabulary size by corpus size (its Appendix C).
    script:
      - python -m spacy_subword.project sweep studies/vocabulary-size.toml --data corpora --fetch --output output/studies/vocabulary-size ${env.sweep}

  - name: study-lemmas
    help: Lemmas in and out of domain (the lemmatization paper's Tables 12 to 17).
    script:
      - python -m spacy_subword.project sweep studies/lemmas.toml --data corpora --fetch --output output/studies/lemmas ${env.sweep}

  - name: study-morphology
    help: Lemmas by level of morphology (its Tables 6 and 7).
    script:
      - python -m spacy_subword.project sweep studies/morphology.toml --data corpora --fetch --output output/studies/morphology ${env.sweep}

  - name: study-languages
    help: Train and package each language in studies/languages.toml.
    script:
      - python -m spacy_subword.project sweep studies/languages.toml --data corpora --fetch --output output/studies/languages --wheels output/wheels ${env.sweep}
