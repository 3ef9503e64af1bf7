# AMD's HIP runtime as an oracle; docs/runtime.md describes it. It comes from conda-forge.

ROCM ?= $(BUILD)/oracles/rocm
STAND_IN_DRIVER := $(BUILD)/tests/stand-in-driver.so
WITH_RUNTIME = ROCM=$(abspath $(ROCM)) STAND_IN_DRIVER=$(abspath $(STAND_IN_DRIVER)) \
	PYTHONPATH=tests/e2e:tests/runtime:scripts/bench

$(ROCM)/lib/libamdhip64.so:
	$(CONDA_CREATE) $(abspath $(ROCM)) hip-runtime-amd=6.3.3 rocr-runtime=6.3.3 rocm-comgr=6.3.3

$(STAND_IN_DRIVER): $(wildcard tests/runtime/driver/*.[ch])
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE -Itests/runtime/driver -std=c11 -O2 -g $(WARNINGS) -pthread -shared -fPIC \
		-o $@ $(filter %.c,$^)

.PHONY: runtime check-runtime trial-released trial-trimming
runtime: $(ROCM)/lib/libamdhip64.so $(STAND_IN_DRIVER)

check-runtime: all runtime $(BUILD)/hrrscrub-mutant
	$(WITH_RUNTIME) $(PYTEST) tests/runtime

trial-released: all runtime
	$(WITH_RUNTIME) $(TRIAL_PYTHON) scripts/trials/released.py $(BUILD)/hrrscrub $(CORPUS) $(TRIALS)

# CODE may name a folder of code objects to try instead of today's libraries.
trial-trimming: all runtime
	$(WITH_RUNTIME) $(TRIAL_PYTHON) scripts/trials/trimming.py $(BUILD)/hrrscrub $(CORPUS) $(TRIALS) $(CODE)
