import json

import pytest

from tests.support.bleurt import SIZES, saved, simulated

pytest.importorskip("torch")


@pytest.fixture(autouse=True)
def own_cache(resuming):
    return resuming


@pytest.fixture(scope="package")
def encoder(tmp_path_factory):
    """With a head for masks, as BERT has."""
    folder = tmp_path_factory.mktemp("encoder")
    saved(folder, "bert", "AutoModelForMaskedLM", **SIZES, initializer_range=0.2)
    return folder


@pytest.fixture(scope="package")
def translator(tmp_path_factory):
    folder = tmp_path_factory.mktemp("translator")
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_heads": 2, "num_layers": 1}
    marks = {"decoder_start_token_id": 2, "eos_token_id": 3}
    saved(folder, "t5", "AutoModelForSeq2SeqLM", **sizes, **marks, initializer_factor=3.0)
    return folder


@pytest.fixture
def rated(write):
    def write_rows(rows=None, name="rated.jsonl"):
        return write(name, list(map(json.dumps, rows or simulated(40))))

    return write_rows
