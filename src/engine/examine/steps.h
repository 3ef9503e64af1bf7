/* The steps of `examine`, in order. Each fills in the files of its own roles. Private to this
 * folder. */
#ifndef ENGINE_EXAMINE_STEPS_H
#define ENGINE_EXAMINE_STEPS_H

#include "engine/examine/examination.h"

/* Long files are searched in pieces that overlap by this much, so no match up to half of it is
 * missed. */
#define SEARCH_OVERLAP (128 * KIB)

bool examine_absent_files(struct examination *e, struct error *err);
bool examine_manifests(struct examination *e, struct error *err);
bool examine_logs(struct examination *e, struct error *err);
bool examine_code_files(struct examination *e, const struct examination_request *request,
			struct error *err);
bool examine_withheld(struct examination *e, struct error *err);
bool examine_other_files(struct examination *e, struct error *err);
bool examine_container(struct examination *e, struct error *err);
/* These depend on the fates that the findings so far lead to: */
bool examine_references(struct examination *e, struct error *err);
bool examine_signatures(struct examination *e, struct error *err);
bool search_staying_files(struct examination *e, const struct examination *earlier,
			  struct error *err);

/* The part of examine_logs that searches. */
bool search_records(struct examination *e, struct error *err);

/* The file's own list, which is made on first use. NULL on error. */
struct findings *findings_of(struct examination *e, size_t file, struct error *err);
/* Adds a finding that has no value and no edit, with the action that its kind and remedy get. */
bool add_finding(struct examination *e, size_t file, struct finding finding, struct error *err);
/* The same for a finding that is the whole file, which goes if that is the action. */
bool add_file_finding(struct examination *e, size_t file, struct finding finding,
		      struct error *err);
bool add_choice(struct examination *e, size_t file, struct choice choice, struct error *err);
/* The input's file that `file` of a staged result is, in the same role; else NO_FILE. */
size_t same_file_earlier(const struct examination *e, const struct examination *earlier,
			 size_t file);

#endif
