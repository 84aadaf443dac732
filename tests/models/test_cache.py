import os
import subprocess
import sys

import pytest

from calibrate.models import cache


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CALIBRATE_CACHE_DIR", str(tmp_path / "cache"))


def computed(items, namespace="n"):
    """The items that missed the cache."""
    seen = []

    def compute(new):
        seen.extend(new)
        return [item.encode() for item in new]

    assert cache.through(namespace, items, compute) == [item.encode() for item in items]
    return seen


def test_each_item_is_computed_once_for_each_namespace():
    assert computed(["a", "b", "a"]) == ["a", "b"]
    assert computed(["b", "c"]) == ["c"]
    assert computed(["b"], "other model") == ["b"]
    cache.clear()
    assert computed(["b"]) == ["b"]


def test_a_corrupt_cache_is_replaced():
    computed(["a"])
    cache.location().write_bytes(os.urandom(9000))
    assert computed(["a"]) == ["a"]
    assert computed(["a"]) == []


def test_a_damaged_value_is_computed_again():
    computed(["precious"])
    cache.location().write_bytes(cache.location().read_bytes().replace(b"precious", b"precioux"))
    assert computed(["precious"]) == ["precious"]


def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert computed(["a"]) == computed(["a"]) == ["a"]


def test_the_oldest_entries_go_at_the_size_limit(monkeypatch):
    monkeypatch.setenv("CALIBRATE_CACHE_MB", "0.2")
    items = [f"{number:01000}" for number in range(1000)]
    for start in range(0, 1000, 50):
        computed(items[start : start + 50])
    assert cache.size_bytes() <= 200_000
    assert computed([items[0], items[-1]]) == [items[0]]


def test_processes_share_it():
    program = """
from calibrate.models import cache
items = [str(number) for number in range(600)]
assert cache.through("n", items, lambda new: [i.encode() for i in new], step=7) == [i.encode() for i in items]
"""
    workers = [subprocess.Popen([sys.executable, "-c", program]) for _ in range(4)]
    assert [worker.wait() for worker in workers] == [0] * 4
    assert computed([str(number) for number in range(600)]) == []


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")
def test_the_cache_is_its_owners_alone():
    computed(["a"])
    path = cache.location()
    assert (path.parent.stat().st_mode & 0o777, path.stat().st_mode & 0o777) == (0o700, 0o600)
    path.chmod(0o644)
    assert computed(["a"]) == [] and path.stat().st_mode & 0o777 == 0o600
