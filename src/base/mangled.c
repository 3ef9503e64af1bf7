/* One function for each production of the ABI's grammar. Each consumes its text and builds nothing,
 * so a substitution is only stepped over. */
#include "base/mangled.h"

#include "base/text.h"

#define DEPTH_MAX 400
#define EXPANDED_MOST ((uint64_t)1 << 24)
#define DIGITS "0123456789"
#define SEQUENCE_DIGITS DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

struct name_parser {
	struct span name;
	size_t at;
	unsigned depth;
	struct ranges *identifiers; /* has room for all; may be NULL */
	bool only_qualified;        /* identifiers within an aside are left out */
	unsigned asides; /* the open productions that are no part of the qualified name */

	/* A bound on the name's length with its substitutions written out; see mangled_is_tame. */
	uint64_t added, longest_part;
	bool has_costly_pack;
};

typedef bool production(struct name_parser *p);
static production encoding, name, nested_part, type, expression, template_argument,
	parameter_declaration;

static unsigned peek(const struct name_parser *p, size_t ahead)
{
	return span_holds(p->name, p->at + ahead, 1) ? p->name.data[p->at + ahead] : 0;
}

static bool next_is(const struct name_parser *p, const char *text)
{
	return span_starts(span_from(p->name, p->at), text);
}

static bool take(struct name_parser *p, const char *text)
{
	if (!next_is(p, text))
		return false;
	p->at += strlen(text);
	return true;
}

static bool take_one_of(struct name_parser *p, const char *set)
{
	if (!is_one_of(peek(p, 0), set))
		return false;
	p->at++;
	return true;
}

/* Two letters, the second from a set. */
static bool take_code(struct name_parser *p, char first, const char *seconds)
{
	if (peek(p, 0) != (unsigned)first || !is_one_of(peek(p, 1), seconds))
		return false;
	p->at += 2;
	return true;
}

/* Any number of bytes from `set`, then `end`. */
static bool take_run(struct name_parser *p, const char *set, const char *end)
{
	while (take_one_of(p, set))
		continue;
	return take(p, end);
}

static uint64_t expanded_at(const struct name_parser *p)
{
	return p->at + p->added;
}

/* A later substitution may stand for all from `start` to here. */
static void note_part(struct name_parser *p, uint64_t start)
{
	p->longest_part =
		min_size(max_size(p->longest_part, expanded_at(p) - start), EXPANDED_MOST);
}

/* Every cycle in the grammar passes through here. */
static bool descend(struct name_parser *p, production *part)
{
	bool is_aside = part != encoding && part != name && part != nested_part;
	uint64_t start = expanded_at(p);

	if (p->depth == DEPTH_MAX)
		return false;
	p->depth++;
	p->asides += is_aside;

	bool ok = part(p);
	p->depth--;
	p->asides -= is_aside;
	note_part(p, start);
	return ok;
}

static bool pack_expansion(struct name_parser *p, production *pattern)
{
	uint64_t added = p->added;
	bool ok = descend(p, pattern);

	p->has_costly_pack |= p->added != added;
	return ok;
}

static bool twice(struct name_parser *p, production *part)
{
	if (!descend(p, part))
		return false;
	return descend(p, part);
}

static bool list_until(struct name_parser *p, production *item, const char *end)
{
	while (!take(p, end))
		if (!descend(p, item))
			return false;
	return true;
}

static bool counted_text(struct name_parser *p, struct range *text_ret)
{
	size_t len = 0;

	if (peek(p, 0) == '0')
		return false;
	while (is_digit(peek(p, 0)) && len <= p->name.len)
		len = 10 * len + (p->name.data[p->at++] - '0');
	if (!len || !span_holds(p->name, p->at, len))
		return false;
	*text_ret = (struct range){ .from = p->at, .to = p->at + len };
	p->at += len;
	return true;
}

static bool identifier(struct name_parser *p)
{
	struct range text;

	if (!counted_text(p, &text))
		return false;
	if (p->identifiers && !(p->only_qualified && p->asides))
		p->identifiers->at[p->identifiers->len++] = text;
	return true;
}

static bool optional_arguments(struct name_parser *p)
{
	return take(p, "I") ? list_until(p, template_argument, "E") : true;
}

/* A word of the compiler's, such as the type __bf16 or the address space AS1. */
static bool vendor_word(struct name_parser *p)
{
	struct range text;

	return counted_text(p, &text) && optional_arguments(p);
}

static bool simple_id(struct name_parser *p)
{
	return identifier(p) && optional_arguments(p);
}

static bool substitution(struct name_parser *p)
{
	if (take_code(p, 'S', "tabsiod"))
		return true;
	p->added += p->longest_part;
	return take(p, "S") && take_run(p, SEQUENCE_DIGITS, "_");
}

/* Each of `count` numbers may be negative or absent, and ends in an underscore. */
static bool numbers(struct name_parser *p, unsigned count)
{
	while (count && take_run(p, DIGITS "n", "_"))
		count--;
	return !count;
}

static bool template_parameter(struct name_parser *p)
{
	/* It may stand for an argument that holds that pack. */
	p->added += p->has_costly_pack ? p->longest_part : 0;
	if (take(p, "TL"))
		return numbers(p, 2);
	return take(p, "T") && take_run(p, DIGITS, "_");
}

static bool operator_name(struct name_parser *p)
{
	if (take(p, "cv"))
		return descend(p, type);
	if (take(p, "li"))
		return identifier(p);
	if (take_code(p, 'v', DIGITS))
		return vendor_word(p);
	if (!is_one_of(peek(p, 0), "acdegilmnopqrs") || !is_letter(peek(p, 1)))
		return false;
	p->at += 2;
	return true;
}

static bool is_parameter_declaration(const struct name_parser *p)
{
	return peek(p, 0) == 'T' && is_one_of(peek(p, 1), "yknpt");
}

/* Parameter lists of functions and lambdas also hold declarations and constraints. */
static bool signature_item(struct name_parser *p)
{
	if (take(p, "Q"))
		return expression(p);
	return is_parameter_declaration(p) ? parameter_declaration(p) : type(p);
}

static bool parameter_declaration(struct name_parser *p)
{
	if (take(p, "Tk"))
		return descend(p, name);
	if (take(p, "Tn"))
		return descend(p, type);
	if (take(p, "Tt"))
		return list_until(p, signature_item, "E");
	if (take(p, "Tp"))
		return descend(p, parameter_declaration);
	return take(p, "Ty");
}

static bool untagged_name(struct name_parser *p)
{
	if (is_digit(peek(p, 0)))
		return identifier(p);
	if (take_code(p, 'U', "tb"))
		return take_run(p, DIGITS, "_");
	if (take(p, "Ul"))
		return list_until(p, signature_item, "E") && take_run(p, DIGITS, "_");
	if (take(p, "DC"))
		return list_until(p, identifier, "E");
	if (take(p, "CI"))
		return take_one_of(p, "12345") && descend(p, type);
	if (take_code(p, 'C', "12345") || take_code(p, 'D', "01245"))
		return true;
	return operator_name(p);
}

static bool unqualified_name(struct name_parser *p)
{
	while (take(p, "WP") || take(p, "W")) /* modules */
		if (!identifier(p))
			return false;
	take(p, "F"); /* a friend */
	take(p, "L"); /* internal linkage */
	if (!untagged_name(p))
		return false;
	while (take(p, "B"))
		if (!descend(p, identifier))
			return false;
	return true;
}

static bool nested_part(struct name_parser *p)
{
	if (take(p, "M"))
		return true;
	if (take_code(p, 'D', "tT"))
		return expression(p) && take(p, "E");
	switch (peek(p, 0)) {
	case 'I':
		return optional_arguments(p);
	case 'S':
		return substitution(p);
	case 'T':
		return template_parameter(p);
	default:
		return unqualified_name(p);
	}
}

/* What follows the function in a local name. */
static bool local_entity(struct name_parser *p)
{
	if (peek(p, 0) == 'd' && is_one_of(peek(p, 1), DIGITS "_"))
		return take(p, "d") && take_run(p, DIGITS, "_") && descend(p, name);
	if (!take(p, "s") && !descend(p, name))
		return false;
	if (next_is(p, "__") && is_digit(peek(p, 2)))
		return take(p, "__") && take_run(p, DIGITS, "_");
	take_code(p, '_', DIGITS);
	return true;
}

/* After the N. */
static bool nested_name(struct name_parser *p)
{
	for (uint64_t start = expanded_at(p); !take(p, "E"); note_part(p, start))
		if (!descend(p, nested_part))
			return false;
	return true;
}

static bool name(struct name_parser *p)
{
	if (take(p, "N"))
		return take_run(p, "rVKROH", "") && nested_name(p);
	if (take(p, "Z"))
		return descend(p, encoding) && take(p, "E") && local_entity(p);
	if (take(p, "St") || peek(p, 0) != 'S')
		return unqualified_name(p) && optional_arguments(p);
	return substitution(p) && optional_arguments(p);
}

static bool function_part(struct name_parser *p)
{
	if (is_one_of(peek(p, 0), "RO") && peek(p, 1) == 'E')
		return take_one_of(p, "RO");
	return take(p, "Y") ? true : type(p);
}

/* Of an array, a vector or a _BitInt. */
static bool dimension(struct name_parser *p)
{
	if (is_one_of(peek(p, 0), DIGITS "_"))
		return take_run(p, DIGITS, "_");
	return descend(p, expression) && take(p, "_");
}

static bool type_after_d(struct name_parser *p)
{
	if (take_one_of(p, "defhisuacn"))
		return true;
	if (take(p, "F"))
		return take_run(p, DIGITS, "") && take_one_of(p, "_xb");
	if (take_one_of(p, "BU"))
		return dimension(p);
	if (take(p, "p"))
		return pack_expansion(p, type);
	if (take_one_of(p, "ox"))
		return descend(p, type);
	if (take_one_of(p, "tT"))
		return descend(p, expression) && take(p, "E");
	if (take_one_of(p, "kK"))
		return descend(p, name);
	if (take(p, "O"))
		return descend(p, expression) && take(p, "E") && descend(p, type);
	if (take(p, "w"))
		return list_until(p, type, "E") && descend(p, type);
	if (take(p, "v_"))
		return dimension(p) && descend(p, type);
	return take(p, "v") && dimension(p) && descend(p, type);
}

static bool type(struct name_parser *p)
{
	take_run(p, "rVKPROCG", "");
	if (take_one_of(p, "vwbcahstijlmxynofdegz"))
		return true;
	if (take(p, "u"))
		return vendor_word(p);
	if (peek(p, 0) == 'U' && is_digit(peek(p, 1)))
		return take(p, "U") && vendor_word(p) && descend(p, type);
	if (take(p, "F"))
		return list_until(p, function_part, "E");
	if (take(p, "A"))
		return dimension(p) && descend(p, type);
	if (take(p, "M"))
		return twice(p, type);
	if (take(p, "D"))
		return type_after_d(p);
	if (take_code(p, 'T', "sue"))
		return descend(p, name);
	if (peek(p, 0) == 'T')
		return template_parameter(p) && optional_arguments(p);
	return is_one_of(peek(p, 0), DIGITS "NZSULW") ? descend(p, name) : false;
}

/* After the L. */
static bool literal(struct name_parser *p)
{
	if (take(p, "_Z"))
		return descend(p, encoding) && take(p, "E");
	return descend(p, type) && take_run(p, DIGITS "abcdefn_", "E");
}

static bool template_argument(struct name_parser *p)
{
	if (take(p, "X"))
		return expression(p) && take(p, "E");
	if (take_one_of(p, "JI"))
		return list_until(p, template_argument, "E");
	return take(p, "L") ? literal(p) : signature_item(p);
}

static bool base_name(struct name_parser *p)
{
	if (take(p, "dn"))
		return descend(p, type);
	if (is_digit(peek(p, 0)))
		return simple_id(p);
	take(p, "on");
	return operator_name(p) && optional_arguments(p);
}

/* After "sr". */
static bool scoped_name(struct name_parser *p)
{
	if (take(p, "N"))
		return nested_name(p) && base_name(p);
	if (is_digit(peek(p, 0)))
		return list_until(p, simple_id, "E") && base_name(p);
	return descend(p, type) && optional_arguments(p) && base_name(p);
}

static bool requirement(struct name_parser *p)
{
	if (take(p, "T"))
		return type(p);
	if (!take_one_of(p, "XQ") || !expression(p))
		return false;
	take(p, "N");
	return take(p, "R") ? name(p) : true;
}

/* One operand of an expression, by its letter in the table below. */
static bool operand(struct name_parser *p, char shape)
{
	switch (shape) {
	case 'e':
		return descend(p, expression);
	case 'p':
		return pack_expansion(p, expression);
	case 't':
		return descend(p, type);
	case 'i':
		return identifier(p);
	case 'o':
		return operator_name(p);
	case 's':
		return scoped_name(p);
	case 'E':
		return list_until(p, expression, "E");
	case '_':
		return list_until(p, expression, "_");
	case 'A':
		return list_until(p, template_argument, "E");
	case 'P':
		return list_until(p, type, "_");
	case 'R':
		return list_until(p, requirement, "E");
	case 'c': /* of a conversion */
		return take(p, "_") ? operand(p, 'E') : operand(p, 'e');
	case 'n': /* the initializer of a new expression */
		return take(p, "E") ? true : operand(p, 'e');
	default: /* the offsets of a subobject */
		return take_run(p, DIGITS "n_p", "E");
	}
}

static const struct {
	const char *codes, *operands;
} operators[] = {
	{ .codes = "tr", .operands = "" },
	{ .codes = "ps ng ad de co nt sz az te nx tw dl da aw gs pp mm", .operands = "e" },
	{ .codes = "sp sZ", .operands = "p" },
	{ .codes = "pl mi ml dv rm an or eo aS pL mI mL dV rM aN oR eO ls rs lS rS eq ne lt gt le "
		   "ge ss aa oo cm pm ix dt pt ds dx",
	  .operands = "ee" },
	{ .codes = "qu dX", .operands = "eee" },
	{ .codes = "ti st at", .operands = "t" },
	{ .codes = "dc sc cc rc", .operands = "te" },
	{ .codes = "cl cp il pi", .operands = "E" },
	{ .codes = "tl", .operands = "tE" },
	{ .codes = "cv", .operands = "tc" },
	{ .codes = "nw na", .operands = "_tn" },
	{ .codes = "fl fr", .operands = "oe" },
	{ .codes = "fL fR", .operands = "oee" },
	{ .codes = "so mc", .operands = "te#" },
	{ .codes = "sr", .operands = "s" },
	{ .codes = "sP", .operands = "A" },
	{ .codes = "di", .operands = "ie" },
	{ .codes = "rq", .operands = "R" },
	{ .codes = "rQ", .operands = "PR" },
};

static bool operation(struct name_parser *p)
{
	const char code[] = { (char)peek(p, 0), (char)peek(p, 1), 0 };

	if (!is_letter(code[0]) || !is_letter(code[1]))
		return false;
	for (size_t i = 0; i < COUNT_OF(operators); i++) {
		if (!strstr(operators[i].codes, code))
			continue;
		p->at += 2;
		for (const char *shape = operators[i].operands; *shape; shape++)
			if (!operand(p, *shape))
				return false;
		return true;
	}
	return false;
}

static bool expression(struct name_parser *p)
{
	struct range word;

	if (take(p, "L"))
		return literal(p);
	if (peek(p, 0) == 'T')
		return template_parameter(p) && optional_arguments(p);
	if (take(p, "fpT"))
		return true;
	if (take(p, "fp") || (next_is(p, "fL") && is_digit(peek(p, 2))))
		return take_run(p, DIGITS "fLprVK", "_");
	if (take(p, "pp_") || take(p, "mm_"))
		return operand(p, 'e');
	if (take(p, "u"))
		return counted_text(p, &word) && operand(p, 'A');
	if (is_digit(peek(p, 0)) || next_is(p, "on") || next_is(p, "dn"))
		return base_name(p);
	return operation(p);
}

static bool call_offset(struct name_parser *p)
{
	if (take(p, "v"))
		return numbers(p, 2);
	return take(p, "h") && numbers(p, 1);
}

/* Tables, thunks and guards. */
static bool special_name(struct name_parser *p)
{
	if (take_code(p, 'T', "VTIS"))
		return type(p);
	if (take_code(p, 'T', "HW") || take_code(p, 'G', "VI"))
		return name(p);
	if (take(p, "TA"))
		return template_argument(p);
	if (take(p, "TC"))
		return type(p) && numbers(p, 1) && type(p);
	if (take(p, "GR"))
		return name(p) && take_run(p, SEQUENCE_DIGITS "_", "");
	if (take(p, "GTt") || take(p, "GTn") || take(p, "GA"))
		return descend(p, encoding);
	if (take(p, "Tc"))
		return twice(p, call_offset) && descend(p, encoding);
	return take(p, "T") && call_offset(p) && descend(p, encoding);
}

static bool encoding(struct name_parser *p)
{
	if (is_one_of(peek(p, 0), "TG"))
		return special_name(p);
	if (!name(p))
		return false;
	if (take(p, "Ua") && !vendor_word(p)) /* enable_if */
		return false;
	while (p->at < p->name.len && peek(p, 0) != 'E')
		if (!descend(p, signature_item))
			return false;
	return true;
}

static bool whole_name(struct name_parser *p)
{
	return take(p, "_Z") && encoding(p) && p->at == p->name.len;
}

static bool list_identifiers(struct name_parser p, bool *parsed_ret, struct error *err)
{
	p.identifiers->len = 0;
	/* Each takes a digit and a letter at least. */
	if (span_starts(p.name, "_Z") && !vec_reserve(p.identifiers, p.name.len / 2, err))
		return false;
	*parsed_ret = whole_name(&p);
	return true;
}

bool mangled_identifiers(struct span text, struct ranges *identifiers, bool *parsed_ret,
			 struct error *err)
{
	return list_identifiers((struct name_parser){ .name = text, .identifiers = identifiers },
				parsed_ret, err);
}

bool mangled_qualified_name(struct span text, struct ranges *identifiers, struct error *err)
{
	struct name_parser p = { .name = text, .identifiers = identifiers, .only_qualified = true };

	return list_identifiers(p, &(bool){ false }, err);
}

/* Each substitution can double the name. A demangler that prints it can be stopped, but it also
 * searches the pattern of each pack expansion for the pack, and prints nothing meanwhile. */
bool mangled_is_tame(struct span text)
{
	struct name_parser p = { .name = text };

	return whole_name(&p) && (!p.has_costly_pack || expanded_at(&p) < EXPANDED_MOST);
}
