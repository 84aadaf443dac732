import shutil
from pathlib import Path

import pytest


@pytest.fixture
def first_release(project):
    """A copy of the files that release 1ad51f5 wrote. The originals are never regenerated."""
    shutil.copytree(Path(__file__).parent / "project", project, dirs_exist_ok=True)
    return project
