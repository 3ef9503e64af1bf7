#include "engine/job.h"

const char *job_refusal(const struct policy *policy, bool in_place)
{
	if (!in_place)
		return policy->renames.len && !policy->map_path
			       ? "--rename needs --map FILE, to keep the real names in"
			       : NULL;
	if (rules_remove(&policy->rules, KIND_BUFFER))
		return "--remove buffer does not work in place, since the data would be lost; "
		       "write a copy with -o";
	if (rules_remove(&policy->rules, KIND_ARGUMENT))
		return "--remove argument does not work in place, since the values would be lost; "
		       "write a copy with -o";
	if (rules_remove(&policy->rules, KIND_TIMING))
		return "--remove timing does not work in place, since the times would be lost; "
		       "write a copy with -o";
	if (policy->cut.events.len)
		return "--only-events does not work in place, since the other records would be "
		       "lost; write a copy with -o";
	if (cut_chooses_processes(&policy->cut))
		return "--process does not work in place, since the other processes would be "
		       "lost; write a copy with -o";
	if (policy->cut.has_until)
		return "--until does not work in place, since the later records would be lost; "
		       "write a copy with -o";
	if (policy->renames.len)
		return "--rename does not work in place; write a copy with -o";
	return NULL;
}
