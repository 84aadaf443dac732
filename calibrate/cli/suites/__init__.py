"""What ``run`` and ``compare`` do for several suites or candidates."""
