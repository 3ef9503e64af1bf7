# make check, and its variants.

# Debian's own interpreter, since that is the one its python3-* packages install for.
PYTHON ?= /usr/bin/python3
PYTEST = PYTHONDONTWRITEBYTECODE=1 HRRSCRUB=$(BUILD)/hrrscrub \
	$(PYTHON) -m pytest -q -p no:cacheprovider -n auto $(PYTEST_FLAGS)

E2E ?= tests/e2e
# Between them, these reach every step that runs on several threads.
THREADED := many_bundles layouts policy properties signing in_place containers command_line \
	compare compare_withheld withholding unused
SANITIZE := -O1 -g -fno-omit-frame-pointer -fno-sanitize-recover=all

# These need no program but hrrscrub and tar, and no Python package but pytest.
QUICK := choices compare cutting events layouts policy references

.PHONY: quick check check-e2e check-sanitized check-threads coverage
check: check-unit check-e2e

quick: all check-unit
	HRRSCRUB_QUICK=1 PYTHONDONTWRITEBYTECODE=1 HRRSCRUB=$(BUILD)/hrrscrub \
		$(PYTHON) -m pytest -q -p no:cacheprovider $(QUICK:%=tests/e2e/test_%.py)

check-e2e: all
	$(PYTEST) $(E2E)

check-sanitized:
	$(MAKE) check BUILD=$(BUILD)/asan FORTIFY= CFLAGS='$(SANITIZE) -fsanitize=address,undefined'

check-threads:
	$(MAKE) check-e2e BUILD=$(BUILD)/tsan FORTIFY= CFLAGS='$(SANITIZE) -fsanitize=thread' \
		E2E="$(THREADED:%=tests/e2e/test_%.py)"

coverage:
	mkdir -p $(BUILD)/coverage
	find $(BUILD)/coverage -name '*.gcda' -delete
	$(MAKE) check BUILD=$(BUILD)/coverage CFLAGS='-O0 -g --coverage -fprofile-update=atomic -DNDEBUG'
	gcovr --root . --filter src/ $(BUILD)/coverage --print-summary --html-details \
		$(BUILD)/coverage/index.html --fail-under-line 95 --fail-under-branch 90

.PHONY: lint check-mutants
lint:
	scripts/lint $(OWN_CPPFLAGS) -Itests -Itests/runtime/driver -std=c11 $(WARNINGS)

MUTATIONS := tests/mutants/mutations.c
MUTANT_WRAPS = $(shell sed -n 's/^WRAP[^a-z_]\([a-z_0-9]*\),.*/-Wl,--wrap=\1/p' $(MUTATIONS))

$(BUILD)/hrrscrub-mutant: $(OBJECTS) $(MUTATIONS:%.c=$(BUILD)/%.o)
	$(LINK) $(MUTANT_WRAPS) -o $@ $^ $(LIBRARY_LIBS) $(LDLIBS)

-include $(MUTATIONS:%.c=$(BUILD)/%.d)

check-mutants: all $(BUILD)/hrrscrub-mutant
	PYTHONPATH=tests/e2e $(PYTEST) tests/mutants
