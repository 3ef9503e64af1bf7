#include "trim/planning.h"

struct words {
	uint32_t *at;
	size_t len, cap;
};

static int by_value(const void *a, const void *b)
{
	return order_of(*(const uint32_t *)a, *(const uint32_t *)b);
}

static bool has_word(const struct words *words, uint32_t word)
{
	size_t at = vec_first_from(words, &word, by_value);

	return at < words->len && words->at[at] == word;
}

/* Of the halves of the formats' hashes, those that stand in something that stays. */
static bool find_used_halves(const struct planning *p, struct words *used_ret)
{
	struct words halves = { 0 };
	uint64_t hash;
	bool ok = true;

	vec_each(entry, &p->image->entries)
		if (ok && entry->is_format && format_hash(entry, &hash))
			ok = vec_push(&halves, p->err, (uint32_t)hash) &&
			     vec_push(&halves, p->err, (uint32_t)(hash >> 32));
	vec_sort(&halves, by_value);
	vec_each(piece, &p->image->pieces.list) {
		struct span bytes = piece_bytes(piece);

		for (size_t at = 0;
		     ok && halves.len && piece_stays(p, piece) && span_holds(bytes, at, 4); at += 4)
			if (has_word(&halves, le32(bytes.data + at)))
				ok = vec_push(used_ret, p->err, le32(bytes.data + at));
	}
	vec_sort(used_ret, by_value);
	free(halves.at);
	return ok;
}

static bool any_code_stays(const struct planning *p)
{
	vec_each(piece, &p->image->pieces.list)
		if (piece->type == PIECE_CODE && piece_stays(p, piece))
			return true;
	return false;
}

static bool entry_stays(const struct planning *p, const struct words *used, bool has_code,
			const struct metadata_entry *entry)
{
	uint64_t hash;

	if (!entry->is_format)
		return table_has(&p->staying_names, entry->symbol) || entry->runs_unasked ||
		       definitions_has(p->roots, entry->name);
	if (format_hash(entry, &hash))
		return has_word(used, (uint32_t)hash) || has_word(used, (uint32_t)(hash >> 32));
	p->trim->in_doubt[DOUBT_PRINTF] += has_code ? entry->bytes.len : 0;
	return has_code;
}

/* What the metadata frees must hold the origin's note, since notes have no gaps between them. A
 * note is padded, so it may shrink by less than what is taken out of it. */
static bool take_entries(struct planning *p, const struct metadata_entry *const *gone, size_t count)
{
	struct trim *trim = p->trim;
	size_t freed = 0;
	bool has_kernel = false;

	for (size_t i = 0; i < count; i++) {
		freed += gone[i]->bytes.len;
		has_kernel |= !gone[i]->is_format;
	}
	trim->has_room_in_notes =
		p->image->has_origin_note || freed >= ORIGIN_NOTE_SIZE + NOTE_ALIGN;
	trim->notes = p->image->notes;
	if (!trim->has_room_in_notes) {
		trim->in_doubt[DOUBT_PRINTF] += freed;
		return !has_kernel || fail(p->err, ST_CORRUPT, "a kernel's metadata is too short");
	}
	for (size_t i = 0; i < count; i++) {
		size_t at = offset_in_image(p, gone[i]->bytes.data), len = gone[i]->bytes.len;

		if (gone[i]->is_format || !trim->trimmed[TRIMMED_KERNELS].amount.count)
			count_trimmed(p, gone[i]->is_format ? TRIMMED_DATA : TRIMMED_KERNELS, at,
				      gone[i]->name, len);
		else
			trim->trimmed[TRIMMED_KERNELS].amount.bytes += len;
		if (!ranges_add(&trim->entries, at, len, p->err))
			return false;
	}
	return true;
}

bool plan_metadata(struct planning *p)
{
	VEC(const struct metadata_entry *) gone = { 0 };
	struct words used = { 0 };
	bool has_code = any_code_stays(p), ok = find_used_halves(p, &used);

	vec_each(entry, &p->image->entries) {
		if (ok && !entry->is_format && !entry->symbol.len)
			ok = fail(p->err, ST_CORRUPT, "a kernel's metadata names no descriptor");
		ok = ok &&
		     (entry_stays(p, &used, has_code, entry) || vec_push(&gone, p->err, entry));
	}
	ok = ok && take_entries(p, gone.at, gone.len);
	free(gone.at);
	free(used.at);
	return ok;
}
