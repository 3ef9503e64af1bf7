/* One row for each option, in the order of --help. The fields are those of struct option_info.
 * It has no include guard, since it is read twice: for enum option, and for the table.
 *
 * The manual page and the completions are made from these rows too. A longer text for the manual
 * page, if the option needs one, goes into man/details.in. */
OPTION(OUTPUT, .heading = "Where results go", .name = "output", .letter = 'o', .argument = "OUTPUT",
       .commands = REDUCE | SCRUB | EXTRACT, .help = "where the result goes")
OPTION(IN_PLACE, .name = "in-place", .commands = SCRUB, .help = "replace each INPUT")
OPTION(OUTPUT_DIR, .name = "output-dir", .argument = "DIR", .commands = SCRUB,
       .help = "mirror the INPUTs below DIR; a rerun resumes")
OPTION(BASE, .name = "base", .is_rare = true, .argument = "DIR", .commands = SCRUB,
       .help = "the folder that --output-dir mirrors")
OPTION(ARCHIVE_FORMAT, .name = "archive-format", .is_rare = true, .argument = "FORMAT",
       .words = archive_words, .commands = REDUCE | SCRUB,
       .help = "tar, tar.gz, tar.zst, tar.xz, tar.bz2, tar.lz4, zip, 7z")
OPTION(SIGN_KEY, .name = "sign-key", .argument = "FILE", .commands = REDUCE | SCRUB,
       .in_advice = true, .help = "sign the result with this HRR private key")
OPTION(DRY_RUN, .name = "dry-run", .letter = 'n', .commands = SCRUB,
       .help = "report what would happen, and write nothing")

OPTION(RECURSIVE, .heading = "Inputs", .name = "recursive", .letter = 'r',
       .commands = SCRUB | CHECK, .help = "find the INPUTs below a folder")
OPTION(FILES_FROM, .name = "files-from", .argument = "FILE", .commands = SCRUB | CHECK,
       .help = "read INPUTs from FILE, one per line")
OPTION(NULL, .name = "null", .is_rare = true, .letter = '0', .commands = SCRUB | CHECK,
       .help = "the names in that FILE end in NUL")
OPTION(ASSUME_STOPPED, .name = "assume-stopped", .is_rare = true, .commands = READERS,
       .in_advice = true, .help = "go on though the writer may be running")
OPTION(TRUSTED_KEY, .name = "trusted-key", .argument = "FILE", .commands = CHECK,
       .help = "verify HRR's signature with this public key")

OPTION(REPLAYER, .heading = "The search of reduce", .name = "replayer", .argument = "COMMAND",
       .commands = REDUCE, .help = "what to run in the place of hrr-playback")
OPTION(TEST, .name = "test", .argument = "COMMAND", .commands = REDUCE,
       .help = "judge by this instead; exit 0 means the fault")
OPTION(TRIES, .name = "tries", .argument = "N", .commands = REDUCE,
       .help = "a fault counts if one of N runs shows it")
OPTION(TIMEOUT, .name = "timeout", .argument = "TIME", .commands = REDUCE,
       .help = "end each run after TIME, such as 90s or 10m")
OPTION(TIME_LIMIT, .name = "time-limit", .argument = "TIME", .commands = REDUCE,
       .help = "after TIME, write the best so far")
OPTION(WRITE_POLICY, .name = "write-policy", .argument = "FILE", .commands = REDUCE,
       .help = "save the policy that makes the result")

OPTION(KERNELS, .heading = "Views of list", .name = "kernels", .commands = LIST,
       .help = "show the kernels, launched ones first")
OPTION(STRINGS, .name = "strings", .commands = LIST,
       .help = "show the readable text in code and records")
OPTION(BUFFER_VIEW, .name = "buffers", .commands = LIST,
       .help = "show the buffers, and what they look like")
OPTION(PROCESSES, .name = "processes", .commands = LIST, .help = "show how each process ended")
OPTION(EVENTS, .name = "events", .commands = LIST, .help = "show the records, one a line")
OPTION(ADDRESS, .name = "address", .argument = "ADDRESS", .commands = LIST,
       .help = "show the allocation there, and what used it")
OPTION(EXCEPT, .name = "except", .argument = "PATH", .commands = LIST, .repeats = true,
       .help = "hide code that is also among these files")
OPTION(MATCH, .name = "match", .argument = "PATH", .commands = LIST, .repeats = true,
       .help = "find each image's origin among these files")

OPTION(KERNEL, .heading = "What extract takes", .name = "kernel", .argument = "NAME",
       .commands = EXTRACT, .help = "the code object that defines this kernel")
OPTION(FILE, .name = "file", .argument = "HASH", .commands = EXTRACT,
       .help = "the code object in this stored file")
OPTION(TARGET, .name = "target", .argument = "GFX", .commands = EXTRACT,
       .help = "the one for this GPU, such as gfx942")

OPTION(KEEP, .heading = "Policy", .name = "keep", .argument = KIND_LIST, .commands = REPORTERS,
       .repeats = true, .in_advice = true, .help = "leave these kinds as they are, and accept them")
OPTION(REMOVE, .name = "remove", .argument = KIND_LIST, .commands = REPORTERS, .repeats = true,
       .in_advice = true, .help = "turn on a removal that is off by default")
OPTION(ACCEPT, .name = "accept", .argument = KIND_LIST, .commands = REPORTERS, .repeats = true,
       .in_advice = true, .help = "remove what can be removed, and accept the rest")
OPTION(DENY, .name = "deny", .argument = "REGEX", .commands = REPORTERS | TRANSLATE,
       .repeats = true, .in_advice = true, .help = "fail on a hit of this PCRE2 pattern")
OPTION(REDACT, .name = "redact", .argument = "REGEX", .commands = REPORTERS | TRANSLATE,
       .repeats = true, .in_advice = true, .help = "mask each hit where that is safe, else fail")
OPTION(BUFFERS, .name = "buffers", .argument = "MODE", .words = buffer_mode_words,
       .commands = JUDGES, .in_advice = true, .set = settings_set_buffers,
       .help = "auto (read only for patterns), skip or scan")
OPTION(KEEP_BUFFERS_BELOW, .name = "keep-buffers-below", .is_rare = true, .argument = "SIZE",
       .commands = JUDGES, .in_advice = true, .set = settings_set_keep_below,
       .help = "with --remove buffer, keep smaller inputs")
OPTION(KEEP_DATA, .name = "keep-data", .argument = "WHAT", .commands = JUDGES, .repeats = true,
       .in_advice = true, .set = settings_add_kept_data,
       .help = "exempt an event's data: 812, 812:0-7, 812.2")
OPTION(MAX_DATA, .name = "max-data", .is_rare = true, .argument = "SIZE", .commands = JUDGES,
       .in_advice = true, .set = settings_set_max_data,
       .help = "pass only if at most SIZE of data is exempt")
OPTION(PROCESS, .name = "process", .argument = "PID", .commands = JUDGES | LIST, .repeats = true,
       .in_advice = true, .set = settings_add_process,
       .help = "keep only this process, or those 'crashed'")
OPTION(UNTIL, .name = "until", .argument = "EVENT", .commands = JUDGES | LIST, .in_advice = true,
       .set = settings_set_until, .help = "keep the records up to this sequence number")
OPTION(ONLY_EVENTS, .name = "only-events", .argument = "LIST", .commands = JUDGES | LIST,
       .repeats = true, .in_advice = true, .set = settings_add_events,
       .help = "keep these records, and what they rely on")
OPTION(RENAME, .name = "rename", .argument = "REGEX", .commands = JUDGES, .repeats = true,
       .in_advice = true, .help = "give aliases to the kernels and symbols it hits")
OPTION(MAP, .name = "map", .argument = "FILE", .commands = JUDGES | TRANSLATE | EXTRACT,
       .in_advice = true, .help = "the private map of aliases and file names")
OPTION(OUTGOING, .name = "outgoing", .commands = TRANSLATE,
       .help = "hide names, paths and GPU IDs in a log to send")
OPTION(RESULT, .name = "result", .argument = "NAME", .commands = TRANSLATE,
       .help = "whose event numbers the text has, if not the last")
OPTION(POLICY, .name = "policy", .argument = "FILE", .commands = REPORTERS | TRANSLATE,
       .repeats = true, .in_advice = true, .help = "read the policy from a file; can be repeated")
OPTION(WRITE_ACCEPT, .name = "write-accept", .argument = "FILE", .commands = REDUCE | SCRUB | CHECK,
       .help = "add acceptances for the findings to this policy")
OPTION(REASON, .name = "reason", .argument = "TEXT", .commands = REDUCE | SCRUB | CHECK,
       .help = "why --write-accept accepts them")

OPTION(FORMAT, .heading = "Reports", .name = "format", .argument = "FORMAT", .words = format_words,
       .commands = REPORTERS, .help = "text, json; for findings also sarif, html")
OPTION(REPORT, .name = "report", .argument = "FILE", .commands = REPORTERS, .repeats = true,
       .help = "write a report to FILE; can be repeated")
OPTION(DIGEST, .name = "digest", .commands = REDUCE | SCRUB | CHECK,
       .help = "report the SHA-256 of what is read and written")
OPTION(SHOW_VALUES, .name = "show-values", .commands = REPORTERS,
       .help = "show what was found, and the names of kernels")
OPTION(VERBOSE, .name = "verbose", .letter = 'v', .commands = REPORTERS,
       .help = "list every finding")
OPTION(QUIET, .name = "quiet", .letter = 'q', .commands = READERS,
       .help = "show no progress, and only what does not pass")
OPTION(COLOR, .name = "color", .is_rare = true, .argument = "WHEN", .words = color_words,
       .commands = REPORTERS, .help = "auto, always or never")
OPTION(HELP, .name = "help", .letter = 'h', .commands = READERS | TRANSLATE,
       .help = "show this help; --help=all adds limits and kinds")

OPTION(JOBS, .heading = "Resources and limits", .name = "jobs", .letter = 'j', .argument = "N",
       .commands = READERS, .help = "threads (default: the CPUs that it may use)")
OPTION(MEMORY_LIMIT, .name = "memory-limit", .is_rare = true, .argument = "SIZE",
       .commands = READERS, .help = "stay below SIZE, if the largest image fits")
