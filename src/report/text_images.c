/* The table of images that `list` prints by default. */
#include "report/text_listing.h"
#include "report/words.h"

#define ROW "%-*.*s  %-*s  %-14s  %-*s  %10s  %7s  %-*.*s  %-3s  %-*.*s  %s\n"
#define TARGET_WIDTH_MOST 40

static const char legend[] =
	"FILE       the stored file's name, which `extract --file` takes; -v prints whole hashes\n"
	"RANKS      the processes that have the file, by pid\n"
	"CONTAINER  what the image is packed in, or else its own format\n"
	"TARGET     the GPU that it was compiled for\n"
	"SIZE       of the image, unpacked\n"
	"KERNELS    how many it defines; `list --kernels` names them\n"
	"BUILD ID   the linker's name for this build, if it gave one\n"
	"COV        whether it was built to measure code coverage\n"
	"CODE HASH  over its instructions, and so the same before and after a scrub\n"
	"HOLDS      the kinds of finding in it; `check` has the details\n";

struct widths {
	int file, hash, ranks, target, build_id;
};

static const char *target_of(const struct image *image)
{
	if (image->target)
		return image->target;
	return image->entry ? image->entry : image->format;
}

static void put_matches(const struct report *r, const struct listed_image *row)
{
	if (!row->matches.len)
		fputs("    no match\n", r->out);
	if (row->builds > 1)
		fprintf(r->out, "    ambiguous: several builds fit (%zu)\n", row->builds);
	vec_each(path, &row->matches)
		fprintf(r->out, "    %s %s (by %s)\n", row->builds > 1 ? "perhaps from" : "from",
			*path, row->matched_by);
}

static void put_row(const struct report *r, const struct listing *listing,
		    const struct listed_image *row, struct widths w)
{
	const struct image *image = &row->image;

	fprintf(r->out, ROW, w.file, w.file, row->hash, w.ranks, row->ranks->text,
		strcmp(image->container, "none") ? image->container : image->format, w.target,
		target_of(image), label_size(image->size).text, label_count(image->kernels).text,
		w.build_id, w.build_id, image->build_id ? image->build_id : "-",
		image->coverage ? "yes" : "-", w.hash, w.hash, digest_text(image->code_hash).text,
		row->holds ? kind_names(row->holds).text : "-");
	if (image->first_kernel)
		fprintf(r->out, "    kernel: %s\n", image->first_kernel);
	if (row->loaded_by < listing->processes_with_code)
		fprintf(r->out, "    only in %zu of %zu processes%s\n", row->loaded_by,
			listing->processes_with_code,
			row->other_build ? "; others have a different build of the same kernels"
					 : "");
	if (listing->searched)
		put_matches(r, row);
}

static struct widths widths_of(const struct report *r, const struct listing *listing)
{
	size_t file = strlen("FILE"), target = strlen("TARGET"), build_id = strlen("BUILD ID");

	vec_each(row, &listing->images) {
		file = max_size(file, strlen(row->hash));
		target = max_size(target, strlen(target_of(&row->image)));
		if (row->image.build_id)
			build_id = max_size(build_id, strlen(row->image.build_id));
	}
	return (struct widths){ .file = listing->processes.len ? hash_width(r) : (int)file,
				.hash = hash_width(r),
				.ranks = ranks_width(listing),
				.target = (int)min_size(target, TARGET_WIDTH_MOST),
				.build_id = (int)(r->verbose ? build_id
							     : min_size(build_id, hash_width(r))) };
}

void text_images(const struct report *report, const struct listing *listing)
{
	struct widths w = widths_of(report, listing);
	size_t matched = 0, ambiguous = 0, uneven = 0;

	fprintf(report->out, ROW, w.file, w.file, "FILE", w.ranks, "RANKS", "CONTAINER", w.target,
		"TARGET", "SIZE", "KERNELS", w.build_id, w.build_id, "BUILD ID", "COV", w.hash,
		w.hash, "CODE HASH", "HOLDS");
	vec_each(row, &listing->images) {
		put_row(report, listing, row, w);
		matched += row->matches.len > 0;
		ambiguous += row->builds > 1;
		uneven += row->loaded_by < listing->processes_with_code;
	}
	fprintf(report->out, "\n%s\n%s", legend,
		label_of(listing->images.len, "image", "images").text);
	if (uneven)
		fprintf(report->out, ", %s of them not in every process", label_count(uneven).text);
	if (listing->searched)
		fprintf(report->out, ", %s matched", label_count(matched).text);
	if (ambiguous)
		fprintf(report->out, " (%s of them by several builds)",
			label_count(ambiguous).text);
	end_total(report, listing, listing->hidden_images);
}
