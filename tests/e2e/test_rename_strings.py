"""Which strings a renaming edits: messages, and never what a kernel may compute with."""

import pytest
from support import tool
from support.names import assembled, functions, options, renamed, translate
from support.oracles import OLD_LLVM, assemble, findings, hip_code, llvm, loaded, obstacles, saved

COMMON = """#define D __attribute__((device, noinline))
    D bool same(const char *a, const char *b) { while (*a && *a == *b) a++, b++; return *a == *b; }
    __attribute__((device, always_inline)) void show(const char *volatile *log, const char *text) { *log = text; }
"""
COMPARES = COMMON + """D int relu(int x) { return x > 0 ? x : 0; }
    KERNEL activate(int *p, const char *mode) { *p = same(mode, "relu") ? relu(*p) : *p; }"""
NAMES_ITSELF = COMMON + """namespace lab { template <class T> D T relu(const char **log, T x) { show(log, __func__); return x; } }
    KERNEL activate(const char **log, int *p) { *p = lab::relu(log, *p) + lab::relu(log, 1.5f); }"""
# The optimizer or the linker stores the two strings once.
DOES_BOTH = COMMON + """D int relu(const char **log, int x) { show(log, __func__); return x; }
    KERNEL activate(const char **log, int *p, const char *mode) { *p = same(mode, "relu") ? relu(log, *p) : *p; }"""
BITCODE = ("-c", "-emit-llvm")
FORMS = {"linked": (), "unoptimized": ("-O0",), "bitcode": BITCODE, "bitcode with debug info": (*BITCODE, "-g", "-O0")}


def built(source, form):
    if form == "object":
        return llvm("llc", "-filetype=obj", "-relocation-model=pic", input=hip_code(source, *BITCODE, "-g"))
    if form == "SPIR-V":
        return llvm("clang", "-xhip", "-", "--offload-arch=amdgcnspirv", "--offload-device-only", "-O2", "-nogpuinc",
                    "--no-gpu-bundle-output", "-nogpulib", "-use-spirv-backend", "-o", "-",
                    '-DKERNEL=extern "C" __attribute__((global)) void', input=source.encode(), version=22)
    return hip_code(source, *FORMS[form])


def is_data(folder, code, pattern="relu"):
    found = findings(saved(folder, code), *options(folder, pattern))
    return any(f["action"] == "fails" and "may compare" in f["detail"] for f in found)


every_form = pytest.mark.parametrize("form", [*FORMS, "object", "SPIR-V"])


@every_form
def test_a_literal_that_a_kernel_compares_is_the_owners_decision(tmp_path, form):
    code = built(COMPARES, form)
    assert {kind for kind, _ in obstacles(saved(tmp_path, code), *options(tmp_path, "relu"))} == {"name"}

    left = renamed(tmp_path, code, "--accept=name", pattern="relu")
    assert is_data(tmp_path, left), "check of the result must find it, though no symbol has the name any more"

    edited = saved(tmp_path, renamed(tmp_path, code, "--remove=name", pattern="relu"), "edited")
    assert "relu" not in tool.run("list", "--strings", edited).stdout
    assert "--remove name would explain" in tool.run("compare", saved(tmp_path, code), edited, *options(tmp_path, "relu"),
                                                     code=1).stdout


def test_editing_such_a_literal_is_a_warning(tmp_path):
    arguments = ["scrub", "-n", saved(tmp_path, hip_code(COMPARES)), *options(tmp_path, "relu")]
    assert "may compute" in tool.run(*arguments, "--remove=name").stdout
    assert "--remove name, or --accept name" in tool.run(*arguments, code=1).stdout


@every_form
def test_a_functions_own_name_is_a_message(tmp_path, form):
    result = saved(tmp_path, renamed(tmp_path, built(NAMES_ITSELF, form), pattern="relu"), "result")
    assert "relu" not in tool.run("list", "--strings", result).stdout


@every_form
def test_it_is_none_if_another_function_uses_it_too(tmp_path, form):
    assert is_data(tmp_path, built(DOES_BOTH, form))


@pytest.mark.parametrize("version", [OLD_LLVM, 22])
@pytest.mark.parametrize("use", [
    "@table = global [1 x ptr] [ptr @__func__.relu]",
    "@pointer = global ptr getelementptr (i8, ptr @__func__.relu, i64 1)",
    "@other = alias i8, ptr @__func__.relu",
    "define ptr @f(i1 %c) { %p = select i1 %c, ptr null, ptr @__func__.relu\n ret ptr %p }",
    "define ptr @f(i64 %i) { %p = getelementptr i8, ptr @__func__.relu, i64 %i\n ret ptr %p }",
    "define i8 @f() { %c = load i8, ptr getelementptr inbounds (i8, ptr @__func__.relu, i64 2)\n ret i8 %c }",
    "define i1 @f(ptr %p) { %c = icmp eq ptr %p, @__func__.relu\n ret i1 %c }",
    "define ptr addrspace(1) @f() { ret ptr addrspace(1) addrspacecast (ptr @__func__.relu to ptr addrspace(1)) }",
    "define ptr @f() { a: br label %b\n b: %p = phi ptr [@__func__.relu, %a], [%q, %b]\n"
    " %q = getelementptr i8, ptr %p, i64 1\n br label %b }",
])
def test_every_use_in_bitcode_counts(tmp_path, use, version):
    own = '''@__func__.relu = private constant [5 x i8] c"relu\\00"
        define void @relu(ptr %log) { store ptr @__func__.relu, ptr %log\n ret void }\n'''
    assert not is_data(tmp_path, assemble(tmp_path, own, version).read_bytes())
    assert is_data(tmp_path, assemble(tmp_path, own + use, version).read_bytes())


def with_literal(folder, text):
    return assembled(folder, functions("relu", "falcon_gemm") +
                     f'.section .rodata.str1.1,"aMS",@progbits,1\n.asciz "{text}"\n', linked=False)


@pytest.mark.parametrize("text", ["relu=%d", "relu\\n", "int relu(int)", "relu::relu(int)", "relu.hip", "no relu here",
                                  "in falcon_gemm_v2", "│falcon_gemm│ failed"])
def test_messages(tmp_path, text):
    strings = loaded(renamed(tmp_path, with_literal(tmp_path, text)))[".rodata.str1.1"]
    assert b"relu" not in strings and b"falcon" not in strings


@pytest.mark.parametrize("text", ["relu", "relu,gelu", " relu", "mode=relu", "relu(x)", "weights/relu.bin", "falcon_gemm_v2",
                                  "N3lab11falcon_gemmE"])
def test_strings_that_may_be_data(tmp_path, text):
    code = with_literal(tmp_path, text)
    assert is_data(tmp_path, code, ".")
    assert loaded(renamed(tmp_path, code, "--accept=name")) == loaded(code)


def test_a_literal_that_is_stored_as_the_end_of_a_message(tmp_path):
    source = COMPARES + ' KERNEL complain(const char **log) { show(log, "cannot do relu"); }'
    code = hip_code(source, "-Xoffload-linker", "-O2")
    assert code.count(b"relu\0") == 1 and b"cannot do relu\0" in code
    assert is_data(tmp_path, code)


def test_a_variable_that_holds_its_users_name(tmp_path):
    source = COMMON + '__attribute__((device)) char mode[] = "relu"; KERNEL relu(const char **log) { show(log, mode); }'
    assert is_data(tmp_path, hip_code(source)) and is_data(tmp_path, hip_code(source, *BITCODE))


# As ggml does it. With one caller the name is folded into `give_up`, and else it is an argument.
GIVES_UP = COMMON + """static D void give_up(const char **log, const char *name) { show(log, name); ENDING; }
    template <int N> static __attribute__((device, always_inline)) void relu(const char **log) { give_up(log, __func__); }
    KERNEL first(const char **log, int n) { if (n) relu<1>(log); }
    namespace lab { __attribute__((global)) void relu() {} }"""
SECOND_CALLER = ' KERNEL second(const char **log) { give_up(log, "another reason"); }'


@pytest.mark.parametrize("gpu", ["gfx90a", "gfx1030", "gfx1100", "gfx1201"])
@pytest.mark.parametrize("more", ["", SECOND_CALLER], ids=["one caller", "two"])
def test_a_name_on_the_way_to_a_trap_is_a_message(tmp_path, gpu, more):
    target = ("--no-offload-arch=all", f"--offload-arch={gpu}")
    assert b"relu" not in renamed(tmp_path, hip_code(GIVES_UP + more, *target, "-DENDING=__builtin_trap()"), pattern="relu")
    assert is_data(tmp_path, hip_code(GIVES_UP + more, *target, "-DENDING=if (*log) __builtin_trap()"))


def test_a_deny_pattern_is_settled_by_removing_the_name(tmp_path):
    code = hip_code(COMPARES)
    assert b"relu" not in renamed(tmp_path, code, "--deny=relu", "--remove=name", pattern="relu")
    masked = renamed(tmp_path, code, "--redact=relu", pattern="relu")
    assert b"xxxx\0" in masked and translate(tmp_path, "relu", "--outgoing").encode() in masked
