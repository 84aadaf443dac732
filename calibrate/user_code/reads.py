"""Which of a row's own fields a user's function reads, as far as its source shows for certain."""

import ast

from calibrate.user_code.source import module_file, sole_function

_PLAIN = frozenset("id input output reference context label labels tags scores texts".split())


def keys_read(name: str) -> tuple[str, ...] | None:
    """The keys of ``row.extra`` that ``module:function`` names, or ``None`` if it may read any.

    That is so as soon as it hands the row on, computes a key or has a decorator.
    """
    if (found := _uses_of_row(name)) is None:
        return None
    uses, parents = found
    keys = []
    for use in uses:
        if isinstance(use, ast.Attribute) and use.attr in _PLAIN:
            continue
        key = _key(use, parents) if isinstance(use, ast.Attribute) and use.attr == "extra" else None
        if not (isinstance(key, ast.Constant) and isinstance(key.value, str)):
            return None
        keys.append(key.value)
    return tuple(dict.fromkeys(keys))


def may_read_id(name: str) -> bool:
    """Whether ``module:function`` names ``row.id``, or may read anything."""
    if (found := _uses_of_row(name)) is None:
        return True
    known = _PLAIN - {"id"} | {"extra"}
    return not all(isinstance(use, ast.Attribute) and use.attr in known for use in found[0])


def _uses_of_row(name: str) -> tuple[list[ast.AST], dict[ast.AST, ast.AST]] | None:
    """The nodes that hold the function's first parameter, and each node's parent. ``None`` if unknown."""
    module, _, attribute = name.partition(":")
    file = module_file(module) if attribute.isidentifier() else None
    function = sole_function(file, attribute) if file else None
    if not function or function.decorator_list:
        return None
    parameters = [*function.args.posonlyargs, *function.args.args]
    parents = {child: node for node in ast.walk(function) for child in ast.iter_child_nodes(node)}
    names = [node for node in parents if isinstance(node, ast.Name)]
    if not parameters or any(node.id in ("locals", "vars", "eval", "exec") for node in names):
        return None
    return [parents[node] for node in names if node.id == parameters[0].arg], parents


def _key(extra: ast.AST, parents: dict[ast.AST, ast.AST]) -> ast.AST | None:
    """The key in ``extra[key]``, ``extra.get(key)`` or ``key in extra``."""
    match parents[extra], parents.get(parents[extra]):
        case ast.Subscript(value=value, slice=key), _ if value is extra:
            return key
        case ast.Attribute(attr="get") as method, ast.Call(func=called, args=[key, *_]) if called is method:
            return key
        case ast.Compare(left=key, ops=[ast.In() | ast.NotIn()]), _:
            return key
    return None
