import pytest

from tests.support.dask_cluster import Workers


@pytest.fixture(scope="module")
def client():
    """Of a scheduler that has no workers yet."""
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=0,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture(scope="module")
def workers(client, tmp_path_factory):
    started = Workers(client, tmp_path_factory.mktemp("workers"))
    yield started
    started.stop()
