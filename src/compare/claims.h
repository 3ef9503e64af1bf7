/* A claim says how a file of the original relates to its counterpart, the file that takes its
 * place. Claims are listed first, and then proven or refuted on all threads. */
#ifndef COMPARE_CLAIMS_H
#define COMPARE_CLAIMS_H

#include "compare/code/images.h"
#include "compare/session.h"

enum claim_type {
	CLAIM_SAME_BYTES,
	CLAIM_SCRUBBED_CODE,
	CLAIM_WITHHELD,
	CLAIM_MANIFEST,
	CLAIM_FLAT_REGIONS,
	CLAIM_MAY_GO, /* there is no new file */
};

struct claim {
	enum claim_type type;
	size_t old, new;
	uint32_t kept;                       /* of CLAIM_WITHHELD: a kept_buffer_number */
	struct comparison_result refutation; /* holds one difference if it is false */
};

struct claims {
	struct claim *at;
	size_t len, cap;
};

/* Tries to prove the claims, on all threads, and equal ones once. They keep their order. */
bool claims_try(struct session *s, struct claims *claims, struct error *err);
void claims_free(struct claims *claims);

/* These fail with ST_CORRUPT if the claim is false. */
bool compare_code_files(struct session *s, struct checker *c, const struct claim *claim);
bool file_may_go(struct session *s, struct checker *c, size_t file);
bool compare_withheld(const struct session *s, const struct claim *claim, struct error *err);
bool compare_regions(const struct session *s, const struct claim *claim, struct error *err);
bool compare_manifests(const struct session *s, struct checker *c, const struct claim *claim);
/* A stored file that changed is named after its content. */
bool check_new_name(const struct session *s, const struct claim *claim, bool has_changed,
		    struct hash content, struct error *err);

/* *at_ret is the offset of their first difference, or UINT64_MAX. */
bool files_differ(const struct capture *a, size_t a_file, const struct capture *b, size_t b_file,
		  uint64_t *at_ret, struct error *err);
/* Whether a stored file is code, going by its store and its first bytes. */
bool stored_file_is_code(const struct capture *side, size_t file, bool *is_code_ret,
			 struct error *err);
bool walk_stored_file(struct session *s, struct checker *c, const struct capture *side, size_t file,
		      struct definition_walk *walk);

struct files {
	size_t *at;
	size_t len, cap;
};

/* An orphan is a code file that no record names, and whose name the result lacks. This finds their
 * counterparts, and leaves in `orphans` those that have none. */
bool pair_orphans(struct session *s, struct files *orphans, struct error *err);

#endif
