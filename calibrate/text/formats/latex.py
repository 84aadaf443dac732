"""LaTeX, rewritten as one would type it in plain text."""

import re

# A dollar sign opens maths only if the next one could not be a price's, as in "$5 and $6".
_MATHS = re.compile(
    r"\$\$((?:[^$]|\$(?<=\\\$))++)\$\$"
    r"|(?<![\w\\$])\$((?!\s)(?:\\.|[^$\n\\])++(?<![\s(/=+*×-])| (?=[^$\n]*[\\=^])(?:\\.|[^$\n\\])++(?<= ))"
    r"\$(?!\w|(?<= \$) \d)"
)
_DIGIT_GAP = re.compile(r"(?<=\d)\\[,!;: ](?=\d{3})")
_DEGREES = re.compile(r"\^(?:\\circ\b|\{\\circ\})")
_ENVIRONMENT = re.compile(r"\\(?:begin|end)\{[a-z]+\*?\}|&(?==)")
_TOKEN = re.compile(r"(\\[a-zA-Z]+|[\^_])\{|\\(?:[a-zA-Z]+|[^a-zA-Z])|\}\{|[{}]")
_SINGLE = re.compile(r"[-+]?[\w.,]+")

_WRAPPERS = frozenset(
    "boxed fbox mbox text textbf textit texttt textrm emph mathrm mathbf mathit mathsf mathbb mathcal "
    "boldsymbol operatorname underline".split()
)
_FRACTIONS = ("frac", "dfrac", "tfrac")
_SYMBOLS = {
    "times": "×", "cdot": "×", "div": "÷", "pm": "±", "approx": "≈", "neq": "≠", "ne": "≠",
    "le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "infty": "∞", "pi": "π", "degree": "°",
    "to": "→", "rightarrow": "→", "Rightarrow": "⇒", "implies": "⇒", "ldots": "…", "dots": "…",
    "left": "", "right": "", "displaystyle": "", "quad": " ", "qquad": " ",
    "(": "", ")": "", "[": "", "]": "", "!": "", ",": " ", ";": " ", ":": " ", " ": " ",
    "$": "$", "%": "%", "&": "&", "{": "{", "}": "}",
}  # fmt: skip
#: Deeper groups stay as they are written, which keeps the cost linear.
_MAX_DEPTH = 20


def without_latex(text: str) -> str:
    r"""``$\boxed{2\frac{1}{4}}$`` becomes ``2 1/4``. Commands that are not known stay."""
    if "$" in text:
        text = _MATHS.sub(lambda maths: _commands((maths[1] or maths[2]).strip()).replace("$", r"\$"), text)
    return _commands(text) if "\\" in text else text


def _commands(text: str) -> str:
    text = _DIGIT_GAP.sub("", text.replace("{,}", ","))
    text = _ENVIRONMENT.sub("", _DEGREES.sub("°", text))
    groups: list[tuple[str, list[str]]] = [("", [])]  # each open brace: what opened it, and what it holds
    at = 0
    for token in _TOKEN.finditer(text):
        groups[-1][1].append(text[at : token.start()])
        at = token.end()
        if token[0].startswith("}") and len(groups) > 1:
            opener, held = groups.pop()
            before = groups[-1][1]
            if token[0] == "}{" and opener.strip("\\{") in _FRACTIONS:
                gap = " " if before[-1][-1:].isdigit() else ""
                before.append(gap + _grouped("".join(held)))
                groups.append(("/{", []))
                continue
            before.append(_closed(opener, "".join(held)))
            if token[0] == "}{":
                groups.append(("{", []))
        elif (token[1] or token[0] == "{") and len(groups) <= _MAX_DEPTH:
            groups.append((token[0], []))
        else:
            is_command = token[0].startswith("\\")
            groups[-1][1].append(_SYMBOLS.get(token[0][1:], token[0]) if is_command else token[0])
    return "".join(opener + "".join(held) for opener, held in groups) + text[at:]


def _closed(opener: str, inside: str) -> str:
    name = opener.strip("\\{")
    if name in _WRAPPERS:
        return inside
    if name in ("^", "_", "/", "sqrt"):
        return name.replace("sqrt", "√") + _grouped(inside)
    return f"{opener}{inside}}}"


def _grouped(term: str) -> str:
    return term if _SINGLE.fullmatch(term) else f"({term})"
