/* The steps of a survey. Each is given what it may know, and hands back what it found. Private to
 * this folder. */
#ifndef ENGINE_SURVEY_STEPS_H
#define ENGINE_SURVEY_STEPS_H

#include "engine/log_pass.h"
#include "engine/survey/survey.h"

/* Long files are searched in pieces that overlap by this much, so no match up to half of it is
 * missed. */
#define SEARCH_OVERLAP (128 * KIB)

/* What is known before anything is searched. */
struct subject {
	const struct job *job;
	const struct index *index;
	const struct selection *selection;
	const struct renaming *renaming;
	const struct survey *earlier; /* as in the request */
};

/* Settles the selection and then the aliases. `renaming` may be NULL. */
bool settle_by_symbols(struct selection *selection, struct renaming *renaming,
		       struct resources resources, struct error *err);

/* These take one file, and add to its facts. */
bool survey_manifest(const struct subject *s, size_t file, struct file_facts *facts,
		     struct table *unknown_keys, struct error *err);
bool survey_log(const struct subject *s, size_t file, struct file_facts *facts, struct error *err);
bool survey_other_file(const struct subject *s, size_t file, struct file_facts *facts,
		       struct error *err);

/* Its reader adds to the facts of the logs. It needs the aliases, and no selection. */
struct record_search {
	const struct subject *s;
	struct matcher *matchers; /* one for each thread */
	struct file_facts *files;
};
struct log_reader record_search_reader(struct record_search *search);

/* These share the files among threads. Each array has an item for each of the tree's entries. */
bool survey_code(const struct subject *s, struct stash *stash, struct code_facts *code_ret,
		 struct error *err);
bool survey_buffers(const struct subject *s, const struct code_facts *code,
		    struct buffer_facts *buffers_ret, struct kept_buffers *kept_ret,
		    struct error *err);

bool survey_container(const struct subject *s, struct findings *found_ret, struct error *err);

/* These need to know which files stay. */
bool measure_buffers(const struct survey *survey, struct buffer_facts *buffers, struct error *err);
bool survey_timing(const struct subject *s, size_t process, struct file_facts *files,
		   struct timeline *timeline_ret, struct error *err);
bool signature_holds(const struct survey *survey, const struct process *process, bool *holds_ret,
		     struct error *err);
bool search_staying_files(const struct survey *survey, const struct survey *earlier,
			  struct file_facts *files, bool *buffers_read_ret, struct error *err);

/* Adds a finding that has no value and no edit, with the action that its kind and remedy get. */
bool add_finding(const struct subject *s, struct file_facts *facts, struct finding finding,
		 struct error *err);
/* The same for a finding that is the whole of `file`, which goes if that is the action. */
bool add_file_finding(const struct subject *s, size_t file, struct file_facts *facts,
		      struct finding finding, struct error *err);
/* The input's file that `file` of a staged result is, in the same role; else NO_FILE. */
size_t same_file_earlier(const struct selection *selection, const struct survey *earlier,
			 size_t file);

#endif
