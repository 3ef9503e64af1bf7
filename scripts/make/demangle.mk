# The demangler has no pkg-config file. Without libiberty, as on conda-forge, GCC's libsupc++ serves.
HAS_LIBIBERTY := $(shell $(CC) $(CPPFLAGS) -E -include libiberty/demangle.h -x c - \
	</dev/null >/dev/null 2>&1 && echo yes)
override LDLIBS += $(if $(HAS_LIBIBERTY),-liberty,-lsupc++)
