"""The fuzzer's targets still fit the readers. `make fuzz` runs the search itself."""

from contextlib import suppress

import pytest

from fuzz.targets import TARGETS
from textgauge import InputError


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_seeds_are_read_and_their_halves_are_read_or_refused(target, tmp_path_factory):
    assert target.seeds
    for seed in target.seeds:
        target.run(seed, tmp_path_factory.mktemp("whole"))
        with suppress(InputError):
            target.run(seed[: len(seed) // 2], tmp_path_factory.mktemp("half"))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("run", b"'shape': (", b"'shape':(("),
        ("workbook", b'Normal" xfId="0"', b'Normal" xfId="7"'),
        ("database", b"autoindex_keys", b"autoindex_keys" + b"\xff" * 31),
    ],
)
def test_what_fuzzing_found_is_refused_in_silence(name, old, new, tmp_path, capsys):
    target = TARGETS[name]
    with pytest.raises(InputError):
        target.run(target.seeds[0].replace(old, new, 1), tmp_path)
    assert capsys.readouterr().out == ""
