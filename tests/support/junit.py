"""What Jenkins xUnit accepts in a JUnit file, after its schema junit-10.xsd."""

from xml.etree import ElementTree

_COUNTS = "name tests failures errors"
#: For each element: its children, its attributes, and those of them that it must have.
_ALLOWED = {
    "testsuites": ("testsuite", f"{_COUNTS} time", ""),
    "testsuite": (
        "testsuite properties testcase system-out system-err",
        f"{_COUNTS} group time skipped timestamp hostname id package file log url",
        _COUNTS,
    ),
    "testcase": ("skipped error failure system-out system-err", "name time classname group", "name"),
    "properties": ("property", "", ""),
    "property": ("", "name value", "name value"),
    **dict.fromkeys(("skipped", "error", "failure"), ("", "type message", "")),
    **dict.fromkeys(("system-out", "system-err"), ("", "", "")),
}


def refused_by_jenkins(path):
    """Each element that has what it may not, or lacks what it must have."""
    found = set()
    for element in ElementTree.parse(path).iter():
        children, attributes, required = (set(names.split()) for names in _ALLOWED[element.tag])
        wrong = {child.tag for child in element} - children
        wrong |= (set(element.attrib) - attributes) | (required - set(element.attrib))
        found |= {f"{element.tag}: {name}" for name in wrong}
    return found
