# make demo: checks and scrubs a sample capture, and reduces one with a fault, showing each command.

# COMMAND, EXPECTED_EXIT_CODE
demo_step = printf '\n$$ hrrscrub %s\n' '$(1)'; cd $(BUILD)/demo && ../hrrscrub $(1); test $$? = $(2)

.PHONY: demo
demo: all
	@rm -rf $(BUILD)/demo
	@scripts/sample-capture $(BUILD)/demo/capture.hrr
	@$(call demo_step,check capture.hrr,1)
	@$(call demo_step,scrub capture.hrr -o clean.tar.zst,0)
	@$(call demo_step,compare capture.hrr clean.tar.zst,0)
	@scripts/sample-capture --faulty $(BUILD)/demo/job.hrr
	@ln -s "$$PWD/tests/e2e/support/stand_in.py" $(BUILD)/demo/stand-in
	@printf '\njob.hrr has a planted fault. ./stand-in is a STAND-IN for the replayer, and uses no GPU.\n'
	@$(call demo_step,reduce job.hrr -o fault.tar.zst --replayer ./stand-in --report review.html,0)
	@printf '\nThe program is $(BUILD)/hrrscrub, and these files are in $(BUILD)/demo.\n'
