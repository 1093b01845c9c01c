"""`textgauge demo`."""

from pathlib import Path

import click

from textgauge.cli.output import format_option
from textgauge.cli.score import score

EXAMPLE = Path(__file__).parent.parent / "example"


@click.command()
@format_option
@click.pass_context
def demo(context: click.Context, format: str) -> None:
    """Score a small bundled example, offline."""
    context.invoke(
        score,
        hypotheses=(str(EXAMPLE / "outputs"),),
        references=tuple(sorted(map(str, EXAMPLE.glob("reference*.txt")))),
        metrics=["bleu,chrf,ter,rougeL"],
        format=format,
    )
