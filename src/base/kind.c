#include "base/kind.h"

#include "base/text.h"

const struct kind_info kind_table[KIND_COUNT] = {
	[KIND_DEBUG_INFO] = { "debug-info",
			      "debug sections, and debug strings in bitcode and SPIR-V",
			      "compile with -g0, or link with -Xoffload-linker --strip-debug",
			      ACTION_REMOVED, ACTION_FAILS, true },
	[KIND_COMPILER_ID] = { "compiler-id", "compiler and linker version strings",
			       "compile with -fno-ident (the linker still adds its own)",
			       ACTION_REMOVED, ACTION_FAILS, true },
	[KIND_COMMAND_LINE] = { "command-line", "a recorded compiler command line",
				"compile with -fno-record-command-line -gno-record-command-line",
				ACTION_REMOVED, ACTION_FAILS, true },
	[KIND_HARDWARE_ID] = { "hardware-id", "a GPU's UUID, LUID or PCI address",
			       "no compiler flag; HRR records it while capturing", ACTION_REMOVED,
			       ACTION_FAILS, true },
	[KIND_IPC_HANDLE] = { "ipc-handle", "an IPC handle recorded by value",
			      "no compiler flag; capture with events.bin version 12 or later",
			      ACTION_REMOVED, ACTION_FAILS, true },
	[KIND_SOURCE_PATH] = { "source-path",
			       "the folder of a source file, as in an assert message",
			       "compile with -ffile-prefix-map=DIR=. or with -DNDEBUG",
			       ACTION_MASKED, ACTION_FAILS, true },
	[KIND_EVENT_PATH] = { "event-path", "a host path in a record or a manifest",
			      "no compiler flag; give the HIP linker bare file names",
			      ACTION_MASKED, ACTION_FAILS, true },
	[KIND_OTHER_PATH] = { "other-path", "an absolute path that is no source file",
			      "no compiler flag; take the string out of device code", ACTION_MASKED,
			      ACTION_FAILS, true },
	[KIND_LEFTOVER] = { "leftover",
			    "a temporary file, a stale marker, or bytes that nothing owns",
			    "no compiler flag; a crash or another tool left it", ACTION_LEFT_OUT,
			    ACTION_FAILS, true },
	[KIND_FOREIGN_FILE] = { "foreign-file", "a file that is no part of the capture format",
				"no compiler flag; keep logs and notes outside the capture",
				ACTION_LEFT_OUT, ACTION_FAILS, true },
	[KIND_CODE_IN_BUFFER] = { "code-in-buffer", "unclean code that replay also uses as data",
				  "build that code with -g0 -fno-ident -ffile-prefix-map=DIR=.",
				  ACTION_FAILS, ACTION_FAILS, false },
	[KIND_MATCH] = { "match", "a hit of a --deny or --redact pattern",
			 "no compiler flag; rename or remove it in the program", ACTION_MASKED,
			 ACTION_FAILS, false },
	[KIND_BUILD_ID] = { "build-id", "the linker's build ID",
			    "link with -Xoffload-linker --build-id=none", ACTION_REMOVED,
			    ACTION_FAILS, true },
	[KIND_UNREADABLE] = { "unreadable", "code, records or a manifest that do not parse",
			      "no compiler flag; capture again if you can", ACTION_LEFT_OUT,
			      ACTION_UNCHECKED, true },
	[KIND_UNKNOWN_VERSION] = { "unknown-version",
				   "an events.bin version, call or layout that the tables lack",
				   "no compiler flag; a newer hrrscrub may know it", ACTION_FAILS,
				   ACTION_UNCHECKED, false },
	[KIND_UNKNOWN_SECTION] = { "unknown-section",
				   "a section that is not loaded, and that no loader or linker "
				   "reads",
				   "no compiler flag; llvm-objcopy --remove-section takes it out",
				   ACTION_REMOVED, ACTION_FAILS, true },
	[KIND_BUFFER] = { "buffer", "the program's data: uploads, expected downloads and snapshots",
			  "no compiler flag; HRR records it while capturing", ACTION_REMOVED,
			  ACTION_FAILS, true },
	[KIND_UNUSED] = { "unused", "code, GPU targets and files that this replay never needs",
			  "no compiler flag; HRR stores all code that the program registers",
			  ACTION_LEFT_OUT, ACTION_FAILS, true },
};

const char *action_name(enum action action)
{
	static const char *const names[ACTION_COUNT] = { "fails",   "unchecked", "removed",
							 "masked",  "left-out",  "kept",
							 "accepted" };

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
