#include "cli/option_table.h"

enum {
	SCRUB = 1 << COMMAND_SCRUB,
	CHECK = 1 << COMMAND_CHECK,
	LIST = 1 << COMMAND_LIST,
	COMPARE = 1 << COMMAND_COMPARE
};
enum { ALL = SCRUB | CHECK | LIST | COMPARE };

const struct command_info command_table[COMMAND_COUNT] = {
	{ "scrub",
	  "INPUT -o OUTPUT\n   or: hrrscrub scrub [OPTION]... --in-place INPUT...\n"
	  "   or: hrrscrub scrub [OPTION]... --output-dir DIR INPUT...",
	  "write a clean copy, or clean captures where they lie" },
	{ "check", "INPUT...", "say what is in there, and change nothing" },
	{ "list", "INPUT [--match PATH...]", "show the code in a capture, per process" },
	{ "compare", "ORIGINAL SCRUBBED", "prove that only permitted bytes differ" },
};

static const struct option_info options[OPT_FIRST_LIMIT] = {
	[OPT_OUTPUT] = { "output", 'o', "OUTPUT", SCRUB,
			 "a new folder, tar or zip, or - for stdout" },
	[OPT_IN_PLACE] = { "in-place", 0, NULL, SCRUB, "replace each INPUT" },
	[OPT_OUTPUT_DIR] = { "output-dir", 0, "DIR", SCRUB,
			     "mirror the INPUTs below DIR; a rerun resumes" },
	[OPT_BASE] = { "base", 0, "DIR", SCRUB, "the folder that --output-dir mirrors" },
	[OPT_ARCHIVE_FORMAT] = { "archive-format", 0, "FORMAT", SCRUB,
				 "tar, tar.gz, tar.zst, tar.xz, tar.bz2 or zip" },
	[OPT_SIGN_KEY] = { "sign-key", 0, "FILE", SCRUB,
			   "sign the result with this HRR private key" },
	[OPT_DRY_RUN] = { "dry-run", 'n', NULL, SCRUB,
			  "report what would happen, and write nothing" },
	[OPT_RECURSIVE] = { "recursive", 'r', NULL, SCRUB | CHECK,
			    "find the captures and tarballs below a folder" },
	[OPT_FILES_FROM] = { "files-from", 0, "FILE", SCRUB | CHECK,
			     "read INPUTs from FILE, one per line" },
	[OPT_NULL] = { "null", '0', NULL, SCRUB | CHECK, "the names in that FILE end in NUL" },
	[OPT_ASSUME_STOPPED] = { "assume-stopped", 0, NULL, ALL,
				 "go on though the writer may be running" },
	[OPT_MATCH] = { "match", 0, "PATH", LIST, "find each image's origin among these files" },
	[OPT_KEEP] = { "keep", 0, "KIND[,KIND]", ALL,
		       "leave these kinds as they are, and accept them" },
	[OPT_REMOVE] = { "remove", 0, "KIND[,KIND]", ALL,
			 "turn on a removal that is off by default" },
	[OPT_DENY] = { "deny", 0, "REGEX", ALL, "fail on a hit of this PCRE2 pattern" },
	[OPT_REDACT] = { "redact", 0, "REGEX", ALL, "mask each hit where that is safe, else fail" },
	[OPT_BUFFERS] = { "buffers", 0, "MODE", ALL,
			  "auto (read only for patterns), skip or scan" },
	[OPT_POLICY] = { "policy", 0, "FILE", ALL, "read the policy from a JSON file" },
	[OPT_FORMAT] = { "format", 0, "FORMAT", ALL, "text, json, or for scrub and check sarif" },
	[OPT_REPORT] = { "report", 0, "FILE", ALL,
			 "write the report to FILE, and print a summary" },
	[OPT_SHOW_VALUES] = { "show-values", 0, NULL, ALL,
			      "show what was found, and the names of kernels" },
	[OPT_VERBOSE] = { "verbose", 'v', NULL, ALL, "list every finding" },
	[OPT_QUIET] = { "quiet", 'q', NULL, ALL, "show no progress, and only what does not pass" },
	[OPT_COLOR] = { "color", 0, "WHEN", ALL, "auto, always or never" },
	[OPT_JOBS] = { "jobs", 'j', "N", ALL, "threads (default: the CPUs that it may use)" },
	[OPT_MEMORY_LIMIT] = { "memory-limit", 0, "SIZE", ALL,
			       "hold threads back to stay below SIZE" },
	[OPT_HELP] = { "help", 'h', NULL, ALL, "show this help" },
};

struct option_info option_info(enum option option)
{
	if (option < OPT_FIRST_LIMIT)
		return options[option];

	const struct limit_info *limit = &limit_table[option - OPT_FIRST_LIMIT];
	return (struct option_info){ limit->option, 0, "N", ALL, limit->what };
}
