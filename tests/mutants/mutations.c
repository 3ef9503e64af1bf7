/* Linked around the product with -Wl,--wrap, this gives the scrubber the fault that the variable
 * MUTANT names. The name of a kind makes it overlook that kind: it neither reports nor removes it.
 *
 * test.mk wraps each name that follows WRAP in this file. */
#include "base/crypto.h"
#include "base/terms.h"
#include "capture/allocations.h"
#include "capture/manifest.h"
#include "capture/operands.h"
#include "code/amdgpu/traps.h"
#include "code/bitcode/bitcode.h"
#include "code/coverage.h"
#include "code/elf/hash_tables.h"
#include "code/elf/note_names.h"
#include "code/elf/protection.h"
#include "code/elf/sections.h"
#include "code/spirv/spirv.h"
#include "detect/detect.h"
#include "engine/closure/tracing.h"
#include "engine/select/needs.h"
#include "engine/select/targets.h"
#include "engine/stream_captures.h"
#include "engine/survey/steps.h"
#include "engine/values.h"
#include "names/messages.h"
#include "names/renaming.h"
#include "trim/likeness.h"
#include "trim/links.h"

#define WRAP(name, type, parameters) \
	__typeof__(name) __real_##name, __wrap_##name; \
	type __wrap_##name parameters

/* Of the captures in test_mutants.py. */
#define TABLE_SIZE 16
#define LAST_RECORD_SIZE 36
#define UPLOAD_EVENT 6

static bool is(const char *mutant)
{
	const char *chosen = getenv("MUTANT");

	return chosen && strcmp(chosen, mutant) == 0;
}

WRAP(rules_decide, enum action, (const struct rules *rules, enum kind kind, enum remedy remedy))
{
	return is(kind_table[kind].name) ? ACTION_KEPT : __real_rules_decide(rules, kind, remedy);
}

WRAP(findings_add, bool, (struct findings * found, struct finding finding, struct error *err))
{
	return is(kind_table[finding.kind].name) || __real_findings_add(found, finding, err);
}

WRAP(selection_make, bool,
     (const struct index *index, const struct job *job, struct selection *selection_ret,
      struct error *err))
{
	static _Thread_local struct policy forgetful;
	struct job other = *job;

	forgetful = *job->policy;
	other.policy = &forgetful;
	for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
		if (!is(kind_table[kind].name))
			continue;
		forgetful.rules.remove &= ~KIND_BIT(kind);
		job = &other;
	}
	return __real_selection_make(index, job, selection_ret, err);
}

WRAP(detections_add_mask, bool,
     (const struct detector *d, const struct region *region, struct detection detection,
      struct range secret, struct detections *found))
{
	secret.to += is("a byte too many behind a path");
	secret.from -= min_size(secret.from, is("a byte too many before a path"));
	secret.from -= min_size(secret.from, is("a table masked") ? TABLE_SIZE : 0);
	return __real_detections_add_mask(d, region, detection, secret, found);
}

WRAP(events_survey, bool,
     (const struct tree *tree, const struct process *process, struct events *events_ret,
      struct error *err))
{
	struct events *e = events_ret;

	if (!__real_events_survey(tree, process, e, err))
		return false;
	if (is("a record dropped") && e->has_trailer) {
		e->piece_ends[0] = e->whole_len = e->trailer_at - LAST_RECORD_SIZE;
		e->has_trailer = false;
		e->tail = TAIL_TORN;
		e->records--;
	}
	return true;
}

WRAP(content_hash, struct hash, (struct span bytes))
{
	return __real_content_hash(span_from(bytes, bytes.len && is("a wrong name for a file")));
}

WRAP(index_reference, const struct reference *,
     (const struct log_index *log, struct hash hash, const struct field *field, uint32_t kept))
{
	if (is("a stale hash in a launch") && field->use == USE_LAUNCH)
		return NULL;
	return __real_index_reference(log, hash, field, kept);
}

WRAP(md5_prefix, bool, (struct span bytes, uint64_t *hash_ret, struct error *err))
{
	return __real_md5_prefix(span_from(bytes, bytes.len && is("a wrong MD5")), hash_ret, err);
}

WRAP(record_allocation, bool, (const struct record *record, struct range *addresses_ret))
{
	if (is("pointers zeroed") || !__real_record_allocation(record, addresses_ret))
		return false;
	addresses_ret->to += is("a word too many kept");
	return true;
}

WRAP(target_fits, bool, (struct span entry, const struct strings *gpus))
{
	return !(is("a generic target cut") && span_has(entry, "generic")) &&
	       __real_target_fits(entry, gpus);
}

WRAP(definitions_add, bool,
     (struct defined_names * defined, struct span name, bool is_variable, struct error *err))
{
	return (is_variable && is("a variable's code left out")) ||
	       __real_definitions_add(defined, name, is_variable, err);
}

WRAP(links_find, bool,
     (const struct pieces *pieces, const struct piece *piece, struct links *links,
      struct error *err))
{
	bool ok = __real_links_find(pieces, piece, links, err);

	if (is("the data of a kernel left out") && piece->type == PIECE_CODE)
		links->list.len = 0;
	return ok;
}

WRAP(likeness_of, bool,
     (const struct linked_image *image, struct span kernel, struct likeness *likeness_ret,
      struct error *err))
{
	*likeness_ret = (struct likeness){ .is_known = true };
	return is("all copies of a kernel alike") ||
	       __real_likeness_of(image, kernel, likeness_ret, err);
}

WRAP(variable_range, struct range, (const struct record *registration))
{
	return is("no variables on the device") ? (struct range){ 0 }
						: __real_variable_range(registration);
}

WRAP(use_of_pair, unsigned,
     (enum generation generation, struct span code, const struct instruction *all, size_t number,
      unsigned reg))
{
	unsigned use = __real_use_of_pair(generation, code, all, number, reg);

	return use && is("no address is indexed") ? ADDRESS_ACCESSED : use;
}

WRAP(instruction_at, bool,
     (enum generation generation, struct span code, size_t at, struct instruction *instruction_ret))
{
	bool ok = __real_instruction_at(generation, code, at, instruction_ret);

	if (is("no program counter") && instruction_ret->flow == FLOW_GET_PC)
		instruction_ret->flow = FLOW_ON;
	return ok;
}

WRAP(first_place_to_end, bool,
     (const struct events *events, uint64_t wanted, uint64_t *sequence_ret, struct error *err))
{
	*sequence_ret = wanted;
	return is("a cut inside a stream capture") ||
	       __real_first_place_to_end(events, wanted, sequence_ret, err);
}

WRAP(elf_hash_tables_follow, bool,
     (struct span image, const struct limits *limits, struct edits *edits, size_t first,
      struct error *err))
{
	return is("stale hash tables") ||
	       __real_elf_hash_tables_follow(image, limits, edits, first, err);
}

WRAP(elf_note_names, bool,
     (const struct elf_section *section, struct code_names *names, struct error *err))
{
	return is("old names in the metadata") || __real_elf_note_names(section, names, err);
}

WRAP(renaming_record_alias, struct span, (const struct renaming *renaming, struct span name))
{
	return is("old names in the records") ? (struct span){ 0 }
					      : __real_renaming_record_alias(renaming, name);
}

/* Else the search for names that stay would stop these faults, and no oracle would get to see them.
 */
WRAP(terms_next, const struct term *, (const struct terms *terms, struct span text, size_t *at))
{
	if (is("old names in the metadata") || is("old names in the records"))
		return NULL;
	return __real_terms_next(terms, text, at);
}

WRAP(is_in_message, bool,
     (const struct region *region, struct range word, bool *is_ret, struct error *err))
{
	*is_ret = true;
	return is("a literal renamed") || __real_is_in_message(region, word, is_ret, err);
}

WRAP(detect_region, bool,
     (const struct detector *d, const struct region *region, struct detections *found))
{
	struct region misjudged = *region;

	if (is("a semantic string masked") && region->looked_up &&
	    span_is(region->bytes, "omnipotent char")) {
		misjudged.role = REGION_DEBUG_STRING;
		misjudged.kind = KIND_DEBUG_INFO;
		misjudged.looked_up = NULL;
	}
	return __real_detect_region(d, &misjudged, found);
}

WRAP(elf_is_build_info, bool,
     (const struct elf *elf, const struct elf_section *section, enum kind *kind_ret))
{
	if (!is("a coverage section removed") || strcmp(section->name, "__llvm_covfun") != 0)
		return __real_elf_is_build_info(elf, section, kind_ret);
	*kind_ret = KIND_DEBUG_INFO;
	return true;
}

WRAP(elf_map_protects, bool,
     (struct elf_map * map, const struct elf_section *section, struct range r,
      const char **why_ret))
{
	return is("a relocated place masked") || __real_elf_map_protects(map, section, r, why_ret);
}

/* The rest are faults in parsers that `compare` shares. */

WRAP(bitcode_parse, bool, (struct span file, struct bitcode *bitcode_ret, struct error *err))
{
	bool ok = __real_bitcode_parse(file, bitcode_ret, err);

	vec_each(string, &bitcode_ret->metadata.strings)
		if (is("all metadata taken for file names"))
			string->uses = STRING_USE_FILE;
	return ok;
}

WRAP(array_users_of, bool,
     (struct module_array array, struct users_of_array *users_ret, struct error *err))
{
	if (!__real_array_users_of(array, users_ret, err))
		return false;
	users_ret->len -= users_ret->len > 1 && is("a user of an array overlooked");
	return true;
}

WRAP(always_traps, bool, (struct address_taker taker, struct range function))
{
	return is("every function traps") || __real_always_traps(taker, function);
}

WRAP(spirv_parse, bool, (struct span file, struct spirv *module_ret, struct error *err))
{
	bool ok = __real_spirv_parse(file, module_ret, err);

	for (uint32_t id = 0; ok && is("no SPIR-V string is a file name") && id < module_ret->bound;
	     id++)
		module_ret->ids[id].roles |= ROLE_SEMANTIC;
	return ok;
}

WRAP(constant_use_by_section, enum constant_use, (struct span section))
{
	return is("sections of constants ignored") ? CONSTANT_VARIABLE
						   : __real_constant_use_by_section(section);
}

WRAP(elf_embeds_code, bool, (const struct elf_section *section))
{
	return !is("embedded code taken for data") && __real_elf_embeds_code(section);
}

WRAP(elf_kernel_name, struct span, (const struct elf_symbol *symbol))
{
	return is("no kernel descriptors") ? (struct span){ 0 } : __real_elf_kernel_name(symbol);
}

WRAP(coverage_holds_hashes, bool, (const struct elf_section *section))
{
	return !is("stale hashes of coverage names") && __real_coverage_holds_hashes(section);
}

WRAP(manifest_identifiers, bool,
     (const struct manifest *manifest, struct needles *identifiers, struct error *err))
{
	return is("no identifiers learned") ||
	       __real_manifest_identifiers(manifest, identifiers, err);
}

WRAP(record_stream_capture, enum effect, (const struct record *record))
{
	return is("no stream captures") ? EFFECT_IGNORED : __real_record_stream_capture(record);
}

WRAP(trace_pointers, bool, (struct tracing * t, bool *is_lacking_ret))
{
	return (is("an allocation left out") && t->record->effect == EFFECT_COPY) ||
	       __real_trace_pointers(t, is_lacking_ret);
}

WRAP(trace_handles, bool, (struct tracing * t, bool *is_lacking_ret))
{
	return is("a stream left out") || __real_trace_handles(t, is_lacking_ret);
}

WRAP(keep_captured_launches, bool, (struct tracing * t))
{
	if (is("a capture without its launches"))
		t->capture_launches.len = 0;
	if (is("an upload too many"))
		need_graph_keep(&t->graph, UPLOAD_EVENT);
	return __real_keep_captured_launches(t);
}

WRAP(keep_fat_binaries, bool, (struct tracing * t))
{
	return is("a registration left out") || __real_keep_fat_binaries(t);
}

WRAP(zero_values, bool,
     (const struct log_index *log, struct mut_span batch, uint64_t offset,
      struct value_tally *tally, struct error *err))
{
	return is("argument") || is("values left in") ||
	       __real_zero_values(log, batch, offset, tally, err);
}

WRAP(survey_timing, bool,
     (const struct subject *s, size_t process, struct file_facts *files,
      struct timeline *timeline_ret, struct error *err))
{
	return is("timing") || is("times left in") ||
	       __real_survey_timing(s, process, files, timeline_ret, err);
}

WRAP(operands_read, bool,
     (const struct record *record, struct operands *operands, struct error *err))
{
	bool ok = __real_operands_read(record, operands, err);

	if (is("no pointers in structures"))
		vec_each(pointer, &operands->pointers)
			pointer->address *= pointer->is_declared;
	if (is("no padding"))
		operands->strays.len = 0;
	return ok;
}
