"""A promptfoo config, with the Python file that holds its assertion."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from calibrate.display import count
from calibrate.errors import InputError
from calibrate.exporters.native import Native, split
from calibrate.exporters.plan import Export, Plan, comment
from calibrate.goldens.bookkeeping import OLD_FIELDS
from calibrate.goldens.credentials import without_credentials
from calibrate.runs.cases import Case
from calibrate.stamps import stamped
from calibrate.tolerances import Tolerances
from calibrate.tolerances.masking import masked_row

_AGAINST_REFERENCE = ("similar", "rouge-n", "bleu", "gleu", "meteor", "context-recall")
_AGAINST_INPUT = ("answer-relevance", "context-faithfulness", "context-relevance")
_UPPER = ("latency", "cost")
_OWN = {kind: kind for kind in (*_AGAINST_REFERENCE, *_AGAINST_INPUT, *_UPPER)} | {
    "rouge1": "rouge-n",
    "latency_ms": "latency",
}

# promptfoo renders a var as a template, loads one that names a file or a package, and trims a last newline.
_ACTED_ON = re.compile(r"\{[{%#]|#\}|\A(?:file://|package:)|\n\Z")

_HOW = (
    "The provider below is a stand-in that replays each golden output, so the rows that the rule rejects "
    "show as failures. Put your own providers and prompts in its place, or copy defaultTest and extensions "
    "into your own config. Set PROMPTFOO_PYTHON to a Python that has calibrate."
)


def render(plan: Plan) -> Export:
    import yaml

    natives, ours, warnings = split(plan, "promptfoo", "in its response's metadata.scores", _OWN, _UPPER)
    code = plan.out.with_name(re.sub(r"\W+", "_", plan.out.stem) + "_calibrate.py")
    address = f"file://{code.name}"
    shared = [{"type": "python", "value": address, "metric": "calibrate"}] if ours else []
    default = shared + [_assertion(native, "{{reference}}") for native in natives]
    tests = [_test(case, natives, shared) for case in plan.cases]
    public = [
        test for test, case in zip(tests, plan.cases, strict=True) if not _is_private(case, plan.tolerances)
    ]
    private = len(tests) - len(public)
    config = {
        "description": f"calibrate: {plan.name}",
        "prompts": ["{{input}}"],
        "providers": [{"id": address, "label": "golden outputs"}],
        "extensions": [f"{address}:require_fresh"] if ours else [],
        "defaultTest": {"options": {"disableVarExpansion": True}, "assert": default},
        "tests": public + ([f"{address}:private_tests"] if private else []),
    }
    body = yaml.safe_dump(config, sort_keys=False, allow_unicode=True, width=110)
    files = {
        plan.out: stamped(f"{plan.header(*warnings)}\n#\n{comment(_HOW)}\n{body}"),
        code: plan.python("promptfoo", *warnings, natives=natives, ours=ours, private=private, shared=shared),
    }
    advice = [f'Next: PROMPTFOO_PYTHON="$(command -v python)" promptfoo eval -c {plan.quoted}']
    if private:
        held = f"{count(private, 'golden row')} with a credential, or with what a leak check catches"
        advice.insert(0, f"Kept out of the config: {held}. promptfoo reads those from the golden set.")
    return Export(files, advice, warnings)


def private_tests(
    tolerances: Tolerances,
    cases: Iterable[Case],
    natives: Iterable[Sequence[Any]],
    shared: list[dict[str, Any]],
) -> list[dict[str, Any]]:
    """The tests that a config leaves out. Masked, they would get other prompts and other verdicts."""
    assertions = [Native(*native) for native in natives]
    return [_test(case, assertions, shared) for case in cases if _is_private(case, tolerances)]


def _is_private(case: Case, tolerances: Tolerances) -> bool:
    extra = _own_fields(case.fields, case)
    row = replace(case.row, note=None, labelled_by=None, extra=extra)
    return masked_row(row, tolerances.masking_checks) != row or bool(without_credentials(extra)[1])


def _own_fields(fields: dict[str, Any], case: Case) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name in case.row.extra or name == OLD_FIELDS}


def inert(value: Any) -> Any:
    """Text that promptfoo would act on, as a template whose result is that text."""
    if isinstance(value, dict):
        return {key: inert(item) for key, item in value.items()}
    if isinstance(value, list):
        return [inert(item) for item in value]
    if not isinstance(value, str) or not _ACTED_ON.search(value):
        return value
    escaped = re.sub(r'[\\"{}%#]', r"\\\g<0>", value).replace("\n", "\\n").replace("\r", "\\r")
    # A template that mentions env is rendered once more, as the config loads.
    escaped = escaped.replace("env", "en\\v")
    return f'{{{{ "{escaped}" }}}}'


def _test(case: Case, natives: list[Native], shared: list[dict[str, Any]]) -> dict[str, Any]:
    row = case.row
    variables = {name: value for name, value in case.fields.items() if name not in row.extra}
    if any(native.kind.startswith("context-") for native in natives):
        variables |= {"query": row.input or "", "context": "\n\n".join(row.texts("context"))}
    golden = {"output": row.output, **({"label": row.label} if row.label else {})}
    metadata = {"golden": golden | ({"scores": case.scores} if case.scores else {})}
    # As JSON text, since promptfoo also gives a meaning to some keys, such as $ref.
    asked = _own_fields(case.asked, case)
    given = {name: value for name, value in _own_fields(case.fields, case).items() if name not in asked}
    for key, extra in (("fields", asked), ("output_fields", given)):
        if extra:
            metadata["golden"][key] = json.dumps(extra, ensure_ascii=False, default=str)
    test: dict[str, Any] = {
        "description": inert(row.id),
        "vars": inert(variables),
        "metadata": inert(metadata),
    }
    references = row.texts("reference")
    asserts = [dict(assertion) for assertion in shared]
    for native in natives:
        if native.kind in _AGAINST_REFERENCE and not references:
            raise InputError(
                f"promptfoo's {native.kind} needs a reference, and row {row.id} has none. Add one."
            )
        several = len(references) > 1 and native.kind not in ("rouge-n", "context-recall")
        value = list(references) if several else next(iter(references), "")
        asserts.append(_assertion(native, inert(value)))
    # The default's {{reference}} serves only where the reference is one text that needs no quoting.
    plain = isinstance(row.reference, str) and inert(row.reference) == row.reference
    if not plain and any(native.kind in _AGAINST_REFERENCE for native in natives):
        test |= {"options": {"disableDefaultAsserts": True}, "assert": asserts}
    return test


def _assertion(native: Native, reference: Any) -> dict[str, Any]:
    value = {"value": reference} if native.kind in _AGAINST_REFERENCE else {}
    return {"type": native.kind, **value, "threshold": native.threshold, "metric": inert(native.column)}
