#include "detect/switches.h"

#include "base/text.h"

#define LONGEST_NUMBER 10

/* These take a file or a library with nothing in between. */
static const char *const joined_prefixes[] = {
	"-idirafter", "-iframework", "-imacros",     "-include", "-iprefix", "-iquote",
	"-isysroot",  "-isystem",    "-iwithprefix", "-l",       "-o",
};

/* -fmodule-name=x has the shape of -fvisibility=x, so a value stays only if it is made of numbers
 * and of the words that compilers offer as choices. A space ends each, and the first is empty. */
static const char choices[] =
	" all always auto basic bitcode buffered c c++ cl clc++ constructor default directives "
	"disable"
	" disabled double downward dynamic enable enabled extended false fast full gdb generic gfx "
	"gnu"
	" gnu++ hidden honor hostcall ieee ignore improved leaf legacy limited line lldb marker "
	"maytrap"
	" never no non none off on only per positive pragmas precise preserve promoted protected"
	" relaxed sign source standalone standard static strict tables thin thread tonearest"
	" towardzero true upward yes zero ";

static bool is_choice(struct span word)
{
	size_t digits = 0;

	/* A number or a version may follow, as in c++17, or stand alone. */
	while (digits < word.len && is_one_of(word.data[word.len - digits - 1], "0123456789."))
		digits++;
	if (digits > LONGEST_NUMBER || (digits && !is_digit(word.data[word.len - 1])))
		return false;
	word.len -= digits;
	for (struct span rest = span_of(choices); rest.len;) {
		size_t len = span_find_byte(rest, ' ');

		if (span_equal(word, span_cut(rest, 0, len)))
			return true;
		rest = span_from(rest, len + 1);
	}
	return false;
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

/* No capitals, so that -D, -U, -I, -L and -W are none. */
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

bool is_plain_switch(struct span word)
{
	size_t equals = span_find_byte(word, '=');

	if (span_starts(word, "-O"))
		return word.len == 2 || span_is(word, "-Ofast") ||
		       (word.len == 3 && is_one_of(word.data[2], "01234gsz"));
	if (!is_plain_name(span_cut(word, 0, equals)))
		return false;
	return equals == word.len || is_plain_value(span_from(word, equals + 1));
}
