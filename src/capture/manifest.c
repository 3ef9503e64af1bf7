#include "capture/manifest.h"

#include "base/text.h"

#include <strings.h>

#define FREE_FORM_KEY "unreplayable_apis" /* its keys are the names of calls */

static const struct {
	const char *key;
	enum meaning meaning; /* of its value */
} known_keys[] = {
	{ "pci", MEANING_PCI },
	{ "uuid", MEANING_UUID },
	{ "luid", MEANING_LUID },
	{ "blob_count", MEANING_BLOB_COUNT },
	{ "capture_mode", MEANING_REPLAY_TEXT },
	{ "comgr_version", MEANING_REPLAY_TEXT },
	{ "gcn_arch_name", MEANING_REPLAY_TEXT },
	{ "hip_runtime_version", MEANING_REPLAY_TEXT },
};

static const char *const plain_keys[] = {
	"captured_device_count",
	"clock_rate_khz",
	"complete",
	"compute_capability",
	"compute_mode",
	"device_count",
	"devices",
	"event_count",
	"host_snapshot_chunks",
	"host_snapshots",
	"host_snapshots_unordered",
	"integrated",
	"l2_cache_size",
	"luid_device_node_mask",
	"managed_memory",
	"max_threads_per_block",
	"memory_bus_width",
	"memory_clock_rate_khz",
	"memory_pools_supported",
	"metadata",
	"multi_processor_count",
	"name",
	"ordinal",
	"owner_pid",
	"parent_pid",
	"pid",
	"processes",
	"properties",
	"runtime",
	"schema_version",
	"total_global_mem",
	FREE_FORM_KEY,
	"version",
	"warp_size",
};

struct parser {
	struct manifest *manifest;
	struct json_scan scan;
	enum meaning next_value;
	bool next_is_pid;
	unsigned free_form_depth; /* of the keys inside FREE_FORM_KEY, or 0 */
	size_t object_start;      /* the first token of the index entry being read */
	uint64_t pid;
	struct error *err;
};

static bool add(struct parser *p, enum meaning meaning, struct range where, struct span text)
{
	char *copy = arena_copy(&p->manifest->text, text, p->err);

	return copy && vec_push(&p->manifest->tokens, p->err,
				(struct token){ meaning,
						where,
						{ (uint8_t *)copy, text.len },
						p->scan.cut,
						UINT64_MAX });
}

static bool on_key(struct parser *p)
{
	struct span key = buf_span(&p->scan.text);

	if (p->scan.depth < p->free_form_depth)
		p->free_form_depth = 0;

	bool known = p->scan.cut || p->scan.depth == p->free_form_depth;
	p->next_value = MEANING_TEXT;
	p->next_is_pid = span_is(key, "pid");
	if (span_is(key, FREE_FORM_KEY))
		p->free_form_depth = p->scan.depth + 1;
	for (size_t i = 0; i < COUNT_OF(plain_keys); i++)
		known |= span_is(key, plain_keys[i]);
	for (size_t i = 0; i < COUNT_OF(known_keys); i++) {
		if (key.len == strlen(known_keys[i].key) &&
		    strncasecmp((const char *)key.data, known_keys[i].key, key.len) == 0) {
			p->next_value = known_keys[i].meaning;
			known = true;
		}
	}
	return add(p, known ? MEANING_KEY : MEANING_UNKNOWN_KEY, p->scan.where, key);
}

/* An identifier that someone turned into an array or an object is one value all the same. */
static bool on_nested_identifier(struct parser *p)
{
	struct range where = p->scan.where;
	unsigned depth = p->scan.depth;

	while (p->scan.token != JSON_END && (p->scan.token != JSON_CLOSE || p->scan.depth > depth))
		if (!json_scan_next(&p->scan, p->err))
			return false;
	where.to = p->scan.where.to;
	return add(p, p->next_value, where, span_range(p->scan.source, where));
}

static bool on_word(struct parser *p)
{
	struct span word = span_range(p->scan.source, p->scan.where);
	bool keeps_meaning = p->next_value >= MEANING_BLOB_COUNT;

	if (p->next_is_pid && !parse_decimal(word, &p->pid))
		p->pid = UINT64_MAX;
	return add(p, keeps_meaning ? p->next_value : MEANING_NUMBER, p->scan.where, word);
}

/* The pid of an index entry may come after its count, once `jq -S` has sorted the keys. */
static void on_bracket(struct parser *p)
{
	struct manifest *m = p->manifest;

	for (size_t i = p->object_start;
	     p->scan.token != JSON_OPEN && p->scan.depth > 1 && i < m->tokens.len; i++)
		m->tokens.at[i].pid = p->pid;
	p->object_start = m->tokens.len;
	p->pid = UINT64_MAX;
}

static bool on_token(struct parser *p)
{
	bool ok = true;

	if (p->scan.token == JSON_KEY)
		return on_key(p);
	if (p->scan.token == JSON_TEXT)
		ok = add(p, p->next_value == MEANING_BLOB_COUNT ? MEANING_TEXT : p->next_value,
			 p->scan.where, buf_span(&p->scan.text));
	else if (p->scan.token == JSON_WORD)
		ok = on_word(p);
	else if (p->scan.token == JSON_OPEN && p->next_value >= MEANING_PCI)
		ok = on_nested_identifier(p);
	else
		on_bracket(p);
	p->next_value = MEANING_TEXT;
	p->next_is_pid = false;
	return ok;
}

bool manifest_parse(struct manifest *manifest, struct error *err)
{
	struct parser p = { manifest, .next_value = MEANING_TEXT, .pid = UINT64_MAX, .err = err };
	bool ok;

	json_scan_start(&p.scan, buf_span(&manifest->source));
	do
		ok = json_scan_next(&p.scan, err) && on_token(&p);
	while (ok && p.scan.token != JSON_END);
	manifest->parsed = ok ? manifest->source.len : p.scan.where.from;
	json_scan_free(&p.scan);
	return ok || (err->status == ST_CORRUPT &&
		      (manifest->problem = arena_copy(&manifest->text, span_of(err->text), err)));
}

bool manifest_load(const struct tree *tree, const struct entry *entry, const struct limits *limits,
		   struct manifest *manifest_ret, struct error *err)
{
	if (!limit_check(limits, LIMIT_MANIFEST_SIZE, entry->size, err))
		return tree_blame(tree, entry, err);
	return tree_load(tree, entry, SIZE_MAX, &manifest_ret->source, err) &&
	       manifest_parse(manifest_ret, err);
}

void manifest_free(struct manifest *manifest)
{
	buf_free(&manifest->source);
	free(manifest->tokens.at);
	arena_free(&manifest->text);
	*manifest = (struct manifest){ 0 };
}

bool token_names_hardware(const struct token *token)
{
	return token_is_identifier(token) && token->text.len && !span_is(token->text, "null");
}
