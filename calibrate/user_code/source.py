"""Reading users' modules without running them: where they are, what they define, and a hash of that."""

import ast
import hashlib
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import all_suffixes
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from calibrate.errors import InputError

_WHOLE = "*"
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def module_file(module: str) -> Path | None:
    """A module's file: where it was loaded from, else where Python would find it, else in this folder."""
    if loaded := getattr(sys.modules.get(module), "__file__", None):
        return Path(loaded) if Path(loaded).is_file() else None  # such as "<stdin>"
    roots = []
    with suppress(ImportError, ValueError):
        spec = find_spec(module.partition(".")[0])  # a top-level name imports nothing
        if spec and (spec.submodule_search_locations or spec.has_location):
            roots = [Path(place).parent for place in spec.submodule_search_locations or [str(spec.origin)]]
    return next(filter(None, (_file_under(root, module) for root in [*roots, Path.cwd()])), None)


def source_digest(module: str, file: Path, name: str) -> str:
    """A hash of a top-level name's code and of all that it uses from the user's own modules.

    Comments, layout and unrelated definitions do not count, and neither do installed libraries.
    """
    if file.suffix != ".py":
        return hashlib.sha256(file.read_bytes()).hexdigest()[:12]
    depth = module.count(".") + (file.name == "__init__.py")
    root = file.parents[min(depth, len(file.parents) - 1)]
    installed = root.name in ("site-packages", "dist-packages")
    trees: dict[Path, list[ast.stmt]] = {}
    kept: dict[int, ast.stmt] = {}
    pending, seen = [(module, file, name)], set()
    while pending:
        if (wanted := pending.pop()) in seen:
            continue
        seen.add(wanted)
        home, path, used = wanted
        if path not in trees:
            trees[path] = _statements(path)
        for statement in trees[path]:
            if used != _WHOLE and not {used, _WHOLE} & set(_defined(statement)):
                continue
            lone_import = isinstance(statement, ast.Import | ast.ImportFrom)
            if not lone_import:
                kept[id(statement)] = statement
                pending += [(home, path, n.id) for n in ast.walk(statement) if isinstance(n, ast.Name)]
            for other, part in _imported(statement, _package(home, path), used if lone_import else _WHOLE):
                is_the_users = not installed or other.partition(".")[0] == module.partition(".")[0]
                if is_the_users and (found := _file_under(root, other)) and found.suffix == ".py":
                    pending.append((other, found, part))
    outlines = [
        [_outline(statement) for statement in trees[path] if id(statement) in kept] for path in sorted(trees)
    ]
    origins = sorted(
        (used, other, part)
        for _, path, used in seen
        for statement in trees[path]
        if isinstance(statement, ast.Import | ast.ImportFrom)
        for other, part in _imported(statement, "", used)
    )
    return hashlib.sha256(ascii([outlines, origins]).encode()).hexdigest()[:12]


def defined_names(file: Path) -> set[str] | None:
    """The top-level names of a module, or ``None`` when reading it cannot tell."""
    names = {n for s in _statements(file) for n in _defined(s)} if file.suffix == ".py" else {_WHOLE}
    return None if names & {_WHOLE, "__getattr__"} else names


def sole_function(file: Path, name: str) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    """The top-level ``def`` of that name, if nothing else in the module may bind the name."""
    binding = (
        [s for s in _statements(file) if {name, _WHOLE} & set(_defined(s))] if file.suffix == ".py" else []
    )
    only = binding[0] if len(binding) == 1 else None
    return only if isinstance(only, ast.FunctionDef | ast.AsyncFunctionDef) else None


def defines_class(module: str, name: str, seen: frozenset[tuple[str, str]] = frozenset()) -> bool:
    """Whether a top-level name is a class, of this module or of one that it takes the name from."""
    file = module_file(module)
    if not file or file.suffix != ".py" or (module, name) in seen:
        return False
    for statement in _statements(file):
        if isinstance(statement, ast.ClassDef) and statement.name == name:
            return True
        origins = _imported(statement, _package(module, file), name)
        if any(defines_class(*origin, seen | {(module, name)}) for origin in origins if origin[1] != _WHOLE):
            return True
    return False


def _package(module: str, file: Path) -> str:
    return module if file.name == "__init__.py" else module.rpartition(".")[0]


def _file_under(root: Path, module: str) -> Path | None:
    base = root.joinpath(*module.split("."))
    suffixes = [".py", *all_suffixes()]
    options = [base / "__init__.py", *(base.parent / f"{base.name}{suffix}" for suffix in suffixes)]
    return next((path for path in options if path.is_file()), None)


def _statements(file: Path) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(file.read_bytes()).body
    except (SyntaxError, ValueError, OSError, RecursionError) as error:
        raise InputError(f"{file} cannot be read as Python: {error}. Mend the file.") from None
    return [s for s in body if not (isinstance(s, ast.If) and "__name__ ==" in ast.unparse(s.test))]


def _defined(node: ast.AST) -> Iterator[str]:
    """The names that a statement binds or may change, as ``WORDS.append(…)`` does."""
    if isinstance(node, _DEFINITIONS):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Name):
        yield from [node.id] if isinstance(node.ctx, ast.Store) else []
    else:
        target = node.value.func if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) else node
        if isinstance(target, ast.Attribute | ast.Subscript) and (
            target is not node or isinstance(target.ctx, ast.Store)
        ):
            yield from (part.id for part in ast.walk(target.value) if isinstance(part, ast.Name))
        for child in ast.iter_child_nodes(node):
            yield from _defined(child)


def _imported(statement: ast.stmt, package: str, used: str) -> Iterator[tuple[str, str]]:
    """Each module, and the name in it, that a statement's imports of ``used`` may stand for."""
    for node in ast.walk(statement):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        for alias in node.names:
            if used != _WHOLE and not {used, _WHOLE} & set(_defined(alias)):
                continue
            if isinstance(node, ast.Import):
                yield alias.name, _WHOLE
                continue
            above = package.rsplit(".", node.level - 1)[0] if node.level else ""
            base = ".".join(filter(None, [above, node.module]))
            yield base, used if alias.name == _WHOLE else alias.name
            yield f"{base}.{alias.name}".lstrip("."), _WHOLE


def _outline(node: Any) -> Any:
    """Like ``ast.dump``, without the empty fields in which versions of Python differ."""
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.AST):
        parts = [(name, _outline(value)) for name, value in ast.iter_fields(node) if value not in (None, [])]
        return [type(node).__name__, *parts]
    return [_outline(item) for item in node] if isinstance(node, list) else node
