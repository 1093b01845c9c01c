"""`textgauge train bleurt`."""

import click

from textgauge.cli.train.options import rated_options, training_options
from textgauge.training.bleurt.finetuning import FinetuningSettings, train_bleurt
from textgauge.training.rated.files import RatedFiles
from textgauge.training.result import Trained
from textgauge.training.session import Destination


@click.command()
@rated_options
@training_options(FinetuningSettings)
def bleurt(files: RatedFiles, settings: FinetuningSettings, destination: Destination) -> Trained:
    """Fine-tune BLEURT on rated outputs.

    DATA are records with outputs, references and ratings, as for `textgauge correlate`. Score with
    the result by -m bleurt:model=FOLDER.
    """
    return train_bleurt(files, settings, destination)
