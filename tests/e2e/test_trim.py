"""--remove unused inside a compiled image: what goes, what stays, and what stays in doubt."""

import struct

import pytest
from support.capture import FIXTURES, NO_HASH, Process, files_of, fixture, u32
from support.formats import GFX942, bundle, patched, sections_of
from support.oracles import BARE, Comgr, compile_hip, hip_code, llvm
from support.tool import report, run, scrub
from support.trimming import NEEDED, NEIGHBOURS, PRIVATE, UNUSED, bytes_at, kernels_of, symbols_of, trimmed

D = "#define D __attribute__((device))\n"
REWRITTEN = {".note", ".hash", ".gnu.hash", ".rela.dyn", ".comment", ".relro_padding"}


@pytest.mark.parametrize("level", range(4))
@pytest.mark.parametrize("version", [19, 22])
def test_a_neighbour_goes_with_all_that_only_it_uses(tmp_path, version, level):
    image = hip_code(NEIGHBOURS, f"-O{level}", version=version)
    assert all(piece in image for piece in NEEDED + PRIVATE)
    result = trimmed(tmp_path, image, "faulty")
    assert [piece for piece in NEEDED + PRIVATE if piece in result.image] == NEEDED
    assert kernels_of(result.image) == {"faulty"} and result.unused["kernels"]["count"] == 1
    assert result.unused["functions"]["count"] >= 1 and result.unused["data"]["count"] >= 2


def test_nothing_that_stays_moves_or_changes(tmp_path):
    image = hip_code(NEIGHBOURS)
    result = trimmed(tmp_path, image, "faulty").image
    before, after = symbols_of(image), symbols_of(result)
    assert len(result) == len(image) and after.items() < before.items()
    assert all(bytes_at(result, *symbol[:2]) == bytes_at(image, *symbol[:2]) for symbol in after.values())
    for name, section in sections_of(result).items():
        was = sections_of(image)[name]
        assert section.offset == was.offset
        assert name in REWRITTEN or all(new in (0, old) for old, new in zip(was.data, section.data)), name
    (faulty,) = [kernel for kernel in Comgr(image).metadata()[b"amdhsa.kernels"] if kernel[b".name"] == b"faulty"]
    assert Comgr(result).metadata() == Comgr(image).metadata() | {b"amdhsa.kernels": [faulty]}


def test_the_hash_tables_lead_to_what_stays_and_hold_no_trace_of_the_rest(tmp_path):
    def hashed(data):
        """LLVM's reader follows both tables."""
        rows = llvm("llvm-readelf", "--hash-symbols", "-", input=data).decode().splitlines()
        return [row.split()[-1] for row in rows if row]

    def gnu_hash(name):
        return sum(byte * 33**place for place, byte in enumerate(reversed(b"\1" + name))) + 5380 * 33**len(name) & 0xFFFF_FFFE

    image = hip_code(NEIGHBOURS)
    result = trimmed(tmp_path, image, "faulty").image
    assert hashed(result).count("faulty.kd") == hashed(image).count("faulty.kd") == 2
    chains = [{word & ~1 for (word,) in struct.iter_unpack("<I", sections_of(data)[".gnu.hash"].data)} for data in (image, result)]
    assert gnu_hash(b"private_router.kd") in chains[0] - chains[1]


def test_check_fails_until_all_is_gone_and_list_shows_only_what_ran(tmp_path):
    trimmed(tmp_path, hip_code(NEIGHBOURS), "faulty")
    found = report("check", tmp_path / "in", UNUSED, "--show-values", code=1)["findings"]
    assert {"private_router", "_Z12private_stepi"} <= {finding["value"] for finding in found if finding["kind"] == "unused"}
    said = run("scrub", tmp_path / "in", "-n", UNUSED).stdout
    assert "1 kernel (" in said and "that never ran" in said and "private" not in said
    assert [kernel["mangled"] for kernel in report("list", tmp_path / "out", "--kernels")["kernels"]] == ["faulty"]
    assert files_of(scrub(tmp_path / "out", UNUSED)) == files_of(tmp_path / "out")


def test_a_verbose_check_lists_the_places_of_what_would_go(tmp_path):
    trimmed(tmp_path, hip_code(NEIGHBOURS), "faulty")
    text = run("check", tmp_path / "in", UNUSED, "-v", "--show-values", code=1).stdout
    places = text.partition("Places where the policy gives something up:")[2]
    assert "private_router" in places and "private_step" in places and "shared_step" not in places


def test_zeros_do_not_count_as_code_or_names(tmp_path):
    trimmed(tmp_path, hip_code("".join(f"KERNEL kernel_number_{i}(int *p) {{ *p = {i}; }}" for i in range(300))), "kernel_number_7")
    scrubbing, checking = report("scrub", tmp_path / "in", "-n", UNUSED), report("check", tmp_path / "out", UNUSED)
    for part in "code", "names":
        assert scrubbing["after"]["bytes"][part] == checking["before"]["bytes"][part]
        assert checking["before"]["bytes"][part] < scrubbing["before"]["bytes"][part] / 10


def test_a_module_that_nothing_ran_in_keeps_no_kernel(tmp_path):
    result = trimmed(tmp_path, hip_code(NEIGHBOURS)).image
    assert not [piece for piece in NEEDED + PRIVATE if piece in result]
    assert Comgr(result).metadata()[b"amdhsa.kernels"] == []


def test_a_variable_that_a_record_uses_stays_with_what_it_points_to(tmp_path):
    result = trimmed(tmp_path, hip_code(NEIGHBOURS), variables=["hook"]).image
    assert [piece for piece in NEEDED + PRIVATE if piece in result] == [u32(0x0FF5E7A1)]


def test_a_later_scrub_can_take_more(tmp_path):
    process = Process(tmp_path / "cap")
    process.gpus, digest = [], process.code_object(hip_code(NEIGHBOURS + "KERNEL third(int *p) { *p = 3; }"))
    for kernel in b"faulty", b"private_router":
        process.launch(digest, kernel)
    twice = scrub(scrub(process.finish(), UNUSED), UNUSED, "--until=0")
    run("compare", process.folder, twice, UNUSED, "--until=0")
    assert files_of(twice) == files_of(scrub(process.folder, UNUSED, "--until=0"))


def test_what_goes_is_no_finding(tmp_path):
    source = NEIGHBOURS.replace("draft rejected", "/srv/lab/weights.bin")
    trimmed(tmp_path, hip_code(source), "faulty", options=["--deny=private_step|router"])
    run("scrub", tmp_path / "in", "-n", UNUSED, "--deny=needed_table", code=1)


def test_names_that_stay_get_their_aliases(tmp_path):
    result = trimmed(tmp_path, hip_code(NEIGHBOURS), "faulty", options=["--rename=.", f"--map={tmp_path}/map"]).image
    assert len(kernels_of(result)) == 1 and not [name for name in (b"faulty", b"needed_table", *PRIVATE) if name in result]


def test_kept_debug_info_gets_a_warning(tmp_path):
    trimmed(tmp_path, hip_code(NEIGHBOURS, "-g"), "faulty", options=["--keep=debug-info"])
    said = run("scrub", tmp_path / "in", "-n", UNUSED, "--keep=debug-info")
    assert "still names and describes the code that goes" in said.stdout + said.stderr


@pytest.mark.parametrize("version", [19, 22])
def test_the_names_of_shared_variables_and_of_register_counts_go(tmp_path, version):
    image = compile_hip(tmp_path, "falcon", *BARE, "-O2", version=version).read_bytes()
    assert b"falcon" not in trimmed(tmp_path, image, "public_copy").image


def test_init_and_fini_kernels_stay_with_what_they_call(tmp_path):
    image = hip_code(D + """D int state;
        D __attribute__((constructor)) void set_up() { state = 0x5E7C0DE1; }
        D __attribute__((destructor)) void tear_down() { state = 0x7EA2D0E1; }
        KERNEL ran(int *p) { *p = 1; } D int spare = 0x1D1EC0DE; KERNEL idle(int *p) { *p = spare++; }""",
                     "-fgpu-allow-device-init")
    result = trimmed(tmp_path, image, "ran").image
    assert kernels_of(result) == {"ran", "amdgcn.device.init", "amdgcn.device.fini"}
    assert u32(0x5E7C0DE1) in result and u32(0x7EA2D0E1) in result and u32(0x1D1EC0DE) not in result


def test_both_halves_of_a_managed_variable_stay_or_go(tmp_path):
    image = hip_code("""__attribute__((managed)) int used = 0x600DF00D, idle = 0x1D1EC0DE;
        KERNEL ran(int *p) { *p = used; } KERNEL other(int *p) { *p = idle; }""")
    result = trimmed(tmp_path, image, "ran").image
    assert {"used", "used.managed"} <= symbols_of(result).keys() and b"idle" not in result and u32(0x600DF00D) in result


def test_a_printf_format_goes_with_its_kernel(tmp_path):
    image = hip_code(D + r"""extern "C" D int printf(const char *, ...);
        extern "C" D __attribute__((noinline, used)) char *__printf_alloc(unsigned size) { return (char *)(long)size; }
        KERNEL ran(int x) { printf("step %d\n", x); }
        KERNEL other(int x) { printf("draft %d rejected\n", x); }""", "-mprintf-kind=buffered")
    formats = Comgr(trimmed(tmp_path, image, "ran").image).metadata()[b"amdhsa.printf"]
    assert len(Comgr(image).metadata()[b"amdhsa.printf"]) == 2 and len(formats) == 1 and b"step %d" in formats[0]


def test_the_numbered_formats_of_opencl_stay_in_doubt(tmp_path):
    (tmp_path / "k.cl").write_text("""__attribute__((noinline)) global char *__printf_alloc(unsigned size) { return 0; }
        kernel void ran(int x) { printf("step %d of /home/lab/src/k.cl", x); } kernel void other(int x) { printf("draft %d", x); }""")
    llvm("clang", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "k.cl", "-o", "code", cwd=tmp_path)
    result = trimmed(tmp_path, (tmp_path / "code").read_bytes(), "ran")
    assert b"xxxxxxxx/k.cl" in result.image
    assert kernels_of(result.image) == {"ran"} and b"draft %d" in result.image and "printf formats" in result.doubts()


TABLES = D + """D int flag = 1, before[8] = {0x0BEF02E1}, table[8] = {0x600DF00D}, behind[8] = {0x0BE41D01};
    D __attribute__((noinline)) int backwards(const int *end, int count) { int x = 0; while (count--) x += *--end; return x; }
    KERNEL other(int *p) { p[0] = before[p[1]] + table[p[2]] + behind[p[3]] + flag++; }
    KERNEL ran(int *p, long i) { p[1] = %s; }"""


@pytest.mark.parametrize("gpu", ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201"])
@pytest.mark.parametrize("level", [0, 2])
@pytest.mark.parametrize("use, mark", [
    ("table[i - 1]", 0x600DF00D), ("table[i - 'a']", 0x600DF00D), ("table[i - 5000]", 0x600DF00D), ("table[8 - i]", 0x600DF00D),
    ("table[100 - i]", 0x600DF00D), ("backwards(table + 8, i)", 0x600DF00D), ("before[i - 1]", 0x0BEF02E1)],
    ids=["in the one before", "far before", "in no section", "its end", "far behind", "its end, handed on", "at a scalar"])
def test_an_address_outside_its_table_keeps_the_table(tmp_path, use, mark, level, gpu):
    result = trimmed(tmp_path, hip_code(TABLES % use, f"-O{level}", gpu=gpu), "ran")
    assert u32(mark) in result.image and kernels_of(result.image) == {"ran"}
    assert not level or "may belong to other data" in result.doubts()


@pytest.mark.parametrize("gpu", ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201"])
def test_an_index_that_starts_as_a_constant_keeps_its_table(tmp_path, gpu):
    source = D + """D unsigned char before[64] = {1}, table[64] = {0x0D, 0xF0, 0x0D, 0x60};
        KERNEL other(int *p) { *p = before[*p]; }
        KERNEL ran(int *sum, unsigned *next) {
            unsigned i = 1; int s = 0;
            do { s += table[(unsigned long)i - 1]; i = next[s + __builtin_amdgcn_workitem_id_x()]; } while (i);
            *sum = s;
        }"""
    assert u32(0x600DF00D) in trimmed(tmp_path, hip_code(source, gpu=gpu), "ran").image


@pytest.mark.parametrize("gpu", ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201"])
@pytest.mark.parametrize("use", ["table[i]", "table[5]", "table[7] = 3"])
def test_an_address_that_proves_its_table_keeps_no_other(tmp_path, use, gpu):
    result = trimmed(tmp_path, hip_code(TABLES % use, gpu=gpu), "ran")
    assert symbols_of(result.image).keys() & {"flag", "before", "table", "behind"} == {"table"} and not result.doubts()


def test_an_index_that_cannot_be_told_from_another_gets_a_warning(tmp_path):
    def loaded(use):
        return [sections_of(hip_code(TABLES % use, "-fuse-cuid=none"))[name].data for name in (".text", ".rodata", ".data")]

    assert loaded("table[i]") == loaded("behind[i - 8]")
    trimmed(tmp_path, hip_code(TABLES % "table[i]"), "ran")
    said = run("scrub", tmp_path / "in", "-n", UNUSED)
    assert "replay the result" in said.stdout + said.stderr


def test_code_and_data_with_no_symbols_stay_as_far_as_they_are_in_doubt(tmp_path):
    result = trimmed(tmp_path, hip_code(NEIGHBOURS, "-Xoffload-linker", "--strip-all"), "faulty")
    assert all(piece in result.image for piece in NEEDED) and "no symbols" in result.doubts()
    assert not [piece for piece in (b"private_router", b"draft rejected", u32(0x5EC2E7AB)) if piece in result.image]


def test_coverage_counters_stay_in_doubt(tmp_path):
    image = hip_code(NEIGHBOURS, "-Xclang", "-fprofile-instrument=clang")
    result = trimmed(tmp_path, image, "faulty")
    assert kernels_of(result.image) == {"faulty"} and "coverage counters" in result.doubts()


@pytest.mark.parametrize("flags", [0x22, 0xEE], ids=["gfx700", "no known GPU"])
def test_an_image_for_an_unknown_gpu_stays_whole(tmp_path, flags):
    result = trimmed(tmp_path, patched(hip_code(NEIGHBOURS), 48, "<B", flags), "faulty")
    assert all(piece in result.image for piece in PRIVATE) and "cannot be read" in result.doubts()
    assert result.unused["kept_in_doubt"][0] | {"why": ""} == {"count": 1, "of": "images", "bytes": len(result.image), "why": ""}


@pytest.mark.parametrize("name", ["module.bc", "shader.spv", "relocatable.o"])
@pytest.mark.parametrize("use, why", [("bundle", "stay whole"), ("linker", "stays whole")])
def test_what_is_not_linked_stays_whole_and_the_report_says_so(tmp_path, name, use, why):
    process = Process(tmp_path / "cap")
    if use == "linker":
        process.link_data(fixture(name))
    else:
        process.fat_binary(bundle((GFX942, fixture(name))))
        process.launch(NO_HASH, report("list", FIXTURES / name, "--kernels")["kernels"][0]["mangled"].encode())
    assert files_of(scrub(process.finish(), UNUSED)) == files_of(scrub(process.folder))
    assert why in run("scrub", process.folder, "-n", UNUSED).stdout


@pytest.mark.parametrize("doubt", ["unknown record", "a launch of nothing", "a stale launch"])
def test_an_image_stays_whole_when_the_records_are_in_doubt(tmp_path, doubt):
    process = Process(tmp_path / "cap")
    digest = process.code_object(hip_code(NEIGHBOURS))
    process.launch(digest, b"faulty")
    if doubt == "unknown record":
        process.record(600, 48)
    else:
        process.launch(digest if doubt == "a stale launch" else NO_HASH, b"nowhere")
    options = UNUSED, "--keep=unknown-version"
    assert all(piece in b"".join(files_of(scrub(process.finish(), *options)).values()) for piece in PRIVATE[:1])
    assert "1 file (" in run("scrub", process.folder, "-n", *options).stdout.partition("kept in doubt")[0].splitlines()[-1]


def test_each_process_keeps_its_own_kernels_of_a_shared_file(tmp_path):
    for pid, kernel in (700, b"faulty"), (701, b"private_router"), (702, b"faulty"):
        process = Process(tmp_path / "cap" / f"pid-{pid}", pid)
        process.launch(process.code_object(hip_code(NEIGHBOURS)), kernel)
        process.finish()
    result = scrub(tmp_path / "cap", UNUSED)
    assert [kernels_of(path.read_bytes()) for path in sorted(result.rglob("*.hsaco"))] == [{"faulty"}, {"private_router"}, {"faulty"}]
