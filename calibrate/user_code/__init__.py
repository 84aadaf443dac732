"""Users' functions and classes, known as ``module:name``. Only ``load`` runs any of their code."""

import inspect
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from calibrate.display import excerpt
from calibrate.errors import InputError, ScorerError, nearest
from calibrate.stamps import checksum
from calibrate.user_code.source import defined_names, defines_class, module_file, source_digest

# Lambdas, closures and other callables that no import would find, under the names that they were given.
_UNNAMED: dict[str, Callable[..., Any]] = {}
_LOADED: dict[str, tuple[Callable[..., Any], str]] = {}


def name_of(function: Callable[..., Any]) -> str:
    """A name that ``load`` takes. Unless the function is at a module's top level, only in this process."""
    owner = function if hasattr(function, "__qualname__") else type(function)
    module = owner.__module__ or "builtins"
    if getattr(sys.modules.get(module), owner.__qualname__, None) is function:
        return f"{module}:{owner.__qualname__}"
    name = f"{module}:{owner.__qualname__}#{id(function):x}"
    _UNNAMED[name] = function
    return name


def short_name(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", type(function).__name__).strip("<>")


def require(name: str) -> None:
    """Refuse a name that cannot be a function's."""
    if name in _UNNAMED:
        return
    if "#" in name:
        raise InputError(
            f"{name.partition('#')[0]} was passed in code, and no file can name it.\n"
            "Define it at the top level of a module, and name it as module:function."
        )
    module, _, attribute = name.partition(":")
    if module in sys.modules and hasattr(sys.modules[module], attribute):
        return
    if module.endswith(".py") or not all(part.isidentifier() for part in f"{module}.{attribute}".split(".")):
        raise InputError(
            f'"{excerpt(name)}" is not of the form module:function. '
            "For the function polite in evals/tone.py, write evals.tone:polite."
        )


def require_storable(name: str) -> None:
    """Refuse to write into a file the name of a function that no other process could import."""
    if name in _UNNAMED:
        raise InputError(
            f"{name.partition('#')[0]} was passed in code, and no file can name it, so nothing was saved.\n"
            "Define it at the top level of a module, and fit again."
        )


def digest(name: str) -> str:
    """A hash that changes when the function's code does."""
    module, _, attribute = name.partition(":")
    if name in _UNNAMED or (module in sys.modules and not module_file(module)):
        return _live_digest(load(name))
    top = attribute.partition(".")[0]
    file = _file_of(module)
    if (known := defined_names(file)) is not None and top not in known:
        raise InputError(f'{file} has no "{top}".{nearest(top, known)} Check the name after the colon.')
    return source_digest(module, file, top)


def loaded_digest(name: str) -> str:
    """The hash of the code that runs here. A file edited after its import is no longer that code."""
    function = load(name)
    if name not in _LOADED or _LOADED[name][0] != function:
        _LOADED[name] = function, digest(name)
    return _LOADED[name][1]


def load(name: str) -> Callable[..., Any]:
    """Import the function. The current folder is searched last."""
    if name in _UNNAMED:
        return _UNNAMED[name]
    module, _, attribute = name.partition(":")
    if module not in sys.modules:
        _file_of(module)
        if str(Path.cwd()) not in sys.path and "" not in sys.path:
            sys.path.append(str(Path.cwd()))
    try:
        home = sys.modules.get(module) or import_module(module)
    except (Exception, SystemExit) as error:
        raise ScorerError(
            f"Importing {module} for {name} raised {type(error).__name__}: {excerpt(str(error), 300)}\n"
            f'Mend it until `python -c "import {module}"` runs. If a package has that name, rename yours.'
        ) from error
    function: Any = home
    for part in attribute.split("."):
        function = getattr(function, part, None)
    if not callable(function):
        where = getattr(home, "__file__", module)
        raise InputError(
            f'{where} has no function "{attribute}".{nearest(attribute, set(dir(home)) - {attribute})}'
        )
    return function


def call(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """The function's result. Every ``async`` one runs on the same event loop."""
    result = function(*args, **kwargs)
    if not inspect.iscoroutine(result):
        return result
    from calibrate.user_code.loop import wait_for

    return wait_for(result)


def is_class(name: str) -> bool:
    """Whether the name is a class's. A module that is not yet imported is read, not run."""
    module, _, attribute = name.partition(":")
    if module in sys.modules:
        return isinstance(_UNNAMED.get(name) or getattr(sys.modules[module], attribute, None), type)
    return all(part.isidentifier() for part in module.split(".")) and defines_class(module, attribute)


def is_repeatable(name: str) -> bool:
    """Whether the name and the source say all about it. A closure's captured values are in neither."""
    return name not in _UNNAMED


def _file_of(module: str) -> Path:
    if file := module_file(module):
        return file
    raise InputError(
        f'there is no module "{module}", installed or in {Path.cwd()}.\n'
        "Run from the folder that holds it, or add that folder to PYTHONPATH."
    )


def _live_digest(function: Callable[..., Any]) -> str:
    """For a function with no module file, as in a notebook."""
    try:
        return checksum(inspect.getsource(function))
    except (OSError, TypeError):
        if isinstance(function, type):
            return checksum(repr([_live_digest(m) for m in vars(function).values() if inspect.isfunction(m)]))
        code = getattr(function, "__code__", None)
        constants = [value for value in getattr(code, "co_consts", ()) if not inspect.iscode(value)]
        return checksum(repr((code.co_code, code.co_names, constants)) if code else short_name(function))
