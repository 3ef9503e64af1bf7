/* Replay loads all of code_objects/ by itself, so a launch needs no record for its own code. Only a
 * fat binary must be registered, for a variable, or for a kernel that its own code object lacks. */
#include "engine/closure/tracing.h"
#include "engine/code_queue.h"

struct code_search {
	struct tracing *t;
	struct defined_names *defined; /* for each of the tree's entries */
	bool *is_asked;                /* likewise */
	struct code_queue queue;
	VEC(size_t) sought; /* the lookups that their own code objects do not answer */
};

static bool add_lookup(struct tracing *t, struct hash code, struct span name)
{
	struct {
		struct hash code;
		struct digest name;
	} key = { code, digest_of(name) };
	struct numbered_event user = { .event = t->event };

	if (!table_add(&t->lookups, SPAN_OF_OBJECT(key), &user.number, t->err) ||
	    (user.number == t->lookup_is_kept.len && !vec_push(&t->lookup_is_kept, t->err, false)))
		return false;
	t->lookup_is_kept.at[user.number] |= t->is_chosen;
	return t->lookup_is_kept.at[user.number] || vec_push(&t->lookup_users, t->err, user);
}

bool trace_names(struct tracing *t)
{
	const struct record *record = t->record;

	vec_each(field, &record->fields) {
		struct numbered_event registration = { .event = t->event };
		struct hash code = { 0 };

		if (field->use == USE_FAT_BINARY) {
			registration.number = field_target(t->request->events, record, field);
			return registration.number == SIZE_MAX ||
			       vec_push(&t->registrations, t->err, registration);
		}
		if (field->type != FIELD_NAME || !field->use)
			continue;
		if (field->use != USE_VARIABLE &&
		    span_holds(record->bytes, field->at + field->len, HASH_SIZE))
			code = hash_at(record->bytes.data + field->at + field->len);
		if (field_name(record, field).len &&
		    !add_lookup(t, code, field_name(record, field)))
			return false;
	}
	return true;
}

struct definition_reading {
	struct defined_names *defined;
	struct error *err;
};

static bool take_symbol(void *context, enum symbol_type type, struct span name)
{
	const struct definition_reading *r = context;

	return definitions_add(r->defined, name, type == SYMBOL_VARIABLE, r->err);
}

static bool leave_part(void *context, const struct code_part *part)
{
	((struct definition_reading *)context)->defined->is_unreadable |=
		part->format == CODE_UNKNOWN;
	return true;
}

static bool read_file(struct code_turn *turn, struct error *err)
{
	struct code_search *s = turn->context;
	struct definition_reading r = { .defined = &s->defined[turn->first->file], .err = err };
	struct code_visitor visitor = { .symbol = take_symbol, .leave = leave_part, .context = &r };
	bool ok = code_walk(buf_span(turn->bytes), &visitor, s->t->request->limits,
			    &turn->scratch->walk, err);

	definitions_sort(r.defined);
	return ok;
}

/* Each file is of a class of its own, so that the queue passes over none as a repeat. */
static bool ask_for(struct code_search *s, size_t file)
{
	if (file == SIZE_MAX || s->is_asked[file])
		return true;
	s->is_asked[file] = true;
	return vec_push(&s->queue, s->t->err, (struct queued_code){ .file = file, .class = file });
}

static bool read_asked(struct code_search *s)
{
	const struct closure_request *request = s->t->request;
	struct code_work work = { .tree = request->events->tree,
				  .limits = request->limits,
				  .resources = request->resources,
				  .phase = "reading symbols",
				  .each = read_file,
				  .context = s };
	bool ok = code_queue_run(&s->queue, &work, s->t->err);

	s->queue.len = 0;
	return ok;
}

static size_t own_file(const struct tracing *t, size_t lookup)
{
	struct hash code;

	memcpy(&code, t->lookups.keys.at[lookup].data, sizeof code);
	return process_find(t->request->events->process, STORE_CODE_OBJECTS, code);
}

static bool defines(const struct code_search *s, size_t file, size_t lookup)
{
	struct digest name;

	memcpy(&name, s->t->lookups.keys.at[lookup].data + sizeof(struct hash), sizeof name);
	return file != SIZE_MAX && definitions_has_digest(&s->defined[file], name);
}

static bool list_sought(struct code_search *s)
{
	struct tracing *t = s->t;

	vec_each(user, &t->lookup_users)
		t->lookup_is_kept.at[user->number] |= need_graph_keeps(&t->graph, user->event);
	for (size_t i = 0; i < t->lookup_is_kept.len; i++)
		if (t->lookup_is_kept.at[i] && !ask_for(s, own_file(t, i)))
			return false;
	if (!read_asked(s))
		return false;
	for (size_t i = 0; i < t->lookup_is_kept.len; i++)
		if (t->lookup_is_kept.at[i] && !defines(s, own_file(t, i), i) &&
		    !vec_push(&s->sought, t->err, i))
			return false;
	return true;
}

/* Replay takes the name from any file that has it, so all of those stay. A file that cannot be read
 * may have it. */
static bool is_needed(const struct code_search *s, size_t file)
{
	vec_each(sought, &s->sought)
		if (s->defined[file].is_unreadable || defines(s, file, *sought))
			return true;
	return false;
}

static bool search_fat_binaries(struct code_search *s)
{
	struct tracing *t = s->t;

	vec_each(registration, &t->registrations)
		if (!ask_for(s, registration->number))
			return false;
	if (!read_asked(s))
		return false;
	/* Of several registrations of one file, the first is enough. */
	vec_each(registration, &t->registrations) {
		if (s->is_asked[registration->number] && is_needed(s, registration->number))
			need_graph_keep(&t->graph, registration->event);
		s->is_asked[registration->number] = false;
	}
	return need_graph_close(&t->graph, t->err);
}

bool keep_fat_binaries(struct tracing *t)
{
	size_t files = t->request->events->tree->entries.len;
	struct code_search s = { .t = t };

	if (!t->registrations.len)
		return true;

	bool ok = (s.defined = alloc_array(files, sizeof *s.defined, t->err)) &&
		  (s.is_asked = alloc_array(files, sizeof *s.is_asked, t->err)) &&
		  list_sought(&s) && (!s.sought.len || search_fat_binaries(&s));
	for (size_t i = 0; s.defined && i < files; i++)
		free(s.defined[i].names.at);
	free(s.defined);
	free(s.is_asked);
	free(s.queue.at);
	free(s.sought.at);
	return ok;
}
