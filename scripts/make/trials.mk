# Trials on real code, which docs/paths.md describes. What they download is kept in $(TRIALS).

TRIALS := $(BUILD)/trials
TRIAL_PYTHON = PYTHONDONTWRITEBYTECODE=1 $(PYTHON)
TRY_FOLDER = $(TRIAL_PYTHON) scripts/trials/folder.py $(BUILD)/hrrscrub $(TRIALS)
CONDA_CREATE = micromamba create --yes --quiet --override-channels --channel conda-forge --prefix
SEEDS ?= 100

.PHONY: trials trial-folder trial-libraries trial-triton trial-hiprtc trial-tables trial-chance
trials: trial-libraries trial-triton trial-hiprtc trial-tables trial-chance

trial-folder: all
	$(if $(CODE),,$(error Name a folder of code objects: make $@ CODE=FOLDER))
	$(TRY_FOLDER) "$(CODE)"

trial-libraries: all
	PYTHONPATH=scripts/bench $(TRIAL_PYTHON) -c \
		'import corpus, pathlib; corpus.prepare(pathlib.Path("$(BUILD)/bench"), "code")'
	$(TRY_FOLDER) $(BUILD)/bench/code/all

$(TRIALS)/triton/bin/python:
	$(CONDA_CREATE) $(abspath $(TRIALS)/triton) triton=3.6

trial-triton: all $(TRIALS)/triton/bin/python
	mkdir -p $(TRIALS)/triton-code
	TRITON_CACHE_DIR=$(TRIALS)/triton-cache $(TRIALS)/triton/bin/python -B \
		scripts/trials/triton_kernels.py $(TRIALS)/triton-code
	$(TRY_FOLDER) $(TRIALS)/triton-code

$(TRIALS)/hiprtc/lib/libhiprtc.so:
	$(CONDA_CREATE) $(abspath $(TRIALS)/hiprtc) hip-runtime-amd=6.3 rocm-device-libs

trial-hiprtc: all $(TRIALS)/hiprtc/lib/libhiprtc.so
	mkdir -p $(TRIALS)/hiprtc-code
	$(TRIAL_PYTHON) scripts/trials/hiprtc_kernels.py $(TRIALS)/hiprtc $(TRIALS)/hiprtc-code
	$(TRY_FOLDER) $(TRIALS)/hiprtc-code

trial-tables: all
	TABLE_SEEDS=$(SEEDS) $(PYTEST) tests/e2e/test_code_tables.py

$(TRIALS)/chance: scripts/trials/chance.c $(CORE_OBJECTS)
	@mkdir -p $(@D)
	$(COMPILE) $(OWN_LDFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS) $(LDLIBS)

trial-chance: $(TRIALS)/chance
	$(TRIALS)/chance $(if $(CODE),"$(CODE)")
