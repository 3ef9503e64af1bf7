#include "reduce/history.h"

#include "store/io.h"

/* Only the build that wrote it reads it, so the file is a row of these as they lie in memory. */
struct stored_run {
	struct digest key;
	struct sighting sighting;
	struct digest seal; /* of the identity and all above */
};

static struct digest seal_of(const struct history *history, const struct stored_run *run)
{
	struct digest seal = history->identity;

	digest_add(&seal, span_cut(SPAN_OF_OBJECT(*run), 0, offsetof(struct stored_run, seal)));
	return seal;
}

static bool remember(struct history *history, const struct stored_run *run, struct error *err)
{
	return table_has(&history->keys, SPAN_OF_OBJECT(run->key)) ||
	       (vec_push(&history->sightings, err, run->sighting) &&
		table_insert(&history->keys, SPAN_OF_OBJECT(run->key), err));
}

bool history_open(struct history *history, int folder, struct digest identity, struct error *err)
{
	struct stored_run run;
	struct mut_span room = { (uint8_t *)&run, sizeof run };

	history->identity = identity;
	history->fd = io_open(folder, HISTORY_NAME, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW);
	for (size_t got; history->fd >= 0 && io_read(history->fd, room, &got);) {
		if (got < sizeof run || !digests_equal(run.seal, seal_of(history, &run)))
			return history_keep_first(history, history->sightings.len, err) &&
			       (io_sync(folder) || fail_errno(err, "cannot write the journal"));
		if (!remember(history, &run, err))
			return false;
	}
	return fail_errno(err, "cannot read the journal");
}

const struct sighting *history_find(const struct history *history, struct digest key)
{
	size_t number = table_find(&history->keys, SPAN_OF_OBJECT(key));

	return number == NOT_IN_TABLE ? NULL : &history->sightings.at[number];
}

bool history_add(struct history *history, struct digest key, const struct sighting *sighting,
		 struct error *err)
{
	struct stored_run run = { .key = key, .sighting = *sighting };

	run.seal = seal_of(history, &run);
	if (!io_write(history->fd, SPAN_OF_OBJECT(run)) || !io_sync(history->fd))
		return fail_errno(err, "cannot write the journal");
	return remember(history, &run, err);
}

bool history_keep_first(struct history *history, size_t runs, struct error *err)
{
	return (io_set_length(history->fd, runs * sizeof(struct stored_run)) &&
		io_sync(history->fd)) ||
	       fail_errno(err, "cannot write the journal");
}

void history_close(struct history *history)
{
	io_drop(&history->fd);
	table_free(&history->keys);
	free(history->sightings.at);
	*history = HISTORY_EMPTY;
}
