/* Makes the manual page and the completions from the tables of commands, options, kinds and
 * limits. It runs during the build, and is not installed.
 *
 * Usage: fill-template DETAILS <TEMPLATE >RESULT
 * It copies the template, and replaces each line that holds one of the markers in `fillers`. */
#include "cli/option_table.h"
#include "findings/kind.h"

#include <ctype.h>

static char *details; /* the text of man/details.in */

static bool is(const char *text, const char *other)
{
	return text && strcmp(text, other) == 0;
}

/* Prints the entry of `details` that has this key. False if there is none. */
static bool put_details(const char *key)
{
	char head[128];

	snprintf(head, sizeof head, "\n@ %s\n", key);

	const char *entry = strstr(details, head);
	if (!entry)
		return false;
	entry += strlen(head);

	const char *next = strstr(entry - 1, "\n@ ");
	fwrite(entry, 1, next ? (size_t)(next + 1 - entry) : strlen(entry), stdout);
	return true;
}

/* Prints a phrase of --help as a sentence of mdoc. */
static void put_sentence(const char *phrase)
{
	putchar(toupper(*phrase));
	for (const char *c = phrase + 1; *c; c++) {
		if (*c == '-' && (c[1] == '-' || c[-1] == '-'))
			putchar('\\'); /* the dashes of an option are no hyphens */
		putchar(*c);
	}
	puts(".");
}

/* Such as: -o, --output output (scrub, extract) */
static void put_option_head(enum option option)
{
	struct option_info info = option_info(option);
	const char *separator = " Pq ";

	fputs(".It Fl ", stdout);
	if (info.letter)
		printf("%c , ", info.letter);
	printf("-%s", info.name);
	if (is(info.argument, KIND_LIST)) {
		fputs(" Ar kind Ns Oo , Ns Ar kind Oc", stdout);
	} else if (info.argument) {
		fputs(" Ar ", stdout);
		for (const char *c = info.argument; *c; c++)
			putchar(tolower(*c));
	}
	for (enum command command = 0; command < COMMAND_COUNT; command++) {
		if (option_applies(option, command)) {
			printf("%s%s", separator, command_table[command].name);
			separator = " , ";
		}
	}
	putchar('\n');
}

static void put_option_entries(void)
{
	for (enum option option = 0; option < OPT_COUNT; option++) {
		struct option_info info = option_info(option);
		char key[64];

		if (info.heading) {
			printf("%s.Ss %s\n", option ? ".El\n" : "", info.heading);
			put_details(info.heading);
			puts(".Bl -tag -width Ds");
		}
		put_option_head(option);
		snprintf(key, sizeof key, "--%s%s%s", info.name, info.argument ? " " : "",
			 info.argument ? info.argument : "");
		if (!put_details(key))
			put_sentence(info.help);
		if (info.repeats)
			puts("It can be repeated.");
		if (option_limit(option))
			printf("Default: %s.\n", limit_default_label(option_limit(option)).text);
	}
	puts(".El");
}

static void put_kind_entries(void)
{
	for (const struct kind_info *kind = kind_table; kind < kind_table + KIND_COUNT; kind++) {
		printf(".It Cm %s\n", kind->name);
		put_sentence(kind->meaning);
		if (!put_details(kind->name) && kind->is_removed_by_default)
			put_sentence(kind->removal == ACTION_LEFT_OUT ? "left out"
								      : action_name(kind->removal));
	}
}

/* Prints one more word of a command, quoted in a way that bash, zsh and fish all read. */
static void put_word(const char *word)
{
	fputs(" '", stdout);
	for (; *word; word++) {
		if (*word == '\'')
			fputs("'\\''", stdout);
		else
			putchar(*word);
	}
	putchar('\'');
}

/* Each line is: __hrrscrub_command NAME SUMMARY */
static void put_command_calls(void)
{
	for (enum command command = 0; command < COMMAND_COUNT; command++) {
		printf("__hrrscrub_command %s", command_table[command].name);
		put_word(command_table[command].summary);
		putchar('\n');
	}
}

/* Prints the TYPE and the WORDs of put_option_calls. */
static void put_values(enum option option, enum command command)
{
	struct option_info info = option_info(option);

	if (!info.argument) {
		put_word("flag");
	} else if (info.words) {
		put_word("words");
		for (unsigned i = 0; info.words[i]; i++)
			if (option != OPT_FORMAT || command_has_format(command, i))
				put_word(info.words[i]);
	} else if (is(info.argument, KIND_LIST)) {
		put_word("list");
		for (enum kind kind = 0; kind < KIND_COUNT; kind++)
			if (option != OPT_REMOVE || kind_table[kind].removable)
				put_word(kind_table[kind].name);
	} else if (is(info.argument, "FILE") || is(info.argument, "PATH") ||
		   is(info.argument, "OUTPUT")) {
		put_word("file");
	} else {
		put_word(is(info.argument, "DIR") ? "folder" : "text");
	}
}

/* Each line is: __hrrscrub_option COMMAND NAME LETTER ARGUMENT once|repeats HELP TYPE WORD...
 * LETTER and ARGUMENT may be empty. TYPE says what the argument is: there is none (flag), one of
 * the WORDs (words), several of them with commas (list), a file, a folder, or any text. */
static void put_option_calls(void)
{
	for (enum command command = 0; command < COMMAND_COUNT; command++) {
		for (enum option option = 0; option < OPT_COUNT; option++) {
			struct option_info info = option_info(option);

			if (!option_applies(option, command))
				continue;
			printf("__hrrscrub_option %s %s", command_table[command].name, info.name);
			put_word((char[]){ info.letter, '\0' });
			put_word(info.argument ? info.argument : "");
			put_word(info.repeats ? "repeats" : "once");
			put_word(info.help);
			put_values(option, command);
			putchar('\n');
		}
	}
}

static const struct {
	const char *marker;
	void (*put)(void);
} fillers[] = {
	{ "@option-entries@", put_option_entries },
	{ "@kind-entries@", put_kind_entries },
	{ "@command-calls@", put_command_calls },
	{ "@option-calls@", put_option_calls },
};

static void fill_line(const char *line)
{
	for (size_t i = 0; i < COUNT_OF(fillers); i++) {
		if (strstr(line, fillers[i].marker)) {
			fillers[i].put();
			return;
		}
	}
	fputs(line, stdout);
}

int main(int argc, char **argv)
{
	FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
	char *line = NULL;
	size_t details_size = 0, line_size = 0;

	if (!file || getdelim(&details, &details_size, '\0', file) < 0) {
		fputs("usage: fill-template DETAILS <TEMPLATE >RESULT\n", stderr);
		return 2;
	}
	fclose(file);
	while (getline(&line, &line_size, stdin) >= 0)
		fill_line(line);
	free(line);
	return fflush(stdout) != 0 || ferror(stdout) || ferror(stdin);
}
