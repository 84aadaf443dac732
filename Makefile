PYTHON ?= python3
BIN := .venv/bin
DATA ?= ../shared/data
SETS := nq301 evouna_nq q2_dialogue begin_wow

.PHONY: demo test lint test-exports benchmarks figures docs

demo: .venv/.core
	$(BIN)/calibrate fit goldens/support.jsonl
	$(BIN)/calibrate export calibration/support/tolerances.toml --to pytest --out calibration/support/test_support.py --force
	$(BIN)/pytest -q calibration/support/test_support.py

# The tests start hundreds of processes. With no bytecode, as in many CI images, each would compile the package.
test: .venv/.dev
	$(BIN)/calibrate prefetch --thorough
	OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q -p no:calibrate -n auto --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-exports: .venv/.dev
	bash .ci/test-exports

benchmarks: .venv/.dev
	$(BIN)/python benchmarks/accuracy.py $(DATA) --plot figures/learning_curve.png
	$(BIN)/python benchmarks/local_judge.py $(DATA)
	$(BIN)/python benchmarks/honesty.py $(DATA)
	$(BIN)/python benchmarks/approved.py $(DATA)
	$(BIN)/python benchmarks/structured.py $(DATA)
	$(BIN)/python benchmarks/escalation.py $(DATA)
	$(BIN)/python benchmarks/prioritised.py
	$(BIN)/python benchmarks/criteria.py $(DATA)/mtrag.jsonl
	$(BIN)/python benchmarks/regression.py $(DATA)
	$(BIN)/python benchmarks/edits.py $(DATA)
	$(BIN)/python benchmarks/edits.py $(DATA) --reworded
	$(BIN)/python benchmarks/edits.py $(DATA) --no-rule --fits 2
	$(BIN)/python benchmarks/edits.py $(DATA) --no-rule --fits 2 --reworded
	$(BIN)/python benchmarks/real_runs.py $(DATA)
	$(BIN)/python benchmarks/drift.py $(DATA)
	$(BIN)/python benchmarks/swaps.py $(DATA)
	$(BIN)/python benchmarks/review_speed.py
	$(BIN)/python benchmarks/speed.py $(DATA)
	$(BIN)/python benchmarks/linearity.py $(DATA)
	$(BIN)/python benchmarks/compare_scale.py
	$(BIN)/python benchmarks/pass_rate.py $(SETS:%=$(DATA)/%.jsonl)
	$(BIN)/python benchmarks/scarce_first.py $(SETS:%=$(DATA)/%.jsonl) $(DATA)/sentiment_amazon.jsonl
	$(BIN)/python benchmarks/evidence.py $(DATA)
	$(BIN)/python benchmarks/label_save.py
	$(BIN)/python benchmarks/calling.py
	$(BIN)/python benchmarks/scale.py

figures: .venv/.core
	$(BIN)/calibrate fit goldens/support.jsonl
	rm -f figures/roc_*.png figures/scores_*.png
	cp calibration/support/figures/*.png figures/

docs: .venv/.dev
	$(BIN)/python scripts/generate_docs.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e . pytest
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[dev]'
	touch $@ .venv/.core
