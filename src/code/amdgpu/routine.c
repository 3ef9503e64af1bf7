/* Only a branch and s_getpc_b64 can name a place in the image. A jump to a register goes to an
 * address that one of those made, or that a relocation put into data, and so adds none of its own,
 * unless it calculates with it. */
#include "code/amdgpu/routine.h"

#include "code/amdgpu/moves.h"

/* In instructions: from s_getpc_b64 to its addition, and from there to a jump. */
#define ADDITION_REACH 16
#define JUMP_REACH 32
/* The search for uses gives up after this many steps for each instruction. Looking at an access to
 * memory takes several. */
#define STEPS_EACH 256
#define STEPS_OF_ACCESS 16

enum { S_ADD_U32, S_SUB_U32, S_ADD_I32, S_SUB_I32, S_ADD_U64 = 0x53, S_SUB_U64 };
enum { S_CMP_GE_I32 = 3, BRANCH_IF_SET = 5, BRANCH_IF_SET_GFX11 = 34 };

/* An instruction that adds a constant to what s_getpc_b64 gave. No code object is so large that
 * the upper half of the constant is more than a sign. */
struct addition {
	size_t get_pc;
	size_t number; /* 0 if there is none */
	size_t twin;   /* on a path that is never taken; may be 0 */
	int32_t distance;
	struct range literal;
};

struct reader {
	struct routine_code code;
	struct routine *routine;
	const struct instruction *all;
	size_t count;
	bool holds_place[SCALAR_REGISTERS]; /* somewhere, s_getpc_b64 or a call writes it */
	VEC(size_t) additions;              /* those that are understood */
	VEC(struct addition) addresses;     /* what s_getpc_b64 is used for, other than jumps */
	VEC(size_t) paths;
	uint32_t visit;
	size_t steps;
	struct error *err;
};

/* The one register whose value is known, between s_getpc_b64 and the addition. */
struct known_value {
	unsigned reg;
	uint32_t value;
	struct range literal;
};

static bool decode_all(struct routine_code code, struct routine *routine, struct error *err)
{
	size_t end = without_padding(code.bytes);
	struct instruction i = { .flow = FLOW_ON };

	for (size_t at = 0; at < end && !routine->is_obscure; at += i.len) {
		routine->is_obscure = !instruction_at(code.generation, code.bytes, at, &i) ||
				      i.flow == FLOW_OBSCURE;
		if (!vec_push(&routine->instructions, err, i))
			return false;
	}

	bool may_not_return = i.flow == FLOW_TRAP || i.flow == FLOW_CALL_REGISTER;
	routine->runs_on = flow_goes_on(i.flow) && !(code.is_sized && may_not_return);
	return true;
}

static int64_t target_of(const struct instruction *i)
{
	return (int64_t)(i->at + i->len) + i->distance;
}

static bool is_inside(const struct reader *r, int64_t place)
{
	return place >= 0 && (size_t)place < r->code.bytes.len;
}

static int by_place(const void *a, const void *b)
{
	return order_of(((const struct instruction *)a)->at, ((const struct instruction *)b)->at);
}

/* The number of the instruction that starts there, or of the first behind it. */
static size_t number_at(const struct reader *r, int64_t place)
{
	return first_from(&(struct instruction){ .at = (size_t)place }, r->all, r->count,
			  sizeof *r->all, by_place);
}

/* A jump into the middle of an instruction shows that the code was split wrongly. One into the
 * padding goes on behind it. */
static bool add_jump(struct reader *r, int64_t to, struct range distance)
{
	struct code_reference jump = { .to = to, .distance = distance, .is_jump = true };

	if (!is_inside(r, to))
		return vec_push(&r->routine->references, r->err, jump);

	size_t number = number_at(r, to);
	const struct instruction *last = &r->all[r->count - 1];
	if (number == r->count && (size_t)to >= last->at + last->len)
		r->routine->runs_on |= !r->code.is_sized;
	else if (number == r->count || r->all[number].at != (size_t)to)
		r->routine->is_obscure = true;
	else
		r->routine->instructions.at[number].is_target = true;
	return true;
}

static bool value_of(const struct instruction *i, unsigned source, struct known_value *known,
		     uint32_t *value_ret)
{
	*value_ret = known->value;
	if (source == LITERAL || source == LITERAL_64) {
		*value_ret = i->second;
		known->literal = (struct range){ i->at + INSTRUCTION_WORD, i->at + i->len };
	} else if (source >= INLINE_CONSTANT(0) && source <= INLINE_CONSTANT(64)) {
		*value_ret = source - INLINE_CONSTANT(0);
	} else {
		return source == known->reg;
	}
	return true;
}

static bool is_addition(const struct instruction *i)
{
	return i->encoding == ENCODING_SOP2 &&
	       (i->opcode == S_ADD_U32 || i->opcode == S_ADD_I32 || i->opcode == S_ADD_U64);
}

static bool is_subtraction(const struct instruction *i)
{
	return i->encoding == ENCODING_SOP2 &&
	       (i->opcode == S_SUB_U32 || i->opcode == S_SUB_I32 || i->opcode == S_SUB_U64);
}

/* Tensile first adds up the distance in a register, and for a jump back takes its magnitude. */
static void learn_value(enum generation generation, const struct instruction *i,
			struct known_value *known)
{
	static const uint8_t absolute[] = { [GFX9] = 0x30, [GFX10] = 0x34, [GFX11] = 0x15 };
	uint32_t first, second;

	if (is_addition(i) && value_of(i, SCALAR_SOURCE(i->word), known, &first) &&
	    value_of(i, bit_field(i->word, 8, 8), known, &second)) {
		known->reg = SCALAR_TARGET(i->word);
		known->value = first + second;
	} else if (i->encoding == ENCODING_SOP1 &&
		   i->opcode == absolute[min_size(generation, GFX11)] &&
		   SCALAR_SOURCE(i->word) == known->reg) {
		known->reg = SCALAR_TARGET(i->word);
		known->value = known->value >> 31 ? -known->value : known->value;
	} else if (writes_scalar(generation, i, known->reg)) {
		known->reg = REGISTER_COUNT;
	}
}

/* Whether instruction `n` branches if the known value is not negative. Tensile then adds the value
 * on one path, and subtracts its magnitude on the other. */
static bool branches_by_sign(const struct reader *r, size_t n, struct known_value known)
{
	const struct instruction *branch = &r->all[n], *test = branch - 1;

	return branch->encoding == ENCODING_SOPP &&
	       branch->opcode ==
		       (r->code.generation >= GFX11 ? BRANCH_IF_SET_GFX11 : BRANCH_IF_SET) &&
	       branch->distance > 0 && test->encoding == ENCODING_SOPC &&
	       test->opcode == S_CMP_GE_I32 && SCALAR_SOURCE(test->word) == known.reg &&
	       bit_field(test->word, 8, 8) == INLINE_CONSTANT(0);
}

static struct addition find_addition(const struct reader *r, size_t get_pc, size_t from,
				     struct known_value known)
{
	unsigned reg = SCALAR_TARGET(r->all[get_pc].word);
	uint32_t value;

	for (size_t n = from; n < min_size(r->count, get_pc + ADDITION_REACH); n++) {
		const struct instruction *i = &r->all[n];
		unsigned first = SCALAR_SOURCE(i->word), second = bit_field(i->word, 8, 8);
		bool adds = is_addition(i) && (first == reg || second == reg);

		if ((adds || (is_subtraction(i) && first == reg)) &&
		    value_of(i, first == reg ? second : first, &known, &value))
			return (struct addition){ .number = n,
						  .distance = (int32_t)(adds ? value : -value),
						  .literal = known.literal };
		if (branches_by_sign(r, n, known)) {
			struct addition paths[] = {
				find_addition(r, get_pc, number_at(r, target_of(i)), known),
				find_addition(r, get_pc, n + 1, known)
			};
			bool is_negative = known.value >> 31;

			paths[is_negative].twin = paths[!is_negative].number;
			return paths[is_negative];
		}
		if (i->flow || writes_scalar(r->code.generation, i, reg) ||
		    use_of_pair(r->code.generation, r->code.bytes, r->all, n, reg))
			break;
		learn_value(r->code.generation, i, &known);
	}
	return (struct addition){ 0 };
}

/* Follows every path from the instruction that writes an address until that is overwritten. */
static bool find_uses(struct reader *r, size_t writer, uint8_t *uses_ret)
{
	unsigned reg = SCALAR_TARGET(r->all[writer].word), uses = 0;

	r->visit++;
	r->paths.len = 0;
	for (size_t n = writer + 1;; n++) {
		while (n >= r->count || r->routine->visits.at[n] == r->visit) {
			if (!r->paths.len) {
				*uses_ret = (uint8_t)uses;
				return true;
			}
			n = r->paths.at[--r->paths.len];
		}

		const struct instruction *i = &r->all[n];
		r->routine->visits.at[n] = r->visit;
		uses |= use_of_pair(r->code.generation, r->code.bytes, r->all, n, reg);
		r->steps += i->encoding == ENCODING_FLAT ? STEPS_OF_ACCESS : 1;
		if (r->steps > STEPS_EACH * r->count) {
			*uses_ret = ADDRESS_COPIED | ADDRESS_INDEXED | ADDRESS_LESSENED;
			return true;
		}
		if (flow_has_distance(i->flow) && is_inside(r, target_of(i)) &&
		    !vec_push(&r->paths, r->err, number_at(r, target_of(i))))
			return false;
		if (!flow_goes_on(i->flow) || writes_scalar(r->code.generation, i, reg))
			n = r->count;
	}
}

/* Whether the code jumps to the register before anything else happens to it. */
static bool is_jumped_to(const struct reader *r, size_t addition)
{
	unsigned reg = SCALAR_TARGET(r->all[addition].word);

	for (size_t n = addition + 1; n < min_size(r->count, addition + JUMP_REACH); n++) {
		const struct instruction *i = &r->all[n];

		if (i->flow || writes_scalar(r->code.generation, i, reg) ||
		    use_of_pair(r->code.generation, r->code.bytes, r->all, n, reg))
			return i->flow == FLOW_JUMP_TO_REGISTER && SCALAR_SOURCE(i->word) == reg;
	}
	return false;
}

static int64_t sum_of(const struct reader *r, struct addition addition)
{
	const struct instruction *get_pc = &r->all[addition.get_pc];

	return (int64_t)(get_pc->at + get_pc->len) + addition.distance;
}

/* Adds the jump if the sum is jumped to, and else leaves it for add_address. */
static bool add_computed(struct reader *r, size_t get_pc)
{
	struct addition addition =
		find_addition(r, get_pc, get_pc + 1, (struct known_value){ .reg = REGISTER_COUNT });

	addition.get_pc = get_pc;
	if (addition.number) {
		r->holds_place[SCALAR_TARGET(r->all[addition.number].word)] = true;
		if (!vec_push(&r->additions, r->err, addition.number) ||
		    !vec_push(&r->additions, r->err, addition.twin))
			return false;
		if (is_jumped_to(r, addition.number))
			return add_jump(r, sum_of(r, addition), addition.literal);
	}
	return vec_push(&r->addresses, r->err, addition);
}

static bool add_address(struct reader *r, struct addition addition)
{
	struct code_reference address = { .to = sum_of(r, addition), .distance = addition.literal };

	/* With nothing added, it may still serve to prefetch instructions, which is no use. */
	if (!addition.number) {
		bool ok = find_uses(r, addition.get_pc, &address.uses);

		r->routine->is_obscure |= address.uses != 0;
		return ok;
	}
	/* Where it points at the code itself, its uses would tell nothing. */
	if (is_inside(r, address.to))
		address.uses = ADDRESS_INDEXED;
	else if (!find_uses(r, addition.number, &address.uses))
		return false;
	/* An address is taken for a reason, even where that is not seen. */
	if (!address.uses)
		address.uses = ADDRESS_COPIED;
	return vec_push(&r->routine->references, r->err, address);
}

/* The jumps come first, since what an address is used for depends on where paths meet. */
static bool add_references(struct reader *r)
{
	for (size_t n = 0; n < r->count && !r->routine->is_obscure; n++) {
		const struct instruction *i = &r->all[n];
		size_t from = i->at + (i->encoding == ENCODING_SOP1 ? INSTRUCTION_WORD : 0);
		size_t to = i->encoding == ENCODING_SOP1 ? i->at + i->len : from + sizeof(int16_t);

		if (i->flow == FLOW_CALL || i->flow == FLOW_CALL_REGISTER)
			r->holds_place[SCALAR_TARGET(i->word)] = true;
		if (flow_has_distance(i->flow) &&
		    !add_jump(r, target_of(i), (struct range){ from, to }))
			return false;
		if (i->flow == FLOW_GET_PC && !add_computed(r, n))
			return false;
	}
	vec_each(address, &r->addresses)
		if (!r->routine->is_obscure && !add_address(r, *address))
			return false;
	return true;
}

static int by_number(const void *a, const void *b)
{
	return order_of(*(const size_t *)a, *(const size_t *)b);
}

/* A function may go to any address that it is given or loads: its caller's, or another function's.
 * A kernel may call one, but has no reason to jump to one. */
static bool jump_is_understood(const struct reader *r, size_t jump)
{
	unsigned reg = SCALAR_SOURCE(r->all[jump].word);
	bool may_go_anywhere = !r->code.is_kernel || r->all[jump].flow == FLOW_CALL_REGISTER;

	for (size_t n = jump; n-- > jump - min_size(jump, JUMP_REACH);) {
		const struct instruction *i = &r->all[n];
		size_t known = vec_first_from(&r->additions, &n, by_number);

		if (!flow_goes_on(i->flow))
			break;
		if (!writes_scalar(r->code.generation, i, reg))
			continue;
		if (n && known < r->additions.len && r->additions.at[known] == n)
			return true;
		return may_go_anywhere && !is_addition(i) && !is_subtraction(i);
	}
	return may_go_anywhere || (reg < SCALAR_REGISTERS && r->holds_place[reg]);
}

bool routine_read(struct routine_code code, struct routine *routine, struct error *err)
{
	struct reader r = { .code = code, .routine = routine, .err = err };

	routine->instructions.len = routine->references.len = 0;
	routine->is_obscure = false;
	if (!decode_all(code, routine, err) ||
	    !vec_reserve(&routine->visits, routine->instructions.len + 1, err))
		return false;
	r.all = routine->instructions.at;
	r.count = routine->instructions.len;
	memset(routine->visits.at, 0, r.count * sizeof *routine->visits.at);

	bool ok = add_references(&r);
	vec_sort(&r.additions, by_number);
	for (size_t n = 0; ok && n < r.count && !routine->is_obscure; n++)
		if (r.all[n].flow == FLOW_JUMP_TO_REGISTER || r.all[n].flow == FLOW_CALL_REGISTER)
			routine->is_obscure = !jump_is_understood(&r, n);
	free(r.additions.at);
	free(r.addresses.at);
	free(r.paths.at);
	return ok;
}

void routine_free(struct routine *routine)
{
	free(routine->instructions.at);
	free(routine->references.at);
	free(routine->visits.at);
}
