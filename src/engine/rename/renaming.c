#include "engine/rename/renaming.h"
#pragma GCC diagnostic ignored "-Wunused-parameter"
bool renaming_open(const struct policy *policy, bool writes_map, struct renaming **renaming_ret, struct error *err)
{ *renaming_ret = NULL; return !policy->map_path || fail(err, ST_REFUSED, "renaming is not built yet"); }
void renaming_close(struct renaming *renaming) {}
bool renaming_has_patterns(const struct renaming *renaming) { return false; }
bool renaming_learn_code(struct renaming *renaming, struct code_memory *memory, struct span file, struct error *err) { return true; }
bool renaming_learn_record(struct renaming *renaming, struct span name, struct error *err) { return true; }
bool renaming_settle(struct renaming *renaming, struct error *err) { return true; }
struct span renaming_record_alias(const struct renaming *renaming, struct span name) { return (struct span){ 0 }; }
const struct image_hook *renaming_hook(const struct renaming *renaming) { return NULL; }
struct digest renaming_digest(const struct renaming *renaming) { return (struct digest){ { 0 } }; }
bool renaming_note_file(struct renaming *renaming, const char *new_hash, const char *old_hash, struct error *err) { return true; }
bool renaming_save(struct renaming *renaming, struct error *err) { return true; }
struct renaming_counts renaming_counts(const struct renaming *renaming) { return (struct renaming_counts){ 0 }; }
