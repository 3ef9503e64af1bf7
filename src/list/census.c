#include "list/census.h"

#include "base/activity.h"
#include "capture/layout.h"

#include <inttypes.h>
#include <stdio.h>

#define WORD_BITS 64

bool censuses_start(struct censuses *all, size_t count, size_t processes, struct error *err)
{
	if (!(all->at = alloc_array(count, sizeof *all->at, err)))
		return false;
	all->len = count;
	vec_each(census, all) {
		census->words = processes / WORD_BITS + 1;
		if (!(census->current = alloc_array(census->words, sizeof *census->current, err)))
			return false;
	}
	return true;
}

static void census_free(struct census *census)
{
	table_free(&census->keys);
	free(census->rows.at);
	free(census->owners.at);
	free(census->current);
	*census = (struct census){ 0 };
}

static uint64_t *owners_of(const struct census *census, size_t number)
{
	return census->owners.at + number * census->words;
}

bool censuses_merge(struct censuses *all, struct error *err)
{
	struct census *into = all->at;

	for (struct census *from = into + 1; from < all->at + all->len; from++) {
		for (size_t i = 0; i < from->rows.len; i++) {
			memcpy(into->current, owners_of(from, i), into->words * sizeof(uint64_t));
			if (!activity_continue(err) ||
			    !census_add(into, from->keys.keys.at[i], from->rows.at[i], NULL, err))
				return false;
		}
		census_free(from);
	}
	return true;
}

void censuses_free(struct censuses *all)
{
	vec_each(census, all)
		census_free(census);
	free(all->at);
	*all = (struct censuses){ 0 };
}

void census_choose_owner(struct census *census, uint32_t process)
{
	memset(census->current, 0, census->words * sizeof *census->current);
	census_add_owner(census, process);
}

void census_add_owner(struct census *census, uint32_t process)
{
	if (process != NO_PROCESS)
		census->current[process / WORD_BITS] |= (uint64_t)1 << process % WORD_BITS;
}

static bool add_row(struct census *census, struct error *err)
{
	if (!vec_push(&census->rows, err, (struct census_row){ .first = UINT64_MAX }))
		return false;
	for (size_t i = 0; i < census->words; i++)
		if (!vec_push(&census->owners, err, 0))
			return false;
	return true;
}

bool census_add(struct census *census, struct span key, struct census_row row, size_t *number_ret,
		struct error *err)
{
	size_t number;

	if (!table_add(&census->keys, key, &number, err))
		return false;
	if (number == census->rows.len && !add_row(census, err))
		return false;
	census->rows.at[number].first = min_size(census->rows.at[number].first, row.first);
	census->rows.at[number].flags |= row.flags;
	for (size_t i = 0; i < census->words; i++)
		owners_of(census, number)[i] |= census->current[i];
	if (number_ret)
		*number_ret = number;
	return true;
}

/* The pid, or UINT64_MAX for a process that only its folder names, such as pid-7.prev-1. */
static uint64_t short_name(const struct listing *listing, uint32_t number)
{
	const struct listed_process *process = &listing->processes.at[number];

	return strchr(process->name, '.') ? UINT64_MAX : process->pid;
}

/* Pids that follow one another are written as a range. */
static bool spell_ranks(const struct listing *listing, const struct ranks *ranks, struct buf *text,
			struct error *err)
{
	const uint32_t *members = ranks->processes.at;

	for (size_t first = 0, last; first < ranks->processes.len; first = last + 1) {
		uint64_t pid = short_name(listing, members[first]);
		const char *name = listing->processes.at[members[first]].name;
		char pids[48];

		for (last = first; pid != UINT64_MAX && last + 1 < ranks->processes.len; last++)
			if (short_name(listing, members[last + 1]) != pid + (last + 1 - first))
				break;
		snprintf(pids, sizeof pids, last == first ? "%" PRIu64 : "%" PRIu64 "-%" PRIu64,
			 pid, pid + (last - first));
		if (!buf_append(text, span_of(first ? "," : ""), err) ||
		    !buf_append(text, span_of(pid == UINT64_MAX ? name : pids), err))
			return false;
	}
	return true;
}

static bool describe_ranks(struct listing *listing, const uint64_t *owners, struct ranks *ranks,
			   struct error *err)
{
	size_t all = listing->processes.len;
	struct buf text = { 0 };

	for (uint32_t i = 0; i < all; i++)
		if (owners[i / WORD_BITS] >> i % WORD_BITS & 1 &&
		    !vec_push(&ranks->processes, err, i))
			return false;
	if (!ranks->processes.len)
		ranks->text = "-";
	else if (all > 1 && ranks->processes.len == all)
		ranks->text = arena_printf(&listing->text, err, "all %zu", all);
	else if (spell_ranks(listing, ranks, &text, err))
		ranks->text = arena_copy(&listing->text, buf_span(&text), err);
	buf_free(&text);
	return ranks->text != NULL;
}

const struct ranks *census_ranks(const struct census *census, size_t number,
				 struct listing *listing, struct error *err)
{
	uint64_t *owners = owners_of(census, number);
	struct span key = { .data = (uint8_t *)owners, .len = census->words * sizeof *owners };
	size_t set;

	if (!table_add(&listing->rank_table, key, &set, err))
		return NULL;
	if (set < listing->rank_sets.len)
		return listing->rank_sets.at[set];

	struct ranks *ranks = alloc_array(1, sizeof *ranks, err);
	if (!ranks || !vec_push(&listing->rank_sets, err, ranks)) {
		free(ranks);
		return NULL;
	}
	ranks->number = set;
	return describe_ranks(listing, owners, ranks, err) ? ranks : NULL;
}
