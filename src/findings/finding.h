/* What inspecting one file yields. */
#ifndef FINDINGS_FINDING_H
#define FINDINGS_FINDING_H

#include "base/digest.h"
#include "base/table.h"
#include "findings/amount.h"
#include "findings/choice.h"
#include "findings/definitions.h"
#include "findings/doubt.h"
#include "findings/origin.h"

#define NO_IMAGE UINT32_MAX

/* What a reader can do about a finding. */
enum remedy {
	REMEDY_NONE,       /* an edit could change replay */
	REMEDY_ON_REQUEST, /* edited only under --remove */
	REMEDY_SAFE,
	REMEDY_FATAL, /* none, and no policy accepts it: the result would not be what was asked */
};

struct finding {
	uint64_t offset, size; /* within the image if there is one, else within the file */
	const char *section;   /* safe to show; NULL if there is none */
	const char *why;       /* what it is, or why it stays; may be NULL */
	const char *value;     /* only under --show-values */
	const char *within;    /* the string or name that holds a hit; only under --show-values */
	const char *symbol;    /* the kernel or symbol that holds it; only under --show-values */
	/* For an acceptance that reveals no value. Never shown, and not of what is kept. Of a
	 * pattern's hit, it is that of the string that holds it. */
	struct digest value_digest;
	uint32_t value_len;  /* 0 if it has no value, or several */
	uint32_t acceptance; /* 1 + the index of the one that fits, even if expired, or 0 */
	uint32_t pattern;    /* 1 + the index of the pattern that hit, or 0 */
	uint32_t image;
	uint32_t count; /* above 1 where like findings were folded into one */
	uint8_t kind, action, remedy;
	bool is_covered; /* it lies inside another finding, which goes */
};

/* An ELF file, bitcode file or SPIR-V module, wherever it is nested. */
struct image {
	const char *format, *container;
	const char *entry; /* the name that its container gives it; safe to show */
	const char *target, *build_id, *first_kernel;
	uint64_t size;
	uint64_t kernels, kernel_names_hash;
	uint64_t name_bytes;     /* of symbol names */
	uint64_t variable_bytes; /* of its variables' initial values, less zeros */
	uint64_t debug_names;    /* that stay in bitcode or SPIR-V */
	bool for_gpu, coverage;
	uint64_t zero_bytes;     /* in long runs */
	struct digest code_hash; /* over the instructions, which only trimming changes */
	struct origin origin;
	/* Sums of hashes over the values that stay. They tie an acceptance to what was reviewed. */
	uint64_t staying_paths, staying_matches;
	/* The share of those that trimming takes, and that the origin must remember. */
	uint64_t paths_given_up, matches_given_up;
};

struct findings {
	VEC(struct finding) list;
	VEC(struct choice) choices;
	VEC(struct image) images;
	struct amount in_doubt[DOUBT_COUNT]; /* images, and their bytes that trimming leaves */
	bool trusts_an_index;                /* as in struct trim, for any of its images */
	uint64_t host_bytes;  /* of a host program, less its GPU code; they are not read */
	struct table folders; /* build folders, gathered only on request */
	struct arena text;
};

/* Past this many in one file, findings are counted and no longer located. */
#define FINDINGS_LOCATED 20000

/* How many bytes of a value, a name or a build ID are shown. */
#define VALUE_SHOWN 400
#define BUILD_ID_SHOWN 64

/* A copy of the start of a value, with spaces for the NULs in it. NULL on error. */
const char *findings_shown_value(struct findings *found, struct span value, struct error *err);
/* *found, which is made if it is NULL. NULL on error. */
struct findings *findings_at(struct findings **found, struct error *err);
bool findings_add(struct findings *found, struct finding finding, struct error *err);
/* Counts it with a like one among those past the first `located`, if there is one. */
bool findings_fold(struct findings *found, const struct finding *finding, size_t located);
/* Copies its strings. A count of 0 means 1. Past FINDINGS_LOCATED choices, those of one type are
 * only counted. */
bool findings_add_choice(struct findings *found, struct choice choice, struct error *err);
/* The entry that a report lists for the choice, in the form of a finding. */
struct finding choice_entry(const struct choice *choice);
/* Replaces *text, unless it is NULL, by a copy that lasts as long as `found`. */
bool findings_keep_text(struct findings *found, const char **text, struct error *err);
/* Whether anything would be edited or would stop a scrub. */
bool findings_unclean(const struct findings *found);
void findings_free(struct findings *found);
/* For one from findings_at. Accepts NULL. */
void findings_delete(struct findings *found);

/* The same for an image before and after scrubbing, and for no other build. */
struct digest image_identity(const struct image *image);
/* Names the findings of one kind in one image, for a policy file to accept. */
struct digest image_fingerprint(const struct image *image, enum kind kind);

#endif
