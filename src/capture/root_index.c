/* Takes processes out of the root's index, and keeps the formatting of the rest. */
#include "base/text.h"
#include "capture/manifest.h"

struct staying {
	const uint64_t *pids;
	size_t count;
};

static bool stays(struct staying staying, uint64_t pid)
{
	for (size_t i = 0; i < staying.count; i++)
		if (staying.pids[i] == pid)
			return true;
	return false;
}

/* The owner as HRR's writer picks it: the lowest pid that is another's parent, or else the
 * lowest. */
static uint64_t owner_among(const struct manifest *manifest, struct staying staying)
{
	uint64_t lowest = UINT64_MAX, lowest_parent = UINT64_MAX;

	for (size_t i = 0; i < staying.count; i++)
		lowest = min_size(lowest, staying.pids[i]);
	vec_each(row, &manifest->rows)
		if (stays(staying, row->pid) && stays(staying, row->parent_pid))
			lowest_parent = min_size(lowest_parent, row->parent_pid);
	return lowest_parent == UINT64_MAX ? lowest : lowest_parent;
}

/* A row goes with the comma after it, and the last ones with the comma before them. */
static bool drop_rows(const struct manifest *manifest, struct staying staying,
		      struct splices *splices, struct error *err)
{
	const struct index_row *rows = manifest->rows.at;
	size_t count = manifest->rows.len, end = count;

	while (end && !stays(staying, rows[end - 1].pid))
		end--;
	for (size_t i = 0; i + 1 < end; i++)
		if (!stays(staying, rows[i].pid) &&
		    !splices_add(splices,
				 (struct range){ rows[i].where.from, rows[i + 1].where.from },
				 span_of(""), err))
			return false;
	if (end == count)
		return true;

	struct range last = { end ? rows[end - 1].where.to : rows[0].where.from,
			      rows[count - 1].where.to };
	return splices_add(splices, last, span_of(""), err);
}

bool manifest_keep_rows(const struct manifest *manifest, const uint64_t *pids, size_t count,
			struct splices *splices, struct error *err)
{
	struct staying staying = { .pids = pids, .count = count };
	uint64_t owner;

	vec_each(token, &manifest->tokens)
		if (count && token->key == KEY_OWNER_PID && parse_decimal(token->text, &owner) &&
		    !stays(staying, owner) &&
		    !splices_add_number(splices, token, owner_among(manifest, staying), err))
			return false;
	return drop_rows(manifest, staying, splices, err);
}
