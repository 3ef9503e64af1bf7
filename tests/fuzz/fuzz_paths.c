/* The path rule, on bytes taken as text, as numbers, and as data with bounds. */
#include "detect/instructions/path_search.h"
#include "properties.h"

struct search {
	struct span bytes;
	struct buf masked;
	size_t done;
	bool may_prove;
};

static bool mask_path(void *context, struct path path)
{
	struct search *s = context;

	require(s->done <= path.whole.from && path.whole.from <= path.secret.from);
	require(path.secret.from < path.secret.to && path.secret.to <= path.whole.to);
	require(path.whole.to <= s->bytes.len && (s->may_prove || !path.proven));
	for (size_t at = path.secret.from; at < path.secret.to; at++)
		require(s->bytes.data[at] >= ' ');
	mask_text(mut_range(buf_mut(&s->masked), path.secret));
	require(is_masked(span_range(buf_span(&s->masked), path.secret)));
	s->done = path.whole.to;
	return true;
}

/* The length chooses the size and the kind of all pieces. */
static bool even_bounds(void *context, size_t at, struct bounds *bounds_ret)
{
	static const enum bounds_kind kinds[] = { BOUNDS_EDGE, BOUNDS_ADDRESSED, BOUNDS_ADDRESSED,
						  BOUNDS_OBJECT, BOUNDS_LITERALS };
	const struct search *s = context;
	size_t size = s->bytes.len % 37 + 1, piece = at / size;

	require(at < s->bytes.len);
	*bounds_ret = (struct bounds){
		.range = { .from = piece * size, .to = min_size((piece + 1) * size, s->bytes.len) },
		.kind = kinds[(s->bytes.len + piece) % COUNT_OF(kinds)],
		.peeled = piece % 3,
	};
	return true;
}

static bool paths_in_pieces(struct span bytes, path_fn *each, void *context)
{
	return paths_in_data(bytes, even_bounds, context, each, context);
}

static bool check_literal_path(void *context, const struct literal_path *path)
{
	const struct search *s = context;

	require(path->where.from < path->where.to && path->where.to <= s->bytes.len);
	require(path->text.len > 0);
	return true;
}

static bool paths_in_code(struct span bytes, path_fn *each, void *context)
{
	return paths_in_instructions(
		&(struct instruction_search){ .code = bytes,
					      .in_text = each,
					      .in_literals = check_literal_path,
					      .in_stores = check_literal_path,
					      .context = context });
}

static void search(struct span input, bool (*find)(struct span, path_fn *, void *), bool may_prove)
{
	struct search s = { .bytes = input,
			    .masked = exact_copy(input.data, input.len),
			    .may_prove = may_prove };

	require(find(input, mask_path, &s));
	buf_free(&s.masked);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span input = { .data = (uint8_t *)(uintptr_t)data, .len = size };

	search(input, paths_in_text, true);
	search(input, paths_in_object, true);
	search(input, paths_in_pieces, true);
	search(input, paths_in_numbers, false);
	search(input, paths_in_code, false);
	return 0;
}
