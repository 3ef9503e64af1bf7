# make demo: checks and scrubs a sample capture, showing each command.

# COMMAND, EXPECTED_EXIT_CODE
demo_step = printf '\n$$ hrrscrub %s\n' '$(1)'; cd $(BUILD)/demo && ../hrrscrub $(1); test $$? = $(2)

.PHONY: demo
demo: all
	@rm -rf $(BUILD)/demo
	@scripts/sample-capture $(BUILD)/demo/capture.hrr
	@$(call demo_step,check capture.hrr,1)
	@$(call demo_step,scrub capture.hrr -o clean.tar.zst,0)
	@$(call demo_step,compare capture.hrr clean.tar.zst,0)
	@printf '\nThe program is $(BUILD)/hrrscrub, and these files are in $(BUILD)/demo.\n'
