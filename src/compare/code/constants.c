/* Coverage tables, command lines and constant arrays are judged by what they decode to. */
#include "base/crypto.h"
#include "base/text.h"
#include "code/code.h"
#include "compare/code/formats.h"

/* An X or a dot follows this, and then the hex digits. */
#define FLANG_PREFIX "_QQcl"
#define SHORTEST_CHECKSUM 32
/* A debug name's mask ends in a dot and a number of so many characters at most. */
#define NAME_NUMBER_MOST 7

static bool note_rehash(struct checker *c, struct pair p, struct rehashes *rehashes)
{
	struct rehash rehash;

	if (!rehashes)
		return true;
	return md5_prefix(mut_view(p.new), &rehash.from, c->err) &&
	       md5_prefix(p.old, &rehash.to, c->err) && vec_push(rehashes, c->err, rehash);
}

static bool only_differs_by(struct pair p, const char *bytes)
{
	for (size_t at = 0; (at = next_difference(p, at)) < p.old.len; at++)
		if (!is_one_of(p.new.data[at], bytes))
			return false;
	return true;
}

static bool compare_names(struct checker *c, struct pair plain, enum coverage_table type,
			  struct rehashes *rehashes)
{
	for (struct cursor names = { .rest = plain.old }; names.rest.len;) {
		bool is_build_folder = type == COVERAGE_FILES && names.rest.len == plain.old.len;
		struct pair name = pair_at(plain, coverage_next_name(&names, type));

		if (pair_equal(name))
			continue;
		if (type == COVERAGE_NAMES && !note_rehash(c, name, rehashes))
			return false;
		if (is_build_folder && only_differs_by(name, "x"))
			explain(c, name, by_default(KIND_SOURCE_PATH));
		if (!explain_file_name(c, name, by_default(KIND_SOURCE_PATH)))
			return false;
	}
	return require_equal(c, plain, "a coverage table");
}

static bool compare_unpacked(struct checker *c, struct pair stored, struct pair plain,
			     enum coverage_table type, struct rehashes *rehashes)
{
	if (plain.old.len != plain.new.len)
		return require_equal(c, plain, "a coverage table");
	if (pair_equal(plain))
		return require_equal(c, stored, "a coverage table");
	if (type == COVERAGE_FILES && !note_rehash(c, stored, rehashes))
		return false;
	return compare_names(c, plain, type, rehashes);
}

bool compare_name_table(struct checker *c, struct pair p, const struct name_table *old,
			struct rehashes *rehashes)
{
	struct buf old_plain = { 0 }, new_plain = { 0 };
	struct pair content = pair_at(p, old->content);
	struct name_table new = *old;

	if (pair_equal(p))
		return true;
	new.content = mut_view(content.new);

	bool ok = coverage_unpack(&c->codec, old, &c->rules->limits, &old_plain, c->err) &&
		  coverage_unpack(&c->codec, &new, &c->rules->limits, &new_plain, c->err) &&
		  compare_unpacked(c, p, pair_of(&old_plain, &new_plain), old->type, rehashes);
	if (ok)
		restore(content);
	buf_free(&old_plain);
	buf_free(&new_plain);
	return ok;
}

/* Whether HIP passes this switch on when it compiles a module, so that losing it changes the
 * results. */
static bool changes_results(struct span word)
{
	if (word.len == 3 && span_starts(word, "-O"))
		return is_digit(word.data[2]);
	if (span_starts(word, "-ffp-contract="))
		return span_ends(word, "=on") || span_ends(word, "=off") || span_has(word, "=fast");
	for (size_t i = 0; i < word.len; i++)
		if (!is_one_of(word.data[i], "abcdefghijklmnopqrstuvwxyz0123456789-"))
			return false;
	return span_starts(word, "-f") || span_starts(word, "-m");
}

void explain_command_line(struct checker *c, struct pair p, struct removal removal)
{
	/* Release 0.1.0 zeroed it whole. */
	explain_zeros(c, p, removal);
	for (size_t at = 0; at < p.old.len; at++) {
		struct pair word = pair_at(p, span_string(span_from(p.old, at)));

		if (!changes_results(word.old))
			explain_zeros(c, word, removal);
		at += word.old.len;
	}
}

static bool compare_table_constant(struct checker *c, struct pair p, enum coverage_table type)
{
	struct cursor names = { .rest = p.old };
	struct name_table table;
	bool ok = type == COVERAGE_FILES ? coverage_parse_files(p.old, &table, c->err)
					 : coverage_next_table(&names, type, &table, c->err);

	return ok && compare_name_table(c, p, &table, NULL);
}

static bool list_users(struct checker *c, struct module_array array, struct addresses_taken *taken)
{
	struct users_of_array users = { 0 };

	if (c->map && !array_users_of(array, &users, c->err))
		return false;
	vec_each(user, &users)
		if (!vec_push(taken, c->err, (struct address_taken){ .function = user->function }))
			return false;
	return true;
}

bool compare_constant(struct checker *c, struct pair p, enum constant_use use,
		      struct module_array array)
{
	struct addresses_taken taken = { 0 };
	struct text text = { .bytes = p,
			     .form = TEXT_DATA,
			     .removal = by_default(KIND_SOURCE_PATH),
			     .is_loaded = use != CONSTANT_ARGUMENTS,
			     .taken = &taken };

	if (use == CONSTANT_CODE)
		return compare_code(c, p);
	if (use == CONSTANT_COVERAGE_FILES || use == CONSTANT_COVERAGE_NAMES)
		return compare_table_constant(
			c, p, use == CONSTANT_COVERAGE_FILES ? COVERAGE_FILES : COVERAGE_NAMES);
	if (use == CONSTANT_ARGUMENTS)
		explain_command_line(c, p, by_default(KIND_COMMAND_LINE));

	/* The host can read a variable, so its users are not all known. */
	bool ok = (use == CONSTANT_VARIABLE || list_users(c, array, &taken)) &&
		  explain_text(c, &text);
	free(taken.at);
	return ok;
}

static size_t count_trailing(struct span text, uint8_t byte)
{
	size_t len = 0;

	while (len < text.len && text.data[text.len - len - 1] == byte)
		len++;
	return len;
}

/* The digits become zeros, and what stands before them stays. */
static bool is_masked_checksum(struct pair p)
{
	size_t digits = count_trailing(mut_view(p.new), '0');

	return digits >= SHORTEST_CHECKSUM && pair_equal(pair_cut(p, 0, p.old.len - digits));
}

/* As in "xxxx.1f": LLVM would merge the nodes of names that are equal. */
static bool is_masked_name(struct span text)
{
	size_t dot = span_find_byte(text, '.');

	for (size_t at = dot + 1; at < text.len; at++)
		if (!is_alnum(text.data[at]))
			return false;
	return dot + 1 < text.len && text.len - dot - 1 <= NAME_NUMBER_MOST &&
	       is_all_mask(span_cut(text, 0, dot));
}

bool explain_debug_string(struct checker *c, struct pair p, enum kind kind)
{
	if (is_all_mask(mut_view(p.new)) || is_masked_checksum(p) ||
	    is_masked_name(mut_view(p.new)))
		explain(c, p, by_default(kind));
	return explain_string(c, p);
}

static bool explain_hex(struct checker *c, struct pair digits)
{
	struct buf old = { 0 }, new = { 0 };
	bool ok = buf_reset(&old, digits.old.len / 2, c->err) &&
		  buf_reset(&new, digits.old.len / 2, c->err);

	if (ok && hex_decode(digits.old, old.data) && hex_decode(mut_view(digits.new), new.data) &&
	    !pair_equal(pair_of(&old, &new))) {
		ok = explain_string(c, pair_of(&old, &new));
		if (pair_equal(pair_of(&old, &new)))
			restore(digits);
	}
	buf_free(&old);
	buf_free(&new);
	return ok;
}

bool explain_hex_names(struct checker *c, struct pair strings)
{
	struct span prefix = span_of(FLANG_PREFIX);

	for (size_t at = 0;
	     (at += span_find(span_from(strings.old, at), prefix)) < strings.old.len;) {
		size_t from = at = min_size(at + prefix.len + 1, strings.old.len);

		while (at < strings.old.len && hex_value(strings.old.data[at]) >= 0)
			at++;
		if (!explain_hex(c, pair_cut(strings, from, (at - from) & ~(size_t)1)))
			return false;
	}
	return true;
}
