"""From checked inputs and a decoder to `Generations`."""

from textgauge.generation.base import Decoder
from textgauge.generation.cautions import cut_outputs, unknown_in_outputs, unknown_in_references
from textgauge.generation.result import Generations
from textgauge.generation.settings import Settings
from textgauge.generation.writer import Writer
from textgauge.io.generations import Generated
from textgauge.io.prompts import Prompts
from textgauge.run.notices import announce


def run_generation(
    model: str, prompts: Prompts, decoder: Decoder, settings: Settings
) -> Generations:
    writer = Writer(model, prompts, settings)
    writer.check(decoder)
    references = writer.rated(prompts.references) if prompts.references else []
    outputs = writer.outputs(decoder)
    found = [
        Generated(
            id=prompts.ids[i] if prompts.ids else str(i + 1),
            key=prompts.key,
            source=source if isinstance(source, str) else None,
            table=None if isinstance(source, str) else source,
            outputs=outputs[i],
            references=references[i] if references else (),
        )
        for i, source in enumerate(prompts.sources)
    ]
    how = writer.description() | {"decode": decoder.signature}
    cautions = [
        *cut_outputs(prompts, outputs, writer.limit),
        *unknown_in_outputs(prompts, outputs),
        *unknown_in_references(prompts, references),
    ]
    return Generations(found, how, [*writer.warnings, *announce(cautions)])
