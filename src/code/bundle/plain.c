#include "code/bundle/plain.h"

#include "base/spill.h"

#define HEADER_SIZE 32
#define SMALLEST_ENTRY 24
#define MOST_ALIGNMENT 4096

bool bundle_parse_entries(struct span bytes, const struct limits *limits,
			  struct bundle_entries *entries_ret, struct error *err)
{
	struct cursor c = { .rest = bytes };

	cursor_take(&c, strlen(BUNDLE_MAGIC));
	uint64_t count = cursor_le(&c, 8);
	if (c.overrun || count > c.rest.len / SMALLEST_ENTRY)
		return fail(err, ST_CORRUPT, "the bundle's table is cut short");
	if (!limit_check(limits, LIMIT_ENTRIES, count, err))
		return false;

	for (size_t i = 0; i < count; i++) {
		struct bundle_entry entry = { 0 };

		entry.offset = cursor_le(&c, 8);
		entry.size = cursor_le(&c, 8);
		entry.id = cursor_take(&c, cursor_le(&c, 8));
		if (c.overrun)
			return fail(err, ST_CORRUPT, "the bundle's table is cut short");
		if (entry.size && !span_holds(bytes, entry.offset, entry.size))
			return fail(err, ST_CORRUPT, "entry %zu ends past the bundle's %zu bytes",
				    i, bytes.len);
		if (!vec_push(entries_ret, err, entry))
			return false;
	}
	return true;
}

bool bundle_members(const struct bundle_entries *entries, struct members *members_ret,
		    struct error *err)
{
	size_t table_len = HEADER_SIZE;

	vec_each(entry, entries) {
		table_len += SMALLEST_ENTRY + entry->id.len;
		if (!entry->size)
			continue;
		if (!members_add(members_ret, entry->offset, entry->size, MEMBER_CODE, err))
			return false;

		struct member *added = &members_ret->list.at[members_ret->list.len - 1];
		added->id = entry->id;
		added->skipped = entry->skipped;
	}
	return members_add(members_ret, 0, table_len, MEMBER_TABLE, err) &&
	       members_finish(members_ret, err);
}

bool bundle_parse(struct span bytes, const struct limits *limits, struct members *members_ret,
		  struct error *err)
{
	struct bundle_entries entries = { 0 };
	bool ok = bundle_parse_entries(bytes, limits, &entries, err) &&
		  bundle_members(&entries, members_ret, err);

	free(entries.at);
	return ok;
}

static int by_start(const void *a, const void *b)
{
	return order_of(((const struct member *)a)->where.from,
			((const struct member *)b)->where.from);
}

/* Moves the members that stay towards the table. `offsets_ret` has an item for each member, and the
 * bundle's new length as its last. */
static void move_members(struct mut_span bundle, const struct members *members, size_t table_len,
			 size_t *offsets_ret)
{
	size_t end = table_len;

	for (size_t i = 0; i < members->list.len; i++) {
		const struct member *member = &members->list.at[i];
		size_t from = member->where.from, len = member->where.to - from;

		if (member->role != MEMBER_CODE)
			continue;
		offsets_ret[i] = align_up(end, min_size(from & -from, MOST_ALIGNMENT));
		if (member->skipped)
			continue;
		mut_fill(mut_cut(bundle, end, offsets_ret[i] - end), 0);
		spill_put(mut_from(bundle, offsets_ret[i]), span_cut(mut_view(bundle), from, len));
		end = offsets_ret[i] + len;
	}
	spill_clear(mut_from(bundle, end));
	offsets_ret[members->list.len] = end;
}

/* The table with the entries that stay, at their old offsets. */
static bool copy_table(struct span bundle, const struct bundle_entries *entries,
		       struct buf *table_ret, struct error *err)
{
	size_t count = 0;

	if (!buf_append(table_ret, span_cut(bundle, 0, HEADER_SIZE), err))
		return false;
	vec_each(entry, entries) {
		struct span row = { .data = entry->id.data - SMALLEST_ENTRY,
				    .len = SMALLEST_ENTRY + entry->id.len };

		if (entry->skipped)
			continue;
		count++;
		if (!buf_append(table_ret, row, err))
			return false;
	}
	put_le(table_ret->data + strlen(BUNDLE_MAGIC), 8, count);
	return true;
}

/* An empty entry, such as the host's, gets the offset of the entry that follows it. */
static void set_offsets(struct mut_span table, const struct members *members, const size_t *offsets)
{
	for (size_t at = HEADER_SIZE; at < table.len;
	     at += SMALLEST_ENTRY + le64(table.data + at + 16)) {
		struct member key = { .where = { .from = max_size(le64(table.data + at), 1) } };
		size_t offset = offsets[vec_first_from(&members->list, &key, by_start)];

		put_le(table.data + at, 8, min_size(offset, offsets[members->list.len]));
	}
}

bool bundle_compact(struct mut_span bundle, const struct bundle_entries *entries,
		    const struct members *members, size_t *len_ret, struct error *err)
{
	size_t *offsets = alloc_array(members->list.len + 1, sizeof *offsets, err);
	struct buf table = { 0 };
	bool ok = offsets && copy_table(mut_view(bundle), entries, &table, err);

	if (ok) {
		move_members(bundle, members, table.len, offsets);
		set_offsets(buf_mut(&table), members, offsets);
		memcpy(bundle.data, table.data, table.len);
		*len_ret = offsets[members->list.len];
	}
	free(offsets);
	buf_free(&table);
	return ok;
}
