"""A cluster that starts with no workers."""

import textgauge as tg
from tests.support.dask_cluster import Witness


def test_the_wait_is_explained_and_a_late_worker_gets_the_files(client, workers, write, caplog):
    def start_on_hearing(record):
        if "has no workers. Waiting" in record.getMessage():
            workers.start(hidden=[counts.parent], wait=False)
        return True

    texts, counts = ["rain fell", "snow fell"], write("client/counts.json", "")
    tg.fit("cider", ["rain fell today", "snow lay"]).save(counts)
    metrics = [f"cider:counts={counts}", Witness()]
    caplog.handler.addFilter(start_on_hearing)
    try:
        found = tg.score(texts, texts, metrics, cluster=client)
    finally:
        caplog.handler.removeFilter(start_on_hearing)
    (worker,) = workers.started
    assert found["witness"].details["pids"] == [worker.pid]
    assert found["cider"].score == tg.score(texts, texts, metrics)["cider"].score
    assert [path.name for path in worker.home.glob("**/textgauge/**/*.json")] == ["counts.json"]
