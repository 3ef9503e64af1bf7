# ROWS chooses rows, ROUNDS sets the turns of each, and CORPUS is where the inputs are kept.
CORPUS ?= $(BUILD)/bench

.PHONY: bench
bench: all
	PYTHONDONTWRITEBYTECODE=1 ROUNDS=$(ROUNDS) $(PYTHON) scripts/bench/run.py $(BUILD)/hrrscrub $(CORPUS) $(ROWS)

# TABLES chooses among faults, growth and candidates.
.PHONY: bench-reduce
bench-reduce: all
	PYTHONDONTWRITEBYTECODE=1 $(PYTHON) scripts/bench/reducing.py $(BUILD)/hrrscrub $(CORPUS) $(TABLES)
