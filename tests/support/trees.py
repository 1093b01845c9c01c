"""Dependency trees in a short notation, for tests that must not depend on a parser's guesses."""


def conllu(*sentences):
    """Each word is form/TAG/head/relation, or form=lemma/...; a noun with a lemma is plural."""
    lines = []
    for sentence in sentences:
        for number, word in enumerate(sentence.split(), start=1):
            spelling, tag, head, relation = word.split("/")
            form, _, lemma = spelling.partition("=")
            features = "Number=Plur" if lemma and tag == "NOUN" else "_"
            cells = number, form, lemma or form, tag, "_", features, head, relation, "_", "_"
            lines.append("\t".join(map(str, cells)))
        lines.append("")
    return lines


def text_of(sentence):
    return " ".join(word.split("/")[0].partition("=")[0] for word in sentence.split())
