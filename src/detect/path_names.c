#include "detect/path_names.h"

#include "base/text.h"

#include <strings.h>

#define LONGEST_SUFFIX 4

/* The chance rates in path_evidence.c allow for up to 64 suffixes and 32 top folders. */
static const char *const source_suffixes[] = {
	"c",   "c++", "cc",  "cl",   "cpp", "cppm", "cu",  "cuh", "cxx", "def", "f",   "f03",
	"f08", "f90", "f95", "h",    "h++", "hh",   "hip", "hpp", "hxx", "inc", "inl", "ipp",
	"ixx", "jl",  "ll",  "mlir", "py",  "rs",   "s",   "tcc", "tpp", "txx",
};

static const char *const usual_top_folders[] = {
	"/Users/", "/Volumes/", "/app/",     "/build/",    "/builds/", "/data/",
	"/gpfs/",  "/home/",    "/lustre/",  "/media/",    "/mnt/",    "/nfs/",
	"/opt/",   "/private/", "/project/", "/projects/", "/root/",   "/scratch/",
	"/srv/",   "/tmp/",     "/usr/",     "/var/",      "/work/",   "/workspace/",
};

bool is_plain_name_byte(unsigned c)
{
	return is_alnum(c) || c >= 0x80 || c == '.' || c == '_' || c == '-' || c == '+';
}

size_t next_separator(struct span bytes, size_t at)
{
	typedef uint8_t block __attribute__((vector_size(16)));

	for (; bytes.len - at >= 2 * sizeof(block); at += 2 * sizeof(block)) {
		block a, b;
		uint64_t any[2];

		memcpy(&a, bytes.data + at, sizeof a);
		memcpy(&b, bytes.data + at + sizeof a, sizeof b);
		a = (block)((a == '/') | (a == '\\') | (b == '/') | (b == '\\'));
		memcpy(any, &a, sizeof any);
		if (any[0] | any[1])
			break;
	}
	while (at < bytes.len && !is_separator(bytes.data[at]))
		at++;
	return at;
}

size_t path_root(struct span path)
{
	size_t len = 0;

	if (path.len > 2 && is_letter(path.data[0]) && path.data[1] == ':' &&
	    is_separator(path.data[2]))
		return 3;
	if (span_starts(path, "~/"))
		return 2;
	while (len < path.len && len < 2 && path.data[len] == '.')
		len++;
	if (len == path.len || !is_separator(path.data[len]))
		return 0;
	return len == 0 && path.len > 1 && is_separator(path.data[1]) ? 2 : len + 1;
}

struct range path_folders(struct span name)
{
	size_t root = path_root(name), end = name.len;

	while (end > root && !is_separator(name.data[end - 1]))
		end--;
	return (struct range){ .to = end > root ? end - 1 : 0 };
}

size_t usual_top_folder(struct span text)
{
	if (!span_starts(text, "/"))
		return 0;
	for (size_t i = 0; i < COUNT_OF(usual_top_folders); i++)
		if (span_starts(text, usual_top_folders[i]))
			return strlen(usual_top_folders[i]);
	return 0;
}

static bool suffix_starts_with(const char *suffix, struct span start)
{
	return start.len <= strlen(suffix) &&
	       strncasecmp(suffix, (const char *)start.data, start.len) == 0;
}

bool starts_source_suffix(struct span start)
{
	for (size_t i = 0; i < COUNT_OF(source_suffixes); i++)
		if (suffix_starts_with(source_suffixes[i], start))
			return true;
	return false;
}

static bool is_source_suffix(struct span suffix)
{
	for (size_t i = 0; i < COUNT_OF(source_suffixes); i++)
		if (strlen(source_suffixes[i]) == suffix.len &&
		    suffix_starts_with(source_suffixes[i], suffix))
			return true;
	return false;
}

size_t source_suffix_length(struct span name)
{
	for (size_t len = 1; len <= LONGEST_SUFFIX && len + 1 < name.len; len++)
		if (name.data[name.len - len - 1] == '.')
			return is_source_suffix(span_from(name, name.len - len)) ? len + 1 : 0;
	return 0;
}
