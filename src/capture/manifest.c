#include "capture/manifest.h"

#include "base/text.h"

#include <strings.h>

#define FREE_FORM_KEY "unreplayable_apis" /* its keys are the names of calls */

static const struct known_key {
	const char *key;
	enum meaning meaning; /* of its value */
	enum manifest_key fact;
} known_keys[] = {
	{ "pci", MEANING_PCI, KEY_OTHER },
	{ "uuid", MEANING_UUID, KEY_OTHER },
	{ "luid", MEANING_LUID, KEY_OTHER },
	{ "blob_count", MEANING_BLOB_COUNT, KEY_BLOB_COUNT },
	{ "capture_mode", MEANING_REPLAY_TEXT, KEY_OTHER },
	{ "comgr_version", MEANING_REPLAY_TEXT, KEY_OTHER },
	{ "device_count", MEANING_TEXT, KEY_DEVICE_COUNT },
	{ "event_count", MEANING_TEXT, KEY_EVENT_COUNT },
	{ "gcn_arch_name", MEANING_REPLAY_TEXT, KEY_ARCH_NAME },
	{ "hip_runtime_version", MEANING_REPLAY_TEXT, KEY_OTHER },
	{ "owner_pid", MEANING_TEXT, KEY_OWNER_PID },
	{ "parent_pid", MEANING_TEXT, KEY_PARENT_PID },
	{ "pid", MEANING_TEXT, KEY_PID },
};

static const char *const plain_keys[] = {
	"capture_consent",
	"captured_device_count",
	"clock_rate_khz",
	"complete",
	"compute_capability",
	"compute_mode",
	"devices",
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
	"processes",
	"properties",
	"runtime",
	"schema_version",
	"total_global_mem",
	FREE_FORM_KEY,
	"version",
	"warp_size",
};

/* NULL if HRR writes no such key. Those that carry a meaning count in any case of letters, so that
 * a tool which has changed that cannot hide an identifier. */
static const struct known_key *find_key(struct span key)
{
	static const struct known_key plain = { NULL, MEANING_TEXT, KEY_OTHER };

	for (size_t i = 0; i < COUNT_OF(known_keys); i++)
		if (key.len == strlen(known_keys[i].key) &&
		    strncasecmp((const char *)key.data, known_keys[i].key, key.len) == 0)
			return &known_keys[i];
	for (size_t i = 0; i < COUNT_OF(plain_keys); i++)
		if (span_is(key, plain_keys[i]))
			return &plain;
	return NULL;
}

bool manifest_knows_key(struct span key)
{
	return find_key(key) != NULL;
}

struct manifest_parser {
	struct manifest *manifest;
	struct json_scan scan;
	enum meaning next_value;
	enum manifest_key next_key;
	unsigned free_form_depth; /* of the keys inside FREE_FORM_KEY, or 0 */
	size_t object_start;      /* the first token of the index entry being read */
	struct index_row row;
	struct error *err;
};

static bool add(struct manifest_parser *p, enum meaning meaning, struct range where,
		struct span text)
{
	char *copy = arena_copy(&p->manifest->text, text, p->err);

	return copy &&
	       vec_push(&p->manifest->tokens, p->err,
			(struct token){ .meaning = meaning,
					.key = p->scan.token == JSON_KEY ? KEY_OTHER : p->next_key,
					.where = where,
					.text = { (uint8_t *)copy, text.len },
					.cut = p->scan.cut,
					.pid = UINT64_MAX });
}

static bool on_key(struct manifest_parser *p)
{
	struct span key = buf_span(&p->scan.text);

	if (p->scan.depth < p->free_form_depth)
		p->free_form_depth = 0;

	const struct known_key *found = find_key(key);
	bool known = found || p->scan.cut || p->scan.depth == p->free_form_depth;

	p->next_value = found ? found->meaning : MEANING_TEXT;
	p->next_key = found ? found->fact : KEY_OTHER;
	if (span_is(key, FREE_FORM_KEY))
		p->free_form_depth = p->scan.depth + 1;
	return add(p, known ? MEANING_KEY : MEANING_UNKNOWN_KEY, p->scan.where, key);
}

/* An identifier that someone turned into an array or an object is one value all the same. */
static bool on_nested_identifier(struct manifest_parser *p)
{
	struct range where = p->scan.where;
	unsigned depth = p->scan.depth;

	while (p->scan.token != JSON_END && (p->scan.token != JSON_CLOSE || p->scan.depth > depth))
		if (!json_scan_next(&p->scan, p->err))
			return false;
	where.to = p->scan.where.to;
	return add(p, p->next_value, where, span_range(p->scan.source, where));
}

static bool on_word(struct manifest_parser *p)
{
	struct span word = span_range(p->scan.source, p->scan.where);
	bool keeps_meaning =
		p->next_value == MEANING_BLOB_COUNT || meaning_is_identifier(p->next_value);

	if (p->next_key == KEY_PID && !parse_decimal(word, &p->row.pid))
		p->row.pid = UINT64_MAX;
	if (p->next_key == KEY_PARENT_PID && !parse_decimal(word, &p->row.parent_pid))
		p->row.parent_pid = UINT64_MAX;
	return add(p, keeps_meaning ? p->next_value : MEANING_NUMBER, p->scan.where, word);
}

/* The pid of an index entry may come after its count, once `jq -S` has sorted the keys. */
static bool on_bracket(struct manifest_parser *p)
{
	struct manifest *m = p->manifest;
	struct index_row row = p->row;
	bool ends_row = p->scan.token != JSON_OPEN && p->scan.depth > 1 && row.pid != UINT64_MAX;

	for (size_t i = p->object_start; ends_row && i < m->tokens.len; i++)
		m->tokens.at[i].pid = row.pid;
	p->object_start = m->tokens.len;
	p->row = (struct index_row){ .where = p->scan.where,
				     .pid = UINT64_MAX,
				     .parent_pid = UINT64_MAX };
	/* A row that holds a container of its own, or is cut short, has no bounds to give. */
	if (!ends_row || p->scan.token != JSON_CLOSE || p->scan.source.data[row.where.from] != '{')
		return true;
	row.where.to = p->scan.where.to;
	return vec_push(&m->rows, p->err, row);
}

static bool on_token(struct manifest_parser *p)
{
	bool ok = true;

	if (p->scan.token == JSON_KEY)
		return on_key(p);
	if (p->scan.token == JSON_TEXT)
		ok = add(p, p->next_value == MEANING_BLOB_COUNT ? MEANING_TEXT : p->next_value,
			 p->scan.where, buf_span(&p->scan.text));
	else if (p->scan.token == JSON_WORD)
		ok = on_word(p);
	else if (p->scan.token == JSON_OPEN && meaning_is_identifier(p->next_value))
		ok = on_nested_identifier(p);
	else
		ok = on_bracket(p);
	p->next_value = MEANING_TEXT;
	p->next_key = KEY_OTHER;
	return ok;
}

bool manifest_parse(struct manifest *manifest, struct error *err)
{
	struct manifest_parser p = {
		.manifest = manifest, .next_value = MEANING_TEXT, .row.pid = UINT64_MAX, .err = err
	};
	bool ok;

	json_scan_start(&p.scan, buf_span(&manifest->source));
	do
		ok = json_scan_next(&p.scan, err) && on_token(&p);
	while (ok && p.scan.token != JSON_END);
	manifest->parsed = ok ? manifest->source.len : p.scan.where.from;
	manifest->is_whole = ok && !p.scan.cut;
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
	free(manifest->rows.at);
	arena_free(&manifest->text);
	*manifest = (struct manifest){ 0 };
}

bool token_names_hardware(const struct token *token)
{
	return token_is_identifier(token) && token->text.len && !span_is(token->text, "null");
}
