#include "code/vocabulary.h"

#include <string.h>

#include "base/word.h"

#define LONGEST_TERM 256

#define KEYWORDS \
	"none const restrict volatile pipe read_only write_only read_write agent workgroup " \
	"wavefront cluster singlethread system local global private image exec exec_lo exec_hi " \
	"vcc flat_scratch flat_scratch_lo flat_scratch_hi branch_weights expected unknown " \
	"function_entry_count function_section_prefix wchar_size amdgpu_code_object_version " \
	"amdhsa_code_object_version amdgpu_printf_kind amdgpu_hostcall hostcall buffered kernel " \
	"uwtable openmp EnableSplitLTOUnit ThinLTO UnifiedLTO sampler_t queue_t " \
	"global_buffer dynamic_shared_pointer by_value constant omnipotent frame-pointer " \
	"openmp-device "

#define BUILTIN_TYPES \
	"void bool char uchar short ushort int uint long ulong half float double signed unsigned " \
	"const volatile restrict struct union enum pipe size_t ptrdiff_t intptr_t uintptr_t " \
	"sampler_t queue_t event_t clk_event_t ndrange_t reserve_id_t __attribute__ " \
	"ext_vector_type __vector_size__ sizeof _Atomic _Bool _Float __bf __fp __int __global " \
	"__local __constant __private __generic atomic_int atomic_uint atomic_long atomic_ulong " \
	"atomic_half atomic_float atomic_double atomic_flag atomic_intptr_t atomic_uintptr_t " \
	"atomic_size_t atomic_ptrdiff_t image1d_t image1d_array_t image1d_buffer_t image2d_t " \
	"image2d_array_t image2d_depth_t image2d_array_depth_t image2d_msaa_t " \
	"image2d_array_msaa_t image2d_msaa_depth_t image2d_array_msaa_depth_t image3d_t "

/* How the formats' terms start. Each is spelled out so far that a name such as "hidden_states" or
 * "amdgpu_gemm" is not taken for one. */
#define FORMAT_PREFIXES \
	"amdhsa. amdgpu. amdgpu- amdgcn. amdgcn- llvm. opencl. spirv. SPV_ NonSemantic. " \
	"hidden_block_count_ hidden_completion_action hidden_default_queue " \
	"hidden_dynamic_lds_size " \
	"hidden_global_offset_ hidden_grid_dims hidden_group_size_ hidden_heap_v1 " \
	"hidden_hostcall_buffer hidden_multigrid_sync_arg hidden_none hidden_printf_buffer " \
	"hidden_private_base hidden_queue_ptr hidden_remainder_ hidden_shared_base " \
	"kernel_arg_access_qual kernel_arg_addr_space kernel_arg_base_type kernel_arg_name " \
	"kernel_arg_type .debug_ .zdebug_ .rela.debug_ .llvm .AMDGPU. .amdgpu. .note. " \
	".relro_padding .eh_frame .rela.eh_frame .init_array .rela.init_array .fini_array " \
	".rela.fini_array .stack_sizes .rela.stack_sizes "

bool is_keyword(struct span word)
{
	return word_is_listed(word, KEYWORDS);
}

static bool is_term_byte(unsigned c)
{
	return is_alnum(c) || is_one_of(c, "_.-+,");
}

struct span term_around(struct span text, struct range r)
{
	for (size_t left = LONGEST_TERM; left && r.from && is_term_byte(text.data[r.from - 1]);
	     left--)
		r.from--;
	for (size_t left = LONGEST_TERM; left && r.to < text.len && is_term_byte(text.data[r.to]);
	     left--)
		r.to++;
	return span_range(text, r);
}

bool is_format_term(struct span term)
{
	for (const char *at = FORMAT_PREFIXES, *end; (end = strchr(at, ' ')); at = end + 1)
		if (term.len >= (size_t)(end - at) && !memcmp(term.data, at, end - at))
			return true;
	return is_keyword(term);
}

bool is_builtin_type(struct span word)
{
	while (word.len && is_digit(word.data[word.len - 1]))
		word.len--;
	return !word.len || word_is_listed(word, BUILTIN_TYPES);
}
