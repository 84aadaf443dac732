"""Starting a project: the files that ``calibrate init`` writes."""

import json
from pathlib import Path
from string import Template

from calibrate.errors import InputError
from calibrate.files import relative_path, write_together
from calibrate.project import FILE, OUTPUT

STARTER_SET = "goldens/support.jsonl"
STARTER_JOBS = 8
_STARTER = Path(__file__).with_name("starter")
_IGNORED = (f"{OUTPUT}/*/figures/", f"{OUTPUT}/*/report.html")


def write_starter(root: Path) -> list[Path]:
    """Start a project, and return the files that were written. Nothing of the user's is replaced."""
    goldens = root / STARTER_SET
    contents = {} if goldens.exists() else {goldens: (_STARTER / goldens.name).read_bytes()}
    return _write_project(root, (_STARTER / FILE).read_bytes(), contents)


def write_suite(root: Path, function: str, inputs: Path) -> list[Path]:
    """Start a project whose one suite calls a function, and is named after the function's module."""
    module = function.partition(":")[0].rpartition(".")[2]
    texts = {"function": function, "inputs": relative_path(inputs, root)}
    document = Template((_STARTER / "suite.template").read_text("utf-8")).substitute(
        {key: json.dumps(text, ensure_ascii=False) for key, text in texts.items()},
        name=module if module.isascii() else "outputs",
        jobs=STARTER_JOBS,
    )
    return _write_project(root, document.encode(), {})


def require_no_project(root: Path) -> None:
    if (root / FILE).exists():
        raise InputError(
            f"{root / FILE} is there already, and was left alone. Add a [suites.NAME] table to it."
        )


def _write_project(root: Path, document: bytes, contents: dict[Path, bytes]) -> list[Path]:
    require_no_project(root)
    ignore = root / ".gitignore"
    before = ignore.read_bytes() if ignore.is_file() else b""
    if lines := [line for line in _IGNORED if line.encode() not in before.splitlines()]:
        heading = "# Redrawn by `calibrate fit`, and the report holds the golden set's text."
        contents[ignore] = before + b"\n" * bool(before) + "\n".join([heading, *lines, ""]).encode()
    contents[root / FILE] = document
    write_together(contents)
    return list(contents)
