"""Tasks on two workers: their order, their failures, and workers that come and go."""

import os
import signal
import socket
import subprocess
import sys
import threading
from dataclasses import dataclass, field

import pytest

import textgauge as tg
from tests.support.dask_cluster import ROOT, Witness, wait_for
from tests.support.example import FOLDER, REFERENCES, SYSTEMS
from textgauge.engine.spread import Work, on_cluster, spread

TEXTS = ["x" * (10 + i % 7) for i in range(60)]
LENGTHS = list(map(len, TEXTS))
OUTPUTS = [FOLDER / "outputs/fluent.txt", "-r", FOLDER / "reference1.txt"]


@pytest.fixture(scope="module")
def pair(workers):
    return workers.start(), workers.start()


def closed_address(own, scheme):
    own.bind(("127.0.0.1", 0))
    return f"{scheme}://127.0.0.1:{own.getsockname()[1]}"


def tasks_left(client):
    return len(client.cluster.scheduler.tasks)


def test_a_command_prints_what_it_prints_alone(cli, client, pair):
    command = ("score", *OUTPUTS, "-m", "bleu,ter,cider,self_bleu", "--segments", "-f", "json")
    assert cli(*command, "--cluster", client.scheduler.address) == cli(*command)


@pytest.mark.parametrize("options", [("-m", "chrf,cider"), ("--aggregate",)])
def test_reranking_chooses_alike(cli, client, pair, options):
    command = ("rerank", FOLDER / "outputs", *options, "-f", "json")
    assert cli(*command, "--cluster", client.scheduler.address).json == cli(*command).json


def test_a_small_input_reaches_every_worker_and_the_client_stays_open(client, pair, tmp_path):
    witness = Witness(meeting=tmp_path, company=2)
    found = tg.score(["a", "bb"], metrics=witness, cluster=client)["witness"]
    assert list(found.segments) == [1, 2]
    assert found.details["pids"] == sorted(worker.pid for worker in pair)
    assert client.submit(abs, -1).result() == 1


def test_a_function_of_the_callers_goes_along(client, pair):
    metric = tg.metric("bleu", tokenize=lambda text: text.split("e"))
    runs = [tg.evaluate(SYSTEMS, REFERENCES, metric, cluster=own) for own in (client, None)]
    assert runs[0].to_dict(segments=True) == runs[1].to_dict(segments=True)


def test_only_a_few_tasks_are_read_ahead_and_results_come_in_order(client, pair):
    read = []

    def double(number, threads):
        return 2 * number

    groups = ((read.append(i) or i, [i] * (i % 3)) for i in range(30))
    with on_cluster(client, None):
        for i, (tag, results) in enumerate(spread(Work(double), groups, 1)):
            assert (tag, results) == (i, [2 * i] * (i % 3))
            assert len(read) <= i + 7


def test_the_first_refusal_arrives_as_it_is(client, pair):
    texts = [*TEXTS[:9], "bad one", *TEXTS[:3], "bad two", *TEXTS]
    with pytest.raises(tg.InputError, match=r"^bad one is refused\.$"):
        tg.score(texts, metrics=Witness(), cluster=client)
    wait_for(lambda: not tasks_left(client))


def test_a_worker_that_is_killed_part_way_loses_nothing(client, workers, pair, tmp_path):
    victim = workers.start()
    witness = Witness(meeting=tmp_path, company=3, victim=victim.pid)
    found = tg.score(TEXTS, metrics=witness, cluster=client)
    assert victim.wait() == -signal.SIGKILL
    assert list(found["witness"].segments) == LENGTHS


def test_a_worker_with_another_textgauge_is_refused_by_name(client, workers, pair):
    other = workers.start(preload="import textgauge; textgauge.__version__ = '0.0.1'")
    try:
        named = f"The worker {workers.address(other)} has textgauge 0.0.1 .* this machine has"
        with pytest.raises(tg.InputError, match=named):
            tg.score(TEXTS, TEXTS, cluster=client)
    finally:
        workers.stop(other)


def test_a_worker_that_can_never_be_supplied_is_named(client, pair, monkeypatch):
    def unreachable(*arguments, workers, **options):
        return dict.fromkeys(workers, OSError("timed out"))

    monkeypatch.setattr(client, "run", unreachable)
    with pytest.raises(ConnectionError, match="cannot reach the worker tcp"):
        tg.score(TEXTS, TEXTS, cluster=client)


def test_code_that_the_workers_lack_or_that_cannot_be_sent(client, pair, write, monkeypatch):
    monkeypatch.syspath_prepend(write("only_here.py", "def split(text): return [text]").parent)
    metric = tg.metric("bleu", tokenize=__import__("only_here").split)
    with pytest.raises(tg.InputError, match=r"The worker tcp.* lacks code .*only_here"):
        tg.score(TEXTS, TEXTS, metric, cluster=client)
    del sys.modules["only_here"]

    @dataclass(frozen=True, kw_only=True)
    class Locked(Witness):
        lock: object = field(default_factory=threading.Lock, metadata={"internal": True})

    with pytest.raises(tg.InputError, match="cannot be sent to the workers"):
        tg.score(TEXTS, metrics=Locked(), cluster=client)


def test_ctrl_c_cancels_the_tasks(client, pair):
    script = (
        "import sys, textgauge.cli, textgauge.metrics.registry as registry\n"
        "from tests.support.dask_cluster import Witness\n"
        "registry.metric = lambda *_, **__: Witness(pause=0.5)\n"
        "textgauge.cli.main(sys.argv[1:])"
    )
    command = [sys.executable, "-c", script, "score", *OUTPUTS, "-m", "any"]
    command += ["--cluster", client.scheduler.address]
    wait_for(lambda: not tasks_left(client))
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
        wait_for(lambda: tasks_left(client) > 3)
        process.send_signal(signal.SIGINT)
        assert len(process.stderr.read().strip().splitlines()) == 1
    assert process.returncode == 1
    wait_for(lambda: not tasks_left(client))


def test_local_works_from_a_script_without_a_guard_and_leaves_nothing(write, tmp_path):
    pytest.importorskip("distributed")
    script = """
import os, numpy, textgauge as tg
class Where(tg.Metric):
    requires = ()
    def statistics(self, corpus, threads):
        return numpy.array([[[os.getpid(), threads]] * len(corpus)])
    def from_totals(self, totals):
        return totals[..., 0] / totals[..., 1]
before = dict(os.environ)
print(*tg.score(["a", "b"], metrics=Where(), cluster="local", threads=2)["where"].segments)
assert os.environ == before
"""
    (temporary := tmp_path / "temporary").mkdir()
    done = subprocess.run(
        [sys.executable, write("job.py", script)],
        env={**os.environ, "TMPDIR": str(temporary)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert not list(temporary.iterdir())
    pids = {int(float(pid)) for pid in done.stdout.split()}
    assert len(pids) == 2
    for pid in pids:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


@pytest.mark.parametrize("listens", [False, True])
def test_an_unreachable_scheduler_is_one_message(listens, cli, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("textgauge.engine.cluster.address._ANSWER_WITHIN", 0.2)
    with socket.socket() as closed:
        address = closed_address(closed, "tcp")
        if listens:
            closed.listen()
        refusal = cli("score", *OUTPUTS, "--cluster", address).refusal
    assert f"No scheduler answers at {address}" in refusal


def test_the_address_of_a_worker_or_a_dashboard_is_refused(client, workers, pair):
    dashboard = f"tcp://127.0.0.1:{client.cluster.scheduler.http_server.port}"
    for address in (workers.address(pair[0]), dashboard):
        with pytest.raises(tg.InputError, match="No scheduler answers"):
            tg.score(TEXTS, TEXTS, cluster=address)


@pytest.mark.parametrize("cluster", ["slurm", "127.0.0.1:1", "tcp://", "http://127.0.0.1:1", "", 4])
def test_what_is_no_cluster_is_refused(cluster):
    pytest.importorskip("distributed")
    with pytest.raises(tg.InputError, match="Give local, a scheduler's address"):
        tg.score(TEXTS, TEXTS, cluster=cluster)


def test_tls_without_a_certificate_is_refused_before_connecting():
    pytest.importorskip("distributed")
    with socket.socket() as closed, pytest.raises(tg.InputError, match="needs a certificate"):
        tg.score(TEXTS, TEXTS, cluster=closed_address(closed, "tls"))


def test_a_missing_extra_names_its_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "textgauge[cluster]" in cli("score", *OUTPUTS, "--cluster", "local").refusal
