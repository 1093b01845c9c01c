"""Each part and each method learns a toy task, judged on inputs that it has not seen."""

import numpy as np
import pytest

from tests.support.toy_tables import accuracy, names, places, train, written

torch = pytest.importorskip("torch")

from textgauge.models.seq2seq.network import Prediction  # noqa: E402
from textgauge.models.seq2seq.vocabulary import END, NOTHING  # noqa: E402
from textgauge.training.seq2seq.dagger import Dagger  # noqa: E402
from textgauge.training.seq2seq.likelihood import TeacherForcing, repeated_attention  # noqa: E402
from textgauge.training.seq2seq.scheduled_sampling import teaching  # noqa: E402

NAMED, NEW = places(200, 0), places(30, 1)
UNNAMED, NEW_UNNAMED = places(200, 0, named=False), places(30, 1, named=False)
DECAYS = ("linear", "exponential", "inverse-sigmoid")


@pytest.mark.parametrize(
    "changes",
    [
        *({"encoder": name} for name in ("rnn", "lstm", "gru", "bilstm", "conv", "transformer")),
        *({"decoder": name} for name in ("rnn", "gru", "transformer")),
        {"encoder": "transformer", "decoder": "transformer", "layers": 2},
        {"coverage": False},
        {"coverage_weight": 0.5},
        *({"method": "scheduled-sampling", "decay": decay} for decay in DECAYS),
        {"method": "dagger", "rollouts": 0.3},
        {"method": "rewriting"},
    ],
    ids=lambda changes: "-".join(map(str, changes.values())),
)
def test_copying_reproduces_unseen_words(changes, tmp_path):
    assert accuracy(train(NAMED, tmp_path / "m", **changes).folder, NEW) >= 0.8


@pytest.mark.parametrize("attention", [True, False])
def test_without_copying_it_writes_only_known_words(attention, tmp_path):
    model = train(UNNAMED, tmp_path / "m", copy=False, attention=attention, steps=350).folder
    assert accuracy(model, NEW_UNNAMED) >= 0.8


def test_words_beyond_the_model_are_a_warning(tmp_path):
    trained = train(NAMED, tmp_path / "m", copy=False, steps=1)
    assert "12% of the tokens" in trained.warnings[0]


def test_coverage_reduces_repeats(tmp_path):
    """Unknown words, to be said in the order of their attributes. The decoder reads them all alike,
    so only a record of attention tells it which have been said."""
    random, records = np.random.default_rng(0), []
    for _ in range(400):
        slots = list(zip(random.permutation(20)[:8], names(random, 8), strict=True))
        mr = ", ".join(f"a{rank}[{name}]" for rank, name in slots)
        records.append({"mr": mr, "ref": " ".join(name for _, name in sorted(slots))})
    repeats = {}
    for coverage in (False, True):
        settings = {"coverage": coverage, "encoder": "lstm", "steps": 120}
        model = train(records[:300], tmp_path / str(coverage), **settings).folder
        outputs = [text.split() for text in written(model, records[300:])]
        assert np.mean(list(map(len, outputs))) > 7
        repeats[coverage] = sum(len(own) - len(set(own)) for own in outputs)
    assert repeats[False] > 10
    assert repeats[True] < repeats[False] / 3


def test_the_coverage_loss_is_the_overlap_with_earlier_attention():
    attention = torch.tensor([[[0.7, 0.3], [0.9, 0.1], [0.5, 0.5], [1.0, 0.0]]])
    loss = repeated_attention(Prediction(None, attention), torch.tensor([[5, 6, END, NOTHING]]))
    assert loss.item() == pytest.approx((0.7 + 0.1) + (0.5 + 0.4))


def test_rewriting_takes_from_the_prototype_what_the_input_lacks(tmp_path):
    """A town's river is too rare to be a known word, so only a neighbour's output can give it."""
    random = np.random.default_rng(0)
    rivers = dict(zip(names(random, 100), names(random, 100), strict=True))

    def records(kind):
        return [
            {"mr": f"town[{town}], kind[{kind}]", "ref": f"A {kind} on the {river}."}
            for town, river in rivers.items()
        ]

    pairs, new = records("pub") + records("barn") + records("shop")[:50], records("shop")[50:]
    model = train(pairs, tmp_path / "m", method="rewriting", min_count=5, steps=120).folder
    assert accuracy(model, new) >= 0.8


def test_self_critical_training_follows_the_reward_alone(tmp_path):
    """The model starts with the commoner wording, and is then only rewarded for the other."""

    def reworded(records):
        return [own | {"ref": own["ref"].replace(" a ", " one ")} for own in records]

    base = train(NAMED * 3 + reworded(NAMED), tmp_path / "base").folder
    settings = {"method": "self-critical", "likelihood": 0, "steps": 30, "learning_rate": 0.005}
    mix = {"reward": "chrf,wer", "reward_weights": (1, 0.5)}
    tuned = train(reworded(NAMED), tmp_path / "tuned", model=base, **settings, **mix).folder
    assert accuracy(base, reworded(NEW)) <= 0.2
    assert accuracy(tuned, reworded(NEW)) >= 0.8


@pytest.mark.parametrize("decay", DECAYS)
def test_a_schedule_falls_from_one_to_its_final_share(decay):
    shares = [teaching(decay, progress, 0.3) for progress in np.linspace(0, 1, 21)]
    assert shares == sorted(shares, reverse=True)
    assert (shares[0], shares[-1]) == pytest.approx((1, 0.3), abs=0.002)


def test_scheduled_sampling_reads_ever_more_of_its_own_tokens(tmp_path, monkeypatch):
    surprise, own = TeacherForcing.surprise, []

    def noting(self, sources, read, wanted):
        own.append((read != wanted)[:, :-1].float().mean().item())
        return surprise(self, sources, read, wanted)

    monkeypatch.setattr(TeacherForcing, "surprise", noting)
    settings = {"final_teaching": 0.2, "learning_rate": 1e-9, "steps": 10, "batch_size": 50}
    train(NAMED, tmp_path / "m", method="scheduled-sampling", **settings)
    # An untrained model is seldom right by chance.
    assert own == pytest.approx(0.8 * np.linspace(0.05, 0.95, 10), abs=0.15)


def test_dagger_keeps_every_round_and_learns_from_them(tmp_path, monkeypatch):
    surprise, sizes, strays = Dagger.surprise, [], []

    def noting(self, sources, read, wanted):
        sizes.append(len(self.collected))
        strays.append(not torch.equal(read, wanted))
        return surprise(self, sources, read, wanted)

    monkeypatch.setattr(Dagger, "surprise", noting)
    settings = {"rounds": 2, "rollouts": 1, "expert": 0, "steps": 30, "learning_rate": 1e-9}
    train(NAMED[:64], tmp_path / "m", method="dagger", **settings)
    assert sizes == [0] * 10 + [4] * 10 + [8] * 10
    assert not any(strays[:10])
    assert 4 < sum(strays[10:]) < 20
