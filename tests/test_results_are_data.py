"""Invariant 17 of docs/contributing.md: no module reads meaning out of another's sentences."""

import ast
import re

#: The attributes that hold words for people.
SENTENCES = {"reason", "detail", "message", "headline", "cause", "reason_without_text", "summary"}
SEARCHES = {
    *("startswith", "endswith", "split", "partition", "rpartition", "removeprefix", "removesuffix"),
    *("find", "index", "search", "match", "fullmatch", "findall", "finditer"),
}
#: Two words, or a word that leads a line.
PHRASE = re.compile(r"[a-z] [a-z]|[A-Z][a-z]+: ")
#: These read what a server, pytest or the user wrote.
READ_OTHERS_TEXT = ("models/chat/faults.py", "pytest_plugin/leaks.py", "text/")


def searches(tree):
    """The line and the operands of each test of what a text holds."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn):
            # Membership of a tuple or a set is a test of equality, as on a result's kind.
            if not isinstance(node.comparators[0], ast.Tuple | ast.Set):
                yield node.lineno, [node.left, *node.comparators]
        elif isinstance(node, ast.Compare) and isinstance(node.comparators[0], ast.Constant):
            yield node.lineno, [node.left] if isinstance(node.comparators[0].value, str) else []
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", None) in SEARCHES:
            is_tidying = node.func.attr == "split" and not node.args
            yield node.lineno, [] if is_tidying else [node.func.value, *node.args]


def strings(node):
    return [each.value for each in ast.walk(node) if isinstance(getattr(each, "value", None), str)]


def faults(sources):
    """The places that search a result's words, or look for a phrase that another module writes."""
    trees = {name: ast.parse(source) for name, source in sources.items()}
    written = {}
    for name, tree in trees.items():
        docstrings = {
            text for node in ast.walk(tree) if isinstance(node, ast.Expr) for text in docstring(node)
        }
        written[name] = "\n".join(text for text in strings(tree) if text not in docstrings)
    found = []
    for name, tree in trees.items():
        for line, operands in searches(tree):
            literals = [each for each in operands if isinstance(each, ast.Constant | ast.Tuple)]
            phrases = [text for each in literals for text in strings(each) if PHRASE.search(text)]
            if any(isinstance(each, ast.Attribute) and each.attr in SENTENCES for each in operands) or any(
                phrase in text for phrase in phrases for other, text in written.items() if other != name
            ):
                found.append(f"{name}:{line}")
    return found


def docstring(statement):
    return strings(statement) if isinstance(statement.value, ast.Constant) else []


def test_the_search_finds_planted_faults():
    writer = 'note = f"too few failing rows ({amount})"\nstep = f"Next: {command}"'
    reader = """
"reference" in found.detail
QUOTED.findall(verdict.reason)
line.startswith("too few failing")
step.partition("Next: ")
" ".join(found.detail.split()), "end of data" in str(error)
"""
    assert sorted(faults({"a": writer, "b": reader})) == ["b:2", "b:3", "b:4", "b:5"]


def test_no_module_searches_a_sentence_that_another_wrote(root):
    files = {file.relative_to(root / "calibrate").as_posix(): file for file in root.glob("calibrate/**/*.py")}
    found = faults({name: file.read_text(encoding="utf-8") for name, file in files.items()})
    assert [place for place in found if not place.startswith(READ_OTHERS_TEXT)] == []
