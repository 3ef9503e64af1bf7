/* The strings that every capture has, and that tell a reader nothing. A string counts only if all
 * of it is on a list here, so that no user's word can hide among them. */
#include "base/word.h"
#include "capture/manifest.h"
#include "code/vocabulary.h"
#include "list/views.h"

#define SECTIONS \
	".note .note.GNU-stack .note.gnu.build-id .dynsym .gnu.hash .hash .dynstr .rodata .text " \
	".data .data.rel.ro .bss .dynamic .got .relro_padding .comment .symtab .shstrtab " \
	".strtab .rela.dyn .rela.text .rela.data .rela.rodata .rodata.str1.1 .rodata.cst4 " \
	".rodata.cst8 .rodata.cst16 .eh_frame .eh_frame_hdr .init_array .fini_array " \
	".llvm_addrsig .GCC.command.line .AMDGPU.gpr_maximums .AMDGPU.csdata .debug_abbrev " \
	".debug_addr .debug_aranges .debug_frame .debug_info .debug_line .debug_line_str " \
	".debug_loc .debug_loclists .debug_names .debug_ranges .debug_rnglists .debug_str " \
	".debug_str_offsets .rela.debug_addr .rela.debug_frame .rela.debug_info " \
	".rela.debug_line .rela.debug_str_offsets "

#define SYMBOLS \
	"_DYNAMIC __CLANG_OFFLOAD_BUNDLE__ __ARRAY_SIZE_TYPE__ __oclc_ABI_version " \
	"amdgpu.max_num_agpr amdgpu.max_num_sgpr amdgpu.max_num_vgpr " \
	"amdgpu.max_num_named_barrier "

#define METADATA \
	"AMDGPU amdhsa.kernels amdhsa.target amdhsa.version amdhsa.printf .access " \
	".actual_access .address_space .agpr_count .args .cluster_dims " \
	".group_segment_fixed_size .is_const .is_pipe .is_restrict .is_volatile " \
	".kernarg_segment_align .kernarg_segment_size .kind .language .language_version " \
	".max_flat_workgroup_size .name .offset .pointee_align .private_segment_fixed_size " \
	".reqd_workgroup_size .sgpr_count .sgpr_spill_count .size .symbol .type_name " \
	".uniform_work_group_size .uses_dynamic_stack .value_kind .value_type .vgpr_count " \
	".vgpr_spill_count .wavefront_size .workgroup_processor_mode generic " \
	"hidden_block_count_x hidden_block_count_y hidden_block_count_z " \
	"hidden_completion_action hidden_default_queue hidden_dynamic_lds_size " \
	"hidden_global_offset_x hidden_global_offset_y hidden_global_offset_z hidden_grid_dims " \
	"hidden_group_size_x hidden_group_size_y hidden_group_size_z hidden_heap_v1 " \
	"hidden_hostcall_buffer hidden_multigrid_sync_arg hidden_none hidden_printf_buffer " \
	"hidden_private_base hidden_queue_ptr hidden_remainder_x hidden_remainder_y " \
	"hidden_remainder_z hidden_shared_base "

/* The kinds of metadata and the tags that LLVM writes into every module, used or not. */
#define BITCODE \
	"dbg tbaa prof fpmath range tbaa.struct invariant.load alias.scope noalias nontemporal " \
	"llvm.mem.parallel_loop_access nonnull dereferenceable dereferenceable_or_null " \
	"make.implicit unpredictable invariant.group align llvm.loop type section_prefix " \
	"absolute_symbol associated callees irr_loop llvm.access.group callback " \
	"llvm.preserve.access.index vcall_visibility noundef annotation nosanitize " \
	"func_sanitize exclude memprof callsite kcfi_type pcsections DIAssignID " \
	"coro.outside.frame mmra deopt funclet gc-transition cfguardtarget preallocated gc-live " \
	"clang.arc.attachedcall ptrauth kcfi convergencectrl llvm.dbg.cu llvm.ident " \
	"llvm.metadata llvm.module.flags llvm.compiler.used target-cpu target-features "

/* What a compiler appends to a function's name, for the symbols that describe it. */
#define SUFFIXES \
	".kd .private_seg_size .num_vgpr .num_agpr .numbered_sgpr .num_named_barrier .uses_vcc " \
	".uses_flat_scratch .has_dyn_sized_stack .has_recursion .has_indirect_call "

#define TARGET_WORDS \
	"hip hipv4 host amdgcn spirv64 x86_64 amd unknown amdhsa linux gnu amdgcnspirv sramecc " \
	"xnack generic "

#define UNIT_PREFIX "__hip_cuid_"
#define LONGEST_UNIT_ID 16
#define LONGEST_GPU_NUMBER 4

static bool is_hex_after(struct span text, const char *prefix, size_t most)
{
	if (!span_starts(text, prefix) || text.len > strlen(prefix) + most)
		return false;
	for (size_t i = strlen(prefix); i < text.len; i++)
		if (hex_value(text.data[i]) < 0)
			return false;
	return true;
}

static bool is_target(struct span text)
{
	if (!span_has(text, "-amd-") && !span_starts(text, "host-"))
		return false;
	for (struct range r = { 0 }; word_next(text, &r);)
		if (!word_is_listed(span_range(text, r), TARGET_WORDS) &&
		    !is_hex_after(span_range(text, r), "gfx", LONGEST_GPU_NUMBER))
			return false;
	return true;
}

static bool is_derived(struct span text, const struct table *all)
{
	const uint8_t *dot = memrchr(text.data, '.', text.len);
	size_t len = dot ? (size_t)(dot - text.data) : 0;

	return len && word_is_listed(span_from(text, len), SUFFIXES) &&
	       table_has(all, span_cut(text, 0, len));
}

static bool is_constant(struct span word)
{
	return parse_decimal(word, &(uint64_t){ 0 }) || word_is_listed(word, "true false null ");
}

/* A line of a manifest that has only HRR's own keys, numbers and empty strings. */
static bool is_bare_json(struct span line)
{
	for (struct range r = { 0 }; word_next(line, &r);) {
		struct span word = span_range(line, r), before = span_cut(line, 0, r.from);
		bool is_key = span_ends(before, "\"") && span_starts(span_from(line, r.to), "\":");
		size_t quotes = 0;

		for (size_t i = 0; i < before.len; i++)
			quotes += before.data[i] == '"';
		if (is_key ? !manifest_knows_key(word) : quotes % 2 || !is_constant(word))
			return false;
	}
	return true;
}

bool is_format_text(struct span text, unsigned sources, const struct table *all)
{
	enum { LONGEST_BARE_LINE = 200 };

	if (sources == TEXT_IN_FILES)
		return text.len <= LONGEST_BARE_LINE && is_bare_json(text);
	if (sources != TEXT_IN_CODE)
		return false;
	return is_derived(text, all) || is_target(text) ||
	       is_hex_after(text, UNIT_PREFIX, LONGEST_UNIT_ID) || is_keyword(text) ||
	       word_is_listed(text, SECTIONS SYMBOLS) || word_is_listed(text, METADATA BITCODE);
}
