#include "capture/numbering.h"

#include <pthread.h>

#define OLD_ID_COUNT 553
#define FIRST_MOVING_OLD_ID 56

/* clang-format off */

/* scripts/derive-version writes a row from HRR's hrr_api_args.h. */
static const struct version versions[] = {
	{ 3, 2, 2, 0 },
	{ 4, 2, 2, 0 },
	{ 5, 545, 546, 0 },
	{ 6, 546, 547, 0 },
	{ 7, 547, 549, 0 },
	{ 8, 549, 549, 0 },
	{ 9, 550, 550, 0 },
	{ 10, 550, 550, 0 },
	{ 11, 551, 552, 548 },
	{ 12, 552, 552, 0 },
	{ 13, 552, 552, 0 },
	{ 14, 555, 555, 0 },
	{ 15, 559, 560, 0 },
	{ 16, 560, 560, 0 },
};

const struct old_table old_tables[OLD_TABLE_COUNT] = {
	{ { 56, 213 } },                     /* a launch is 325: ROCm 10.0 */
	{ { 0 } },                           /* 327: the last */
	{ { 213 } },                         /* 326 */
	{ { 56, 213, 266, 267, 268, 269 } }, /* 321: version 3, and the first writers of 4 */
};

/* clang-format on */

const struct version *version_find(unsigned number)
{
	for (size_t i = 0; i < COUNT_OF(versions); i++)
		if (versions[i].number == number)
			return &versions[i];
	return NULL;
}

unsigned version_newest(void)
{
	return versions[COUNT_OF(versions) - 1].number;
}

static const struct call *by_old_id[OLD_ID_COUNT];

static void index_old_ids(void)
{
	for (size_t i = 0; i < runtime_call_count; i++)
		if (runtime_calls[i].name && runtime_calls[i].old_id != NO_OLD_ID)
			by_old_id[runtime_calls[i].old_id] = &runtime_calls[i];
	for (size_t i = 0; i < COMPILER_CALL_COUNT; i++)
		by_old_id[compiler_calls[i].old_id] = &compiler_calls[i];
}

static const struct call *old_call(const struct old_table *table, unsigned id)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, index_old_ids);
	for (size_t i = 0; table && table->lacks[i]; i++)
		id += id >= table->lacks[i];
	return id < (table ? OLD_ID_COUNT : FIRST_MOVING_OLD_ID) ? by_old_id[id] : NULL;
}

/* Past the stable ids come the version's own runtime calls, and then the compiler's. */
static const struct call *late_call(const struct numbering *n, unsigned fat_id, unsigned id,
				    size_t len)
{
	unsigned first_of_compiler = fat_id - FAT_BINARY_PLACE;

	if (id >= first_of_compiler)
		return id - first_of_compiler < COMPILER_CALL_COUNT
			       ? &compiler_calls[id - first_of_compiler]
			       : NULL;
	if (n->known && id == n->known->may_lack && len > runtime_calls[id].size)
		id++;
	if (id >= runtime_call_count || !runtime_calls[id].name ||
	    n->version < runtime_calls[id].first_version)
		return NULL;
	return &runtime_calls[id];
}

/* With no fat binary to go by, a record is taken for a call whose size it has. */
static const struct call *late_call_by_size(const struct numbering *n, unsigned id, size_t len)
{
	if (len == register_variable_call->size)
		return register_variable_call;
	if (!n->known)
		return NULL;
	for (unsigned fat_id = n->known->first_fat_id; fat_id <= n->known->last_fat_id; fat_id++) {
		const struct call *call = late_call(n, fat_id, id, len);

		if (call && (!call->size || len == call->size))
			return call;
	}
	return NULL;
}

const struct call *numbering_call(const struct numbering *numbering, unsigned id, size_t len)
{
	if (numbering->is_old)
		return old_call(numbering->table, id);
	if (id <= LAST_STABLE_ID)
		return &runtime_calls[id];
	return numbering->fat_id ? late_call(numbering, numbering->fat_id, id, len)
				 : late_call_by_size(numbering, id, len);
}

unsigned numbering_id(const struct numbering *numbering, const struct call *call)
{
	unsigned id = call->old_id;

	if (!numbering->is_old)
		return (unsigned)(call - runtime_calls);
	for (const uint16_t *lacks = numbering->table->lacks; *lacks; lacks++)
		id -= *lacks < call->old_id;
	return id;
}
