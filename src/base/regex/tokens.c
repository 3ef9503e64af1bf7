#include "base/regex/tokens.h"

#include "base/regex/pcre.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define LOWERCASE "abcdefghijklmnopqrstuvwxyz"

static bool skip(struct regex_reader *r, const char *text)
{
	size_t len = strlen(text);

	if (strncmp(r->at, text, len) != 0)
		return false;
	r->at += len;
	return true;
}

/* The lengths below are 0 for syntax that is not known here. */
static size_t escape_length(const char *at)
{
	if (is_one_of(at[1], "xopP") && at[2] == '{')
		return strcspn(at, "}") + 1;
	if (at[1] == 'x')
		return 2 + min_size(strspn(at + 2, DIGITS "abcdefABCDEF"), 2);
	if (at[1] == '0')
		return 2 + min_size(strspn(at + 2, "01234567"), 2);
	return !is_alnum((uint8_t)at[1]) || is_one_of(at[1], "dDwWsShHvVNaefnrt") ? 2 : 0;
}

static size_t posix_class_length(const char *at)
{
	size_t len = 2 + strspn(at + 2, "^" LOWERCASE);

	return at[1] == ':' && strncmp(at + len, ":]", 2) == 0 ? len + 2 : 0;
}

static size_t class_length(const char *at)
{
	size_t len = at[1] == '^' ? 2 : 1;

	if (at[len] == ']')
		len++;
	while (at[len] != ']') {
		size_t step = at[len] != '\0';

		if (at[len] == '\\')
			step = escape_length(at + len);
		else if (at[len] == '[' && is_one_of(at[len + 1], ":.="))
			step = posix_class_length(at + len);
		if (!step)
			return 0;
		len += step;
	}
	return len + 1;
}

/* Matches `atom`+ against all byte values in a row. */
static bool ask_pcre(struct span atom, uint32_t options, struct byte_set *bytes, struct error *err)
{
	uint8_t all[BYTE_VALUES];
	struct buf source = { 0 };
	pcre2_code *code = NULL;
	pcre2_match_data *data = pcre2_match_data_create(1, NULL);
	int result = PCRE2_ERROR_NOMEMORY;

	for (unsigned byte = 0; byte < BYTE_VALUES; byte++)
		all[byte] = (uint8_t)byte;
	if (data && buf_append(&source, atom, err) && buf_append(&source, span_of("+"), err))
		code = regex_compile(buf_span(&source), options | PCRE2_NO_DOTSTAR_ANCHOR, err);
	for (size_t from = 0;
	     code && (result = pcre2_match(code, all, sizeof all, from, 0, data, NULL)) >= 0;) {
		const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(data);

		for (from = ends[0]; from < ends[1]; from++)
			byte_set_add(bytes, (unsigned)from);
	}
	pcre2_code_free(code);
	pcre2_match_data_free(data);
	buf_free(&source);
	return result == PCRE2_ERROR_NOMATCH || fail_memory(err);
}

static void read_literal(struct regex_reader *r, struct regex_token *token)
{
	uint8_t byte = (uint8_t)*r->at++;

	token->type = REGEX_BYTE;
	byte_set_add(&token->bytes, byte);
	if (r->options & PCRE2_CASELESS && is_letter(byte))
		byte_set_add(&token->bytes, byte ^ 0x20u);
}

static bool read_class(struct regex_reader *r, size_t len, struct regex_token *token,
		       struct error *err)
{
	if (!len)
		return true;

	struct span atom = span_cut(span_of(r->at), 0, len);
	token->type = REGEX_BYTE;
	r->at += len;
	return ask_pcre(atom, r->options, &token->bytes, err);
}

/* Reads what follows "(?" in (?i) and (?i-s:. */
static void read_options(struct regex_reader *r, struct regex_token *token)
{
	for (bool on = true; is_one_of(*r->at, "isnJU-"); r->at++) {
		uint32_t option =
			(*r->at == 'i' ? PCRE2_CASELESS : 0) | (*r->at == 's' ? PCRE2_DOTALL : 0);

		on &= *r->at != '-';
		r->options = on ? r->options | option : r->options & ~option;
	}
	if (skip(r, ")"))
		token->type = REGEX_OPTIONS;
	else if (!skip(r, ":"))
		token->type = REGEX_UNKNOWN;
}

static void read_open(struct regex_reader *r, struct regex_token *token)
{
	static const struct {
		const char *text;
		enum regex_group group;
	} openers[] = {
		{ .text = "?>", .group = GROUP_ATOMIC },   { .text = "?=", .group = GROUP_AHEAD },
		{ .text = "?<=", .group = GROUP_BEHIND },  { .text = "?!", .group = GROUP_NEGATED },
		{ .text = "?<!", .group = GROUP_NEGATED },
	};

	token->type = REGEX_OPEN;
	for (size_t i = 0; i < COUNT_OF(openers); i++) {
		if (skip(r, openers[i].text)) {
			token->group = openers[i].group;
			return;
		}
	}
	if (skip(r, "*") || skip(r, "?<*"))
		token->type = REGEX_UNKNOWN;
	else if (skip(r, "?<") || skip(r, "?P<"))
		r->at += strcspn(r->at, ">") + 1;
	else if (skip(r, "?"))
		read_options(r, token);
}

static bool read_atom(struct regex_reader *r, struct regex_token *token, struct error *err)
{
	const char *at = r->at;

	if (!*at) {
		token->type = REGEX_END;
	} else if (r->quoting) {
		read_literal(r, token);
		r->quoting = !skip(r, "\\E");
	} else if (skip(r, "(")) {
		read_open(r, token);
	} else if (skip(r, ")")) {
		token->type = REGEX_CLOSE;
	} else if (skip(r, "|")) {
		token->type = REGEX_OR;
	} else if (is_one_of(*at, "^$") || (*at == '\\' && is_one_of(at[1], "bBAZzK"))) {
		token->type = REGEX_ASSERTION;
		r->at += *at == '\\' ? 2 : 1;
	} else if (*at == '\\' && !is_alnum((uint8_t)at[1])) {
		r->at++;
		read_literal(r, token);
	} else if (*at == '\\') {
		return read_class(r, escape_length(at), token, err);
	} else if (is_one_of(*at, "[.")) {
		return read_class(r, *at == '.' ? 1 : class_length(at), token, err);
	} else if (!is_one_of(*at, "*+?")) {
		read_literal(r, token);
	}
	return true;
}

static size_t read_count(struct regex_reader *r)
{
	char *end;
	size_t count = strtoul(r->at, &end, 10);

	r->at = end;
	return count;
}

/* PCRE2's releases differ on whether {,3} and { 3 } are quantifiers, so those are unknown. */
static bool read_braces(struct regex_reader *r, struct regex_token *token)
{
	if (!is_digit(*r->at))
		return false;
	token->least = token->most = read_count(r);
	if (skip(r, ","))
		token->most = is_digit(*r->at) ? read_count(r) : UNBOUNDED;
	return skip(r, "}");
}

static void read_quantifier(struct regex_reader *r, struct regex_token *token)
{
	char sign = *r->at;

	if (is_one_of(sign, "*+?")) {
		r->at++;
		token->least = sign == '+';
		token->most = sign == '?' ? 1 : UNBOUNDED;
	} else if (sign == '{' && is_one_of(r->at[1], DIGITS ", \t")) {
		r->at++;
		if (!read_braces(r, token))
			token->type = REGEX_UNKNOWN;
	} else {
		return;
	}
	if (!skip(r, "?"))
		token->possessive = skip(r, "+");
}

bool regex_next(struct regex_reader *reader, struct regex_token *token_ret, struct error *err)
{
	*token_ret = (struct regex_token){ .type = REGEX_UNKNOWN, .least = 1, .most = 1 };
	/* An empty quotation may stand between an atom and its quantifier. */
	if (!reader->quoting && strncmp(reader->at, "\\Q\\E", 4) != 0)
		reader->quoting = skip(reader, "\\Q");
	if (!read_atom(reader, token_ret, err))
		return false;
	if (!reader->quoting && (token_ret->type == REGEX_BYTE || token_ret->type == REGEX_CLOSE))
		read_quantifier(reader, token_ret);
	return true;
}
