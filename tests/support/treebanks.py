"""A toy language, in both kinds of tree. "with" goes with the verb only before an instrument."""

from itertools import product
from random import Random

from tests.support.trees import conllu

_NOUNS = ("cat", "dog", "bird", "fox")
_CLAUSES = list(product(_NOUNS, ("see", "chase", "like"), _NOUNS, (None, "telescope", "hat")))
Random(0).shuffle(_CLAUSES)


def dependencies(part):
    sentences = []
    for subject, verb, thing, last in _CLAUSES[part]:
        words = (
            f"{subject}s={subject}/NOUN/2/nsubj {verb}/VERB/0/root the/DET/4/det {thing}/NOUN/2/obj"
        )
        if last:
            arc = "2/obl" if last == "telescope" else "4/nmod"
            words += f" with/ADP/7/case a/DET/7/det {last}/NOUN/{arc}"
        sentences.append(words + " ./PUNCT/2/punct")
    return conllu(*sentences)


def phrases(part):
    trees = []
    for subject, verb, thing, last in _CLAUSES[part]:
        rest = f"(NP (DT the) (NN {thing}))"
        if last:
            rest += f" (PP (IN with) (NP (DT a) (NN {last})))"
            rest = f"(NP {rest})" if last == "hat" else rest
        trees.append(f"(S (NP (NX (NNS {subject}s))) (VP (VBP {verb}) {rest}) (. .))")
    return trees
