"""The settings of `train seq2seq`."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any, Final, Literal, Self

from textgauge.errors import InputError
from textgauge.metrics.options import option, spell
from textgauge.models.seq2seq.shape import DecoderName, EncoderName, Shape
from textgauge.training.settings import MANY, LoopSettings, default

Method = Literal["teacher-forcing", "scheduled-sampling", "dagger", "rewriting", "self-critical"]
Decay = Literal["linear", "exponential", "inverse-sigmoid"]

#: The settings that only one method reads.
_METHOD_OF: Final = {
    "decay": "scheduled-sampling",
    "final_teaching": "scheduled-sampling",
    "rounds": "dagger",
    "rollouts": "dagger",
    "expert": "dagger",
    "samples": "self-critical",
    "likelihood": "self-critical",
}
_EPOCHS: Final = 6
#: Small data gets more epochs, up to this many steps.
_FEWEST_STEPS: Final = 500
_FURTHER_STEPS: Final = 300
_SMALL: Final = 5000


def _part(name: str, help: str, **more: Any) -> Any:
    """None until it is settled, so that a choice that --model contradicts is never ignored."""
    return option(None, f"{help}  [default: {spell(getattr(Shape, name))}]", **more)


@dataclass(frozen=True, kw_only=True)
class Seq2SeqSettings(LoopSettings):
    encoder: EncoderName | None = _part("encoder", "Reads the input; bi is both ways.")
    decoder: DecoderName | None = _part("decoder", "Writes the output.")
    attention: bool | None = _part("attention", "Let the decoder look at each input token.")
    copy: bool | None = _part("copy", "Let it copy them, unknown words included.")
    coverage: bool | None = _part("coverage", "Steer attention away from where it has been.")
    size: int | None = _part("size", "Of embeddings and layers.", bounds=(8, 4096))
    layers: int | None = _part("layers", "In the encoder, and in the decoder.", bounds=(1, 24))
    model: str | None = option(None, "Go on from this trained folder, with its parts and words.")
    method: Method = option("teacher-forcing", "How it learns.")
    reward: str = option(
        "chrf", "Metrics, with commas. They choose the epoch, and self-critical learns from them."
    )
    reward_weights: tuple[float, ...] | None = option(
        None, "One for each of those metrics, as in 1/0.5.", bounds=(1e-12, MANY)
    )
    decay: Decay = option("linear", "scheduled-sampling: how the share of true tokens falls.")
    final_teaching: float = option(
        0.75, "scheduled-sampling: that share at the end.", bounds=(0.001, 1)
    )
    rounds: int = option(4, "dagger: how often it collects outputs.", bounds=(1, 1000))
    rollouts: float = option(
        0.1, "dagger: the share of the pairs that a round decodes.", bounds=(1e-6, 1)
    )
    expert: float = option(
        0.8, "dagger: the oracle picks this share of tokens, to the round's power.", bounds=(0, 1)
    )
    samples: int = option(4, "self-critical: outputs drawn for an input.", bounds=(1, 1000))
    likelihood: float = option(
        0.1, "self-critical: the share of likelihood in the loss.", bounds=(0, 1)
    )
    coverage_weight: float = option(0.0, "A penalty on attending twice.", bounds=(0, 1000))
    dropout: float | None = option(
        None,
        f"The share of units dropped. By default 0.1; with under {_SMALL:,} pairs, 0.3.",
        bounds=(0, 0.9),
    )
    hide: float = option(
        0.1, "The chance that a word on both sides is unknown, to teach copying.", bounds=(0, 1)
    )
    min_count: int = option(3, "The fewest texts that a known word is in.", bounds=(1, MANY))
    vocabulary: int = option(10_000, "The most known words on each side.", bounds=(1, MANY))
    dev_share: float = option(0.05, "Inputs held out if there is no --dev.", bounds=(0, 0.5))
    precision: Literal["float32", "bfloat16"] | None = option(
        None, "Of the training steps. By default bfloat16 on a CPU that has it."
    )
    # These two depend on the data and on --model. `settled` fills them in.
    epochs: int | None = option(  # type: ignore[assignment]
        None,
        f"The most passes over the data. By default {_EPOCHS}, or more to reach {_FEWEST_STEPS} "
        f"steps; with --model, {_FURTHER_STEPS} steps.",
        bounds=(1, MANY),
    )
    learning_rate: float | None = option(  # type: ignore[assignment]
        None, "The rate at its peak. By default 0.006; with --model, 0.0003.", bounds=(1e-12, 1000)
    )
    batch_size: int = default("batch_size", 64)
    schedule: Literal["constant", "linear", "cosine", "inverse_sqrt"] = default(
        "schedule", "linear"
    )
    warmup: float = default("warmup", 0.05)
    clip: float | None = default("clip", 1.0)

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, method in _METHOD_OF.items():
            if self.method != method and self._chosen(name):
                raise InputError(
                    f"--{name.replace('_', '-')} is a setting of --method {method}, and the method "
                    f"is {self.method}. Choose that method, or leave the setting out."
                )
        if self.model and (self._chosen("min_count") or self._chosen("vocabulary")):
            raise InputError(
                "--min-count and --vocabulary choose the words of a new model, and that of --model "
                "keeps its own. Leave them out."
            )
        if self.method == "self-critical" and self.model is None:
            raise InputError(
                "--method self-critical improves a model that can write already. Train one by "
                "teacher forcing, and give its folder with --model."
            )

    def _chosen(self, name: str) -> bool:
        return bool(getattr(self, name) != getattr(type(self), name))

    def shape(self, trained: Shape | None) -> Shape:
        """The parts that were asked for, which must be those of a trained model if there is one."""
        names = (field.name for field in dataclasses.fields(Shape))
        given = {name: value for name in names if (value := getattr(self, name)) is not None}
        if trained is None:
            return Shape(
                **dict.fromkeys(("copy", "coverage"), given.get("attention", True)) | given
            )
        for name, value in given.items():
            if value != (own := getattr(trained, name)):
                raise InputError(
                    f"--{name} is {spell(value)}, and the model {self.model} has {spell(own)}. "
                    "Leave the setting out: a model keeps its parts."
                )
        return trained

    def settled(self, shape: Shape, pairs: int, fast_bfloat16: bool) -> Self:
        """With a value for everything that was left open."""
        if self.coverage_weight and not shape.coverage:
            raise InputError("--coverage-weight needs a model with coverage. Leave it out.")
        batches, steps = math.ceil(pairs / self.batch_size), self.steps
        if self.model and not (self.epochs or steps):
            steps = _FURTHER_STEPS
        enough = max(_EPOCHS, math.ceil((steps or _FEWEST_STEPS) / batches))
        usual_dropout = 0.3 if pairs < _SMALL else 0.1
        return dataclasses.replace(
            self,
            **dataclasses.asdict(shape),
            steps=steps,
            epochs=self.epochs or enough,
            learning_rate=self.learning_rate or (3e-4 if self.model else 6e-3),
            evaluate_every=self.evaluate_every or (100 if self.model or batches < 100 else None),
            dropout=usual_dropout if self.dropout is None else self.dropout,
            precision=self.precision or ("bfloat16" if fast_bfloat16 else "float32"),
        )
