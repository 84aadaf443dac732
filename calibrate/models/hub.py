"""Finding a model's files: in a local folder, in the Hugging Face cache, or by a first download."""

import hashlib
import json
import logging
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from calibrate.display import excerpt
from calibrate.errors import ScorerError

_COMMIT = re.compile(r"[0-9a-f]{40}")
# What transformers and sentence-transformers read. No pickle and no Python file is ever fetched.
_MODEL_FILES = ["*.json", "*.safetensors", "*.txt", "*.model"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*"]
# Says how a sentence-transformers model pools its tokens. Without it, the library takes their mean.
_MODULES = "modules.json"


def prepare_pytorch(purpose: str) -> None:
    """Make sure of the models extra, and keep its libraries quiet."""
    if find_spec("sentence_transformers") is None:
        raise ScorerError(
            f"{purpose} needs the models extra, which brings PyTorch.\n"
            'Install it from calibrate\'s folder with: pip install ".[models]"'
        )
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()


def revision_of(model: str, revision: str | None) -> str:
    """What identifies the weights: a hub model's commit, or a hash of a local folder's files."""
    if Path(model).is_dir():
        return _folder_digest(Path(model))
    if revision and _COMMIT.fullmatch(revision):
        return revision
    return model_folder(model, revision).name


def model_folder(model: str, revision: str | None, files: Sequence[str] = ()) -> Path:
    """The folder with ``files``, by default a whole PyTorch model. Once they are here, no request is made."""
    if Path(model).is_dir():
        return Path(model)
    if (folder := _cached(model, revision or "main")) and _complete(folder, files):
        return folder
    return _download(model, revision, files)


def is_here(model: str) -> bool:
    return Path(model).is_dir() or _cached(model, "main") is not None


def encoder_folder(model: str, revision: str) -> Path:
    """A model's folder, with the files on pooling, which another library may have cached it without."""
    folder = model_folder(model, revision)
    if Path(model).is_dir() or _pooling_is_known(folder):
        return folder
    folder = _download(model, revision, ())
    if not _pooling_is_known(folder):
        from huggingface_hub import hf_hub_download

        with suppress(Exception):  # asking for a file that a model lacks makes the cache note that
            hf_hub_download(model, _MODULES, revision=revision)
    if not _pooling_is_known(folder):
        raise ScorerError(
            f"The model {model} is on this machine without {_MODULES} or the files that it names.\n"
            "Run `calibrate prefetch` while online with HF_HUB_OFFLINE unset."
        )
    return folder


def _pooling_is_known(folder: Path) -> bool:
    repository, commit = folder.parent.parent, folder.name
    with suppress(OSError, ValueError, LookupError):
        if (folder / _MODULES).is_file():
            modules = json.loads((folder / _MODULES).read_bytes())
            return all((folder / m["path"]).is_dir() or m["type"].endswith("Normalize") for m in modules)
        if (repository / ".no_exist" / commit / _MODULES).exists():
            return True
        return _MODULES not in json.loads((repository / "trees" / f"{commit}.json").read_bytes())["files"]
    return False


@contextmanager
def loading(model: str) -> Iterator[None]:
    """Report a failure to load as the scorer's, not as a bad output."""
    try:
        yield
    except Exception as error:
        raise ScorerError(
            f"The model {model} could not be loaded: {excerpt(str(error), 300)}\n"
            "It needs safetensors weights and no code of its own. If its files are damaged, delete them."
        ) from error


def _cached(model: str, revision: str) -> Path | None:
    # The cache's documented layout is read directly: importing huggingface_hub would slow every test run.
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "huggingface"
    root = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE") or Path(home) / "hub"
    repository = Path(os.path.expandvars(root)).expanduser() / f"models--{model.replace('/', '--')}"
    try:
        commit = revision if _COMMIT.fullmatch(revision) else (repository / "refs" / revision).read_text()
    except OSError:
        return None
    return repository / "snapshots" / commit.strip()


def _complete(folder: Path, files: Sequence[str]) -> bool:
    if files:
        return all((folder / name).is_file() for name in files)
    # Static embeddings keep their files in a folder of their own, and have no config.json.
    described = (folder / "config.json").is_file() or (folder / _MODULES).is_file()
    return described and any(folder.rglob("tokenizer*.json")) and any(folder.rglob("*.safetensors"))


def _download(model: str, revision: str | None, files: Sequence[str]) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import GatedRepoError

    logging.getLogger("calibrate").info("Downloading %s. This happens once.", model)
    try:
        patterns, skipped = (list(files), None) if files else (_MODEL_FILES, _OTHER_RUNTIMES)
        folder = Path(
            snapshot_download(model, revision=revision, allow_patterns=patterns, ignore_patterns=skipped)
        )
    except Exception as error:
        if isinstance(error, GatedRepoError) or isinstance(error.__cause__, GatedRepoError):
            raise ScorerError(
                f"The model {model} is gated.\n"
                "Accept its terms on its Hugging Face page, and set HF_TOKEN to a token of that account."
            ) from error
        raise ScorerError(
            f"The model {model} is not on this machine and could not be downloaded "
            f"({type(error).__name__}: {excerpt(str(error), 160)}).\n"
            "Check its name, and run `calibrate prefetch` while online with HF_HUB_OFFLINE unset. "
            "A private model needs HF_TOKEN."
        ) from error
    if not _complete(folder, files):
        raise ScorerError(
            f"The model {model} lacks {', '.join(files) or 'safetensors weights or a tokenizer'}.\n"
            "Run `calibrate prefetch` while online, or choose another model."
        )
    return folder


def _folder_digest(folder: Path) -> str:
    paths = sorted({path for pattern in (*_MODEL_FILES, "*.onnx") for path in folder.rglob(pattern)})
    parts = [
        f"{path.relative_to(folder).as_posix()} {_file_digest(path, path.stat().st_mtime_ns)}"
        for path in paths
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


@cache
def _file_digest(path: Path, modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
