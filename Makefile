# Targets: all, quick, check, install, uninstall, demo, bench, fuzz, coverage, lint, static, dist, deb.
# CC, CPPFLAGS, CFLAGS, LDFLAGS, LDLIBS, PREFIX and DESTDIR are yours to set.

VERSION := $(shell sed -n 's/.*HRRSCRUB_VERSION "\(.*\)"/\1/p' src/base/version.h)
BUILD ?= build
PREFIX ?= /usr/local
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

LIBRARIES := libzstd zlib liblz4 libarchive jansson libxxhash libcrypto libpcre2-8
LIBRARY_CFLAGS := $(shell $(PKG_CONFIG) --cflags $(LIBRARIES) 2>/dev/null)
LIBRARY_LIBS ?= $(shell $(PKG_CONFIG) --libs $(LIBRARIES) 2>/dev/null)

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes -Wcast-qual -Wvla -Wundef -Wwrite-strings \
	-Wmissing-field-initializers
# Fortifying needs optimisation, and distributions pass a level of their own.
FORTIFY ?= $(if $(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS)),,\
	$(if $(filter-out -O0,$(filter -O%,$(CFLAGS))),-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2))
OWN_CPPFLAGS := -Isrc -D_GNU_SOURCE $(LIBRARY_CFLAGS)
OWN_CFLAGS := -std=c11 -pthread -fPIE -fstack-protector-strong $(FORTIFY) $(WARNINGS)
PIE := -pie
OWN_LDFLAGS := -pthread $(PIE) -Wl,-z,relro,-z,now,-z,noexecstack

COMPILE = $(CC) $(OWN_CPPFLAGS) $(CPPFLAGS) $(OWN_CFLAGS) $(CFLAGS)
LINK = $(CC) $(OWN_LDFLAGS) $(CFLAGS) $(LDFLAGS)

SOURCES := $(sort $(shell find src -name '*.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
CORE_OBJECTS := $(filter-out %/main.o,$(OBJECTS))
GENERATED := $(addprefix $(BUILD)/hrrscrub.,1 bash zsh fish)

.DELETE_ON_ERROR:
.PHONY: all libraries install uninstall clean
all: $(BUILD)/hrrscrub $(GENERATED)

$(BUILD)/hrrscrub: $(OBJECTS)
	$(LINK) -o $@ $^ $(LIBRARY_LIBS) $(LDLIBS)

$(BUILD)/%.o: %.c | libraries
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

# The manual page and the completions are made from the program's own tables.
$(BUILD)/fill-template: $(BUILD)/scripts/fill-template.o $(CORE_OBJECTS)
	$(LINK) -o $@ $^ $(LIBRARY_LIBS) $(LDLIBS)

vpath %.in man scripts/completions
$(GENERATED): $(BUILD)/%: %.in man/details.in $(BUILD)/fill-template
	$(BUILD)/fill-template man/details.in <$< >$@

libraries:
	@$(PKG_CONFIG) --print-errors --exists $(LIBRARIES) || \
		{ echo "Libraries are missing; on Debian, scripts/install-deps installs them." >&2; exit 1; }

ZSH_COMPLETIONS ?= share/zsh/site-functions
# SOURCE:MODE:TARGET below PREFIX
INSTALLED := $(BUILD)/hrrscrub:755:bin/hrrscrub \
	scripts/hrrscrub-slurm:755:bin/hrrscrub-slurm \
	$(BUILD)/hrrscrub.1:644:share/man/man1/hrrscrub.1 \
	man/hrrscrub-slurm.1:644:share/man/man1/hrrscrub-slurm.1 \
	$(BUILD)/hrrscrub.bash:644:share/bash-completion/completions/hrrscrub \
	$(BUILD)/hrrscrub.zsh:644:$(ZSH_COMPLETIONS)/_hrrscrub \
	$(BUILD)/hrrscrub.fish:644:share/fish/vendor_completions.d/hrrscrub.fish \
	docs/report.schema.json:644:share/hrrscrub/report.schema.json
field = $(word $(1),$(subst :, ,$(2)))
# The shell leaves the ~ in PREFIX=~/.local alone, except for bash.
ROOT = $(DESTDIR)$(if $(filter ~/%,$(PREFIX)),$(PREFIX:~/%=$(HOME)/%),$(PREFIX))

install: all
	$(foreach f,$(INSTALLED),\
		install -D -m $(call field,2,$f) $(call field,1,$f) "$(ROOT)/$(call field,3,$f)" &&) true

uninstall:
	rm -f $(foreach f,$(INSTALLED),"$(ROOT)/$(call field,3,$f)")

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(BUILD)/scripts/fill-template.d
include $(wildcard scripts/make/*.mk)
