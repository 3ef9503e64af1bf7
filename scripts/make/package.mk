# make dist, make deb and make static. `scripts/install-deps package` installs what they need.

RELEASE := hrrscrub-$(VERSION)
# Every time stamp in a package is that of the last commit, so that two builds agree.
RELEASE_TIME = $(or $(SOURCE_DATE_EPOCH),$(if $(wildcard .git),$(shell git log -1 --format=%ct)),\
	$(shell date -r Makefile +%s))
LIST_RELEASE = $(if $(wildcard .git),git ls-files -z,\
	find . \( -path ./build -o -samefile $(BUILD) -o -name __pycache__ \) -prune -o -type f -printf '%P\0')

.PHONY: dist deb static
dist:
	@mkdir -p $(BUILD)
	$(LIST_RELEASE) >$(BUILD)/release-files
	LC_ALL=C sort -z $(BUILD)/release-files | tar --create --use-compress-program='gzip -9n' \
		--file=$(BUILD)/$(RELEASE).tar.gz --transform='s,^,$(RELEASE)/,S' --format=ustar \
		--owner=0 --group=0 --numeric-owner --mode=go=rX --mtime=@$(strip $(RELEASE_TIME)) \
		--null --files-from=-

deb: dist
	+scripts/build-deb $(BUILD)/$(RELEASE).tar.gz $(VERSION) $(RELEASE_TIME)

static:
	$(MAKE) $(BUILD)/static/hrrscrub BUILD=$(BUILD)/static PIE=-static-pie \
		LDFLAGS='$(LDFLAGS) -s -Wl,--gc-sections' \
		LIBRARY_LIBS='$(shell $(PKG_CONFIG) --static --libs $(LIBRARIES))'
