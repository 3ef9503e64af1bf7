#include "report/words.h"

#include <inttypes.h>

const struct class_words class_table[CLASS_COUNT] = {
	[CLASS_CODE] = { .key = "code", .label = "GPU code" },
	[CLASS_DEBUG] = { .key = "debug_info", .label = "Debug info" },
	[CLASS_NAMES] = { .key = "names", .label = "Kernel and symbol names" },
	[CLASS_ARGUMENTS] = { .key = "arguments", .label = "Kernel arguments" },
	[CLASS_RECORDS] = { .key = "records", .label = "Records of calls" },
	[CLASS_UPLOADS] = { .key = "uploads", .label = "Buffers: weights, inputs, prompts" },
	[CLASS_SNAPSHOTS] = { .key = "snapshots", .label = "Buffers: snapshots of host memory" },
	[CLASS_DOWNLOADS] = { .key = "downloads", .label = "Buffers: expected outputs" },
	[CLASS_UNNAMED] = { .key = "unnamed_blobs", .label = "Blobs that no record names" },
	[CLASS_ZEROS] = { .key = "zeros", .label = "Zeros: stand-ins and padding" },
	[CLASS_REGIONS] = { .key = "region_files", .label = "Region files" },
	[CLASS_MANIFESTS] = { .key = "manifests", .label = "Manifests" },
	[CLASS_OTHER] = { .key = "other_files", .label = "Other files" },
	[CLASS_HOST] = { .key = "host_code", .label = "Host code and files (not read)" },
	[CLASS_CONTAINER] = { .key = "container_text", .label = "The archive's own text" },
};

static struct amount both(struct amount a, struct amount b)
{
	return (struct amount){ .count = a.count + b.count, .bytes = a.bytes + b.bytes };
}

struct amount named_buffers(const struct contents *contents)
{
	const struct amount *classes = contents->classes;

	return both(classes[CLASS_UPLOADS],
		    both(classes[CLASS_SNAPSHOTS], classes[CLASS_DOWNLOADS]));
}

struct amount all_buffers(const struct contents *contents)
{
	return both(named_buffers(contents), contents->classes[CLASS_UNNAMED]);
}

bool holds_only_chosen_data(const struct contents *contents)
{
	enum { FEW_BYTES = 256 };

	return contents->knows_data && contents->data_bytes <= FEW_BYTES;
}

struct line versions_words(const char *before, struct version_range versions)
{
	struct line words = { "" };

	if (versions.lowest != versions.highest)
		line_add(&words, "%sformat versions %u to %u", before, versions.lowest,
			 versions.highest);
	else if (versions.lowest)
		line_add(&words, "%sformat version %u", before, versions.lowest);
	return words;
}

/* "1 of 2 processes", or "2 processes" if all of them are left. */
static struct line share_words(uint64_t left, uint64_t all, const char *one, const char *many)
{
	struct line words = { "" };

	if (left < all)
		line_add(&words, "%s of ", label_count(left).text);
	line_add(&words, "%s", label_of(max_size(left, all), one, many).text);
	return words;
}

struct line contents_words(const struct result *result)
{
	const struct contents *now = result_contents(result), *before = &result->tally.before;
	struct line files =
		share_words(now->code_files, before->code_files, "code file", "code files");
	struct line images = share_words(
		now->images, before->unread_code_files ? 0 : before->images, "image", "images");
	struct line words = { "" };

	if (now->unread_code_files)
		line_add(&images, " in the %s read",
			 label_count(now->code_files - now->unread_code_files).text);
	if (result->form == INPUT_CAPTURE)
		line_add(
			&words, "%s, %s, %s with %s%s",
			share_words(now->processes, before->processes, "process", "processes").text,
			share_words(now->records, before->records, "record", "records").text,
			files.text, images.text, versions_words(", ", now->versions).text);
	else if (result->form == INPUT_PACKAGE)
		line_add(&words, "a package of %s with %s", files.text, images.text);
	else if (result->form == INPUT_UNOPENED)
		line_add(&words, "%s",
			 is_private_map(result) ? "a private map"
						: "a file that may hold a capture or GPU code");
	else
		line_add(&words, "a code file with %s", images.text);
	return words;
}

const char *doubt_words(enum doubt doubt)
{
	static const char *const doubts[DOUBT_COUNT] = {
		[DOUBT_UNKNOWN_RECORDS] = "a record of unknown layout may need it",
		[DOUBT_UNREADABLE] = "it cannot be read, and may define what replay looks up",
		[DOUBT_KERNEL_NOT_FOUND] = "replay may look a launched kernel up in it by name",
		[DOUBT_LINKER_INPUT] =
			"a linker's input, such as bitcode or a relocatable object, stays whole",
		[DOUBT_OTHER_USE] = "replay may use it as data too",
		[DOUBT_NOT_LINKED] = "bitcode, SPIR-V and relocatable objects stay whole",
		[DOUBT_GENERATION] = "the instructions of that GPU cannot be read",
		[DOUBT_INSTRUCTIONS] =
			"code that ran has a jump or an instruction that is not understood",
		[DOUBT_TABLES] = "its symbols or its metadata do not show where things end",
		[DOUBT_NO_SYMBOLS] = "code or data with no symbols, of which a part is needed",
		[DOUBT_OFFSET] = "code that ran has an address that may belong to other data",
		[DOUBT_SHARED_CODE] = "code that ran goes on in the instructions of another kernel",
		[DOUBT_SECTION] = "a section such as coverage counters, and what it points to",
		[DOUBT_ENQUEUED] = "a kernel that other kernels may start",
		[DOUBT_PRINTF] = "printf formats that cannot be tied to a kernel",
	};

	return doubts[doubt];
}

struct line kind_names(kind_set kinds)
{
	struct line names = { "" };

	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		if (kinds & KIND_BIT(kind))
			line_add(&names, "%s%s", *names.text ? ", " : "", kind_table[kind].name);
	return names;
}

kind_set kinds_with(const struct result *result, enum action action)
{
	kind_set kinds = 0;

	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		if (result->tally.findings[kind][action].count)
			kinds |= KIND_BIT(kind);
	return kinds;
}

struct line finding_place(const struct located_finding *at)
{
	const struct finding *f = &at->finding;
	bool whole_file = !at->image && !f->offset && f->size == at->file->size;
	struct line place;

	snprintf(place.text, sizeof place.text, "%s", at->file->name);
	if (at->image && at->image->entry && *at->image->entry)
		line_add(&place, ", %s", at->image->entry);
	if (f->section)
		line_add(&place, ", %s", f->section);
	if (!whole_file)
		line_add(&place, " at 0x%" PRIx64, f->offset);
	line_add(&place, ", %s", label_size(f->size).text);
	return escaped(place.text);
}

const char *finding_state(const struct result *result, enum action action)
{
	return action_edits(action) && !result_is_edited(result) ? "found" : action_name(action);
}

bool finding_is_open(const struct result *result, enum action action)
{
	return action_blocks(action) || (action_edits(action) && result->mode == MODE_CHECK);
}

const struct stated_acceptance *finding_acceptance(const struct stated_policy *policy,
						   const struct finding *finding)
{
	return finding->acceptance ? &policy->acceptances.at[finding->acceptance - 1] : NULL;
}

bool is_private_map(const struct result *result)
{
	return result->form == INPUT_UNOPENED &&
	       result->tally.findings[KIND_NAME][ACTION_FAILS].count;
}

bool can_be_scrubbed(const struct result *result)
{
	return result->form == INPUT_CAPTURE ||
	       (result->form == INPUT_CODE_FILE && !result->tally.before.classes[CLASS_HOST].bytes);
}

bool all_of_it_stays(const struct result *result)
{
	return can_be_scrubbed(result) && (result_has_after(result) || !result_has_choices(result));
}

struct line pattern_words(const struct stated_patterns *set, size_t number)
{
	const struct stated_pattern *pattern = &set->at[number - 1];
	struct line words;

	snprintf(words.text, sizeof words.text, "pattern %zu", number);
	if (pattern->name)
		line_add(&words, " (%s)", pattern->name);
	if (pattern->text)
		line_add(&words, ": %s", pattern->text);
	return escaped(words.text);
}

static struct line acceptance_warning(const struct stated_policy *policy,
				      const struct stated_acceptance *acceptance)
{
	struct line warning = { "" };

	if (acceptance->used && !acceptance->lapsed && !acceptance->switches_off)
		return warning;
	line_add(&warning, "%s: the policy's acceptance of %s", acceptance->place,
		 kind_table[acceptance->kind].name);
	if (acceptance->fingerprint)
		line_add(&warning, " %s", acceptance->fingerprint);
	if (acceptance->lapsed)
		line_add(&warning, " has lapsed: it expired on %s", acceptance->expires);
	else if (acceptance->switches_off)
		line_add(&warning,
			 " switches off %s, since it accepts the word wherever it stands; take it "
			 "out, and accept the reviewed strings with --write-accept",
			 pattern_words(&policy->patterns, acceptance->switches_off).text);
	else
		line_add(&warning, " matched nothing");
	return escaped(warning.text);
}

static struct line pattern_warning(const struct stated_patterns *set, size_t index, const char *use)
{
	struct line warning = { "" };

	if (set->at[index].doubt)
		line_add(&warning, "%s%s %s", use, pattern_words(set, index + 1).text,
			 set->at[index].doubt);
	return warning;
}

bool policy_next_warning(const struct stated_policy *policy, size_t *at, struct line *warning_ret)
{
	size_t renames = policy->patterns.len, acceptances = renames + policy->renames.len;

	for (*warning_ret->text = '\0'; !*warning_ret->text; ++*at) {
		if (*at < renames)
			*warning_ret = pattern_warning(&policy->patterns, *at, "");
		else if (*at < acceptances)
			*warning_ret = pattern_warning(&policy->renames, *at - renames, "rename ");
		else if (*at < acceptances + policy->acceptances.len)
			*warning_ret = acceptance_warning(
				policy, &policy->acceptances.at[*at - acceptances]);
		else
			return false;
	}
	return true;
}
