#include "findings/kind.h"

#include "base/text.h"

const struct kind_info kind_table[KIND_COUNT] = {
	[KIND_DEBUG_INFO] = {
		.name = "debug-info",
		.meaning = "debug sections, and debug strings in bitcode and SPIR-V",
		.prevention = "compile with -g0; for bitcode and SPIR-V, also from the source's own folder",
		.removal = ACTION_REMOVED,
		.otherwise = ACTION_FAILS,
		.removable = true,
		.is_removed_by_default = true,
		.has_flag = true,
	},
	[KIND_COMPILER_ID] = {
		.name = "compiler-id",
		.meaning = "compiler and linker version strings",
		.prevention = "compile with -fno-ident; --keep compiler-id accepts the linker's own",
		.removal = ACTION_REMOVED,
		.otherwise = ACTION_FAILS,
		.removable = true,
		.is_removed_by_default = true,
		.has_flag = true,
	},
	[KIND_COMMAND_LINE] = {
		.name = "command-line",
		.meaning = "a recorded compiler command line",
		.prevention = "-g0 -fno-record-command-line -fembed-bitcode=off -Xclang -fembed-bitcode=off",
		.removal = ACTION_REMOVED,
		.otherwise = ACTION_FAILS,
		.removable = true,
		.is_removed_by_default = true,
		.has_flag = true,
	},
	[KIND_HARDWARE_ID] = {
		.name = "hardware-id",
		.meaning = "a GPU's UUID, LUID or PCI address",
		.prevention = "no compiler flag; HRR records it while capturing",
		.removal = ACTION_REMOVED,
		.otherwise = ACTION_FAILS,
		.removable = true,
		.is_removed_by_default = true,
	},
	[KIND_IPC_HANDLE] = {
		.name = "ipc-handle",
		.meaning = "an IPC handle recorded by value",
		.prevention = "no compiler flag; capture with events.bin version 12 or later",
		.removal = ACTION_REMOVED,
		.otherwise = ACTION_FAILS,
		.removable = true,
		.is_removed_by_default = true,
	},
	[KIND_SOURCE_PATH] = {
		.name = "source-path",
		.meaning = "the folder of a source file, as in an assert message",
		.prevention = "compile with -D__FILE__=__FILE_NAME__, or -ffile-prefix-map=DIR/= for each DIR",
		.removal = ACTION_MASKED,
		.otherwise = ACTION_FAILS,
		.removable = true,
		.is_removed_by_default = true,
		.has_flag = true,
	},
	[KIND_EVENT_PATH] = {
		.name = "event-path",
		.meaning = "a host path in a record or a manifest",
		.prevention = "no compiler flag; give the HIP linker bare file names",
		.removal = ACTION_MASKED,
		.otherwise = ACTION_FAILS,
		.removable = true,
		.is_removed_by_default = true,
	},
	[KIND_OTHER_PATH] = {
		.name = "other-path",
		.meaning = "an absolute path that is no source file, or a path in doubt",
		.prevention = "no compiler flag; take the string out of device code",
		.removal = ACTION_MASKED,
		.otherwise = ACTION_FAILS,
		.removable = true,
	},
	[KIND_LEFTOVER] = {
		.name = "leftover",
		.meaning = "a temporary file, a stale marker, or bytes that nothing owns",
		.prevention = "no compiler flag; a crash or another tool left it",
		.removal = ACTION_LEFT_OUT,
		.otherwise = ACTION_FAILS,
		.removable = true,
		.is_removed_by_default = true,
	},
	[KIND_FOREIGN_FILE] = {
		.name = "foreign-file",
		.meaning = "a file that is no part of the capture format",
		.prevention = "no compiler flag; keep logs and notes outside the capture",
		.removal = ACTION_LEFT_OUT,
		.otherwise = ACTION_FAILS,
		.removable = true,
		.is_removed_by_default = true,
	},
	[KIND_CODE_IN_BUFFER] = {
		.name = "code-in-buffer",
		.meaning = "unclean code that replay also uses as data",
		.prevention = "no compiler flag; scrub that code file before the program loads it",
		.removal = ACTION_FAILS,
		.otherwise = ACTION_FAILS,
	},
	[KIND_MATCH] = {
		.name = "match",
		.meaning = "a hit of a --deny or --redact pattern",
		.prevention = "no compiler flag; take it out of the program, or --rename the name that has it",
		.removal = ACTION_MASKED,
		.otherwise = ACTION_FAILS,
		.removable = true,
		.is_removed_by_default = true,
	},
	[KIND_BUILD_ID] = {
		.name = "build-id",
		.meaning = "the linker's build ID",
		.prevention = "link with -Xoffload-linker --build-id=none",
		.removal = ACTION_REMOVED,
		.otherwise = ACTION_FAILS,
		.removable = true,
		.has_flag = true,
	},
	[KIND_UNREADABLE] = {
		.name = "unreadable",
		.meaning = "code, records or a manifest that do not parse",
		.prevention = "no compiler flag; make the file again if you can",
		.removal = ACTION_LEFT_OUT,
		.otherwise = ACTION_UNCHECKED,
		.removable = true,
	},
	[KIND_UNKNOWN_VERSION] = {
		.name = "unknown-version",
		.meaning = "an events.bin version, call or layout that the tables lack",
		.prevention = "no compiler flag; a newer hrrscrub may know it",
		.removal = ACTION_FAILS,
		.otherwise = ACTION_UNCHECKED,
	},
	[KIND_UNKNOWN_SECTION] = {
		.name = "unknown-section",
		.meaning = "a section that is not loaded, and that no loader or linker reads",
		.prevention = "no compiler flag; llvm-objcopy --remove-section takes it out",
		.removal = ACTION_REMOVED,
		.otherwise = ACTION_FAILS,
		.removable = true,
		.is_removed_by_default = true,
	},
	[KIND_BUFFER] = {
		.name = "buffer",
		.meaning = "the program's data: uploads, expected downloads and snapshots",
		.prevention = "no compiler flag; HRR records it while capturing",
		.removal = ACTION_REMOVED,
		.otherwise = ACTION_FAILS,
		.removable = true,
	},
	[KIND_UNUSED] = {
		.name = "unused",
		.meaning = "kernels, functions, data, GPU targets and files that this replay never needs",
		.prevention = "no compiler flag; HRR stores all code that the program registers",
		.removal = ACTION_LEFT_OUT,
		.otherwise = ACTION_FAILS,
		.removable = true,
	},
	[KIND_NAME] = {
		.name = "name",
		.meaning = "a name that --rename is to hide, outside of symbols and messages",
		.prevention = "no compiler flag; take it out of that place, or let --rename not match it",
		.removal = ACTION_MASKED,
		.otherwise = ACTION_FAILS,
		.removable = true,
		.is_removed_by_default = true,
	},
	[KIND_ARGUMENT] = {
		.name = "argument",
		.meaning = "values in records: arguments but their pointers, memset and stream values",
		.prevention = "no compiler flag; HRR records it while capturing",
		.removal = ACTION_REMOVED,
		.otherwise = ACTION_FAILS,
		.removable = true,
	},
	[KIND_TIMING] = {
		.name = "timing",
		.meaning = "time stamps and thread ids",
		.prevention = "no compiler flag; HRR records it while capturing",
		.removal = ACTION_REMOVED,
		.otherwise = ACTION_FAILS,
		.removable = true,
	},
};

const char *action_name(enum action action)
{
	static const char *const names[ACTION_COUNT] = {
		[ACTION_FAILS] = "fails",       [ACTION_UNCHECKED] = "unchecked",
		[ACTION_REMOVED] = "removed",   [ACTION_MASKED] = "masked",
		[ACTION_LEFT_OUT] = "left-out", [ACTION_KEPT] = "kept",
		[ACTION_ACCEPTED] = "accepted",
	};

	return names[action];
}

bool kind_parse(const char *name, enum kind *kind_ret, struct error *err)
{
	struct guess guess = { .typed = name };

	for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
		if (strcmp(name, kind_table[kind].name) == 0) {
			*kind_ret = kind;
			return true;
		}
		guess_offer(&guess, kind_table[kind].name);
	}
	return fail(err, ST_REFUSED, "unknown kind '%s'%s", name, guess_hint(&guess, "").text);
}
