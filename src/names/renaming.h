/* The renaming of one job. It learns every name in the capture, settles their aliases once, and
 * from then on only answers questions, from any number of threads. */
#ifndef NAMES_RENAMING_H
#define NAMES_RENAMING_H

#include "detect/image_hook.h"
#include "names/learned.h"
#include "names/map_file.h"
#include "policy/policy.h"

struct renaming;

/* *renaming_ret is NULL if the policy has neither patterns to rename nor a map. `shared` is the
 * policy's map as earlier jobs left it, or NULL. */
bool renaming_open(const struct policy *policy, struct map_file *shared,
		   struct renaming **renaming_ret, struct error *err);
/* Accepts NULL. */
void renaming_close(struct renaming *renaming);
/* False for NULL, and for a map alone: then nothing needs to be learned. */
bool renaming_has_patterns(const struct renaming *renaming);

/* Whether it has patterns, and is not settled yet. Only then may it be taught, in any order. */
bool renaming_is_learning(const struct renaming *renaming);
/* The names of one code file, and whether a part of that was unreadable. */
bool renaming_learn_code(struct renaming *renaming, const struct names *names, bool is_unreadable,
			 struct error *err);
/* A kernel's or variable's name in a record, without a NUL. */
bool renaming_learn_record(struct renaming *renaming, struct span name, bool is_kernel,
			   struct error *err);
/* Chooses the aliases. It only reads the map. Later calls do nothing. */
bool renaming_settle(struct renaming *renaming, struct error *err);

/* For code_pass; NULL unless it has patterns. */
const struct image_hook *renaming_hook(const struct renaming *renaming);
/* For a detector; NULL if there is nothing to search for. */
const struct terms *renaming_terms(const struct renaming *renaming);
/* The alias of a name in a record: equally long, or empty if the name stays. */
struct span renaming_record_alias(const struct renaming *renaming, struct span name);
/* Equal for two jobs only if they would rename any code file alike. For a file that is also data,
 * the names in the records matter too. */
struct digest renaming_digest(const struct renaming *renaming, bool is_data);

/* Notes a changed file by its content hashes, as 32 hex digits each. */
bool renaming_note_file(struct renaming *renaming, const char *new_hash, const char *old_hash,
			struct error *err);
/* Notes the result's path, and the old numbers of its events; NULL if it keeps the input's. */
bool renaming_note_result(struct renaming *renaming, const char *output,
			  const struct ranges *events, struct error *err);
/* Makes the aliases and what was noted durable in the map. Call it before publishing. If another
 * run has given other aliases meanwhile, it takes those, and sets *holds_ret to false: the result
 * must then be made again. */
bool renaming_save(struct renaming *renaming, bool *holds_ret, struct error *err);
/* Adds the same to the shared map, for a later job's renaming_save to write. */
bool renaming_save_later(struct renaming *renaming, struct error *err);
/* Call it after publishing: it writes the map again if that has vanished meanwhile. */
bool renaming_confirm(struct renaming *renaming, struct error *err);

struct renaming_counts {
	uint64_t names, identifiers;       /* distinct ones that get an alias */
	uint64_t kernels, renamed_kernels; /* distinct names, in code and in records */
};
struct renaming_counts renaming_counts(const struct renaming *renaming);

#endif
