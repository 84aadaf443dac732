"""The exports of tracing tools. Each gives spans, and one reader turns a trace into an example."""
