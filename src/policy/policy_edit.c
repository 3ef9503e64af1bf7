#include "policy/policy_edit.h"

#include "base/json_scan.h"

struct insertion {
	size_t at; /* just after the bracket that opens the list, or else the policy */
	bool in_list;
	bool is_alone; /* nothing else is between those brackets */
};

static bool find_insertion(struct span json, struct insertion *found, struct error *err)
{
	struct json_scan scan;
	bool after_key = false, after_bracket = false, ok;

	json_scan_start(&scan, json);
	while ((ok = json_scan_next(&scan, err)) && scan.token != JSON_END) {
		if (after_bracket)
			found->is_alone = scan.token == JSON_CLOSE;
		after_bracket = scan.token == JSON_OPEN && (after_key || !scan.depth);
		if (after_bracket)
			*found = (struct insertion){ .at = scan.where.to, .in_list = after_key };
		after_key = scan.token == JSON_KEY && scan.depth == 1 &&
			    span_is(buf_span(&scan.text), "accept");
	}
	json_scan_free(&scan);
	return ok;
}

static bool put(struct buf *out, const char *text, struct error *err)
{
	return buf_append(out, span_of(text), err);
}

static bool put_entries(const struct strings *entries, struct insertion where, struct buf *out,
			struct error *err)
{
	bool ok = where.in_list || put(out, "\n  \"accept\": [", err);

	for (size_t i = 0; ok && i < entries->len; i++)
		ok = put(out, i ? ",\n    " : "\n    ", err) && put(out, entries->at[i], err);
	if (where.in_list)
		return ok && put(out, where.is_alone ? "\n  " : ",", err);
	return ok && put(out, where.is_alone ? "\n  ]\n" : "\n  ],", err);
}

bool policy_text_extend(const struct policy_text *text, const struct strings *entries,
			struct buf *out, struct error *err)
{
	struct span written = buf_span(&text->written);
	struct insertion where = { 0 };

	if (!entries->len)
		return buf_append(out, written, err);
	return find_insertion(buf_span(&text->json), &where, err) &&
	       buf_append(out, span_cut(written, 0, where.at), err) &&
	       put_entries(entries, where, out, err) &&
	       buf_append(out, span_from(written, where.at), err);
}
