/* The views of `list` as text. */
#include "report/formats.h"
#include "report/words.h"
#include "result/listing.h"

#include <inttypes.h>

#define SHORT_HASH 12
#define RANKS_WIDTH_MOST 24
#define TARGET_WIDTH_MOST 40
#define EVENTS_WIDTH 20
#define EVENTS_SHOWN 2
#define IMAGE_ROW "%-*.*s  %-*s  %-14s  %-*s  %10s  %7s  %-*.*s  %-3s  %-*.*s  %s\n"

/* How many digits of a hash to print. */
static int hash_width(const struct report *report)
{
	return report->verbose ? 32 : SHORT_HASH;
}

/* The width of a column that fits all the listing's sets of ranks, but for very long ones. */
static int ranks_width(const struct listing *listing)
{
	size_t width = strlen("RANKS");

	vec_each(ranks, &listing->rank_sets)
		width = max_size(width, strlen((*ranks)->text));
	return (int)min_size(width, RANKS_WIDTH_MOST);
}

/* Ends a view's last line, which has said how many rows there are. */
static void end_total(const struct report *report, const struct listing *listing, uint64_t hidden)
{
	if (listing->excepted)
		fprintf(report->out, "; --except hides %s more", label_count(hidden).text);
	fputc('\n', report->out);
}

/* Also printed above the images. There it names no kernel unless values are shown. */
static void text_processes(const struct report *r, const struct listing *listing)
{
	bool is_asked_for = listing->views & VIEW_PROCESSES, has_kernels = is_asked_for;
	struct version_range versions = { 0 };
	size_t width = strlen("PROCESS");

	vec_each(process, &listing->processes) {
		width = max_size(width, strlen(process->name));
		has_kernels |= process->last_kernel != NULL;
		version_range_add(&versions, process->events_version);
	}
	fprintf(r->out, "%-*s  %-8s  %11s  %10s%s\n", (int)width, "PROCESS", "ENDED", "RECORDS",
		"LAST EVENT", has_kernels ? "  LAST KERNEL" : "");
	vec_each(process, &listing->processes) {
		struct label last = { .text = "-" };

		if (process->records)
			snprintf(last.text, sizeof last.text, "%" PRIu64, process->last_event);
		fprintf(r->out, "%-*s  %-8s  %11s  %10s", (int)width, process->name, process->end,
			label_count(process->records).text, last.text);
		if (has_kernels)
			fprintf(r->out, "  %s", process->last_kernel ? process->last_kernel : "-");
		fputc('\n', r->out);
	}
	fputs("\nPROCESS      its folder, whose number is the pid that --process takes\n"
	      "ENDED        how it stopped: by a normal exit, by a fatal signal, or without a "
	      "trace\n"
	      "RECORDS      how many calls it recorded\n"
	      "LAST EVENT   the sequence number of the last, as --until takes it\n",
	      r->out);
	if (has_kernels)
		fputs("LAST KERNEL  the last that it launched, which need not be the one at "
		      "fault\n",
		      r->out);
	fprintf(r->out, "\n%s%s\n", label_of(listing->processes.len, "process", "processes").text,
		versions_words(", ", versions).text);
}

static const char image_legend[] =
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

struct image_widths {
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

static void put_image(const struct report *r, const struct listing *listing,
		      const struct listed_image *row, struct image_widths w)
{
	const struct image *image = &row->image;

	fprintf(r->out, IMAGE_ROW, w.file, w.file, row->hash, w.ranks, row->ranks->text,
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

static struct image_widths widths_of(const struct report *r, const struct listing *listing)
{
	size_t file = strlen("FILE"), target = strlen("TARGET"), build_id = strlen("BUILD ID");

	vec_each(row, &listing->images) {
		file = max_size(file, strlen(row->hash));
		target = max_size(target, strlen(target_of(&row->image)));
		if (row->image.build_id)
			build_id = max_size(build_id, strlen(row->image.build_id));
	}
	return (struct image_widths){
		.file = listing->processes.len ? hash_width(r) : (int)file,
		.hash = hash_width(r),
		.ranks = ranks_width(listing),
		.target = (int)min_size(target, TARGET_WIDTH_MOST),
		.build_id = (int)(r->verbose ? build_id : min_size(build_id, hash_width(r)))
	};
}

static void text_images(const struct report *report, const struct listing *listing)
{
	struct image_widths w = widths_of(report, listing);
	size_t matched = 0, ambiguous = 0, uneven = 0;

	fprintf(report->out, IMAGE_ROW, w.file, w.file, "FILE", w.ranks, "RANKS", "CONTAINER",
		w.target, "TARGET", "SIZE", "KERNELS", w.build_id, w.build_id, "BUILD ID", "COV",
		w.hash, w.hash, "CODE HASH", "HOLDS");
	vec_each(row, &listing->images) {
		put_image(report, listing, row, w);
		matched += row->matches.len > 0;
		ambiguous += row->builds > 1;
		uneven += row->loaded_by < listing->processes_with_code;
	}
	fprintf(report->out, "\n%s\n%s", image_legend,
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

static void put_launched(const struct report *r, const struct listed_kernel *kernel, int width)
{
	fprintf(r->out, "  %11s  %6s  %-*s  %s\n", label_count(kernel->launches).text,
		label_count(kernel->graph_nodes).text, width, kernel->launched_by->text,
		kernel->name);
}

static void text_kernels(const struct report *r, const struct listing *listing)
{
	int width = ranks_width(listing);
	size_t launched = 0;

	vec_each(kernel, &listing->kernels) {
		bool ran = kernel_is_launched(kernel);
		bool starts_part =
			kernel == listing->kernels.at || kernel_is_launched(kernel - 1) != ran;

		if (starts_part && ran)
			fprintf(r->out, "Launched\n  %11s  %6s  %-*s  KERNEL\n", "LAUNCHES",
				"NODES", width, "RANKS");
		else if (starts_part)
			fprintf(r->out, "%sNever launched\n  %-*s  KERNEL\n", launched ? "\n" : "",
				width, "RANKS");
		if (starts_part || strcmp(kernel[-1].scope, kernel->scope) != 0)
			fprintf(r->out, "%s:\n", *kernel->scope ? kernel->scope : "(no namespace)");
		if (ran)
			put_launched(r, kernel, width);
		else
			fprintf(r->out, "  %-*s  %s\n", width, kernel->ranks->text, kernel->name);
		if (r->verbose && strcmp(kernel->name, kernel->mangled) != 0)
			fprintf(r->out, "      %s\n", kernel->mangled);
		launched += ran;
	}
	fprintf(r->out,
		"\nLAUNCHES  how often it was launched, in all ranks together\n"
		"NODES     how many graph nodes name it\n"
		"RANKS     the processes that launched it, or else those that have it, by pid\n"
		"KERNEL    demangled, under its namespace; -v adds the mangled name\n\n"
		"%s, %s launched",
		label_of(listing->kernels.len, "kernel", "kernels").text,
		label_count(launched).text);
	end_total(r, listing, listing->hidden_kernels);
}

static void text_strings(const struct report *r, const struct listing *listing)
{
	int width = ranks_width(listing);
	size_t folded = 0;

	fprintf(r->out, "%-*s  %-12s  TEXT\n", width, "RANKS", "IN");
	vec_each(string, &listing->strings) {
		if (string->is_of_format && !r->verbose)
			folded++;
		else
			fprintf(r->out, "%-*s  %-12s  %s\n", width, string->ranks->text,
				text_sources_name(string->sources), string->text);
	}
	if (folded)
		fprintf(r->out,
			"and %s that the formats define: keys, sections, targets and derived "
			"symbols; -v lists them\n",
			label_count(folded).text);
	fprintf(r->out,
		"\nRANKS  the processes that have it, by pid\n"
		"IN     code, records, or files such as manifests; buffers are not read\n"
		"TEXT   each run of readable characters once; numbers spell short ones by "
		"chance\n\n%s",
		label_of(listing->strings.len, "string", "strings").text);
	end_total(r, listing, listing->hidden_strings);
}

static void put_buffer_totals(const struct report *r, const struct listing *listing)
{
	struct amount totals[DIRECTION_COUNT][LOOK_COUNT] = { 0 };

	vec_each(buffer, &listing->buffers) {
		totals[buffer->direction][buffer->look].count++;
		totals[buffer->direction][buffer->look].bytes += buffer->size;
	}
	fprintf(r->out, "%-9s  %-14s  %9s  %10s\n", "DIRECTION", "LOOKS LIKE", "BUFFERS", "SIZE");
	for (enum direction d = 0; d < DIRECTION_COUNT; d++)
		for (enum look look = 0; look < LOOK_COUNT; look++)
			if (totals[d][look].count)
				fprintf(r->out, "%-9s  %-14s  %9s  %10s\n", direction_name(d),
					look_name(look), label_count(totals[d][look].count).text,
					label_size(totals[d][look].bytes).text);
}

static void put_events(const struct report *r, const struct ranges *events)
{
	size_t shown = r->verbose ? events->len : min_size(events->len, EVENTS_SHOWN);
	int width = events->len ? 0 : fprintf(r->out, "-");

	for (size_t i = 0; i < shown; i++)
		width += fprintf(r->out, "%s%zu", i ? "," : "", events->at[i].from);
	if (shown < events->len)
		width += fprintf(r->out, ",+%zu", events->len - shown);
	fprintf(r->out, "%*s", width < EVENTS_WIDTH ? EVENTS_WIDTH - width : 0, "");
}

static void text_buffers(const struct report *r, const struct listing *listing)
{
	int hash = hash_width(r), width = ranks_width(listing);

	put_buffer_totals(r, listing);
	fprintf(r->out, "\n%-9s  %-14s  %10s  %-5s  %-*s  %-*s  RANKS\n", "DIRECTION", "LOOKS LIKE",
		"SIZE", "NAMED", hash, "FILE", EVENTS_WIDTH, "EVENTS");
	vec_each(buffer, &listing->buffers) {
		fprintf(r->out, "%-9s  %-14s  %10s  %-5s  %-*.*s  ",
			direction_name(buffer->direction), look_name(buffer->look),
			label_size(buffer->size).text,
			buffer->direction == DIRECTION_NONE ? "no" : "yes", hash, hash,
			buffer->hash);
		put_events(r, &buffer->events);
		fprintf(r->out, "  %-*s%s%s\n", buffer->preview ? width : 0, buffer->ranks->text,
			buffer->preview ? "  " : "", buffer->preview ? buffer->preview : "");
	}
	fprintf(r->out,
		"\nDIRECTION   to the GPU, copied from host memory at a launch, or expected back\n"
		"LOOKS LIKE  by its first 4 KiB of data; a prompt is words or token numbers\n"
		"BUFFERS     how many, counting once those that ranks have in common\n"
		"SIZE        its length, or theirs together\n"
		"NAMED       whether a record names it; replay reads no others\n"
		"FILE        its name in blobs/; -v prints whole hashes\n"
		"EVENTS      those that name it, in any of its ranks; -v prints all\n"
		"RANKS       the processes that have it, by pid; --show-values adds how it "
		"starts\n\n%s\n",
		label_of(listing->buffers.len, "buffer", "buffers").text);
}

void text_listing(struct report *report, const struct result *result)
{
	static const struct {
		enum view view;
		void (*put)(const struct report *r, const struct listing *listing);
	} views[] = {
		{ .view = VIEW_PROCESSES, .put = text_processes },
		{ .view = VIEW_IMAGES, .put = text_images },
		{ .view = VIEW_KERNELS, .put = text_kernels },
		{ .view = VIEW_STRINGS, .put = text_strings },
		{ .view = VIEW_BUFFERS, .put = text_buffers },
	};
	const struct listing *listing = result->listing;
	unsigned shown = listing->views;
	const char *gap = "";

	if (shown & VIEW_IMAGES && listing->processes.len)
		shown |= VIEW_PROCESSES;
	for (size_t i = 0; i < COUNT_OF(views); i++) {
		if (!(shown & views[i].view))
			continue;
		fputs(gap, report->out);
		views[i].put(report, listing);
		gap = "\n";
	}
	if (listing->events)
		text_events(report, listing);
	if (listing->unreadable)
		fprintf(report->out,
			"This may not be all: %s could not be read to the end; `check` says "
			"which.\n",
			label_of(listing->unreadable, "file", "files").text);
	text_policy(report, "Policy: ");
}
