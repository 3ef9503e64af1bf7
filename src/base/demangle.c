#include "base/demangle.h"

#include "base/mangled.h"

#include <setjmp.h>

typedef void piece_fn(const char *piece, size_t len, void *context);

#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>

/* The library's own limit refuses every name over 1 KiB, and template libraries make longer. */
static bool run_library(const char *name, piece_fn *each, void *context)
{
	int options = DMGL_PARAMS | DMGL_ANSI | DMGL_VERBOSE | DMGL_NO_RECURSE_LIMIT;

	return cplus_demangle_v3_callback(name, options, each, context) != 0;
}
#else
/* GCC's libsupc++ holds the same demangler, with that limit fixed. */
int supcxx_demangle(const char *name, piece_fn *each,
		    void *context) __asm__("__gcclibcxx_demangle_callback");

static bool run_library(const char *name, piece_fn *each, void *context)
{
	return supcxx_demangle(name, each, context) == 0;
}
#endif

#define TEMPLATES_TIMES_REFERENCES_MOST 2048

/* The library keeps a table of templates by references to template parameters on the stack. */
static bool fits_stack(struct span name)
{
	size_t templates = 0, references = 0;

	for (size_t i = 0; i + 1 < name.len; i++) {
		uint8_t c = name.data[i], next = name.data[i + 1];

		templates += c == 'I';
		references += (c == 'R' || c == 'O') && (next == 'T' || next == 'S');
	}
	return name.len <= DEMANGLE_NAME_MOST &&
	       templates * references <= TEMPLATES_TIMES_REFERENCES_MOST;
}

struct demangled_text {
	struct buf *text;
	jmp_buf too_long;
};

/* Substitutions can double the text every few bytes. The library allocates nothing, so jumping
 * out of it loses nothing. */
static void add_piece(const char *piece, size_t len, void *context)
{
	struct demangled_text *out = context;

	if (len > DEMANGLE_TEXT_MOST - out->text->len)
		longjmp(out->too_long, 1);
	memcpy(out->text->data + out->text->len, piece, len);
	out->text->len += len;
}

static bool try_demangling(struct span name, struct buf *text)
{
	struct demangled_text out = { .text = text };
	char terminated[DEMANGLE_NAME_MOST + 1];

	memcpy(terminated, name.data, name.len);
	terminated[name.len] = '\0';
	if (setjmp(out.too_long))
		return false;
	return run_library(terminated, add_piece, &out);
}

/* As c++filt prints the ".kd" of a descriptor. */
static bool add_suffix(struct span suffix, struct buf *text, struct error *err)
{
	return !suffix.len ||
	       (buf_append(text, span_of(CLONE_START), err) && buf_append(text, suffix, err) &&
		buf_append(text, span_of("]"), err));
}

bool demangle(struct span name, struct buf *text_ret, struct error *err)
{
	struct span mangled = span_cut(name, 0, span_find_byte(name, '.'));
	bool is_readable = span_starts(name, "_Z") && span_string(name).len == name.len &&
			   fits_stack(mangled) && mangled_is_tame(mangled);

	if (!buf_reset(text_ret, is_readable ? DEMANGLE_TEXT_MOST : name.len, err))
		return false;
	text_ret->len = 0;
	is_readable = is_readable && try_demangling(mangled, text_ret);
	if (!is_readable)
		text_ret->len = 0;
	if (!(is_readable ? add_suffix(span_from(name, mangled.len), text_ret, err)
			  : buf_append(text_ret, name, err)) ||
	    !buf_append(text_ret, (struct span){ .data = (const uint8_t *)"", .len = 1 }, err))
		return false;
	text_ret->len--;
	return true;
}
