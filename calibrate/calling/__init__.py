"""Calling the user's function on inputs, for ``collect``, ``run`` and the exported tests."""
