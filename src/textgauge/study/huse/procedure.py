"""From typicality ratings and log-probabilities to HUSE."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Final

import numpy as np

from textgauge.errors import InputError, counted, listed, quoted
from textgauge.run.sampling import SEED
from textgauge.run.scored import system_named
from textgauge.study.huse.logprobs import Logprobs, Text
from textgauge.study.huse.result import Huse, huse_of
from textgauge.study.judgements import COMPARATIVE, Ratings
from textgauge.study.sheets import numbers_by_output

_HUMAN: Final = ("human", "humans", "reference", "ref")
_FEW_RATERS: Final = 5


class Sides:
    """The rated texts of people and of one model, in the order of the ratings."""

    def __init__(self, ratings: Ratings, human: str | None, system: str | None) -> None:
        self.warnings = list(ratings.warnings)
        rated = numbers_by_output(ratings, self._question(ratings))
        systems = list(dict.fromkeys(own for _, own in rated))
        usual = [own for own in systems if own.casefold() in _HUMAN]
        if human is None and len(usual) != 1:
            raise InputError(
                f"HUSE needs ratings of people's texts too. Say with --human which they are: "
                f"{ratings.name} has {listed([quoted(own) for own in systems], 20) or 'none'}."
            )
        self.human = usual[0] if human is None else system_named(human, systems)
        models = [own for own in systems if own != self.human]
        if not models:
            raise InputError(f"{ratings.name} has ratings of {self.human} alone. Add a model's.")
        if system is None and len(models) > 1:
            raise InputError(
                f"HUSE takes one model at a time, with log-probabilities under that model. Choose "
                f"with --system among {listed(models, 20)}."
            )
        self.system = models[0] if system is None else system_named(system, models)
        self._rated = {t: own for t, own in rated.items() if t[1] in (self.human, self.system)}
        self.texts = list(self._rated)

    def _question(self, ratings: Ratings) -> str:
        questions = list(ratings.questions.values())
        typical = [
            q for q in questions if q.protocol == "typicality" or "typical" in q.name.lower()
        ]
        if len(chosen := typical or questions) != 1:
            raise InputError(
                f"{ratings.name} has the ratings {listed([q.name for q in questions], 20)}. Say "
                "with --rating which is typicality."
            )
        if chosen[0].protocol in COMPARATIVE:
            raise InputError(f"{quoted(chosen[0].name)} is a preference. HUSE needs typicality.")
        if not typical:
            self.warnings.append(f"{quoted(chosen[0].name)} was taken to be typicality.")
        return chosen[0].name

    def huse(self, logprobs: Logprobs) -> Huse:
        per_word, warnings = logprobs.per_word, list(self.warnings)
        if lacking := [text for text in self.texts if text not in per_word]:
            what = (
                f"{counted(len(lacking), 'rated text')} had no log-probability or no words: "
                f"{listed([f'{quoted(item)} of {system}' for item, system in lacking], 3)}."
            )
            if 4 * len(lacking) > len(self.texts):
                raise InputError(f"{what} People's texts need one too, under the same model.")
            warnings.append(f"{what} Such texts are left out.")
        texts = self._balanced([text for text in self.texts if text in per_word], warnings)
        ratings = [self._rated[text] for text in texts]
        are_means = not all(value.is_integer() for own in ratings for value in own)
        if not are_means and 2 * sum(len(own) < _FEW_RATERS for own in ratings) > len(ratings):
            warnings.append(
                f"Most texts have under {_FEW_RATERS} ratings, where HUSE's authors took 20. Noisy "
                "ratings hide faults, and so raise HUSE and HUSE-Q."
            )
        features = [
            (per_word[text], math.fsum(own) / len(own))
            for text, own in zip(texts, ratings, strict=True)
        ]
        by_model = np.array([system == self.system for _, system in texts])
        found = huse_of(np.array(features), by_model, warnings)
        warnings = [*logprobs.warnings, *found.warnings]
        return replace(found, warnings=warnings, system=self.system, signature=logprobs.signature)

    def _balanced(self, texts: Sequence[Text], warnings: list[str]) -> list[Text]:
        """Guessing the larger side would beat chance. Texts with no counterpart go first."""
        fewer, more = sorted(
            ([text for text in texts if text[1] == side] for side in (self.human, self.system)),
            key=len,
        )
        paired = {item for item, _ in fewer}
        shuffled = (more[k] for k in np.random.default_rng(SEED).permutation(len(more)))
        spare = set(sorted(shuffled, key=lambda text: text[0] not in paired)[len(fewer) :])
        if spare:
            warnings.append(
                f"HUSE needs equally many texts on each side, so {len(spare)} of the {len(more)} "
                f"of {more[0][1]} were left out."
            )
        return [text for text in texts if text not in spare]
