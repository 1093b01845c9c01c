"""`textgauge cache`."""

from collections.abc import Mapping, Sequence
from typing import Final

import click

from textgauge.cli.output import emit, format_option
from textgauge.errors import counted, quoted
from textgauge.io.cache import cache_folder
from textgauge.io.cache_contents import KINDS, Kind
from textgauge.results import JSON_FORMAT, Cell, Column, Table

_FORMS: Final = "`textgauge cache` shows the cache, and `textgauge cache clear` empties it."


class _Guiding(click.Group):
    """Other tools have `--clear`, `purge` or `info`, and a guess should lead to the right form."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            raise click.UsageError(f"{error.format_message()} {_FORMS}", ctx) from None

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands and not ctx.resilient_parsing:
            ctx.fail(f"No such command {quoted(cmd_name)}. {_FORMS}")
        return super().get_command(ctx, cmd_name)


@click.group(cls=_Guiding, invoke_without_command=True)
@format_option
@click.pass_context
def cache(context: click.Context, format: str) -> None:
    """Show or clear what is kept between runs.

    All of it can be computed again. TEXTGAUGE_CACHE moves the folder.
    """
    if context.invoked_subcommand is None:
        sizes = {kind: [size for _, size in kind.files(cache_folder())] for kind in KINDS}
        _print(sizes, "The cache in {folder} holds {files}, {size}.", format)


@cache.command()
@click.argument("kinds", nargs=-1, type=click.Choice([kind.name for kind in KINDS]))
@format_option
@click.pass_context
def clear(context: click.Context, kinds: tuple[str, ...], format: str) -> None:
    """Delete everything in the cache, or only these kinds.

    Files that textgauge did not write stay, and so do models, which Hugging Face's cache keeps.
    """
    if format == "table" and context.parent is not None:
        format = context.parent.params["format"]
    chosen = [kind for kind in KINDS if kind.name in kinds or not kinds]
    sizes = {kind: kind.clear(cache_folder()) for kind in chosen}
    _print(sizes, "Deleted {files}, {size}, from {folder}.", format)


def _print(sizes: Mapping[Kind, Sequence[int]], summary: str, format: str) -> None:
    folder = str(cache_folder())
    files, total = sum(map(len, sizes.values())), sum(map(sum, sizes.values()))
    kinds = [{"kind": k.name, "files": len(own), "bytes": sum(own)} for k, own in sizes.items()]
    data = {"format": JSON_FORMAT, "folder": folder, "files": files, "bytes": total, "kinds": kinds}
    columns = [Column("kind"), Column("files"), Column("MB"), Column("holds")]
    rows: list[list[Cell]] = [
        [k.name, len(own), sum(own) / 1e6, k.holds] for k, own in sizes.items()
    ]
    note = summary.format(folder=folder, files=counted(files, "file"), size=f"{total / 1e6:.1f} MB")
    emit(format, lambda: data, lambda _: [Table(columns, rows, notes=[note])])
