#include "cli/option_table.h"

enum {
	REDUCE = 1 << COMMAND_REDUCE,
	SCRUB = 1 << COMMAND_SCRUB,
	CHECK = 1 << COMMAND_CHECK,
	LIST = 1 << COMMAND_LIST,
	COMPARE = 1 << COMMAND_COMPARE,
	TRANSLATE = 1 << COMMAND_TRANSLATE,
	EXTRACT = 1 << COMMAND_EXTRACT,
	JUDGES = REDUCE | SCRUB | CHECK | COMPARE, /* they apply the whole policy */
	REPORTERS = JUDGES | LIST,                 /* they write a report */
	READERS = REPORTERS | EXTRACT,             /* they read a capture */
};

#define INPUT_FORMS "INPUT is a capture, one pid-N folder, an archive of either, a code file, or -."
#define REDUCE_OPERANDS \
	"INPUT is a capture, one pid-N folder, or an archive of either.\n" \
	"OUTPUT is a new folder, or an archive if its name says so.\n" \
	"A COMMAND runs through sh -c, with a process's folder as its last argument.\n" \
	"After --time-limit or Ctrl-C it writes the best so far, and exits with 3."

const struct command_info command_table[COMMAND_COUNT] = {
	[COMMAND_REDUCE] = { .name = "reduce",
			     .usage = "INPUT -o OUTPUT",
			     .summary = "write the least that still shows the fault",
			     .details = REDUCE_OPERANDS,
			     .examples = { "job.hrr -o least.tar.zst --report least.html",
					   "job.hrr -o hidden.zip --rename . --map names.map" } },
	[COMMAND_SCRUB] = { .name = "scrub",
			    .usage = "INPUT -o OUTPUT\n   or: hrrscrub scrub [OPTION]... "
				     "--in-place INPUT...\n"
				     "   or: hrrscrub scrub [OPTION]... --output-dir DIR INPUT...",
			    .summary = "write a clean copy, or clean captures where they lie",
			    .details = INPUT_FORMS
			    "\nOUTPUT is a new folder, an archive if its name says so, or -.",
			    .examples = { "capture.hrr -o clean.tar.zst",
					  "capture.hrr -o fault.zip --remove buffer,unused --deny "
					  "'(?i)bluebird'",
					  "-r captures --output-dir clean" } },
	[COMMAND_CHECK] = { .name = "check",
			    .usage = "INPUT...",
			    .summary = "say what is in there, and change nothing",
			    .details = INPUT_FORMS,
			    .examples = { "clean.tar.zst --show-values --report review.html",
					  "-r clean --deny '(?i)bluebird' --report gate.sarif" } },
	[COMMAND_LIST] = { .name = "list",
			   .usage = "INPUT [--match PATH...] [--except PATH...]",
			   .summary = "show the code, kernels, strings, buffers or processes",
			   .details = INPUT_FORMS,
			   .examples = { "clean.tar.zst --strings", "job.hrr --events --until 20",
					 "clean.tar.zst --match lib" } },
	[COMMAND_COMPARE] = { .name = "compare",
			      .usage = "ORIGINAL SCRUBBED",
			      .summary = "prove that only permitted bytes differ",
			      .details = "Give it the options that the scrub had.",
			      .examples = { "capture.hrr clean.tar.zst",
					    "capture.hrr fault.zip --remove buffer,unused" } },
	[COMMAND_TRANSLATE] = { .name = "translate",
				.usage = "--map FILE",
				.summary = "turn the aliases in a text back into names",
				.details = "It reads standard input, and writes standard output.",
				.examples = { "--map names.map < reply.txt",
					      "--map names.map --outgoing < replay.log > "
					      "to-send.log" } },
	[COMMAND_EXTRACT] = { .name = "extract",
			      .usage = "INPUT --kernel NAME -o OUTPUT\n   or: hrrscrub extract "
				       "[OPTION]... INPUT --file HASH -o OUTPUT",
			      .summary = "write out one code object, for a symbolizer",
			      .details = INPUT_FORMS "\nOUTPUT is a file, or -.",
			      .examples = { "capture.hrr --kernel gemm -o kernel.hsaco",
					    "capture.hrr --kernel gemm --target gfx942 -o - > "
					    "gfx942.hsaco" } },
};

static const char *const archive_words[] = { "tar",     "tar.gz", "tar.zst", "tar.xz", "tar.bz2",
					     "tar.lz4", "zip",    "7z",      NULL };
static const char *const format_words[] = { [FORMAT_TEXT] = "text",
					    [FORMAT_JSON] = "json",
					    [FORMAT_SARIF] = "sarif",
					    [FORMAT_HTML] = "html",
					    NULL };
static const char *const color_words[] = {
	[COLOR_AUTO] = "auto", [COLOR_ALWAYS] = "always", [COLOR_NEVER] = "never", NULL
};

static const struct option_info options[OPT_FIRST_LIMIT] = {
#define OPTION(id, ...) { __VA_ARGS__ },
#include "cli/option_rows.h"
#undef OPTION
};

const struct limit_info *option_limit(enum option option)
{
	return option < OPT_FIRST_LIMIT ? NULL : &limit_table[option - OPT_FIRST_LIMIT];
}

struct option_info option_info(enum option option)
{
	const struct limit_info *limit = option_limit(option);

	if (!limit)
		return options[option];
	return (struct option_info){ .name = limit->option,
				     .argument = "N",
				     .commands = READERS,
				     .in_advice = true,
				     .help = limit->what };
}

bool option_applies(enum option option, enum command command)
{
	return option_info(option).commands & 1u << command;
}

struct label limit_default_label(const struct limit_info *limit)
{
	return strstr(limit->option, "size") ? label_size(limit->by_default)
					     : label_count(limit->by_default);
}
