"""A scorer of our own."""

PROMISES = ("guarantee", "promise")


def makes_no_promise(row):
    found = [word for word in PROMISES if word in row.output.lower()]
    return not found, f"it says {', '.join(found)}" if found else ""
