"""English function words, for `Text(stop_words="english")`. Negations carry meaning, and stay."""

_ARTICLES_AND_PRONOUNS = """
a an the this that these those i me my mine myself you your yours yourself he him his himself she
her hers herself it its itself we us our ours ourselves they them their theirs themselves who whom
whose which what each both any some such other own same
"""
_AUXILIARIES = """
am is are was were be been being do does did doing have has had having will would shall should can
could may might must s d ll m re ve
"""
_PREPOSITIONS_AND_LINKS = """
about above after among as at before below between by down during for from in into of off on onto
out over through to under until up upon with and or but if so than then because while when where
why how here there also just again
"""

ENGLISH = tuple(sorted((_ARTICLES_AND_PRONOUNS + _AUXILIARIES + _PREPOSITIONS_AND_LINKS).split()))
