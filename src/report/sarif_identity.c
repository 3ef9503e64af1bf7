#include "report/sarif_identity.h"

#include "report/words.h"

#include <inttypes.h>

static size_t length_before_process(const char *path)
{
	for (const char *name = path; (name = strstr(name, "pid-")); name++)
		if ((name == path || name[-1] == '/') && is_digit((uint8_t)name[strlen("pid-")]))
			return (size_t)(name - path);
	return strlen(path);
}

struct line alert_uri(const char *input)
{
	struct span path = span_cut(span_of(input), 0, length_before_process(input));
	struct line uri = { "" };

	while (path.len > 1 && span_ends(path, "/"))
		path.len--;
	while (span_starts(path, "./"))
		path = span_from(path, strlen("./"));
	line_add(&uri, "%s%s", span_starts(path, "/") ? "file://" : "", path.len ? "" : ".");
	for (size_t i = 0; i < path.len; i++) {
		if (is_alnum(path.data[i]) || is_one_of(path.data[i], "/-._~"))
			line_add(&uri, "%c", path.data[i]);
		else
			line_add(&uri, "%%%02X", path.data[i]);
	}
	return uri;
}

static struct digest identity_of(const struct located_finding *at)
{
	const struct finding *f = &at->finding;
	struct digest identity = digest_of(span_of(kind_table[f->kind].name));

	if (at->image)
		identity = image_fingerprint(at->image, f->kind);
	digest_add(&identity, span_of(action_name(f->action)));
	return identity;
}

bool alert_name(struct alert_names *names, const struct located_finding *at, struct label *name_ret)
{
	struct digest_text hash = digest_text(identity_of(at));
	struct error err;
	size_t number;

	*name_ret = (struct label){ "" };
	if (!vec_reserve(&names->repeats, names->known.keys.len + 1, &err) ||
	    !table_add(&names->known, span_of(hash.text), &number, &err))
		return false;
	if (number == names->repeats.len)
		names->repeats.at[names->repeats.len++] = 0;
	snprintf(name_ret->text, sizeof name_ret->text, "%.16s:%" PRIu64, hash.text,
		 ++names->repeats.at[number]);
	return true;
}

void alert_names_free(struct alert_names *names)
{
	table_free(&names->known);
	free(names->repeats.at);
}
