/* The layouts of the structures that records hold copies of. A writer copies padding and all of a
 * union, and with them whatever the program's stack held there. */
#include "capture/operand_reader.h"

#define ATTRIBUTE_ID_AT 44 /* in the calls that set one */
#define ATTRIBUTE_VALUE_AT 8
#define ATTRIBUTE_VALUE_SIZE 64

static const struct layout_of_structure {
	size_t stride; /* of an array; else 0 */
	struct range padding[3];
} layouts[STRUCTURE_COUNT] = {
	[STRUCTURE_ARRAY_3D] = { .padding = { { 36, 40 } } },
	/* Some records have room for 8 bytes more than these two have. */
	[STRUCTURE_DRIVER_COPY_2D] = { .padding = { { 20, 24 }, { 76, 80 }, { 128, 136 } } },
	[STRUCTURE_DRIVER_COPY_3D] = { .padding = { { 36, 40 }, { 116, 120 }, { 184, 192 } } },
	[STRUCTURE_COPY_3D] = { .padding = { { 156, 160 } } },
	[STRUCTURE_COPY_BATCH] = { .stride = 112, .padding = { { 4, 8 }, { 44, 48 } } },
	[STRUCTURE_KERNEL_NODE] = { .padding = { { 12, 16 }, { 44, 48 }, { 60, 64 } } },
	[STRUCTURE_MEMSET] = { .padding = { { 12, 16 }, { 36, 40 } } },
	[STRUCTURE_POOL] = { .padding = { { 32, 88 } } },
	[STRUCTURE_ALLOCATION] = { .padding = { { 28, 32 } } },
	[STRUCTURE_OPERATION_NODE] = { .padding = { { 12, 16 }, { 28, 32 } } },
	[STRUCTURE_OPERATIONS] = { .stride = 48 },
};

static uint32_t number_at(const struct operand_reader *r, size_t at)
{
	return le32(r->record->bytes.data + at);
}

static void add_stray_in(struct operand_reader *r, size_t start, size_t from, size_t to)
{
	operand_add_stray(r, (struct range){ start + from, start + to });
}

static void add_unknown(struct operand_reader *r, struct range bytes)
{
	r->found->has_unknown_bytes |= !span_is_zero(span_range(r->record->bytes, bytes));
}

/* A union, of which the id says how much is in use. */
static void read_attribute(struct operand_reader *r, uint32_t id, size_t at)
{
	enum { IGNORED, ACCESS_WINDOW, COOPERATIVE, POLICY, CLUSTER, PRIORITY = 8, MAP, DOMAIN };
	static const uint8_t sizes[] = {
		[ACCESS_WINDOW] = 32, [COOPERATIVE] = 4, [POLICY] = 4, [CLUSTER] = 12,
		[PRIORITY] = 4,       [MAP] = 2,         [DOMAIN] = 4
	};

	if (id != IGNORED && (id >= COUNT_OF(sizes) || !sizes[id])) {
		add_unknown(r, (struct range){ at, at + ATTRIBUTE_VALUE_SIZE });
		return;
	}
	if (id == ACCESS_WINDOW) {
		operand_add_pointer(r, at, FIELD_POINTER);
		add_stray_in(r, at, 20, 24);
	}
	add_stray_in(r, at, sizes[id], ATTRIBUTE_VALUE_SIZE);
}

/* A write or a wait has a type, an address at 8, a value at 16, flags at 24, and an alias at 32
 * that HIP does not use. Any other operation has only a type and flags. */
static void read_operation(struct operand_reader *r, size_t at)
{
	enum { WAIT_32 = 1, WRITE_32, WAIT_64 = 4, WRITE_64 };
	uint32_t type = number_at(r, at);
	bool is_wide = type == WAIT_64 || type == WRITE_64;
	size_t value_end = is_wide ? 24 : 20;

	if (!is_wide && type != WAIT_32 && type != WRITE_32) {
		add_stray_in(r, at, 8, 48);
		return;
	}
	operand_add_pointer(r, at + 8,
			    type == WAIT_32 || type == WAIT_64 ? FIELD_READS : FIELD_WRITES);
	operand_add_argument(r, (struct range){ at + 16, at + value_end });
	add_stray_in(r, at, 4, 8);
	add_stray_in(r, at, value_end, 24);
	add_stray_in(r, at, 28, 48);
}

/* One side of a copy: a type, and at 8 a pointer or an array. */
static void read_side(struct operand_reader *r, size_t at, enum field_type role)
{
	enum { OF_ARRAY = 2 };

	if (number_at(r, at) == OF_ARRAY)
		operand_add_handle(r, at + 8, FIELD_ARRAY);
	else
		operand_add_pointer(r, at + 8, role);
}

static void read_element(struct operand_reader *r, enum structure structure, struct range bytes)
{
	for (size_t i = 0; i < COUNT_OF(layouts->padding); i++) {
		struct range padding = layouts[structure].padding[i];

		if (bytes.from + padding.to <= bytes.to)
			add_stray_in(r, bytes.from, padding.from, padding.to);
	}
	switch (structure) {
	case STRUCTURE_COPY_BATCH:
		read_side(r, bytes.from, FIELD_READS);
		read_side(r, bytes.from + 40, FIELD_WRITES);
		break;
	case STRUCTURE_ATTRIBUTE:
		read_attribute(r, number_at(r, ATTRIBUTE_ID_AT), bytes.from);
		break;
	case STRUCTURE_OPERATIONS:
		read_operation(r, bytes.from);
		break;
	case STRUCTURE_UNKNOWN:
		add_unknown(r, bytes);
		break;
	default:
		break;
	}
}

void structure_read(struct operand_reader *r, enum structure structure, struct range bytes)
{
	size_t stride = layouts[structure].stride;

	if (!stride) {
		read_element(r, structure, bytes);
		return;
	}
	for (; bytes.to - bytes.from >= stride; bytes.from += stride)
		read_element(r, structure, (struct range){ bytes.from, bytes.from + stride });
	add_unknown(r, bytes);
}

bool attributes_read(struct operand_reader *r, struct range bytes)
{
	enum { HEAD = 8, STRIDE = ATTRIBUTE_VALUE_AT + ATTRIBUTE_VALUE_SIZE };
	size_t len = bytes.to - bytes.from;

	if (len < HEAD || len != HEAD + (size_t)STRIDE * number_at(r, bytes.from) ||
	    (number_at(r, bytes.from + 4) != STRIDE &&
	     (len > HEAD || number_at(r, bytes.from + 4))))
		return false;
	for (size_t at = bytes.from + HEAD; at < bytes.to; at += STRIDE) {
		add_stray_in(r, at, 4, ATTRIBUTE_VALUE_AT);
		read_attribute(r, number_at(r, at), at + ATTRIBUTE_VALUE_AT);
	}
	return true;
}
