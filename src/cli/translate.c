/* `translate`: a filter from standard input to standard output, line by line. */
#include "translate/translate.h"
#include "base/text.h"
#include "cli/run.h"
#include "names/map_file.h"
#include "store/io.h"
#include "store/packing.h"
#include "translate/event_numbers.h"

#define LONGEST_LINE (256 * MIB)
#define LONGEST_BYTE_ORDER_MARK 3
/* A log that was truncated while it was written starts with a hole, which hides nothing. */
#define SHORTEST_HOLE 8

struct filter {
	struct translator translator;
	struct event_numbers numbers;
	struct buf in, out;
	bool has_ended;
	uint64_t lines;
	struct error *err;
};

static bool read_more(struct filter *f)
{
	uint8_t bytes[64 * KIB];
	struct mut_span chunk = MUT_OF_ARRAY(bytes);

	if (!io_read_some(STDIN_FILENO, chunk, &chunk.len))
		return fail_errno(f->err, "cannot read standard input");
	f->has_ended = !chunk.len;
	if (f->in.len > LONGEST_LINE)
		return fail(f->err, ST_LIMIT,
			    "standard input: a line, or a UTF-16 text, is over %s",
			    label_size(LONGEST_LINE).text);
	return buf_append(&f->in, mut_view(chunk), f->err);
}

static bool needs_more_to_start(struct span start)
{
	if (span_starts(start, "\xff\xfe") || span_starts(start, "\xfe\xff"))
		return true;
	return start.len < LONGEST_BYTE_ORDER_MARK && !span_has(start, "\n");
}

static bool read_start(struct filter *f)
{
	while (!f->has_ended && needs_more_to_start(buf_span(&f->in)))
		if (!read_more(f))
			return false;
	return text_normalize(&f->in, f->err) ? true : fail_in(f->err, "standard input");
}

/* Why the names in a line would not be found, or NULL. `rest` starts with the line. */
static const char *why_no_text(const struct filter *f, struct span line, struct span rest)
{
	if (!f->lines && (packing_of_content(rest) || packing_refusal(rest, "")))
		return "it is compressed or an archive; unpack it first";
	for (size_t at = 0, zeros; (at += span_find_byte(span_from(line, at), 0)) < line.len;
	     at += zeros) {
		zeros = span_zeros(span_from(line, at));
		if (zeros >= SHORTEST_HOLE)
			continue;
		if (span_holds(rest, at + zeros + 1, 1) && rest.data[at + zeros + 1])
			return "it holds NUL bytes, and so is binary or compressed";
		return "it seems to be UTF-16 or UTF-32 without a byte order mark; convert it with "
		       "iconv";
	}
	return NULL;
}

/* `rest` starts with the line. */
static bool take_line(struct filter *f, struct span line, struct span rest)
{
	const char *why = f->translator.dictionary.outgoing ? why_no_text(f, line, rest) : NULL;

	f->lines++;
	if (why)
		return fail(f->err, ST_REFUSED, "standard input, line %s: no plain text: %s",
			    label_count(f->lines).text, why);
	return event_numbers_translate(&f->numbers, &line, f->err) &&
	       translate_line(&f->translator, line, &f->out, f->err);
}

/* Takes the whole lines off f->in, of which the first `searched` bytes have no line's end. */
static bool write_lines(struct filter *f, size_t searched)
{
	struct span rest = buf_span(&f->in);

	for (f->out.len = 0; rest.len; searched = 0) {
		size_t end = searched + span_find_byte(span_from(rest, searched), '\n');
		struct span line = span_cut(rest, 0, min_size(end + 1, rest.len));

		if (end == rest.len && !f->has_ended)
			break;
		if (!take_line(f, line, rest))
			return false;
		rest = span_from(rest, line.len);
	}
	if (rest.len && rest.len < f->in.len)
		memmove(f->in.data, rest.data, rest.len);
	f->in.len = rest.len;
	if (!io_write(STDOUT_FILENO, buf_span(&f->out)))
		return fail_errno(f->err, "cannot write to standard output");
	return true;
}

static bool filter_all(struct filter *f)
{
	if (!read_start(f) || !write_lines(f, 0))
		return false;
	while (!f->has_ended) {
		size_t searched = f->in.len;

		if (!read_more(f) || !write_lines(f, searched))
			return false;
	}
	return true;
}

bool command_translate(struct run *run, struct error *err)
{
	const struct options *o = run->options;
	struct filter f = { .err = err };
	struct map map = { 0 };
	bool ok = map_read(o->policy.map_path, &map, err) &&
		  translator_open(&map, o->given[OPT_OUTGOING] != NULL, &o->policy.rules,
				  &f.translator, err) &&
		  (o->given[OPT_OUTGOING] ||
		   event_numbers_open(&map, o->given[OPT_RESULT], &f.numbers, err)) &&
		  filter_all(&f);

	if (ok && f.numbers.was_asked && f.numbers.has_rivals)
		fprintf(stderr,
			"hrrscrub: event numbers were taken for those of the last %.*s, but the "
			"map has "
			"other results too%s\n",
			(int)f.numbers.result.len, (const char *)f.numbers.result.data,
			o->given[OPT_RESULT] ? " of that name" : "; --result NAME chooses one");
	if (ok && f.translator.mask.denied) {
		fprintf(stderr,
			"hrrscrub: the text had %s of --deny patterns, now masked; read it before "
			"you send it\n",
			label_of(f.translator.mask.denied, "hit", "hits").text);
		run->verdict = VERDICT_FINDINGS;
	}
	buf_free(&f.in);
	buf_free(&f.out);
	translator_free(&f.translator);
	event_numbers_free(&f.numbers);
	map_free(&map);
	return ok;
}
