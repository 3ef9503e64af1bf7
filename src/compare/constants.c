/* Coverage tables and constant arrays are judged by what they decode to. */
#include "base/crypto.h"
#include "code/code.h"
#include "code/constant.h"
#include "code/coverage.h"
#include "code/paths.h"
#include "compare/rules.h"

static bool note_rehash(struct referee *r, struct pair p, struct rehashes *rehashes)
{
	struct rehash rehash;

	return !rehashes ||
	       (md5_prefix(p.old, &rehash.from, r->err) && md5_prefix(p.new, &rehash.to, r->err) &&
		vec_push(rehashes, r->err, rehash));
}

static bool compare_names(struct referee *r, struct pair plain, enum coverage_table type,
			  struct rehashes *rehashes)
{
	for (struct cursor c = { plain.old }; c.rest.len;) {
		bool first = c.rest.len == plain.old.len;
		struct pair name = pair_at(plain, coverage_next_name(&c, type));
		struct pair folder = pair_at(name, span_from(name.old, path_root(name.old)));

		if (type == COVERAGE_NAMES && !pair_equal(name) && !note_rehash(r, name, rehashes))
			return false;
		if (type == COVERAGE_FILES && first && may_remove(r, KIND_SOURCE_PATH) &&
		    is_masked(folder.new))
			excuse(folder);
		if (!excuse_text(r, name, TEXT_FILE_NAME, KIND_SOURCE_PATH))
			return false;
	}
	return settle(r, plain, "a coverage table");
}

bool compare_name_table(struct referee *r, struct pair p, const struct name_table *old,
			struct rehashes *rehashes)
{
	struct buf old_plain = { 0 }, new_plain = { 0 };
	struct pair content = pair_at(p, old->content);
	struct name_table new = *old;

	new.content = content.new;

	bool ok = pair_equal(p) ||
		  ((old->type == COVERAGE_NAMES || note_rehash(r, p, rehashes)) &&
		   coverage_unpack(&r->work.codec, old, &r->rules->limits, &old_plain, r->err) &&
		   coverage_unpack(&r->work.codec, &new, &r->rules->limits, &new_plain, r->err) &&
		   (old_plain.len == new_plain.len ||
		    fail(r->err, ST_CORRUPT, "a coverage table changed length")) &&
		   (!span_equal(buf_span(&old_plain), buf_span(&new_plain)) ||
		    settle(r, p, "a coverage table")) &&
		   compare_names(r, (struct pair){ buf_span(&old_plain), buf_span(&new_plain) },
				 old->type, rehashes));
	if (ok)
		excuse(content);
	buf_free(&old_plain);
	buf_free(&new_plain);
	return ok;
}

bool compare_constant(struct referee *r, struct pair p)
{
	struct name_table table;

	if (constant_is_command_line(p.old))
		excuse_zeros(r, p, KIND_COMMAND_LINE);
	else if (code_is_likely(p.old))
		return compare_code(r, p);
	else if (coverage_is_table(p.old, &table))
		return compare_name_table(r, p, &table, NULL);
	return excuse_text(r, p, TEXT_DATA, KIND_SOURCE_PATH);
}
