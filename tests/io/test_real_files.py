"""The readers on public corpora, against a second copy of the same data or a published score."""

import pytest

from tests.support.shared import lines, records
from textgauge.engine.alignment import alignment_warnings
from textgauge.engine.debris import debris_warnings
from textgauge.io.inputs import Inputs, read_references


def by_row(corpora):
    return {
        (name, key): (text, list(group))
        for corpus in corpora
        for name, texts in corpus.systems.items()
        for key, text, group in zip(corpus.ids, texts, corpus.references, strict=True)
    }


def rated(path):
    return {(r["system"], r["id"]): (r["hypothesis"], r["references"]) for r in records(path)}


def test_every_rated_file(read, data):
    paths = sorted(data.glob("*/rated.jsonl*"))
    assert paths
    for path in paths:
        corpora, expected = read(path), rated(path)
        assert by_row(corpora) == expected
        for corpus in corpora:
            checks = alignment_warnings, debris_warnings
            assert [w for check in checks for w in check(corpus, corpus.references)] == []
            assert all("not directly comparable" in warning for warning in corpus.warnings)
        names = [name for corpus in corpora for name in corpus.ratings]
        assert names == list(dict.fromkeys(name for name, _ in expected))


def test_e2e(cli, read, data):
    outputs, reference = sorted(data.glob("e2e/outputs/*")), data / "e2e/testset_w_refs.csv"
    (corpus,) = read(outputs, reference, key="mr")
    assert (len(corpus.systems), len(corpus), corpus.warnings) == (21, 630, ())
    for row in records(data / "e2e/rated.jsonl.gz"):
        i = corpus.ids.index(row["source"])
        assert corpus.systems[row["system"]][i].strip() == row["hypothesis"].strip()
        assert list(map(list, corpus.tables[i])) == row["table"]
    arguments = data / "e2e/outputs/tgen.tsv", "-r", reference, "--key", "mr", "-f", "json"
    (tgen,) = cli("score", *arguments, "-m", "bleu:lowercase=true").json["systems"]
    assert tgen["scores"]["bleu"]["score"] == pytest.approx(65.93, abs=0.005)


def test_coco(read, data):
    folder = data / "thumb-coco"
    corpora = read(folder / "results", folder / "captions_references.json")
    assert by_row(corpora) == rated(folder / "rated.jsonl")


def test_webnlg(read, data):
    folder = data / "webnlg2020-en"
    (xml,) = read(folder / "outputs", next(folder.glob("*.xml.gz")))
    (text,) = read(folder / "outputs", folder / "references", tables=str(folder / "tables.jsonl"))
    assert (len(xml.systems), len(xml), xml.tables) == (16, 1779, text.tables)
    assert list(xml.references) == [tuple(map(str.strip, group)) for group in text.references]


@pytest.mark.parametrize("split", ["train", "valid", "test"])
def test_wikibio(data, split):
    stem = data / "wikibio-sample" / split
    found = read_references(Inputs(references=(f"{stem}.summary",), tables=f"{stem}.box"))
    assert found.tables == read_references(Inputs(tables=f"{stem}.tables.jsonl")).tables
    assert list(found.references.texts) == lines(stem.with_suffix(".summary"))


def test_realsumm(read, data):
    (files,) = read(data / "realsumm/summaries", data / "realsumm/references.txt")
    (whole,) = read(data / "realsumm/rated.jsonl.gz")
    assert [text.replace("\n", " ") for text in files.references.texts] == [*whole.references.texts]
    assert set(files.systems) == set(whole.systems)


def test_summevals_original_records(read, data):
    (original,) = read(next(data.glob("summeval/model_annotations*")))
    (whole,) = read(data / "summeval/rated.jsonl.gz")
    whole = whole.select([whole.ids.index(key) for key in original.ids])
    assert (len(original.systems), original.sources) == (12, whole.sources)
    assert original.ratings == {name: whole.ratings[name] for name in original.systems}
