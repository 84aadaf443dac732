"""What other tools require of our files and our package."""

import tomllib
from importlib.util import find_spec

import pytest
from packaging.requirements import Requirement

from calibrate import Check, Tolerances
from calibrate.errors import ScorerError
from calibrate.models import hub
from calibrate.models.encoders import onnx
from tests.support.junit import refused_by_jenkins

TESTS = """
import pytest
@pytest.mark.calibrate("t.toml", min_pass_rate=0.5)
@pytest.mark.parametrize("output", ["one", "one two three"])
def test_it(tolerances, output):
    tolerances.assert_passes(output)
"""


def test_jenkins_accepts_the_junit_of_check(cli, tuned, rated, tmp_path):
    cli("check", tuned(), rated([1, 0, None]), "--junit", "j.xml", status=3)
    assert refused_by_jenkins(tmp_path / "j.xml") == set()


@pytest.mark.parametrize("on_jenkins", [True, False])
def test_jenkins_accepts_the_junit_of_the_plugin(pytester, monkeypatch, on_jenkins):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("JENKINS_URL", raising=False)
    if on_jenkins:
        monkeypatch.setenv("JENKINS_URL", "set")
    pytester.makefile(".toml", t='[[checks]]\nscorer = "words"\nmax = 2')
    pytester.makepyfile(TESTS)
    assert pytester.runpytest_subprocess("-p", "calibrate", "--junitxml=j.xml").ret == 0
    assert refused_by_jenkins(pytester.path / "j.xml") == (set() if on_jenkins else {"testcase: properties"})


@pytest.mark.parametrize(
    ("python", "system", "machine", "has_a_wheel"),
    [
        ("3.11", "linux", "x86_64", True),
        ("3.14", "linux", "aarch64", True),
        ("3.14", "win32", "AMD64", True),
        ("3.14", "darwin", "arm64", True),
        ("3.13", "darwin", "x86_64", True),
        ("3.14", "darwin", "x86_64", False),
        ("3.15", "linux", "x86_64", False),
        ("3.12", "linux", "s390x", False),
    ],
)
def test_onnx_runtime_is_required_only_where_it_has_a_wheel(root, python, system, machine, has_a_wheel):
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    (needed,) = (each for each in map(Requirement, project["dependencies"]) if each.name == "onnxruntime")
    found = {"python_version": python, "sys_platform": system, "platform_machine": machine}
    assert needed.marker.evaluate(found) == has_a_wheel


def test_without_onnx_runtime_the_embedding_names_it_and_the_way_out(monkeypatch):
    monkeypatch.setattr(onnx, "find_spec", lambda name: None if name == "onnxruntime" else find_spec(name))
    monkeypatch.setattr(onnx, "_load", onnx._load.__wrapped__)
    with pytest.raises(ScorerError, match=r"needs ONNX Runtime.*\n.*--metric tfidf"):
        Tolerances([Check("embedding", min=0.5)]).check("never embedded before", reference="nor this")


@pytest.mark.parametrize(("variable", "value"), [("HF_HOME", "$BASE/x"), ("HF_HUB_CACHE", "${BASE}/x/hub")])
def test_variables_in_the_path_of_the_model_cache_are_expanded(tmp_path, monkeypatch, variable, value):
    (refs := tmp_path / "x/hub/models--a--b/refs").mkdir(parents=True)
    (refs / "main").write_text("0" * 40)
    for name in ("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("BASE", str(tmp_path))
    monkeypatch.setenv(variable, value)
    assert hub.is_here("a/b")
