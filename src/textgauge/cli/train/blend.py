"""`textgauge train blend`."""

import click

from textgauge.cli.train.options import rated_options, training_options
from textgauge.training.blend import DEFAULT_METRICS, BlendSettings, train_blend
from textgauge.training.rated.files import RatedFiles
from textgauge.training.result import Trained
from textgauge.training.session import Destination


@click.command()
@click.option(
    "--metric",
    "-m",
    "metrics",
    metavar="SPEC",
    multiple=True,
    help=f"Repeat it, or use commas, for more. By default {','.join(DEFAULT_METRICS)}.",
)
@rated_options
@training_options(BlendSettings)
def blend(
    metrics: tuple[str, ...], files: RatedFiles, settings: BlendSettings, destination: Destination
) -> Trained:
    """Fit a weighted sum of any metrics to people's ratings.

    DATA... are rated records, as `correlate` takes them. Use the model as blend:model=FOLDER.
    """
    return train_blend(files, settings, destination, metrics or None)
