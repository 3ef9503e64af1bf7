/* Renaming everything in a code file of any format; any other input is taken as one name. */
#include "base/mangled.h"
#include "base/name_search.h"
#include "engine/code_pass.h"
#include "names/renaming.h"
#include "properties.h"

/* Aliases are sound only if the text of an identifier has no say in how a name parses. */
static void require_same_parse(struct mut_span bytes)
{
	struct span name = mut_view(bytes);
	struct ranges before = { 0 }, after = { 0 };
	struct error err;
	bool parsed;

	require(mangled_identifiers(name, &before, &parsed, &err));
	if (parsed) {
		vec_each(identifier, &before)
			mut_fill(mut_range(bytes, *identifier), 'E');
		require(mangled_identifiers(name, &after, &parsed, &err));
		require(parsed && after.len == before.len);
		require(!after.len || !memcmp(before.at, after.at, after.len * sizeof *after.at));
	}
	free(before.at);
	free(after.at);
}

static const struct policy *rename_all(void)
{
	static struct policy policy;
	struct error err;

	if (!policy.renames.len) {
		policy = policy_default();
		policy.rules.limits = test_policy(POLICY_DEFAULT)->rules.limits;
		require(patterns_add(&policy.renames, ".", false, &err));
	}
	return &policy;
}

/* Unless the first pass is blocked, the second finds no name to rename, and the same code. */
static void require_nothing_left(const struct renaming *renaming, struct code_scratch *scratch,
				 struct buf *file)
{
	struct code_request request = { .policy = rename_all(),
					.edit = true,
					.hook = renaming_hook(renaming) };
	struct code_outcome first = { 0 }, second = { 0 };
	struct error err;

	if (code_pass(&request, scratch, file, &first, &err) && !any_blocks(&first.found)) {
		require(code_pass(&request, scratch, file, &second, &err));
		require(!second.found.choices.len);
		vec_each(finding, &second.found.list)
			require(finding->kind != KIND_NAME);
		require(first.found.images.len == second.found.images.len);
		for (size_t i = 0; i < first.found.images.len; i++)
			require(!memcmp(&first.found.images.at[i].code_hash,
					&second.found.images.at[i].code_hash,
					sizeof(struct digest)));
	}
	findings_free(&first.found);
	findings_free(&second.found);
}

struct lesson {
	struct names names;
	struct error *err;
};

static bool learn_part(void *context, const struct code_part *part)
{
	struct lesson *l = context;

	return names_learn_part(&l->names, part, &rename_all()->rules.limits, l->err);
}

static bool learn(struct renaming *renaming, struct code_memory *memory, struct span file,
		  struct error *err)
{
	struct lesson l = { .err = err };
	struct code_visitor visitor = { .prepare = learn_part, .context = &l };
	bool ok = code_walk(file, &visitor, &rename_all()->rules.limits, memory, err) &&
		  renaming_learn_code(renaming, &l.names, false, err);

	names_free(&l.names);
	return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct code_scratch scratch;
	struct buf file = exact_copy(data, size);
	struct renaming *renaming;
	struct error err;

	require(renaming_open(rename_all(), NULL, &renaming, &err));
	if (code_format_of(buf_span(&file)) == CODE_UNKNOWN) {
		require(renaming_learn_record(renaming, buf_span(&file), true, &err));
		if (renaming_settle(renaming, &err)) {
			struct span alias = renaming_record_alias(renaming, buf_span(&file));

			require(!alias.len || alias.len == size);
			require(!alias.len ||
				span_has(alias, "sp3") == span_has(buf_span(&file), "sp3"));
		}

		/* A name that keeps the demangler busy shows as a timeout. */
		struct readable_name readable = { 0 };
		require(readable_name_set(&readable, buf_span(&file), &err));
		readable_name_free(&readable);
		require_same_parse(buf_mut(&file));
	} else if (learn(renaming, &scratch.walk, buf_span(&file), &err) &&
		   renaming_settle(renaming, &err)) {
		require_nothing_left(renaming, &scratch, &file);
	}
	renaming_close(renaming);
	buf_free(&file);
	return 0;
}
