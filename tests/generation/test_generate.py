"""`generate` as its user meets it: specs, refusals, seeds and resuming."""

import errno
import json
import os
import shutil

import pytest

import textgauge as tg
from tests.support.generators import TINY_BART, TINY_CAUSAL, TINY_MASKED
from textgauge.generation.decoders import decoder
from textgauge.generation.writer import Writer
from textgauge.models.batches import BUDGETS

PROMPTS = ["one", "two words", "three more words", "four", "one"]
SHORT = ("--max-new-tokens", 6, "--threads", 1)


def texts(inputs, spec, model=TINY_CAUSAL, **options):
    found = tg.generate(model, inputs, spec, **{"max_new_tokens": 6, "threads": 1} | options)
    return [[output.text for output in own] for own in found.outputs]


@pytest.fixture
def run(cli, write):
    def generate(*flags, prompts=PROMPTS, model=TINY_CAUSAL):
        return cli("generate", os.fspath(model), write("in.txt", prompts), *SHORT, *flags)

    return generate


@pytest.mark.parametrize(
    ("spec", "count"),
    [
        ("greedy", 1),
        ("beam:num_beams=3,n=2,length_penalty=0", 2),
        ("sample:temperature=0.7,top_p=0.9,n=70", 70),
        ("top_k:k=5,n=2", 2),
        ("Top-P:p=0.9", 1),
        ("epsilon:epsilon=0.01,n=2", 2),
        ("eta:epsilon=0.01,n=2", 2),
        ("stochastic_beam:k=5", 5),
    ],
)
def test_each_decoder_gives_its_outputs_best_first(run, spec, count):
    found = run("--decode", spec, "--format", "json").json
    assert decoder(found["decode"]) == decoder(spec)
    assert [len(own) for own in found["outputs"]] == [count] * len(PROMPTS)
    for own in found["outputs"]:
        logprobs = [output["logprob"] for output in own]
        assert logprobs == sorted(logprobs, reverse=True)
        assert all(("weight" in output) == spec.startswith("stochastic") for output in own)


@pytest.mark.parametrize("spec", ["top_k:k=1", "top_p:p=0", "epsilon:epsilon=1", "sample:t=1e-6"])
def test_each_option_reaches_its_search(spec):
    assert texts(PROMPTS, spec) == texts(PROMPTS, "greedy") != texts(PROMPTS, "eta:epsilon=1")


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        ("top_p:p=1.5", "option p of top_p cannot be '1.5'"),
        ("top_p:p=-0.1", "option p of top_p"),
        ("top_k:k=0", "option k of top_k"),
        ("beam:k=2.5", "option k of beam"),
        ("beam:k=2,n=3", "option n of beam"),
        ("stochastic_beam:k=0", "option k of stochastic_beam"),
        ("stochastic_beam:length_penalty=1", "no option 'length_penalty'"),
        ("sample:temperature=0", "use greedy"),
        ("sample:temperature=nan", "option temperature"),
        ("eta:epsilon=-1", "option epsilon of eta"),
        ("greedy:repetition_penalty=0", "option repetition_penalty"),
        ("nucleus", "It is called top_p"),
        ("beam=4", "no colon"),
    ],
)
def test_impossible_settings_are_refused_before_any_model_is_sought(run, spec, said):
    assert said in run("-d", spec, model="./absent").refusal


@pytest.mark.parametrize(
    ("model", "prompts", "flags", "said"),
    [
        (TINY_CAUSAL, ["a", "b" * 60, "c" * 50], (), "line 2: the prompt has 60 tokens"),
        (TINY_CAUSAL, ["a", "b" * 60, "c" * 50], (), "in.txt, line 3."),
        (TINY_CAUSAL, ["a" * 43], (), "leaves room for 5 more, not 6"),
        (TINY_BART, ["a", "b" * 49], (), "line 2: the input has 49 tokens"),
        (TINY_BART, ["a", ""], (), "line 2: the input is empty"),
        (TINY_MASKED, ["a"], (), "a masked model such as BERT"),
        (TINY_BART, ["a"], ("--chat",), "--chat is for causal models"),
        (TINY_CAUSAL, ["a"], ("--chat",), "no chat template"),
        (TINY_CAUSAL, ["a"], ("-d", "beam:coverage_penalty=1"), "is a causal model"),
        (TINY_CAUSAL, ["a"], ("-d", "greedy:min_tokens=7"), "min_tokens of greedy is 7"),
        (TINY_CAUSAL, ["a"], ("-o", "out.csv"), "End the name in .jsonl"),
        (TINY_CAUSAL, ["a"], ("--device", "tpu"), "option device"),
    ],
)
def test_refusals(run, model, prompts, flags, said):
    assert said in run(*flags, prompts=prompts, model=model).refusal


@pytest.mark.parametrize(
    ("inputs", "options", "said"),
    [
        ("a prompt", {}, "is a string"),
        ([], {}, "inputs is empty"),
        (["a", None], {}, r"inputs\[1\]"),
        ([[["name", "Ada"]]], {}, "this is a table"),
        (["a"], {"max_new_tokens": 0}, "max_new_tokens"),
        (["a"], {"seed": -1}, "seed"),
        (["a"], {"references": ["b", "c"]}, "2 reference lists"),
    ],
)
def test_refusals_in_python(inputs, options, said):
    with pytest.raises(tg.InputError, match=said):
        texts(inputs, "greedy", **options)


def test_a_prompt_that_just_fits_and_a_blank_one_are_continued_with_warnings(run):
    found = run("-d", "greedy:min_tokens=6", "-f", "json", prompts=["a" * 42, ""]).json
    assert [(own["tokens"], own["finished"]) for [own] in found["outputs"]] == [(6, False)] * 2
    blank, cut = found["warnings"]
    assert "1 blank input" in blank
    assert cut.startswith("2 of 2 outputs reached the limit of 6 new tokens")


@pytest.mark.parametrize("spec", ["top_p:n=2", "stochastic_beam:k=2"])
@pytest.mark.parametrize("model", [TINY_CAUSAL, TINY_BART], ids=["causal", "bart"])
def test_samples_depend_on_the_seed_and_not_on_the_batch(model, spec):
    whole = texts(PROMPTS, spec, model)
    assert texts(PROMPTS, spec, model, batch_size=1) == whole
    assert texts(PROMPTS[3:0:-1], spec, model) == whole[3:0:-1]
    assert texts(PROMPTS, spec, model, seed=1) != whole
    assert whole[0] != whole[4]  # the same prompt again is a new draw


def test_the_coverage_penalty_reads_a_models_attention():
    plain = texts(PROMPTS, "beam:k=4,length_penalty=0", TINY_BART)
    assert texts(PROMPTS, "beam:k=4,length_penalty=0,coverage_penalty=1e-9", TINY_BART) == plain
    covering = texts(PROMPTS, "beam:k=4,length_penalty=0,coverage_penalty=5", TINY_BART)
    assert covering != plain
    assert texts(PROMPTS, "beam:k=4,length_penalty=0,beta=5", TINY_BART, batch_size=1) == covering


def test_a_models_chat_template_and_preferences_are_used_only_when_asked(tmp_path):
    folder = shutil.copytree(TINY_CAUSAL, tmp_path / "chat")
    (folder / "chat_template.jinja").write_text("Q: {{ messages[0].content }} A:")
    (folder / "generation_config.json").write_text('{"eos_token_id": 0, "num_beams": 5}')
    unused, template, *_ = tg.generate(folder, ["hi"], max_new_tokens=2).warnings
    assert "were not used: num_beams=5." in unused
    assert "has a chat template" in template
    written_out = texts(["hi A:"], "greedy", folder, prefix="Q: ")
    assert texts(["hi"], "greedy", folder, chat=True) == written_out
    assert texts(["hi"], "greedy", folder) != written_out


def test_a_reference_is_ended_by_the_tokenisers_own_end_token(tmp_path):
    def logprob(ends):
        folder = shutil.copytree(TINY_CAUSAL, tmp_path / str(ends))
        settings = json.loads((folder / "tokenizer_config.json").read_text())
        (folder / "tokenizer_config.json").write_text(json.dumps(settings | {"eos_token": "<s>"}))
        (folder / "generation_config.json").write_text(json.dumps({"eos_token_id": ends}))
        found = tg.generate(folder, ["a"], references=["b"], max_new_tokens=6, threads=1)
        return found.to_dict()["inputs"][0]["references"][0]["logprob"]

    assert logprob([9, 0]) == logprob([0]) != logprob([9])


@pytest.fixture
def searched(monkeypatch):
    """The size of each batch that is searched. The third is interrupted."""
    sizes, search = [], Writer._search

    def counting(self, decoder, batch, seeds):
        sizes.append(len(batch))
        if len(sizes) == 3:
            raise KeyboardInterrupt
        return search(self, decoder, batch, seeds)

    monkeypatch.setattr(Writer, "_search", counting)
    return sizes


def test_an_interrupted_run_resumes_and_nothing_stale_is_used(run, resuming, searched, monkeypatch):
    flags = ("-d", "top_k:n=2", "--batch-size", 2, "-f", "csv")
    stopped = run(*flags)
    assert (stopped.status != 0, stopped.out) == (True, "")
    assert "Stopped after 4 of 5 inputs" in stopped.err
    resumed = run(*flags)
    assert searched == [2, 2, 1, 1]

    def work(*more, **changes):
        before = len(searched)
        assert run(*flags, *more, **changes).status == 0
        return sum(searched[before:])

    assert work("--batch-size", 3) == 0
    assert work(prompts=["edited", *PROMPTS[:4]]) == 1
    for change in (("--seed", 1), ("-d", "top_k:n=3"), ("--max-new-tokens", 5), ("--prefix", "x")):
        assert work(*change) == 5
    assert work(model=TINY_BART) == 5
    monkeypatch.setenv("TEXTGAUGE_RESUME_MB", "0")
    assert run(*flags).out == resumed.out


def test_an_interrupt_says_so_if_nothing_was_kept(run, searched):
    said = "Stopped after 2 of 5 inputs. None was kept, since TEXTGAUGE_RESUME_MB is 0."
    assert said in run("-d", "sample", "--batch-size", 1).err


def test_a_full_disk_is_told_at_once_and_costs_no_output(
    run, resuming, searched, monkeypatch, write
):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    stopped = run("-d", "sample", "--batch-size", 1)
    assert stopped.err.count("could not be kept in") == 1
    assert "goes on from there" not in stopped.err
    earlier = write("out.jsonl", "earlier")
    failed = run("-o", earlier, "-f", "json")
    assert (failed.status, earlier.read_text()) == (2, "earlier")
    assert "No space left" in failed.err.splitlines()[-1]
    assert len(json.loads(failed.out)["outputs"]) == len(PROMPTS)


def test_long_prompts_go_in_smaller_batches(searched, monkeypatch):
    monkeypatch.setitem(BUDGETS, "cpu", 32)
    texts(["a" * 40, *map(str, range(40))], "greedy", device="cpu")
    assert searched == [3, 38]
