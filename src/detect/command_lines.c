/* A recorded command line keeps its plain switches, and loses its paths, macros and free text. */

#include "base/word.h"
#include "detect/build_info.h"

#define LONGEST_NUMBER 10

/* The name of a file or a library follows these switches with no space or `=` between. */
static const char *const joined_prefixes[] = {
	"-idirafter", "-iframework", "-imacros",     "-include", "-iprefix", "-iquote",
	"-isysroot",  "-isystem",    "-iwithprefix", "-l",       "-o",
};

/* -fmodule-name=x has the shape of -fvisibility=x, so a value stays only if it is made of numbers
 * and of the words that compilers offer as choices. The first word is the empty one. */
static const char choices[] =
	" all always auto basic bitcode buffered c c++ cl clc++ constructor default directives"
	" disable disabled double downward dynamic enable enabled extended false fast full gdb"
	" generic gfx gnu gnu++ hidden honor hostcall ieee ignore improved leaf legacy limited line"
	" lldb marker maytrap never no non none off on only per positive pragmas precise preserve"
	" promoted protected relaxed sign source standalone standard static strict tables thin"
	" thread tonearest towardzero true upward yes zero ";

static bool is_choice(struct span word)
{
	size_t digits = 0;

	/* A number or a version may follow, as in c++17, or stand alone. */
	while (digits < word.len && is_one_of(word.data[word.len - digits - 1], "0123456789."))
		digits++;
	if (digits > LONGEST_NUMBER || (digits && !is_digit(word.data[word.len - 1])))
		return false;
	word.len -= digits;
	return word_is_listed(word, choices);
}

static bool is_plain_value(struct span value)
{
	for (size_t from = 0, at = 0; at <= value.len; at++) {
		if (at < value.len && !is_one_of(value.data[at], "-,"))
			continue;
		if (!is_choice(span_cut(value, from, at - from)))
			return false;
		from = at + 1;
	}
	return true;
}

/* A plain name has no capitals, which rules out -D, -U, -I, -L and -W. */
static bool is_plain_name(struct span name)
{
	if (name.len < 2 || name.data[0] != '-')
		return false;
	for (size_t i = 0; i < COUNT_OF(joined_prefixes); i++)
		if (span_starts(name, joined_prefixes[i]))
			return false;
	for (size_t i = 0; i < name.len; i++)
		if (name.data[i] - (unsigned)'a' >= 26 && !is_one_of(name.data[i], "0123456789-+"))
			return false;
	return true;
}

/* Whether one word of a command line says only how to compile, and nothing of who or what. */
static bool is_plain_switch(struct span word)
{
	size_t equals = span_find_byte(word, '=');

	if (span_starts(word, "-O"))
		return word.len == 2 || span_is(word, "-Ofast") ||
		       (word.len == 3 && is_one_of(word.data[2], "01234gsz"));
	if (!is_plain_name(span_cut(word, 0, equals)))
		return false;
	return equals == word.len || is_plain_value(span_from(word, equals + 1));
}

bool detect_arguments(const struct detector *d, const struct region *region,
		      struct detections *found)
{
	struct detection detection =
		detection_in(region, KIND_COMMAND_LINE, (struct range){ .to = region->bytes.len });
	bool reported = false;

	detection.remedy = REMEDY_SAFE;
	detection.why = "its paths, macros and free text";
	for (size_t at = 0; at < region->bytes.len; at++) {
		struct span word = span_string(span_from(region->bytes, at));

		if (word.len && !is_plain_switch(word)) {
			if (!reported &&
			    !detections_add(d, region, detection, region->bytes, found))
				return false;
			reported = true;
			if (!edits_fill(&found->edits, region->offset + at, word.len, 0, d->err))
				return false;
		}
		at += word.len;
	}
	return true;
}
