#include "names/name_parts.h"

#include "base/mangled.h"
#include "names/alias.h"

/* What compilers put before a function's name, to name something that belongs to it. */
static const char *const derived_prefixes[] = {
	"__PRETTY_FUNCTION__.",
	"__FUNCTION__.",
	"__func__.",
	"__const.",
	"switch.table.",
	"__profc_",
	"__profd_",
	"__profn_",
	"__profvp_",
	"__profbm_",
	"__start_",
	"__stop_",
	"llvm.amdgcn.kernel.",
	"_GLOBAL__sub_I_",
	"llvm.amdgcn.sw.lds.",
	"__asan_global_",
	"__odr_asan_gen_",
	"__clang_ocl_kern_imp_",
};

/* Of the names that the runtime, the linker, the compiler and the device libraries know. */
static const char *const known_prefixes[] = {
	"llvm.",    "amdgcn.",       "amdgpu.",       "__llvm_",    "__clang_",  "__hip_",
	"__ocml_",  "__ockl_",       "__oclc_",       "__amd_",     "__amdgpu_", "__hsa_",
	"__spirv_", "__cxa_",        "__cxx_",        "__gxx_",     "__asan_",   "__sanitizer_",
	"__ubsan_", "__kmpc_",       "__omp_rtl_",    "__printf_",  "__covrec_", "__atomic_",
	"__sync_",  "__init_array_", "__fini_array_", "__unnamed_", ".str",      "spirv.",
	"opencl.",  "__CLANG_",
};

#define KNOWN_NAMES \
	"_DYNAMIC _GLOBAL_OFFSET_TABLE_ __dso_handle __assert_fail __assertfail printf vprintf " \
	"malloc free memcpy memmove memset memcmp abort "

/* What tools append to a name, each after a dot. */
#define SUFFIX_WORDS \
	"kd managed num_vgpr num_agpr numbered_sgpr num_named_barrier private_seg_size uses_vcc " \
	"uses_flat_scratch has_dyn_sized_stack has_recursion has_indirect_call lds dynlds " \
	"runtime_handle runtime handle static intern llvm cold internalized specialized "

/* Sections that are split by function or variable, and the words that go between. */
#define SECTION_WORDS "text rodata data bss tdata tbss rela rel ro unlikely hot startup "

/* Demanglers know the first two, and print them as "std" and "(anonymous namespace)". */
#define KNOWN_IDENTIFIERS "std _GLOBAL__N_1 cxx11 __cxx11 "

static size_t prefix_length(struct span name, const char *const *prefixes, size_t count)
{
	for (size_t i = 0; name.len && i < count; i++)
		if (name.data[0] == (uint8_t)prefixes[i][0] && name.len > 1 &&
		    name.data[1] == (uint8_t)prefixes[i][1] && span_starts(name, prefixes[i]))
			return strlen(prefixes[i]);
	return 0;
}

static bool is_number(struct span word)
{
	size_t i = 0;

	while (i < word.len && is_digit(word.data[i]))
		i++;
	return i == word.len;
}

static bool is_suffix(struct span word)
{
	return is_number(word) || word_is_listed(word, SUFFIX_WORDS);
}

/* Clang gives a name with internal linkage the hash of its source file, as in "f.intern.9a3e". */
static bool is_file_hash(struct span before, struct span word)
{
	for (size_t i = 0; i < word.len; i++)
		if (hex_value(word.data[i]) < 0)
			return false;
	return span_ends(before, ".intern") || span_ends(before, ".static");
}

static struct span without_suffixes(struct span name)
{
	for (;;) {
		const uint8_t *dot = name.len ? memrchr(name.data, '.', name.len) : NULL;

		if (!dot)
			return name;

		struct span before = span_cut(name, 0, dot - name.data);
		struct span word = span_from(name, before.len + 1);
		if (!is_suffix(word) && !is_file_hash(before, word))
			return name;
		name = before;
	}
}

struct span symbol_core(struct span name)
{
	const struct span none = span_cut(name, 0, 0);

	if (span_starts(name, ".L"))
		name = span_from(name, strlen(".L"));
	if (span_starts(name, "llvm.amdgcn.") && span_ends(name, ".dynlds"))
		name = span_from(name, strlen("llvm.amdgcn."));
	else
		name = span_from(name,
				 prefix_length(name, derived_prefixes, COUNT_OF(derived_prefixes)));
	if (prefix_length(name, known_prefixes, COUNT_OF(known_prefixes)))
		return none;
	name = without_suffixes(name);
	if (name.len <= strlen("_GLOBAL_OFFSET_TABLE_") && word_is_listed(name, KNOWN_NAMES))
		return none;
	return name;
}

struct span section_core(struct span name)
{
	size_t at = 0;

	if (!span_starts(name, "."))
		return symbol_core(name);
	for (struct range word = { 0 }; word_next(name, &word);) {
		if (word.from != at + 1 || !word_is_listed(span_range(name, word), SECTION_WORDS))
			break;
		at = word.to;
	}
	if (!at || at == name.len)
		return span_cut(name, 0, 0);
	return symbol_core(span_from(name, at + 1));
}

bool core_next_part(struct span core, struct range *part)
{
	while (word_next(core, part))
		if (!part->from || !is_suffix(span_range(core, *part)))
			return true;
	return false;
}

/* Clang calls unnamed types "$_0", "$_1" and so on. */
static bool identifier_stays(struct span identifier)
{
	if (span_starts(identifier, "$_"))
		return is_number(span_from(identifier, 2));
	return !alias_is_possible(identifier) || word_is_listed(identifier, KNOWN_IDENTIFIERS);
}

bool word_is_reserved(struct span word)
{
	return symbol_core(word).len != word.len || is_suffix(word) || identifier_stays(word) ||
	       word_is_listed(word, SECTION_WORDS);
}

bool part_identifiers(struct span part, struct ranges *identifiers, struct error *err)
{
	size_t kept = 0;
	bool parsed;

	if (!mangled_identifiers(part, identifiers, &parsed, err))
		return false;
	if (!parsed) {
		identifiers->len = 0;
		if (!ranges_add(identifiers, 0, part.len, err))
			return false;
	}
	vec_each(identifier, identifiers)
		if (!identifier_stays(span_range(part, *identifier)))
			identifiers->at[kept++] = *identifier;
	identifiers->len = kept;
	return true;
}
