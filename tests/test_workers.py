import distributed
import pytest

from spacy_subword import workers
from spacy_subword.ahead import read_ahead
from spacy_subword.errors import InputError
from spacy_subword.workers import Job, Workers, spread


def test_a_cluster_with_no_workers_is_reported_and_not_waited_on_for_ever(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(workers, "_WORKER_SECONDS", 0.1)
    unserved = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    settings = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": unserved}
    with (
        distributed.LocalCluster(n_workers=0, local_directory=tmp_path, **settings) as cluster,
        pytest.raises(InputError, match="no worker came"),
    ):
        list(spread({"a": Job(dict)}, Workers(scheduler=cluster.scheduler_address)))
    assert "has no workers yet" in caplog.text


def test_reading_ahead_gives_the_items_and_then_the_error():
    ahead = read_ahead(map(int, "12x"), 1)
    assert [next(ahead), next(ahead)] == [1, 2]
    with pytest.raises(ValueError, match="'x'"):
        next(ahead)
