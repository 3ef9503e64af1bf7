/* The table that `list` prints. */
#include "cli/run.h"
#include "report/formats.h"
#include "report/json_out.h"
#include "report/words.h"

static const char *process_name(const struct plan *plan, uint32_t process)
{
	if (process == NO_PROCESS)
		return NULL;
	return *plan->capture.processes.at[process].folder
		       ? plan->capture.processes.at[process].folder
		       : ".";
}

static const char *match_basis_name(enum match_basis basis)
{
	return basis == MATCH_BUILD_ID ? "build-id" : "code-hash";
}


#define ROW "%-8.8s  %-14s  %-*s  %10s  %7s  %-*.*s  %-3s  %-*.*s  "
#define SHORT_HASH 12

struct widths {
	int target, hash;
};

static const char *target_of(const struct image *image)
{
	return image->target ? image->target : image->entry ? image->entry : image->format;
}

static void put_row(const struct report *r, const struct outcome *o, const struct listed_image *l,
		    struct widths w)
{
	const struct image *image = l->image;
	const char *separator = "";

	fprintf(r->out, ROW, escaped(path_base(plan_entry(o->plan, l->file)->path)).text,
		strcmp(image->container, "none") ? image->container : image->format, w.target,
		escaped(target_of(image)).text, label_size(image->size).text,
		label_count(image->kernels).text, w.hash, 2 * w.hash - SHORT_HASH,
		image->build_id ? image->build_id : "-", image->coverage ? "yes" : "-", w.hash,
		w.hash, digest_text(image->code_hash).text);
	for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
		if (l->holds & KIND_BIT(kind)) {
			fprintf(r->out, "%s%s", separator, kind_table[kind].name);
			separator = ",";
		}
	}
	fputs(l->holds ? "\n" : "-\n", r->out);
	if (image->first_kernel)
		fprintf(r->out, "    kernel: %s\n", escaped(image->first_kernel).text);
	if (l->loaded_by < o->inventory->processes)
		fprintf(r->out, "    only in %zu of %zu processes%s\n", l->loaded_by,
			o->inventory->processes,
			l->other_build ? "; others have a different build of the same kernels"
				       : "");
	if (l->match)
		fprintf(r->out, "    from %s (by %s)\n", escaped(l->match).text,
			match_basis_name(l->basis));
	else if (o->inventory->searched)
		fputs("    no match\n", r->out);
}

void text_listing(struct report *report, const struct result *result)
{
	const struct outcome *outcome = (const void *)result->listing;
	const struct inventory *inventory = outcome->inventory;
	struct widths w = { (int)strlen("TARGET"), report->verbose ? 32 : SHORT_HASH };
	size_t matched = 0, uneven = 0;

	vec_each(l, &inventory->images)
		w.target = (int)min_size(40, max_size(w.target, strlen(target_of(l->image))));
	vec_each(l, &inventory->images) {
		const char *process = process_name(outcome->plan, l->process);

		if (l == inventory->images.at || l[-1].process != l->process)
			fprintf(report->out, "%s\n" ROW "HOLDS\n",
				escaped(process && *process != '.' ? process : outcome->input).text,
				"FILE", "CONTAINER", w.target, "TARGET", "SIZE", "KERNELS", w.hash,
				w.hash, "BUILD ID", "COV", w.hash, w.hash, "CODE HASH");
		put_row(report, outcome, l, w);
		matched += l->match != NULL;
		uneven += l->loaded_by < inventory->processes;
	}
	fputs(label_of(inventory->images.len, "image", "images").text, report->out);
	if (uneven)
		fprintf(report->out, ", %s of them not in every process", label_count(uneven).text);
	if (inventory->searched)
		fprintf(report->out, ", %s matched", label_count(matched).text);
	fputc('\n', report->out);
}

static json_t *image_of(const struct outcome *o, const struct listed_image *l)
{
	const struct image *image = l->image;
	json_t *holds = json_array();

	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		if (l->holds & KIND_BIT(kind))
			holds = json_appended(holds, json_string(kind_table[kind].name));
	return json_pack("{so so so ss ss so so so so sb so ss so sb so ss? so*}", "process",
			 json_text(process_name(o->plan, l->process)), "file",
			 json_text(plan_entry(o->plan, l->file)->path), "entry", json_text(image->entry),
			 "container", image->container, "format", image->format, "target",
			 json_text(image->target), "size", json_count(image->size), "kernels",
			 json_count(image->kernels), "build_id", json_text(image->build_id),
			 "coverage", image->coverage, "holds", holds, "code_hash",
			 digest_text(image->code_hash).text, "loaded_by", json_count(l->loaded_by),
			 "other_build", l->other_build, "match", json_text(l->match), "matched_by",
			 l->match ? match_basis_name(l->basis) : NULL, "kernel",
			 image->first_kernel ? json_text(image->first_kernel) : NULL);
}

void json_listing(struct report *report, const struct result *result)
{
	const struct outcome *outcome = (const void *)result->listing;

	fputs(",\n\"images\": [", report->out);
	vec_each(listed, &outcome->inventory->images)
		json_put(report, listed == outcome->inventory->images.at ? "\n" : ",\n",
			 image_of(outcome, listed));
	fputs("]", report->out);
}
