#include "code/bitcode/variables.h"

#include "code/bitcode/bitcode.h"
#include "code/bitcode/ids.h"

#define MODULE_CONSTANTS_DEPTH 2

static bool is_read_only(const struct bitstream *b)
{
	uint64_t linkage = bitstream_operand(b, VARIABLE_LINKAGE);

	return bitstream_operand(b, VARIABLE_FLAGS) & VARIABLE_IS_CONSTANT &&
	       (linkage == LINKAGE_INTERNAL || linkage == LINKAGE_PRIVATE);
}

static bool learn_variable(struct variables *v, const struct bitstream *b, struct error *err)
{
	uint64_t initial = bitstream_operand(b, VARIABLE_VALUE),
		 section = bitstream_operand(b, VARIABLE_SECTION);
	struct module_variable variable = { .name_at = bitstream_operand(b, 0),
					    .name_len = bitstream_operand(b, 1),
					    .value = v->first_value + initial - 1,
					    .is_read_only = is_read_only(b),
					    .use = section && section <= v->sections.len
							   ? v->sections.at[section - 1]
							   : CONSTANT_VARIABLE };

	return !initial || vec_push(&v->pending, err, variable);
}

static bool learn_module_record(struct variables *v, const struct bitstream *b, struct error *err)
{
	if (b->code == MODULE_SECTION_NAME)
		return bitstream_text(b, &v->text, err) &&
		       vec_push(&v->sections, err, constant_use_by_section(buf_span(&v->text)));
	if (b->code == MODULE_VARIABLE && !learn_variable(v, b, err))
		return false;
	return !bitcode_is_global(b) || vec_push(&v->values, err, (struct module_value){ 0 });
}

static bool learn_constant(struct variables *v, const struct bitstream *b, struct error *err)
{
	struct module_value value = { .array_at = bitcode_is_byte_array(b) ? b->record_at : 0 };

	if (b->code == CONSTANT_AGGREGATE && b->ops.len == 2)
		value.second = v->first_value + b->ops.at[1] + 1;
	return b->code == CONSTANT_SET_TYPE || vec_push(&v->values, err, value);
}

static struct module_value value_at(const struct variables *v, size_t index)
{
	return index < v->values.len ? v->values.at[index] : (struct module_value){ 0 };
}

static bool name_variables(struct variables *v, struct span names,
			   struct bitcode_constants *constants, struct error *err)
{
	vec_each(variable, &v->pending) {
		struct module_value value = value_at(v, variable->value);
		struct bitcode_constant constant = { .use = variable->use };

		if (span_holds(names, variable->name_at, variable->name_len))
			constant.variable = span_cut(names, variable->name_at, variable->name_len);
		if (constant.use == CONSTANT_VARIABLE)
			constant.use = constant_use_by_name(constant.variable);
		if (constant.use == CONSTANT_VARIABLE && variable->is_read_only)
			constant.use = CONSTANT_READ_ONLY;
		if (constant.use == CONSTANT_COVERAGE_FILES)
			value = value_at(v, value.second - 1);
		constant.record_at = value.array_at;
		if (constant.record_at && !vec_push(constants, err, constant))
			return false;
	}
	v->pending.len = 0;
	return true;
}

bool variables_learn(struct variables *v, const struct bitstream *b,
		     struct bitcode_constants *constants, struct error *err)
{
	if (b->event == BIT_ENTER && b->block == BLOCK_MODULE) {
		v->first_value = v->values.len;
		v->sections.len = 0;
	}
	if (b->event != BIT_RECORD)
		return true;
	if (b->block == BLOCK_MODULE)
		return learn_module_record(v, b, err);
	if (b->block == BLOCK_CONSTANTS && b->depth == MODULE_CONSTANTS_DEPTH)
		return learn_constant(v, b, err);
	if (b->block == BLOCK_STRING_TABLE && b->blob.data)
		return name_variables(v, b->blob, constants, err);
	return true;
}

void variables_free(struct variables *v)
{
	free(v->values.at);
	free(v->pending.at);
	free(v->sections.at);
	buf_free(&v->text);
}
