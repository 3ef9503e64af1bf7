#include "base/activity.h"
#include "code/array_users.h"
#include "code/spirv/spirv.h"

enum { OP_SPEC_CONSTANT_OP = 52, OP_LOAD = 61 };

struct id_facts {
	uint32_t array;   /* that the id points into, or 0 */
	struct span name; /* of a function */
};

struct user_search {
	const struct spirv *module;
	struct id_facts *ids;
	struct id_facts no_id; /* stands in for one past the bound */
	struct array_users *users;
	struct span function;
	struct error *err;
};

static struct id_facts *id_at(struct user_search *s, struct spirv_op op, size_t word)
{
	uint32_t id = spirv_word(op, word);

	s->no_id = (struct id_facts){ 0 };
	return id < s->module->bound ? &s->ids[id] : &s->no_id;
}

/* A literal among the words may be taken for an id. */
static bool add_users(struct user_search *s, struct spirv_op op, size_t first, size_t end)
{
	for (size_t word = first; word < min_size(end, op.count); word++) {
		struct array_user user = { .array = id_at(s, op, word)->array,
					   .function = s->function };

		if (user.array && !vec_push(&s->users->list, s->err, user))
			return false;
	}
	return true;
}

static bool read_declaration(struct user_search *s, struct spirv_op op)
{
	uint32_t array = id_at(s, op, 4)->array;

	switch (op.code) {
	case OP_ENTRY_POINT:
		id_at(s, op, 2)->name = span_string(spirv_tail(op, 3));
		return true;
	case OP_NAME:
		id_at(s, op, 1)->name = span_string(spirv_tail(op, 2));
		return true;
	case OP_DECORATE:
		if (spirv_word(op, 2) == DECORATION_LINKAGE)
			id_at(s, op, 1)->name = span_string(spirv_tail(op, 3));
		return true;
	case OP_VARIABLE:
		id_at(s, op, 2)->array = spirv_word(op, 4);
		return add_users(s, op, 4, op.count);
	case OP_SPEC_CONSTANT_OP:
		id_at(s, op, 2)->array = array;
		return add_users(s, op, 5, op.count);
	case OP_CONSTANT_COMPOSITE:
	case OP_SPEC_CONSTANT_COMPOSITE:
		return add_users(s, op, 3, op.count);
	case OP_CONSTANT_COMPOSITE_CONTINUED:
	case OP_CONSTANT_COMPOSITE_CONTINUED + 1: /* of a specialization constant */
		return add_users(s, op, 1, op.count);
	default:
		return true;
	}
}

static bool read_instruction(struct user_search *s, struct spirv_op op)
{
	switch (op.code) {
	case OP_FUNCTION:
		s->function = id_at(s, op, 2)->name;
		return true;
	case OP_LINE:
		return true;
	case OP_LOAD:
		return add_users(s, op, 3, 4);
	case OP_STORE:
		return add_users(s, op, 1, 3);
	case OP_EXT_INST:
		return spirv_id(s->module, spirv_word(op, 3)).roles & ROLE_DEBUG_SET ||
		       add_users(s, op, 5, op.count);
	default:
		return add_users(s, op, 1, op.count);
	}
}

bool spirv_find_users(struct array_users *users, struct error *err)
{
	const struct spirv *module = users->module;
	struct user_search s = { .module = module, .users = users, .err = err };
	bool ok = (s.ids = alloc_array(module->bound, sizeof *s.ids, err)) != NULL;

	for (size_t at = 0; ok && at < module->words.len;) {
		struct spirv_op op = spirv_op_at(module, at);

		ok = activity_continue(err) &&
		     (at < module->functions_at ? read_declaration : read_instruction)(&s, op);
		at += op.bytes.len;
	}
	free(s.ids);
	return ok;
}
