"""Step 1: from any text to pairs of a text and a damaged copy of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from random import Random
from typing import Final

from textgauge.engine.spread import Work
from textgauge.errors import InputError, counted
from textgauge.models.bleurt.masking import MaskFiller
from textgauge.models.checkpoints import locate
from textgauge.models.runtime import Runtime
from textgauge.text.encodable import encodable
from textgauge.training.bleurt.blocks import in_blocks
from textgauge.training.bleurt.pair_files import METHODS, Method, Pair, PairSet
from textgauge.training.bleurt.pivots import DEFAULT_PIVOTS, Pivot, RoundTrip
from textgauge.training.yardstick import chrf

MOST_MASKS: Final = 15
#: In characters. The models are trained on sentences, and read little more.
LONGEST: Final = 1000
#: A text in another language gets about 20, and a working round trip over 50.
_LEAST_CHRF: Final = 35


@dataclass(frozen=True, kw_only=True)
class PairSettings:
    methods: tuple[Method, ...] = METHODS
    masked_lm: str = "google-bert/bert-base-cased"
    pivots: tuple[Pivot, ...] = DEFAULT_PIVOTS
    language: str = "English"
    beams: int = 8
    #: The share of the pairs that gives a further pair, with words dropped.
    dropping: float = 0.3
    #: How many of the texts are drawn; by default all.
    sample: int | None = None
    seed: int = 0


def make_pairs(
    texts: Sequence[str], settings: PairSettings, runtime: Runtime, threads: int
) -> PairSet:
    """Each text gives a pair by each way of masking, and one through each pivot language."""
    warnings: list[str] = []
    texts = _usable(texts, settings, warnings)
    recipe = {"pairs": f"seed {settings.seed}, {counted(settings.beams, 'beam')}"}
    maker = _Maker(texts, settings, runtime, threads, recipe, warnings)
    # A model that is missing is refused here, before the masks have taken their time.
    pivots = dict.fromkeys(settings.pivots) if "backtranslation" in settings.methods else ()
    trips = [RoundTrip(pivot, settings.language, runtime) for pivot in pivots]
    columns = [*maker.masked(), *map(maker.translated, trips)]

    pairs = []
    for i, text in enumerate(texts):
        random = _random(settings, "dropping", text)
        for made_by, column in columns:
            pairs.append(pair := Pair(text, column[i], made_by))
            if random.random() < settings.dropping and pair.hypothesis.split():
                shorter = drop_words(pair.hypothesis, random)
                pairs.append(replace(pair, hypothesis=shorter, dropped=True))
    return PairSet(pairs, recipe, warnings)


#: A method, and its changed copy of each text.
_Column = tuple[Method, list[str]]


@dataclass(frozen=True)
class _Maker:
    """Runs the models over the texts, and adds to `recipe` and `warnings` as it goes."""

    texts: Sequence[str]
    settings: PairSettings
    runtime: Runtime
    threads: int
    recipe: dict[str, str]
    warnings: list[str]

    def masked(self) -> Iterator[_Column]:
        settings = self.settings
        methods = [m for m in METHODS if m in settings.methods and m != "backtranslation"]
        if not methods:
            return
        checkpoint = locate(settings.masked_lm)
        filler = cache(partial(MaskFiller, checkpoint, self.runtime))
        self.recipe["masking"] = f"{checkpoint.name}@{checkpoint.revision}"

        def fill(method: Method, block: Sequence[str]) -> list[str]:
            masks = [
                choose_masks(len(filler().words(text)), method, _random(settings, method, text))
                for text in block
            ]
            return filler().fill(block, masks, settings.beams, self.threads)

        for method in methods:
            key, work = [checkpoint.revision, settings.seed], partial(fill, method)
            yield method, self._in_blocks(f"Filling {method} masks", key, work)

    def translated(self, trip: RoundTrip) -> _Column:
        def there_and_back(block: Sequence[str]) -> list[str]:
            foreign = trip.forward.translate(block, self.settings.beams, self.threads)
            return trip.back.translate(foreign, self.settings.beams, self.threads)

        language = trip.pivot.language
        self.recipe[f"backtranslation through {language}"] = trip.recipe
        found = self._in_blocks(f"Translating through {language}", [trip.recipe], there_and_back)
        if (kept := chrf(found, zip(self.texts), self.threads).mean()) < _LEAST_CHRF:
            self.warnings.append(
                f"Little of the texts came back through {language} (chrF {kept:.0f}). Check "
                f"--language, and that {trip.pivot.back} translates into {trip.language}."
            )
        return "backtranslation", found

    def _in_blocks(
        self, description: str, key: Sequence[object], work: Callable[[Sequence[str]], list[str]]
    ) -> list[str]:
        whole_key = [self.settings.beams, self.runtime.device, self.runtime.precision, *key]
        own: Work[Sequence[str], Sequence[str]] = Work(lambda block, _threads: work(block))
        return in_blocks(description, whole_key, self.texts, own, self.threads, self.warnings)


def _random(settings: PairSettings, purpose: str, text: str) -> Random:
    """A text's draws do not depend on its neighbours, nor on where a run was stopped."""
    return Random(f"{settings.seed} {purpose} {text}")


def choose_masks(words: int, method: Method, random: Random) -> list[int]:
    """From 1 to 15 of the words, scattered or in one span."""
    if not words:
        return []
    count = random.randint(1, min(MOST_MASKS, words))
    if method == "scattered":
        return sorted(random.sample(range(words), count))
    start = random.randint(0, words - count)
    return list(range(start, start + count))


def drop_words(text: str, random: Random) -> str:
    """From one of its words to all of them, so that an empty output is seen in training."""
    words = text.split()
    kept = random.sample(range(len(words)), random.randrange(len(words)))
    return " ".join(words[i] for i in sorted(kept))


def _usable(texts: Sequence[str], settings: PairSettings, warnings: list[str]) -> list[str]:
    spaced = (" ".join(encodable(text).split()) for text in texts)
    distinct = list(dict.fromkeys(filter(None, spaced)))
    usable = [text for text in distinct if len(text) <= LONGEST]
    if not usable:
        raise InputError(
            f"There is no text of 1 to {LONGEST} characters to make pairs from. Put one sentence "
            "on each line."
        )
    if long := len(distinct) - len(usable):
        warnings.append(
            f"Left out: {counted(long, 'text')} of over {LONGEST} characters. Put one sentence on "
            "each line."
        )
    if settings.sample is None or settings.sample >= len(usable):
        return usable
    # A larger sample starts with a smaller one, whose blocks are then in the cache.
    Random(settings.seed).shuffle(usable)
    return usable[: settings.sample]
