.PHONY: bench
bench: all
	PYTHONDONTWRITEBYTECODE=1 $(PYTHON) scripts/bench/run.py $(BUILD)/hrrscrub $(BUILD)/bench $(ROWS)
