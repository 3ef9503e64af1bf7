/* The table that `list` prints. */
#include "report/report.h"
#include "report/words.h"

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

void text_inventory(struct report *report, const struct outcome *outcome)
{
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
