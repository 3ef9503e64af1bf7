#include "detect/mask.h"

#include "base/text.h"
#include "detect/path_names.h"

#define LONGEST_CONVERSION 32

size_t conversion_length(struct span text)
{
	size_t len = 1;

	if (text.data[0] != '%')
		return 0;
	if (span_starts(text, "%%"))
		return 2;
	while (len < text.len && is_one_of(text.data[len], "-+ #0"))
		len++;
	while (len < text.len && is_one_of(text.data[len], "0123456789.*"))
		len++;
	for (size_t i = 0; i < 2 && len < text.len && is_one_of(text.data[len], "hlLjzt"); i++)
		len++;
	return len < text.len && is_one_of(text.data[len], "diouxXfFeEgGaAcspn") ? len + 1 : 0;
}

struct range outside_conversions(struct span bytes, struct range r)
{
	size_t floor = r.from - min_size(r.from, LONGEST_CONVERSION), at = r.from;

	while (at > floor && bytes.data[at - 1] != '%')
		at--;
	while (at > floor && bytes.data[at - 1] == '%')
		at--;
	for (size_t len; at < r.to; at += len) {
		len = max_size(conversion_length(span_from(bytes, at)), 1);
		if (at < r.from)
			r.from = min_size(max_size(r.from, at + len), r.to);
		else if (at + len > r.to)
			r.to = at;
	}
	return r;
}

void mask_text(struct mut_span text)
{
	for (size_t at = 0; at < text.len;) {
		size_t kept = conversion_length(span_from(mut_view(text), at));

		if (kept)
			at += kept;
		else
			text.data[at++] = MASK;
	}
}

bool is_masked(struct span text)
{
	for (size_t at = path_root(text); at < text.len;) {
		size_t kept = conversion_length(span_from(text, at));

		if (!kept && !is_one_of(text.data[at], "x/\\."))
			return false;
		at += max_size(kept, 1);
	}
	return true;
}
