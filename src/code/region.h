/* What readers yield: a stretch of bytes, and what is known of it. */
#ifndef CODE_REGION_H
#define CODE_REGION_H

#include "base/edit.h"
#include "base/ranges.h"
#include "code/code.h"

#define PRINTF_CURE \
	"print __FILE_NAME__ in place of __FILE__, or compile with -mprintf-kind=hostcall"
#define COPIED_INTO_CODE \
	"the compiler has copied it into the instructions; use __FILE_NAME__ in place of __FILE__"
#define IN_PRINTF_LITERALS "buffered printf has put it in the instructions; " PRINTF_CURE

enum region_role {
	/* Searched for paths and patterns: */
	REGION_NUMBERS,      /* raw bytes, in which no string can be proven */
	REGION_DATA,         /* strings and numbers alike, which `map` may tell apart */
	REGION_OBJECT,       /* one whole object of unknown type, such as an array in bitcode */
	REGION_TEXT,         /* known to be text: a name, a printf format, a literal */
	REGION_INSTRUCTIONS, /* never change */
	/* It did not parse, for the reason in `why`, and is searched for patterns only: */
	REGION_UNREADABLE,
	/* Known to be one thing, of the region's `kind`: */
	REGION_FILE_NAME,    /* its folders are masked */
	REGION_FOLDER_NAME,  /* it is masked */
	REGION_BUILD_INFO,   /* debug section, ident, build ID, unknown section: it is zeroed */
	REGION_PADDING,      /* nothing owns it: anything but zeros is zeroed */
	REGION_ARGUMENTS,    /* a compiler's, each ended by a NUL: the plain switches stay */
	REGION_DEBUG_STRING, /* only debuggers read it: it is masked, and a checksum stays hex */
	REGION_DEBUG_NAME,   /* the same, but it must stay distinct from the image's others */
};

struct bounds;

/* A place in data whose address the program takes. */
struct taken_address {
	size_t at;
	struct span function; /* whose instructions compute it; empty for a pointer in data */
	bool before_trap;     /* all that can follow them ends in a trap */
};

struct taken_addresses {
	struct taken_address *at;
	size_t len, cap;
};

/* What a reader can work out about the inside of a region. It is asked only where a detector has
 * seen something, so it may be built on first use. Ranges are within the region. Any of the
 * functions may be NULL. */
struct region_map {
	/* The bounds of what holds `at`, as far as they are proven. */
	bool (*bounds)(void *context, size_t at, struct bounds *bounds_ret);
	/* Sets *why_ret if `r` must not change. */
	bool (*protects)(void *context, struct range r, const char **why_ret);
	/* Sets *is_ret if `r` lies in a variable that other code can name. */
	bool (*variable)(void *context, struct range r, bool *is_ret);
	/* Sets *name_ret if a kernel or another symbol holds `at`. */
	bool (*symbol)(void *context, size_t at, struct span *name_ret);
	/* Appends the addresses within `r`, in order. */
	bool (*addresses)(void *context, struct range r, struct taken_addresses *list);
	void *context;
};

/* Text that an image holds in another encoding: compressed, in bits, or as one id a character. It
 * gets offsets of its own past the image's end, so that its edits are like any others. */
struct decoded {
	struct span text;
	uint64_t offset;
	uint64_t stored_at; /* in the image; this is what reports show */
};

struct region {
	struct span bytes;
	uint64_t offset;
	enum region_role role;
	enum kind kind;                /* for the roles that are one thing */
	const struct decoded *decoded; /* the text that holds it; NULL if the image itself does */
	struct section_label section;
	bool loaded; /* the program or replay can read it, so removing it whole takes --remove */
	bool host;   /* it is of a record or a manifest, so its paths are `event-path` */
	bool names_only; /* of symbols, so it is not searched for compiler strings */
	bool prints;     /* instructions that use buffered printf, so their literals may be text */
	bool stored;     /* the characters that instructions store as bytes, with no NULs */
	bool was_masked; /* its parts have been searched, and may hold masks */
	bool variable;   /* all of it belongs to variables, whose values a kernel may depend on */
	bool hashed;     /* a printf format whose MD5 the instructions hold */
	bool is_vocabulary;           /* all of it is words that its format defines */
	struct span gpu;              /* that instructions are for, by the header; may be empty */
	struct span symbol;           /* that holds all of it; may be empty */
	const char *fixed;            /* why no byte may change, or NULL */
	const char *looked_up;        /* why only paths may change, or NULL */
	const char *why;              /* what a report says of it as a whole; may be NULL */
	const struct region_map *map; /* may be NULL */
	/* Edits that come with its removal, such as a section's new type; may be NULL. */
	const struct edits *with;
};

/* Where in the image to look for it. */
static inline uint64_t region_stored_at(const struct region *region)
{
	return region->decoded ? region->decoded->stored_at : region->offset;
}

/* The place of the region's symbol, if the region holds the name itself; else empty. */
static inline struct range region_own_name(const struct region *region)
{
	size_t from = (uintptr_t)region->symbol.data - (uintptr_t)region->bytes.data;

	if (!span_holds(region->bytes, from, region->symbol.len))
		return (struct range){ 0 };
	return (struct range){ .from = from, .to = from + region->symbol.len };
}

/* The same knowledge, of `bytes` that lie within the region. A map does not carry over. */
static inline struct region region_part(const struct region *whole, struct span bytes)
{
	struct region part = *whole;

	part.bytes = bytes;
	part.offset += bytes.len ? (size_t)(bytes.data - whole->bytes.data) : 0;
	part.map = NULL;
	return part;
}

#endif
