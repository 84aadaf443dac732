"""A second stage, on arrays: the band of rows that go to it, its verdicts, and what it gains."""
