/* The tree is a treap: ordered by address, and kept shallow by random priorities. Allocations may
 * overlap, so each node knows how far those below it reach. */
#include "capture/address_space.h"

#include "capture/allocations.h"

/* hipMallocPitch rounds each row up to this. */
#define PITCH_UNIT 256

struct allocation_node {
	struct allocation allocation;
	uint64_t reach;
	uint32_t left, right, priority; /* `left` also chains the free nodes */
};

static uint32_t measured(struct allocation_node *nodes, uint32_t number)
{
	struct allocation_node *node = &nodes[number];

	node->reach = max_size(node->allocation.addresses.to,
			       max_size(nodes[node->left].reach, nodes[node->right].reach));
	return number;
}

/* Into the nodes that start below `address`, and the rest. */
static void split(struct allocation_node *nodes, uint32_t tree, uint64_t address, uint32_t *low_ret,
		  uint32_t *high_ret)
{
	struct allocation_node *node = &nodes[tree];

	if (!tree) {
		*low_ret = *high_ret = 0;
	} else if (node->allocation.addresses.from < address) {
		split(nodes, node->right, address, &node->right, high_ret);
		*low_ret = measured(nodes, tree);
	} else {
		split(nodes, node->left, address, low_ret, &node->left);
		*high_ret = measured(nodes, tree);
	}
}

static uint32_t joined(struct allocation_node *nodes, uint32_t low, uint32_t high)
{
	if (!low || !high)
		return low | high;
	if (nodes[low].priority > nodes[high].priority) {
		nodes[low].right = joined(nodes, nodes[low].right, high);
		return measured(nodes, low);
	}
	nodes[high].left = joined(nodes, low, nodes[high].left);
	return measured(nodes, high);
}

static uint32_t find_in(const struct allocation_node *nodes, uint32_t tree, uint64_t address)
{
	while (nodes[tree].reach > address) {
		const struct allocation_node *node = &nodes[tree];

		if (node->allocation.addresses.from <= address) {
			uint32_t later = find_in(nodes, node->right, address);

			if (later || address < node->allocation.addresses.to)
				return later ? later : tree;
		}
		tree = node->left;
	}
	return 0;
}

static struct allocation *find(const struct address_space *space, uint64_t address)
{
	uint32_t node = space->root && address >= LOWEST_ADDRESS
				? find_in(space->nodes.at, space->root, address)
				: 0;

	return node ? &space->nodes.at[node].allocation : NULL;
}

const struct allocation *address_space_find(const struct address_space *space, uint64_t address)
{
	return find(space, address);
}

/* Puts `node`, which may be 0, in the place of what starts at `address`. Returns the event that
 * made that, or NO_EVENT. */
static uint64_t replace(struct address_space *space, uint64_t address, uint32_t node)
{
	struct allocation_node *nodes = space->nodes.at;
	uint32_t low, old, high;

	split(nodes, space->root, address, &low, &high);
	split(nodes, high, address + 1, &old, &high);
	space->root = joined(nodes, joined(nodes, low, node), high);
	if (!old)
		return NO_EVENT;
	nodes[old].left = space->first_free;
	space->first_free = old;
	return nodes[old].allocation.made_by;
}

static bool add(struct address_space *space, uint64_t event, struct memory_change *change,
		struct error *err)
{
	uint32_t node = space->first_free;

	if (node) {
		space->first_free = space->nodes.at[node].left;
	} else {
		if (space->nodes.len == UINT32_MAX)
			return fail_memory(err);
		if ((!space->nodes.len &&
		     !vec_push(&space->nodes, err, (struct allocation_node){ 0 })) ||
		    !vec_push(&space->nodes, err, (struct allocation_node){ 0 }))
			return false;
		node = (uint32_t)space->nodes.len - 1;
	}
	space->noise = space->noise * 6364136223846793005U + 1442695040888963407U;
	space->nodes.at[node] = (struct allocation_node){
		.allocation = { .addresses = change->made, .made_by = event, .changed_by = event },
		.reach = change->made.to,
		.priority = (uint32_t)(space->noise >> 32)
	};
	change->ended = replace(space, change->made.from, node);
	return true;
}

static bool note_variable(struct address_space *space, const struct record *record,
			  struct error *err)
{
	uint64_t host, size;
	size_t number;

	record_number(record, FIELD_SYMBOL, &host);
	record_number(record, FIELD_LENGTH, &size);
	if (!table_add(&space->variables, SPAN_OF_OBJECT(host), &number, err) ||
	    (number == space->variable_sizes.len && !vec_push(&space->variable_sizes, err, 0)))
		return false;
	space->variable_sizes.at[number] = size;
	return true;
}

/* Of the memory that the record hands out at `address`. A second address for pinned memory or for a
 * variable is mostly the first again, and then nothing is new. */
static uint64_t size_made(const struct address_space *space, const struct record *record,
			  uint64_t address)
{
	uint64_t size, rows, other;

	if (record_number(record, FIELD_LENGTH, &size))
		return record->effect == EFFECT_REGISTER ? max_size(size, 1) : size;
	if (record_number(record, FIELD_WIDTH, &size) && record_number(record, FIELD_HEIGHT, &rows))
		return align_up(size, PITCH_UNIT) * rows;
	if (find(space, address))
		return 0;
	if (record_number(record, FIELD_SYMBOL, &other)) {
		size_t number = table_find(&space->variables, SPAN_OF_OBJECT(other));

		return number == NOT_IN_TABLE ? 1 : max_size(space->variable_sizes.at[number], 1);
	}
	record_number(record, FIELD_POINTER, &other);

	const struct allocation *pinned = find(space, other);
	return pinned ? pinned->addresses.to - other : 0;
}

static bool may_hand_out(const struct record *record)
{
	if (record->effect == EFFECT_REGISTER)
		return true;
	return (record->effect == EFFECT_ALLOCATE || record->effect == EFFECT_MAP ||
		record->effect == EFFECT_GRAPH_BUILD) &&
	       record->bytes.len >= RECORD_HEADER_SIZE + sizeof(uint32_t) &&
	       !record_failed(record->bytes);
}

bool address_space_apply(struct address_space *space, const struct record *record,
			 struct memory_change *change_ret, struct error *err)
{
	uint64_t event = record_sequence(record->bytes), address;
	struct allocation *mapped;

	*change_ret = (struct memory_change){ .ended = NO_EVENT };
	if (record->call == register_variable_call && !note_variable(space, record, err))
		return false;
	if (record->effect == EFFECT_FREE && space->root &&
	    record_number(record, FIELD_FREES, &address) && address < ADDRESS_SPACE)
		change_ret->ended = replace(space, address, 0);
	if (!may_hand_out(record))
		return true;
	if (!record_number(record, FIELD_NEW_POINTER, &address)) {
		if (record->effect == EFFECT_MAP &&
		    record_number(record, FIELD_POINTER, &address) &&
		    (mapped = find(space, address)))
			mapped->changed_by = event;
		return true;
	}

	uint64_t size = size_made(space, record, address);
	if (!size || address < LOWEST_ADDRESS || address >= ADDRESS_SPACE ||
	    size > ADDRESS_SPACE - address)
		return true;
	change_ret->made = (struct range){ address, address + size };
	return add(space, event, change_ret, err);
}

void address_space_free(struct address_space *space)
{
	free(space->nodes.at);
	table_free(&space->variables);
	free(space->variable_sizes.at);
}
