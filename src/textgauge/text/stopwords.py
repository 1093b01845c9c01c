"""English words of the closed classes, which carry grammar more than content."""

from typing import Final

_CLASSES: Final = {
    "determiners": "a an the this that these those each every either neither some any all both "
    "another other such own same few more most",
    "pronouns": "i me my mine myself we us our ours ourselves you your yours yourself yourselves "
    "he him his himself she her hers herself it its itself they them their theirs themselves",
    "question words": "who whom whose which what when where why how",
    "auxiliaries": "be am is are was were been being have has had having do does did doing "
    "will would shall should can could might must",
    "prepositions": "about above across after against along among around as at before behind "
    "below between by down during for from in into of off on onto out over through to toward "
    "towards under until up upon with within",
    "conjunctions": "and but or so yet if because although though while whether than",
    "adverbs": "again also here there then now just only too very once",
    "pieces of contractions": "s d ll m re ve",
}

#: Negations are not among them: a text without its "not" says the opposite.
ENGLISH: Final = frozenset(word for words in _CLASSES.values() for word in words.split())
