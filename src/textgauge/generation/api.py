"""`generate` and `sweep`. They import the rest of the layer only when they are called."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from textgauge.errors import InputError, quoted
from textgauge.io.files import AnyPath

if TYPE_CHECKING:
    from textgauge.generation.result import Generations
    from textgauge.generation.sweep_result import Sweep
    from textgauge.metrics.base import Metric
    from textgauge.models.runtime import Device, Precision


def generate(
    model: AnyPath,
    inputs: Iterable[str] | Iterable[Any],
    decode: str = "greedy",
    *,
    references: Iterable[Iterable[str] | str] | None = None,
    max_new_tokens: int | None = None,
    seed: int = 0,
    prefix: str = "",
    chat: bool | None = None,
    batch_size: int | None = None,
    device: "Device | None" = None,
    precision: "Precision | None" = None,
    threads: int | None = None,
) -> "Generations":
    """Write a model's outputs for these texts or tables, as `textgauge generate` does.

    `model` is a name on the Hugging Face hub or a folder, and `decode` a spec such as `beam:k=4`.
    `prefix` goes before each input, and `chat` makes each a user's message. `references` are saved
    with the outputs, and get their log-probabilities too. The result has `outputs`, a tuple for
    each input, best first; `texts`, the first of each; `warnings`; and `save(path)`.
    """
    from textgauge.generation.decoders import decoder
    from textgauge.generation.procedure import run_generation
    from textgauge.generation.settings import Settings
    from textgauge.io.prompts import as_prompts

    settings = Settings(max_new_tokens, seed, prefix, chat, batch_size, device, precision, threads)
    chosen = decoder(decode)
    return run_generation(_model_name(model), as_prompts(inputs, references), chosen, settings)


def sweep(
    model: AnyPath,
    inputs: Iterable[str] | Iterable[Any],
    decode: Iterable[str] | str | None = None,
    *,
    references: Iterable[Iterable[str] | str] | None = None,
    metric: "str | Metric | None" = None,
    diversity: "str | Metric" = "distinct",
    repetition: "str | Metric" = "repetition",
    lang: str | None = None,
    max_new_tokens: int | None = None,
    seed: int = 0,
    prefix: str = "",
    chat: bool | None = None,
    batch_size: int | None = None,
    device: "Device | None" = None,
    precision: "Precision | None" = None,
    threads: int | None = None,
) -> "Sweep":
    """Try a grid of decoders, as `textgauge sweep` does. Most arguments are those of `generate`.

    `decode` holds specs, in which an option may have several values: `top_p:p=0.6/0.9`. `metric`
    measures quality: by default chrf with references, and perplexity without. The result has
    `decoders`, each with `quality`, `diversity`, `repetition` and `pareto_front`; and `plot`.
    """
    from textgauge.generation.grid import grid
    from textgauge.generation.settings import Settings
    from textgauge.generation.sweeping import Measures, run_sweep
    from textgauge.io.prompts import as_prompts

    settings = Settings(max_new_tokens, seed, prefix, chat, batch_size, device, precision, threads)
    decoders, prompts = grid(decode), as_prompts(inputs, references)
    specs = {"quality": metric, "diversity": diversity, "repetition": repetition}
    measures = Measures.choose(specs, lang, references=references is not None)
    return run_sweep(_model_name(model), prompts, decoders, measures, settings, lang)


def _model_name(model: object) -> str:
    if not isinstance(model, str | os.PathLike):
        raise InputError(
            f"model is {quoted(model)}. Give a name on the hub, or a folder; save_pretrained "
            "writes a loaded model and its tokeniser to one."
        )
    return str(os.fspath(model))
