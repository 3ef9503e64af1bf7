/* An archive that holds code and no capture: a wheel, or a tarball of libraries. */
#include "capture/layout.h"
#include "store/reader.h"

bool layout_read_package(struct capture *capture, bool (*is_code)(struct span head),
			 struct error *err)
{
	const struct tree *tree = &capture->tree;
	const struct entry *unopened = NULL;
	struct buf head = { 0 };
	bool has_code = false;

	capture->form = FORM_PACKAGE;
	capture->places = alloc_array(tree->entries.len, sizeof *capture->places, err);

	bool ok = capture->places != NULL;
	for (size_t i = 0; ok && i < tree->entries.len; i++) {
		const struct entry *entry = &tree->entries.at[i];
		struct place *place = &capture->places[i];

		*place = (struct place){ .process = NO_PROCESS, .role = ROLE_NOT_READ };
		if (entry->unopened) {
			place->role = ROLE_UNOPENED;
			unopened = entry;
		} else if (entry->type == ENTRY_FILE) {
			ok = tree_load(tree, entry, PACKING_HEAD_SIZE, &head, err);
			if (ok && is_code(buf_span(&head)))
				place->role = ROLE_CODE_FILE;
		}
		has_code |= place->role == ROLE_CODE_FILE;
	}
	buf_free(&head);
	if (!ok || has_code)
		return ok;
	if (!unopened)
		return fail(err, ST_NOT_CAPTURE,
			    "%s: not a capture: it holds no " EVENTS_NAME ", and no code",
			    tree->name);
	return tree_refuse_unopened(tree, unopened, err);
}
