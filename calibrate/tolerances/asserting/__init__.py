"""What tests call: assertions on one output, on a pass rate, and on two runs."""
