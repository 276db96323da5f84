"""Keys in `Doc.user_data`, by which the corpus reader tells components about a training Doc."""

#: An altered copy of a training Doc, which is learnt from but not counted.
AUGMENTED = "augmented"
#: A Doc whose cuts no person made, so that it must not teach the tokenizer.
UNTRUSTED_CUTS = "surface_view"
#: The name of the corpus that the Doc comes from.
CORPUS = "corpus"
