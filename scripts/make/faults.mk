# The product with a shim that makes its calls fail, for the tests of faults and kills.

FAULT_SHIM := tests/faults/shim.c
FAULT_WRAPS = $(shell sed -n 's/^WRAP[A-Z_]*[^a-z_]\([a-z_0-9]*\),.*/-Wl,--wrap=\1/p' $(FAULT_SHIM))

# The shim itself is neither sanitized nor counted for coverage.
$(BUILD)/faults/shim.o: $(FAULT_SHIM)
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE -std=c11 -O1 -g -fPIE $(WARNINGS) \
		$(if $(findstring -fsanitize,$(CFLAGS)),-DSANITIZED) -c -o $@ $<

$(BUILD)/hrrscrub-faulty: $(OBJECTS) $(BUILD)/faults/shim.o
	$(LINK) $(FAULT_WRAPS) -o $@ $^ $(LIBRARY_LIBS) $(LDLIBS)

check-e2e: $(BUILD)/hrrscrub-faulty

# `make check` takes a sample. This takes every kill point and far more faults, and counts them.
.PHONY: faults
faults: all $(BUILD)/hrrscrub-faulty
	rm -f $(BUILD)/faults/tally
	FAULT_TALLY=$(abspath $(BUILD))/faults/tally \
		$(PYTEST) tests/e2e/test_faults*.py tests/e2e/test_kill*.py
	@sort $(BUILD)/faults/tally | awk -F '\t' '{ print; sum[$$1] += $$2 } \
		END { for (kind in sum) print kind "\t" sum[kind] "\tin all" }'
