# make check-unit. CK_RUN_SUITE=NAME runs one suite.

UNIT_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/*.c) tests/fuzz/properties.c)

.PHONY: check-unit
check-unit: $(BUILD)/unit-tests
	$< fixtures/code

$(BUILD)/tests/unit/%.o: OWN_CPPFLAGS += -Itests $(shell $(PKG_CONFIG) --cflags check)

# An archive, so that only what the tests call is linked: Check exports plain names too.
$(BUILD)/core.a: $(CORE_OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(BUILD)/core.a
	$(LINK) -o $@ $^ $(LIBRARY_LIBS) $(shell $(PKG_CONFIG) --libs check) $(LDLIBS)

-include $(wildcard $(BUILD)/tests/unit/*.d)
