"""What a language code may also be called."""

import langcodes

#: Where spaCy and Wikipedia keep an older code than the standard's.
_OLDER = {"fil": "tl"}


def language_codes(code: str) -> list[str]:
    """From the code as given to the most general: `pt-BR` gives `pt-br` and `pt`, and `kpv` also `kv`."""
    given = code.lower().replace("_", "-")
    codes = [given, given.partition("-")[0]]
    try:
        language = langcodes.Language.get(given)
    except ValueError:  # Wikipedia has codes of its own, such as `zh-classical`
        return list(dict.fromkeys(codes))
    standard, general = language.language or given, language.prefer_macrolanguage().language or given
    return list(dict.fromkeys([given, _OLDER.get(standard, standard), *codes, general]))
