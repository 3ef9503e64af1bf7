#include "cli/help.h"

#include "base/pcre.h"
#include "base/text.h"
#include "base/version.h"
#include "capture/numbering.h"
#include "findings/kind.h"

#include <archive.h>
#include <jansson.h>
#include <lz4.h>
#include <openssl/crypto.h>
#include <xxhash.h>
#include <zlib.h>
#include <zstd.h>

static const char exit_status[] =
	"Exit status: 0 passes the policy, 1 findings remain, 2 error, 3 not fully checked.\n";

void help_overview(FILE *out)
{
	fputs("Usage: hrrscrub COMMAND [OPTION]... INPUT...\n"
	      "Remove build paths, debug info, compiler strings and GPU identifiers from a\n"
	      "HIP Record & Replay capture, so that it can be shared and still replays.\n"
	      "On request, also give up all but the records, code and data that show a fault.\n"
	      "\nCommands:\n",
	      out);
	for (enum command command = 0; command < COMMAND_COUNT; command++)
		fprintf(out, "  %-11s%s\n", command_table[command].name,
			command_table[command].summary);
	fprintf(out,
		"\nExample: hrrscrub scrub capture.hrr -o clean.tar.zst\n\n%s"
		"See 'hrrscrub COMMAND --help', 'hrrscrub --version' and 'man hrrscrub'.\n",
		exit_status);
}

static void put_option(enum option option)
{
	struct option_info info = option_info(option);
	const struct limit_info *limit = option_limit(option);
	char letter[] = { '-', info.letter, ',', '\0' }, name[64];

	snprintf(name, sizeof name, "--%s %s", info.name, info.argument ? info.argument : "");
	printf("  %-4s%-26s%s", info.letter ? letter : "", name, info.help);
	if (limit)
		printf(" (%s)", limit_default_label(limit).text);
	putchar('\n');
}

static void put_limits(void)
{
	puts("\nLimits (K, M, G and T are powers of 1024):");
	for (enum option option = OPT_FIRST_LIMIT; option < OPT_COUNT; option++)
		put_option(option);
}

static void put_kinds(void)
{
	puts("\nKinds:");
	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		printf("  %-17s%s\n", kind_table[kind].name, kind_table[kind].meaning);
}

void help_limits_and_kinds(void)
{
	put_limits();
	put_kinds();
}

void help_command(enum command command, bool all)
{
	const struct command_info *info = &command_table[command];

	printf("Usage: hrrscrub %s [OPTION]... %s\nhrrscrub %s: %s.\n%s\n\nExamples:\n", info->name,
	       info->usage, info->name, info->summary, info->details);
	for (size_t i = 0; i < COUNT_OF(info->examples) && info->examples[i]; i++)
		printf("  hrrscrub %s %s\n", info->name, info->examples[i]);
	puts("\nOptions:");
	for (enum option option = 0; option < OPT_FIRST_LIMIT; option++)
		if (option_applies(option, command) && (all || !option_info(option).is_rare))
			put_option(option);
	if (all && option_applies(OPT_FIRST_LIMIT, command))
		put_limits();
	if (all && option_applies(OPT_KEEP, command))
		put_kinds();
	printf("\n%s", exit_status);
}

void help_version(void)
{
	unsigned xxhash = XXH_versionNumber();
	char pcre2[64] = "";

	pcre2_config(PCRE2_CONFIG_VERSION, pcre2);
	printf("hrrscrub %s\ncapture versions: events.bin %u to %u\n"
	       "zstd %s\nzlib %s\nlz4 %s\n%s\njansson %s\nxxhash %u.%u.%u\nlibcrypto %s\nPCRE2 "
	       "%s\n",
	       HRRSCRUB_VERSION, OLDEST_VERSION, version_newest(), ZSTD_versionString(),
	       zlibVersion(), LZ4_versionString(), archive_version_string(), jansson_version_str(),
	       xxhash / 10000, xxhash / 100 % 100, xxhash % 100,
	       OpenSSL_version(OPENSSL_VERSION_STRING), pcre2);
}
