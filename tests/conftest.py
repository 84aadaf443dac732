import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

pytest_plugins = [
    "pytester",
    "tests.support.commands",
    "tests.support.fitting",
    "tests.support.gate",
    "tests.support.judge",
    "tests.support.labelling",
    "tests.support.reading",
    "tests.support.reviewing",
    "tests.support.runs",
    "tests.support.scoring",
]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def score_cache(tmp_path_factory):
    """Keep the tests' scores out of the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CALIBRATE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def outside_ci():
    """The tests record baselines, which the gate does not do in CI."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("CI", raising=False)
        yield


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets, which are not part of the repository."""
    folder = Path(os.environ.get("CALIBRATE_SHARED", ROOT.parent / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip(f"the public data is not in {folder}; set CALIBRATE_SHARED")
    return folder


@pytest.fixture
def jsonl(tmp_path):
    """Write rows to a JSON Lines file in `tmp_path`."""

    def write(rows, name="rows.jsonl"):
        path = tmp_path / name
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        return path

    return write
