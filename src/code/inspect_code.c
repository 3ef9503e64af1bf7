#include "code/inspection.h"
#include "engine/code_pass.h"

static bool run(struct inspection *ins, struct buf *file, bool host_program)
{
	struct policy bare = { .rules = *ins->rules };
	struct code_request request = { .policy = ins->accepted ? (const struct policy *)ins->rules
								: &bare,
					.edit = !ins->dry,
					.host_program = host_program,
					.seal_room = ins->seal_room };
	struct code_scratch scratch = { .walk = { .codec = ins->work->codec,
						  .payload = ins->work->plain },
					.matcher = ins->work->matcher,
					.packed = ins->work->packed };
	struct code_outcome outcome;
	bool ok = code_pass(&request, &scratch, file, &outcome, ins->err);

	*ins->work = (struct workspace){ .codec = scratch.walk.codec,
					 .matcher = scratch.matcher,
					 .plain = scratch.walk.payload,
					 .packed = scratch.packed };
	*ins->found = outcome.found;
	ins->edits = outcome.changed;
	ins->unsealed = outcome.unsealed;
	return ok;
}

bool code_inspect_file(struct inspection *ins, struct buf *file)
{
	return run(ins, file, false);
}

bool code_inspect_host_program(struct inspection *ins, struct span file)
{
	return run(ins, &(struct buf){ .data = file.data, .len = file.len }, true) &&
	       (ins->found->images.len ||
		fail(ins->err, ST_NOT_CAPTURE,
		     "a host program with no GPU code: it has no .hip_fatbin section"));
}
