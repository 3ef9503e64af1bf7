/* `translate`: a filter from standard input to standard output, line by line. */
#include "names/translate.h"
#include "base/text.h"
#include "cli/run.h"
#include "names/log_mask.h"
#include "names/map_file.h"
#include "store/io.h"

#define LONGEST_LINE (256 * MIB)

struct filter {
	const struct limits *limits;
	struct dictionary dictionary;
	struct log_mask mask;
	struct buf in, out;
	struct error *err;
};

static bool read_more(struct filter *f, bool *ended_ret)
{
	uint8_t bytes[64 * KIB];
	struct mut_span chunk = MUT_OF_ARRAY(bytes);

	if (!io_read(STDIN_FILENO, chunk, &chunk.len))
		return fail_errno(f->err, "cannot read standard input");
	*ended_ret = chunk.len < sizeof bytes;
	if (f->in.len > LONGEST_LINE)
		return fail(f->err, ST_LIMIT,
			    "standard input: a line, or a UTF-16 text, is over %s",
			    label_size(LONGEST_LINE).text);
	return buf_append(&f->in, mut_view(chunk), f->err);
}

static bool read_start(struct filter *f, bool *ended_ret)
{
	if (!read_more(f, ended_ret))
		return false;

	bool is_utf16 = span_starts(buf_span(&f->in), "\xff\xfe") ||
			span_starts(buf_span(&f->in), "\xfe\xff");
	while (is_utf16 && !*ended_ret)
		if (!read_more(f, ended_ret))
			return false;
	return text_normalize(&f->in, f->err) ? true : fail_in(f->err, "standard input");
}

/* Takes the whole lines off f->in, of which the first `searched` bytes have no line's end. */
static bool write_lines(struct filter *f, size_t searched, bool ended)
{
	struct span rest = buf_span(&f->in);

	for (f->out.len = 0; rest.len; searched = 0) {
		size_t end = searched + span_find_byte(span_from(rest, searched), '\n');
		struct span line = span_cut(rest, 0, min_size(end + 1, rest.len));

		if (end == rest.len && !ended)
			break;
		if (f->dictionary.outgoing &&
		    !log_mask_line(&f->mask, f->limits, mut_part(buf_mut(&f->in), line), f->err))
			return false;
		if (!translate_line(&f->dictionary, line, &f->out, f->err))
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
	bool ended;

	if (!read_start(f, &ended) || !write_lines(f, 0, ended))
		return false;
	while (!ended) {
		size_t searched = f->in.len;

		if (!read_more(f, &ended) || !write_lines(f, searched, ended))
			return false;
	}
	return true;
}

bool command_translate(struct run *run, struct error *err)
{
	const struct options *o = run->options;
	struct filter f = { .limits = &o->policy.rules.limits, .err = err };
	struct map map = { 0 };
	bool ok = map_read(o->policy.map_path, &map, err) &&
		  dictionary_open(&map, o->given[OPT_OUTGOING] != NULL, &f.dictionary, err) &&
		  log_mask_open(&f.mask, err) && filter_all(&f);

	buf_free(&f.in);
	buf_free(&f.out);
	log_mask_free(&f.mask);
	dictionary_free(&f.dictionary);
	map_free(&map);
	return ok;
}
