/* The views of `list` as JSON. */
#include "report/formats.h"
#include "report/json_out.h"
#include "result/listing.h"

/* The listing's text is escaped already, and json_text would shorten it. */
static json_t *text_of(const char *text)
{
	return text ? json_string(text) : json_null();
}

static json_t *ranks_of(const struct listing *listing, const struct ranks *ranks)
{
	json_t *names = json_array();

	for (size_t i = 0; ranks && i < ranks->processes.len; i++)
		names = json_appended(names,
				      text_of(listing->processes.at[ranks->processes.at[i]].name));
	return names;
}

static json_t *count_if(bool known, uint64_t count)
{
	return known ? json_count(count) : json_null();
}

static json_t *process_of(const struct listing *listing, size_t number)
{
	const struct listed_process *p = &listing->processes.at[number];

	return json_pack("{ss so ss si so so so so}", "process", p->name, "pid",
			 count_if(p->pid != UINT64_MAX, p->pid), "state", p->end, "events_version",
			 p->events_version, "records", json_count(p->records), "last_event",
			 count_if(p->records, p->last_event), "last_kernel",
			 text_of(p->last_kernel), "last_launch",
			 count_if(p->last_kernel, p->last_launch));
}

static json_t *with_matches(json_t *object, const struct listed_image *row)
{
	json_t *paths = json_array();

	vec_each(path, &row->matches)
		paths = json_appended(paths, text_of(*path));
	object = json_with(object, "match", text_of(row->matches.len ? *row->matches.at : NULL));
	object = json_with(object, "matched_by", text_of(row->matched_by));
	object = json_with(object, "matches", paths);
	return json_with(object, "ambiguous", json_boolean(row->builds > 1));
}

static json_t *image_of(const struct listing *listing, size_t number)
{
	const struct image_copy *copy = &listing->copies.at[number];
	const struct listed_image *row = &listing->images.at[copy->image];
	const struct image *image = &row->image;
	json_t *object = json_pack(
		"{ss? ss ss? ss ss ss? so so ss? sb so ss so so sb ss*}", "process", copy->process,
		"file", copy->file, "entry", image->entry, "container", image->container, "format",
		image->format, "target", image->target, "size", json_count(image->size), "kernels",
		json_count(image->kernels), "build_id", image->build_id, "coverage",
		image->coverage, "holds", json_kinds(row->holds), "code_hash",
		digest_text(image->code_hash).text, "ranks", ranks_of(listing, row->ranks),
		"loaded_by", json_count(row->loaded_by), "other_build", row->other_build, "kernel",
		image->first_kernel);

	return with_matches(object, row);
}

static json_t *kernel_of(const struct listing *listing, size_t number)
{
	const struct listed_kernel *k = &listing->kernels.at[number];

	return json_pack("{ss ss ss so so so so}", "name", k->name, "mangled", k->mangled,
			 "namespace", k->scope, "launches", json_count(k->launches), "graph_nodes",
			 json_count(k->graph_nodes), "ranks", ranks_of(listing, k->ranks),
			 "launched_by", ranks_of(listing, k->launched_by));
}

static json_t *string_of(const struct listing *listing, size_t number)
{
	const struct listed_string *s = &listing->strings.at[number];

	return json_pack("{ss sb sb sb so}", "text", s->text, "in_code", s->sources & TEXT_IN_CODE,
			 "in_records", s->sources & TEXT_IN_RECORDS, "in_files",
			 s->sources & TEXT_IN_FILES, "ranks", ranks_of(listing, s->ranks));
}

static json_t *buffer_of(const struct listing *listing, size_t number)
{
	const struct listed_buffer *b = &listing->buffers.at[number];
	json_t *events = json_array();

	vec_each(event, &b->events)
		events = json_appended(events, json_count(event->from));
	return json_pack("{ss so ss so ss sb so ss*}", "hash", b->hash, "events", events,
			 "direction", direction_name(b->direction), "size", json_count(b->size),
			 "looks_like", look_name(b->look), "named", b->direction != DIRECTION_NONE,
			 "ranks", ranks_of(listing, b->ranks), "preview", b->preview);
}

static void put_array(struct report *report, const struct listing *listing, const char *key,
		      size_t count, json_t *(*item_of)(const struct listing *, size_t))
{
	fprintf(report->out, ",\n\"%s\": [", key);
	for (size_t i = 0; i < count; i++)
		json_put(report, i ? ",\n" : "\n", item_of(listing, i));
	fputs("]", report->out);
}

void json_listing(struct report *report, const struct result *result)
{
	const struct listing *l = result->listing;

	json_put_members(
		report, ",\n",
		json_pack("{so s{so so so}}", "unreadable_files", json_count(l->unreadable),
			  "excepted", "images", json_count(l->hidden_images), "kernels",
			  json_count(l->hidden_kernels), "strings", json_count(l->hidden_strings)));
	if (l->views & (VIEW_PROCESSES | VIEW_IMAGES))
		put_array(report, l, "processes", l->processes.len, process_of);
	if (l->views & VIEW_IMAGES)
		put_array(report, l, "images", l->copies.len, image_of);
	if (l->views & VIEW_KERNELS)
		put_array(report, l, "kernels", l->kernels.len, kernel_of);
	if (l->views & VIEW_STRINGS)
		put_array(report, l, "strings", l->strings.len, string_of);
	if (l->views & VIEW_BUFFERS)
		put_array(report, l, "buffers", l->buffers.len, buffer_of);
	if (l->events)
		json_events(report, l);
}
