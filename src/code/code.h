/* The table of code formats, and a walk through a file's containers to every image in them. The
 * walk reads only: it changes no byte, does no I/O and knows no policy. */
#ifndef CODE_CODE_H
#define CODE_CODE_H

#include "code/compress.h"
#include "findings/finding.h"

enum code_format {
	CODE_UNKNOWN,
	CODE_ELF,
	CODE_BUNDLES, /* plain or compressed, one or several */
	CODE_BITCODE,
	CODE_SPIRV,
	CODE_STATIC_ARCHIVE,
	CODE_OFFLOAD_BINARY,
};

/* How much of a file the functions that take a `head` want to see. */
#define CODE_HEAD_SIZE 64

enum code_format code_format_of(struct span head);
/* "elf", "bitcode", "spirv", "unknown", or a container's. */
const char *code_format_name(enum code_format format);
/* Stricter than a magic number: whether a file that no record names deserves reading as code. */
bool code_is_likely(struct span head);
/* Whether it is an ELF file for a CPU. */
bool code_is_host_program(struct span head);

/* Zeroed, it is no section. A name can hold a kernel's, so only a well-known one is shown. */
struct section_label {
	const char *name;
	const char *public_name; /* the well-known literal that `name` is or starts with, or NULL */
	size_t number;
};

/* What a reader learns of an image as a whole. */
struct image_facts {
	struct span target, build_id; /* may be empty */
	struct digest code_hash;      /* over the instructions; only if regions are wanted */
	struct origin origin;         /* likewise */
	uint64_t name_bytes, zero_bytes, debug_names;
	uint64_t variable_bytes; /* of what `value` gets, less zeros */
	bool for_gpu, coverage;
};

/* A text that an image holds in another encoding, and that code_encode can store again. */
struct encoded_text {
	uint64_t offset, len; /* as in struct decoded */
	/* Of a bitcode record, in bits; of a SPIR-V instruction or a coverage table, in bytes. */
	uint64_t place;
	/* If it is the content of a coverage table: a copy of that as it is stored. Else empty. */
	struct span table;
	bool lists_files; /* that table is one of files, and not of functions */
};

/* Valid when zeroed. */
struct encoded_texts {
	VEC(struct encoded_text) list; /* by offset */
	struct arena tables;
};

/* An image or a container. Code that does not parse is an image of format CODE_UNKNOWN. */
struct code_part {
	enum code_format format;
	bool is_image;
	bool is_host; /* code for a CPU, in which only the GPU code is read */
	struct span bytes;
	/* If they are not among its parent's bytes, but unpacked or decoded from those: the same
	 * bytes, which a visitor may change. */
	struct mut_span copy;
	const struct code_part *parent; /* NULL for the file itself */
	const char *container;          /* "none", "bundle", "ccob v2 zstd", "ELF section"... */
	/* What the nearest container calls it: a bundle entry's id, a section, or only a number. */
	struct span id;
	struct section_label section;
	size_t number;
	const struct decoded *decoded;     /* if its bytes are a decoded text of its parent */
	struct image_facts facts;          /* complete when the part is left */
	struct encoded_texts texts;        /* complete when the part is left */
	const struct bundle_place *bundle; /* if it is one bundle of a fat binary, else NULL */
};

enum symbol_type {
	SYMBOL_KERNEL,
	SYMBOL_VARIABLE,
};

struct region;

/* Each function may be NULL. One that returns false has set the error, and ends the walk; its
 * status must not be ST_CORRUPT. Parts nest: regions and symbols are of the innermost one. */
struct code_visitor {
	/* Before any byte of a part is parsed; it may yet turn out to be unreadable. */
	bool (*prepare)(void *context, const struct code_part *part);
	bool (*enter)(void *context, const struct code_part *part);
	bool (*region)(void *context, const struct region *region);
	/* A kernel or a variable that the image defines. */
	bool (*symbol)(void *context, enum symbol_type type, struct span name);
	/* The initial value of a variable of an ELF image, or with no name, of the data between
	 * those. It is not all zeros. */
	bool (*value)(void *context, struct span name, struct span bytes);
	/* The part's bytes are not read after this. */
	bool (*leave)(void *context, const struct code_part *part);
	/* False passes over a bundle's entry, but never over all of a bundle's GPU entries. */
	bool (*wants_entry)(void *context, struct span id);
	void *context;
	bool wants_debug_text; /* compressed debug sections are unpacked */
	bool skips_host_code;  /* outside a bundle, code for a CPU is only searched for GPU code */
};

/* One thread's memory, kept from file to file; valid when zeroed. */
struct code_memory {
	struct codec codec;
	struct buf payload;
	/* A walk that would hold more unpacked bytes than `room` fails, and says in `needed` how
	 * many. With no room given, there is no bound. */
	uint64_t room, needed;
};

bool code_walk(struct span file, const struct code_visitor *visitor, const struct limits *limits,
	       struct code_memory *memory, struct error *err);
void code_memory_free(struct code_memory *memory);

#endif
