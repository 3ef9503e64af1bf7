# make fuzz runs each target for FUZZ_SECONDS; -j runs several at once, and FUZZ_TARGETS picks some.
# An input that fails is left in $(BUILD)/fuzz/failures/. Once the fault is fixed, it belongs in
# tests/fuzz/regressions/ as TARGET-WHAT.zst, compressed so that packaging tools do not trip over
# damaged ELF. Those join the seeds, and make fuzz-replay runs every seed once.

FUZZ_CC ?= clang-$(shell scripts/llvm-releases fuzz)
FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_DIR = $(BUILD)/fuzz
FUZZ_LIMITS := -timeout=25 -rss_limit_mb=2048 -malloc_limit_mb=256

.PHONY: fuzz fuzz-replay fuzz-build
fuzz: $(FUZZ_TARGETS:%=fuzz-run-%)
fuzz-replay: $(FUZZ_TARGETS:%=fuzz-replay-%)

fuzz-build:
	$(MAKE) $(FUZZ_TARGETS:%=$(FUZZ_DIR)/fuzz_%) BUILD=$(FUZZ_DIR) CC=$(FUZZ_CC) FORTIFY= \
		CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link,address,undefined'
	PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=tests/e2e $(PYTHON) tests/fuzz/seeds.py $(FUZZ_DIR)/seeds
	$(foreach t,$(FUZZ_TARGETS),$(foreach f,$(wildcard tests/fuzz/regressions/$t-*.zst),\
		zstd -qdf --output-dir-flat $(FUZZ_DIR)/seeds/$t $f &&)) true

.PRECIOUS: $(BUILD)/%.o
$(BUILD)/fuzz_%: $(BUILD)/tests/fuzz/fuzz_%.o $(BUILD)/tests/fuzz/properties.o \
		$(BUILD)/tests/fuzz/fuzzed_capture.o $(CORE_OBJECTS)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBRARY_LIBS) $(LDLIBS)

fuzz-run-%: fuzz-build
	@mkdir -p $(FUZZ_DIR)/corpus/$* $(FUZZ_DIR)/failures
	@$(FUZZ_DIR)/fuzz_$* $(FUZZ_LIMITS) -max_total_time=$(FUZZ_SECONDS) \
		-artifact_prefix=$(FUZZ_DIR)/failures/$*- $(FUZZ_DIR)/corpus/$* $(FUZZ_DIR)/seeds/$* \
		2>$(FUZZ_DIR)/$*.log || { tail -n 40 $(FUZZ_DIR)/$*.log; exit 1; }
	@sed -n 's/^Done \([0-9]*\) runs in \([0-9]*\).*/$*: \1 executions in \2 s/p' $(FUZZ_DIR)/$*.log

fuzz-replay-%: fuzz-build
	@$(FUZZ_DIR)/fuzz_$* $(FUZZ_LIMITS) $(FUZZ_DIR)/seeds/$*/* \
		2>$(FUZZ_DIR)/$*.log || { tail -n 40 $(FUZZ_DIR)/$*.log; exit 1; }
	@echo "$*: $$(grep -c '^Executed' $(FUZZ_DIR)/$*.log) inputs replayed"

-include $(wildcard $(BUILD)/tests/fuzz/*.d)
