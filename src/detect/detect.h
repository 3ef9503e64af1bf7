/* Detectors turn regions into detections: findings that no policy has judged yet, each with the
 * edits that would remove it. They change no byte. */
#ifndef DETECT_DETECT_H
#define DETECT_DETECT_H

#include "base/pattern.h"
#include "base/table.h"
#include "code/region.h"

struct detector {
	const struct patterns *patterns;
	const struct terms *renamed; /* see detect/renamed.h; may be NULL */
	const struct limits *limits;
	struct matcher *matcher; /* this thread's */
	bool want_values, want_folders;
	bool masks_any_path; /* the policy masks paths in numbers and arguments too */
	struct error *err;
};

struct detection {
	enum kind kind;
	enum remedy remedy;
	uint64_t offset, size; /* counted like the offsets of edits */
	const char *why;       /* a literal; may be NULL */
	uint32_t pattern;      /* 1 + the index of the pattern that hit, or 0 */
	/* The value is only a part of what was found, so no acceptance can match it. */
	bool is_sample;
	/* 1 + the index of an earlier detection that decides and reports this one too, or 0. */
	size_t part_of;
	/* An overlapping window of the file reports it, so only its edits count here. */
	bool unlisted;

	/* Set by detections_add: */
	uint64_t reported_at;
	const char *section, *symbol;
	struct range value; /* in `values` */
	/* For a pattern's hit, the string or name that holds it: its text in `values`, and its
	 * offset, counted like `offset`. */
	struct range within;
	uint64_t within_offset;
	size_t first_edit; /* its edits end where those of the next detection start */
};

/* The detections of one image, record or file, which are decided together. Valid when zeroed. */
struct detections {
	VEC(struct detection) list;
	struct edits edits;
	VEC(struct choice) choices;
	struct edits required; /* made whatever the policy says of findings */
	/* Bytes on whose names the renaming has decided, so that detect_renamed passes over them.
	 * Joined, and counted like the offsets of edits. */
	struct ranges judged_names;
	struct ranges given_up; /* bytes that trimming takes, so that nothing in them is a finding;
				   joined */
	struct buf values;
	struct table folders; /* build folders, if they are wanted */
	struct arena text;
	struct pattern_hits hits; /* of the last search */
	bool are_in_buffer;       /* replay uses the bytes as data, so none is edited */
	size_t debug_names;       /* met so far */
	size_t debug_names_left;  /* too short for a mask of their own */
	size_t first_debug_name, last_build_info; /* 1 + the index of their detections, or 0 */
};

/* Runs detect_contents, detect_patterns and detect_renamed. */
bool detect_region(const struct detector *d, const struct region *region, struct detections *found);
/* Runs the detectors that the region's role calls for, without the user's patterns. */
bool detect_contents(const struct detector *d, const struct region *region,
		     struct detections *found);

/* Call this when an edited part does not fit its old place. It turns the ST_CORRUPT error in d->err
 * into an `unreadable` detection, and fails on any other error. */
bool detect_misfit(const struct detector *d, const struct code_part *part,
		   struct detections *found);

/* Adds a detection. All that is appended to found->edits until the next one is its removal.
 * `region` gives its section and symbol, and may be NULL; `value` is copied, and may be empty. */
bool detections_add(const struct detector *d, const struct region *region,
		    struct detection detection, struct span value, struct detections *found);
/* Adds a choice, with `region` and `value` as above. Its edits belong in found->required. */
bool detections_add_choice(const struct detector *d, const struct region *region,
			   struct choice choice, struct span value, struct detections *found);
/* A detection of the bytes `r` of a region, without a remedy. */
struct detection detection_in(const struct region *region, enum kind kind, struct range r);
/* Adds a detection from detection_in, with the edits that mask the bytes `secret` but for printf
 * conversions. If those bytes must not change, it loses its remedy and says why. */
bool detections_add_mask(const struct detector *d, const struct region *region,
			 struct detection detection, struct range secret, struct detections *found);
/* Notes a build folder, if those are wanted. */
bool detections_add_folder(const struct detector *d, struct span folder, struct detections *found);

/* The same for a string of debug information, if it is a folder or a source file with a root. */
bool detections_add_debug_path(const struct detector *d, struct span text,
			       struct detections *found);
/* What a report may call a section. NULL on error. */
const char *section_text(struct section_label section, bool want_values, struct arena *text,
			 struct error *err);
/* Sets *why_ret to why the bytes `r` must not change, or to NULL. */
bool region_protects(const struct region *region, struct range r, const char **why_ret);

/* Whether the bytes `r` belong to a variable. */
bool region_has_variable(const struct region *region, struct range r, bool *has_ret);

/* Empties the lists and keeps their memory. */
void detections_clear(struct detections *found);
void detections_free(struct detections *found);

#endif
