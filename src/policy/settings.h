/* What one source says, the command line or a policy file, in the words that both use. Each
 * source is laid over those before it. */
#ifndef POLICY_SETTINGS_H
#define POLICY_SETTINGS_H

#include "policy/policy.h"

enum kind_setting { SETTING_KEEP, SETTING_REMOVE, SETTING_ACCEPT, SETTING_COUNT };

/* Zeroed, it changes nothing. */
struct settings {
	kind_set kinds[SETTING_COUNT];
	bool has_buffers, has_keep_below, has_max_data;
	enum buffer_mode buffers;
	uint64_t keep_below, max_data;
	struct kept_data kept_data;
	struct cut cut;
	const char *map_path;
};

/* The place of `text` among `words`, which end with NULL. The error lists them. */
bool word_parse(const char *text, const char *const *words, unsigned *index_ret, struct error *err);

/* Refuses to remove a kind that has no removal, and to keep one that is removed or accepted. */
bool settings_add_kind(struct settings *settings, const char *name, enum kind_setting setting,
		       struct error *err);
bool settings_set_buffers(struct settings *settings, const char *mode, struct error *err);
bool settings_set_keep_below(struct settings *settings, const char *size, struct error *err);
/* `pid` is a number, a folder's name such as pid-4100, or "crashed". */
bool settings_add_process(struct settings *settings, const char *pid, struct error *err);
bool settings_set_until(struct settings *settings, const char *event, struct error *err);
bool settings_add_events(struct settings *settings, const char *list, struct error *err);
bool settings_add_kept_data(struct settings *settings, const char *list, struct error *err);
bool settings_set_max_data(struct settings *settings, const char *size, struct error *err);
void settings_free(struct settings *settings);

/* Lays `settings` over what the policy says so far. */
bool policy_apply(struct policy *policy, const struct settings *settings, struct error *err);

#endif
