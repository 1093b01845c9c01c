"""Nothing that was acknowledged is lost."""

import json
import signal

import httpx

from tests.support.simulated_study import study_of
from tests.support.study_load import crowd
from tests.support.study_server import served
from textgauge.study.design.file import save_study
from textgauge.study.store.database import transaction


def stored(path):
    with transaction(path) as db:
        assert db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
        rows = db.execute(
            "SELECT key, answer FROM ratings JOIN pages ON pages.id = page"
        ).fetchall()
    assert len({key for key, _ in rows}) == len(rows)
    return {key: json.loads(answer) for key, answer in rows}


def test_sigkill_under_load_loses_no_acknowledged_rating(tmp_path):
    path = tmp_path / "study.toml"
    save_study(study_of("direct", 200, assignment={"links": 40}), path)
    with served(path) as first:

        def going_on(tally):
            if len(tally.acknowledged) >= 300:
                first.process.kill()
            return True

        tally = crowd(first.raters, 0.005, going_on)
        assert first.process.wait() == -signal.SIGKILL
    assert len(tally.errors) == 40
    assert len(tally.sent) > len(tally.acknowledged) >= 300
    found = stored(path)
    assert {key: found.get(key) for key in tally.acknowledged} == {
        key: rating["answer"] for key, rating in tally.acknowledged.items()
    }

    # Each browser sends its last rating again, not knowing whether it arrived.
    with served(path, first.links["port"]) as second, httpx.Client(trust_env=False) as client:
        assert second.links == first.links
        for link, rating in dict(tally.sent.values()).items():
            assert client.post(link + "/rating", json=rating).status_code == 200
        second.process.terminate()
        log = second.process.stderr.read() + second.process.stdout.read()
        assert second.process.wait() == 0
    assert f"which holds {len(found)} ratings" in log
    assert "127.0.0.1" not in log
    assert sorted(file.name for file in tmp_path.iterdir()) == ["study.db", "study.toml"]
    assert b"127.0.0.1" not in path.with_suffix(".db").read_bytes()
    assert stored(path) == {key: rating["answer"] for key, (_, rating) in tally.sent.items()}
