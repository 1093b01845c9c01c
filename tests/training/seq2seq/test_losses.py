"""The methods' losses and gradients, on untrained models."""

import itertools
import math

import numpy as np
import pytest

from tests.support.toy_tables import places, train
from textgauge.errors import InputError
from textgauge.models.seq2seq.shape import Shape
from textgauge.models.seq2seq.vocabulary import END, UNKNOWN
from textgauge.training.seq2seq.data import Item, PairFiles, Pairs
from textgauge.training.seq2seq.settings import Seq2SeqSettings
from textgauge.training.task import Step

torch = pytest.importorskip("torch")

from textgauge.decoding.problem import Hypothesis  # noqa: E402
from textgauge.models.seq2seq import encoders  # noqa: E402
from textgauge.training.seq2seq import likelihood, self_critical  # noqa: E402
from textgauge.training.seq2seq.dagger import Dagger  # noqa: E402
from textgauge.training.seq2seq.scheduled_sampling import ScheduledSampling  # noqa: E402
from textgauge.training.seq2seq.starting import new_model  # noqa: E402

TEXTS = [("a b", "b a a"), ("c", "a"), ("b d a e", "b b d a b"), ("a", "a b")]


def judge(texts, items):
    return np.array([float(len(text) + 3 * text.count("a")) for text in texts])


def task_of(kind, encoder="bilstm", **given):
    pairs = Pairs(PairFiles(data=()), [Item(text, (output,), "") for text, output in TEXTS])
    shape, settings = Shape(size=8, encoder=encoder), Seq2SeqSettings(**given)
    task = kind(new_model(shape, pairs, settings), pairs, judge, settings.settled(shape, 4, False))
    task.device = "cpu"
    task.build()
    return task


def gradient(task, loss):
    task.network.zero_grad()
    loss.backward()
    return torch.cat([own.grad.flatten() for own in task.network.parameters()])


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (likelihood.TeacherForcing, {"dropout": 0, "coverage_weight": 1}),
        (Dagger, {"dropout": 0, "method": "dagger", "rollouts": 1, "rounds": 9}),
        (self_critical.SelfCritical, {"method": "self-critical", "likelihood": 0, "samples": 2}),
    ],
)
def test_a_batch_in_parts_has_the_gradient_of_the_whole(kind, settings, monkeypatch):
    def found(scores):
        monkeypatch.setattr(likelihood, "_SCORES", scores)
        monkeypatch.setattr(encoders, "_PAIRS", scores // 10)
        task = task_of(kind, "transformer", model="any", **settings)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            loss = task.loss(np.arange(4), Step(0, 0, 0.5, 0))
            return loss, gradient(task, loss)

    whole = found(10**9)
    assert whole[1].any()
    for scores in (1, 700):
        torch.testing.assert_close(found(scores), whole)


def test_reinforce_follows_the_gradient_of_the_expected_reward(monkeypatch):
    """Each output of up to two tokens is drawn in turn, and weighed by its chance."""
    task = task_of(self_critical.SelfCritical, method="self-critical", model="any", samples=1)
    model, example = task.model, task.examples[1]
    words = [UNKNOWN + 1, UNKNOWN + 2, model.vocabulary.writable + 1]  # the last is a copy of "c"
    outputs = [(END,), *itertools.product(words, [END, *words])]

    def chance(tokens):
        state, found = task.network.encode([model.vocabulary.read(example.source)]), 1
        for last, token in zip((END, *tokens), tokens, strict=False):
            prediction, state = task.network(state, torch.tensor([[last]]))
            shares = {own: prediction.of(torch.tensor([[own]])).exp() for own in (END, *words)}
            found = found * (shares[token] / sum(shares.values()))[0, 0]
        return found

    with task.without_dropout():
        chances = torch.stack(list(map(chance, outputs)))
        rewards = judge([model.text(example.source, own) for own in outputs], None)
        (baseline,) = judge(task.write([example.source]), None)
    wanted, found = gradient(task, -(chances * torch.tensor(rewards)).sum()), 0
    for tokens, share, reward in zip(outputs, chances.tolist(), rewards, strict=True):
        drawn = [[Hypothesis(tokens, (), finished=True)]]
        monkeypatch.setattr(self_critical, "sample", lambda *_, drawn=drawn, **__: drawn)
        loss = task.reinforce([example], np.random.default_rng(0)) * task.tokens
        # The advantage of a lone sample is scaled to 1.
        found += share * abs(reward - baseline) * gradient(task, loss)
    assert wanted.abs().max() > 0.1
    torch.testing.assert_close(found, wanted, atol=1e-4, rtol=1e-4)


def test_dagger_visits_the_outputs_of_greedy_search():
    task = task_of(Dagger, method="dagger", dropout=0)
    with torch.no_grad():
        task.network.bias[UNKNOWN] = 20
        written = task.roll_out(np.arange(4), expert=0).written
    sources = [example.source for example in task.examples]
    for source, own, text in zip(sources, written.tolist(), task.write(sources), strict=True):
        assert text.startswith(task.model.text(source, itertools.takewhile(bool, own)))


def test_scheduled_sampling_that_diverges_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(
        ScheduledSampling, "after_step", lambda s, _: s.network.bias.fill_(math.nan)
    )
    with pytest.raises(InputError, match="diverged at step 2"):
        train(places(20, 0), tmp_path / "m", method="scheduled-sampling", steps=2)
