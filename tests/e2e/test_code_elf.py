"""ELF files: the sections that describe the build, and bytes that nothing owns."""

import re
import struct
import subprocess
import zlib

import pytest

from support import formats as f
from support import tool
from support.capture import Process, fixture
from support.formats import Section, patched, sections_of
from support.oracles import (BARE, Comgr, assert_unreadable, compile_hip, copied, findings,
                             instructions, kinds, leaks, llvm, loaded, obstacles, output_of, saved,
                             scrubbed)

PATH = b"/home/private-lab/k.hip\0"
COMMENT = Section(".comment", b"clang version 19\0")


@pytest.mark.parametrize("name, found", [
    ("stripped.hsaco", set()), ("debug.hsaco", {"debug-info"}), ("zdebug.hsaco", {"debug-info"}),
    ("cmdline.hsaco", {"command-line"}), ("buildid.hsaco", {"debug-info", "build-id"})])
def test_build_sections_go_and_all_that_loads_stays(tmp_path, name, found):
    source = copied(tmp_path, name)
    assert kinds(source) == found | {"compiler-id"}
    output = tool.scrub(source)
    old, new = source.read_bytes(), output.read_bytes()
    assert len(new) == len(old) and not leaks(new) and loaded(new) == loaded(old)
    for before, after in zip(sections_of(old).values(), sections_of(new).values()):
        assert (after.offset, len(after.data)) == (before.offset, len(before.data))
        if before.name.startswith((".debug", ".comment", ".GCC")):
            assert after.type == f.NOBITS and not any(after.data)
            assert not after.flags & f.COMPRESSED
        elif before.type != f.NOBITS:
            assert after == before
    for command in (["llvm-readelf", "--notes", "--symbols", "--dynamic"], ["llvm-objdump", "-d"]):
        assert llvm(*command, "-", input=new) == llvm(*command, "-", input=old)
    assert b"DW_TAG" not in llvm("llvm-dwarfdump", "-a", output)
    assert tool.scrub(output).read_bytes() == new


def test_comgr_reads_the_same_kernels(tmp_path):
    old = Comgr(fixture("assert.hsaco"))
    new = Comgr(scrubbed(tmp_path, old.content))
    assert new.metadata() == old.metadata()
    assert new.metadata()[b"amdhsa.kernels"][0][b".name"] == b"assert_kernel"
    assert new.symbols() == old.symbols() and b"assert_kernel.kd" in new.symbols()


@pytest.mark.parametrize("flags", [
    ["-g3", "-gembed-source", "-gdwarf-5", "-fdebug-macro", "-grecord-command-line"],
    ["-gdwarf-4", "-gpubnames"], ["-g", "-Xoffload-linker", "--compress-debug-sections=zstd"]])
def test_richer_debug_info_goes_too(tmp_path, flags):
    source = compile_hip(tmp_path, "scale", *BARE, *flags)
    assert leaks(llvm("llvm-dwarfdump", "-a", source))
    assert "match" in kinds(source, "--deny", "private-lab")
    output = tool.scrub(source, "--deny", "private-lab")
    assert not leaks(output.read_bytes() + llvm("llvm-dwarfdump", "-a", output))
    assert b"Just enough" not in output.read_bytes()


@pytest.mark.parametrize("version", [19, 22])
@pytest.mark.parametrize("option", ["--decompress-debug-sections", "--compress-debug-sections"])
def test_a_relocatable_object_links_to_the_same_code(tmp_path, version, option):
    source = copied(tmp_path, "relocatable.o")
    llvm("llvm-objcopy", option, source)
    # At -O0 the linker does not reorder strings by their content.
    old, new = (llvm("ld.lld", "-O0", "-shared", path, "-o", "-", version=version)
                for path in (source, tool.scrub(source)))
    assert instructions(new) == instructions(old)
    assert leaks(old) and not leaks(new)


def test_a_debug_link_goes(tmp_path):
    source = copied(tmp_path, "stripped.hsaco")
    llvm("llvm-objcopy", f"--add-gnu-debuglink={saved(tmp_path, b'', 'private-lab.debug')}", source)
    assert leaks(sections_of(source.read_bytes())[".gnu_debuglink"].data)
    assert not leaks(tool.scrub(source).read_bytes())


def test_the_build_id_goes_only_on_request(tmp_path):
    source = copied(tmp_path, "buildid.hsaco")
    notes = llvm("llvm-readelf", "--notes", source)
    build_id = notes.partition(b"Build ID: ")[2][:40]
    assert llvm("llvm-readelf", "--notes", tool.scrub(source)) == notes
    output = tool.scrub(source, "--remove", "build-id")
    assert llvm("llvm-readelf", "--notes", output) == notes.replace(build_id, b"0" * 40)
    tool.run("compare", source, output, code=1)


def test_a_section_that_nothing_reads_goes(tmp_path):
    source = saved(tmp_path, llvm("llvm-mc", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx90a",
                                  "-filetype=obj", input=b"""
        start: s_endpgm
        .section .sp3.notes,"",@progbits
        .asciz "Author: private-lab"
        .quad start
        .section .note.team,"",@note
        .long 4, 12, 1
        .asciz "Lab", "private-lab"
        .section .AMDGPU.config,"",@progbits
        .long 0xb848, 7"""))
    assert kinds(source) == {"unknown-section"}
    assert scrubbed(tmp_path, source.read_bytes(), "--keep", "unknown-section") == source.read_bytes()
    new = llvm("ld.lld", "-shared", tool.scrub(source), "-o", "-")
    assert b"private-lab" not in new
    assert sections_of(new)[".AMDGPU.config"].data == struct.pack("<II", 0xB848, 7)


def test_a_relro_segment_may_be_rounded_past_the_file(tmp_path):
    data = fixture("debug.hsaco")
    (header,) = (at for at in range(64, 64 + 56 * data[56], 56)
                 if struct.unpack_from("<I", data, at) == (0x6474E552,))
    assert not leaks(scrubbed(tmp_path, patched(data, header + 32, "<Q", 0x10000)))


@pytest.mark.parametrize("align", [4, 8])
@pytest.mark.parametrize("padding", [0, 4, 8, 40])
def test_notes_may_have_padding_between_them(tmp_path, align, padding):
    formats = b"\x81\xadamdhsa.printf\x91\xbb1:0:" + PATH[:-1]
    notes = f.note(b"AMD", 1, b"\2\0\0\0") + bytes(padding) + f.note(b"AMDGPU", 32, formats)
    old = f.elf(Section(".note", notes + bytes(padding), f.NOTE, f.ALLOC))
    old = patched(old, sections_of(old)[".note"].header + 48, "<Q", align)
    assert scrubbed(tmp_path, old) == old.replace(b"/home/private-lab", b"x" * 17)


def test_kept_kinds_keep_their_bytes(tmp_path):
    old = fixture("debug.hsaco")
    assert scrubbed(tmp_path, old, "--keep", "debug-info,compiler-id") == old


def test_an_allocated_comment_is_reported_and_left(tmp_path):
    source = saved(tmp_path, f.elf(Section(".comment", COMMENT.data, flags=f.ALLOC)))
    assert obstacles(source) == {("compiler-id", "the section is loaded")}
    comment = sections_of(tool.scrub(source, "--remove", "compiler-id").read_bytes())[".comment"]
    assert comment.type == f.PROGBITS and not any(comment.data)


@pytest.mark.parametrize("other", [".text", ".symtab", ".note"])
def test_bytes_that_something_else_covers_are_never_zeroed(tmp_path, other):
    data = fixture("stripped.hsaco")
    sections = sections_of(data)
    data = patched(data, sections[".comment"].header + 24, "<QQ", sections[other].offset, 48)
    assert obstacles(saved(tmp_path, data)) == {
        ("compiler-id", "a segment or another section covers the same bytes")}


def test_a_segment_protects_a_section_that_is_not_allocated(tmp_path):
    data = fixture("stripped.hsaco")
    data = patched(data, 64 + 8, "<Q", sections_of(data)[".comment"].offset)
    assert ("compiler-id", "a segment or another section covers the same bytes") in obstacles(
        saved(tmp_path, data))


def test_remains_behind_a_nobits_section_go(tmp_path):
    data = fixture("debug.hsaco")
    for name in (".debug_str", ".debug_line_str", ".comment"):
        data = patched(data, sections_of(data)[name].header + 4, "<I", f.NOBITS)
    outside = {x["kind"] for x in findings(saved(tmp_path, data)) if x["section"] is None}
    assert outside == {"debug-info", "compiler-id"}
    assert not leaks(scrubbed(tmp_path, data))
    assert b"private-lab" in scrubbed(tmp_path, data, "--keep", "debug-info")


def test_gaps_hide_nothing(tmp_path):
    data = fixture("debug.hsaco")
    data = patched(data, sections_of(data)[".debug_str"].header + 32, "<Q", 1) + PATH
    assert "leftover" in kinds(saved(tmp_path, data))
    assert not leaks(scrubbed(tmp_path, data))


def test_loaded_bytes_in_no_section_are_searched_and_never_changed(tmp_path):
    data = patched(patched(fixture("assert.hsaco"), 40, "<Q", 0), 60, "<HH", 0, 0)
    assert obstacles(saved(tmp_path, data)) == {("source-path", "it is loaded, but in no section")}
    assert b"clang version" not in scrubbed(tmp_path, data, "--keep", "source-path")


def test_extended_section_numbering(tmp_path):
    text = "".join(f".section .s{i},\"a\"\n.byte 1\n" for i in range(65300))
    text += ('.section .rodata.last,"a"\ntable: .ascii "abcd"\n.size table, 4\n'
             'text: .asciz "private-lab/k.hip"\n.size text, 18\n.ident "clang version 19"\n')
    old = llvm("llvm-mc", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-filetype=obj",
               input=text.encode())
    assert struct.unpack_from("<H", old, 60) == (0,)
    new = scrubbed(tmp_path, old)
    assert not leaks(new)
    assert b"abcdxxxxxxxxxxx/k.hip" in llvm("llvm-readelf", "-p", ".rodata.last", "-", input=new)


def test_counts_that_stand_in_section_zero(tmp_path):
    data = fixture("debug.hsaco")
    segments, size, count, names = struct.unpack_from("<4H", data, 56)
    data = patched(data, sections_of(data)[""].header + 32, "<QII", count, names, segments)
    data = patched(data, 56, "<4H", 0xFFFF, size, 0, 0xFFFF)
    assert not leaks(scrubbed(tmp_path, data))


def test_an_old_style_compressed_section_is_searched_and_removed(tmp_path):
    packed = b"ZLIB" + struct.pack(">Q", len(PATH)) + zlib.compress(PATH)
    source = saved(tmp_path, f.elf(Section(".zdebug_str", packed)))
    assert obstacles(source, "--keep", "debug-info", "--redact", "private") == {
        ("match", "it is in a compressed debug section")}
    new = tool.scrub(source, "--deny", "private").read_bytes()
    assert not any(sections_of(new)[".zdebug_str"].data)


def test_a_damaged_compressed_section_matters_only_if_it_stays(tmp_path):
    source = saved(tmp_path, f.elf(Section(".zdebug_str", b"ZLIB" + bytes(7) + b"\x09nonsense")))
    assert_unreadable(source, "zlib", "--keep", "debug-info", "--deny", "private")
    assert b"nonsense" not in tool.scrub(source, "--deny", "private").read_bytes()


@pytest.mark.parametrize("section", [".llvmbc", ".llvm.lto", ".llvm.offloading"])
def test_embedded_bitcode_is_scrubbed(tmp_path, section):
    content = copied(tmp_path, "module.bc")
    if section == ".llvm.offloading":
        content = saved(tmp_path, 2 * llvm("clang-offload-packager", "-o", "-",
                                           f"--image=file={content},triple=amdgcn,kind=hip"))
    source = copied(tmp_path, "stripped.hsaco")
    llvm("llvm-objcopy", f"--add-section={section}={content}", source)
    inner = sections_of(tool.scrub(source).read_bytes())[section].data
    text = llvm("llvm-dis", input=inner[inner.index(b"BC\xc0\xde"):][:len(fixture("module.bc"))])
    assert b"module_kernel" in text and not leaks(text + inner)


def test_a_host_library_is_judged_by_its_gpu_code(tmp_path):
    source = copied(tmp_path, "host.so")
    assert kinds(source) == {"debug-info", "compiler-id"}
    llvm("llvm-objcopy", "--rename-section=.hip_fatbin=.other", source)
    assert kinds(source) == {"debug-info", "compiler-id"}
    llvm("llvm-objcopy", "--update-section", f".other={saved(tmp_path, b'none', 'none')}", source)
    assert "no GPU code" in tool.run("check", source, code=2).stderr


def test_a_bundle_in_a_section_keeps_its_place(tmp_path):
    old = sections_of(fixture("host.so"))[".hip_fatbin"].data
    new = scrubbed(tmp_path, f.elf(Section(".hip_fatbin", old, flags=f.ALLOC)))
    new = sections_of(new)[".hip_fatbin"].data
    (total,) = struct.unpack_from("<I", new, 8)
    assert len(new) == len(old) and not leaks(output_of("zstd", "-dc", input=new[24:total]))


def in_section(name, field, layout, value):
    data = fixture("assert.hsaco")
    return patched(data, sections_of(data)[name].header + field, layout, value)


def in_header(offset, layout, value):
    return patched(fixture("assert.hsaco"), offset, layout, value)


DAMAGE = [
    (fixture("assert.hsaco")[:40], "header is cut short"),
    (in_header(4, "B", 1), "not 64-bit little-endian"),
    (in_header(5, "B", 2), "not 64-bit little-endian"),
    (in_header(40, "<Q", 2**64 - 8), "section table is cut short"),
    (in_header(40, "<Q", 0), "does not locate"),
    (in_header(54, "<H", 8), "segment table is damaged"),
    (in_header(60, "<H", 60000), "section table is damaged"),
    (in_header(62, "<H", 1), "no table of section names"),
    (in_header(62, "<H", 999), "no table of section names"),
    (in_header(64 + 32, "<Q", 2**64 - 1), "segment 0 ends past"),
    (in_section(".comment", 32, "<Q", 2**64 - 1), "ends past the file"),
    (in_section(".comment", 0, "<I", 99999), "name ends outside"),
    (in_section(".shstrtab", 32, "<Q", 20), "name ends outside"),
    (in_section(".strtab", 32, "<Q", 3), "symbol's name ends outside"),
    (in_section(".symtab", 40, "<I", 999), "no string table"),
    (in_section(".note", 32, "<Q", 40), "note ends past"),
    (in_section(".rodata", 8, "<Q", f.COMPRESSED), "compressed or overlapping"),
    (f.elf(Section(".llvmbc", b"not bitcode")), "unknown format"),
]


@pytest.mark.parametrize("data, cause", DAMAGE, ids=[cause for _, cause in DAMAGE])
def test_damage_is_unreadable(tmp_path, data, cause):
    assert_unreadable(saved(tmp_path, data), cause)


def test_an_image_without_metadata_has_the_target_of_its_header(tmp_path):
    cpus = subprocess.run(["clang-22", "-target", "amdgcn-amd-amdhsa", "--print-supported-cpus"], capture_output=True, text=True)
    targets = [*re.findall(r"\bgfx[\w-]+", cpus.stdout + cpus.stderr), "gfx90a:xnack+", "gfx942:sramecc-", "gfx906:sramecc+:xnack-"]
    assert len(targets) > 50
    process = Process(tmp_path / "cap")
    for target in targets:
        gpu, *features = target.split(":")
        process.code_object(llvm("llvm-mc", "-triple=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-filetype=obj",
                                 "-mattr=" + ",".join(each[-1] + each[:-1] for each in features), input=b"s_endpgm", version=22))
    assert {image["target"] for image in tool.report("list", process.finish())["images"]} == set(targets)


@pytest.mark.parametrize("version, flags", [(3, []), (4, []), (4, ["-dwarf64"]), (5, [])])
def test_build_folders_come_from_the_names_in_a_line_table_and_not_from_its_checksums(tmp_path, version, flags):
    checksum = " md5 0x" + b"\0/looks/like/it\0".hex() if version == 5 else ""
    source = (f'.file 0 "/srv/lab" "k.s"{checksum}\n' * (version == 5) + f'.file 1 "/srv/lab/sources" "other.s"{checksum}\n.text\n.loc 1 1\ns_endpgm\n')
    code = llvm("llvm-mc", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-filetype=obj", f"-dwarf-version={version}", *flags, input=source.encode())
    folders = tool.report("check", saved(tmp_path, code), "--show-values", code=1)["build_folders"]
    assert set(folders) - {"/srv/lab"} == {"/srv/lab/sources"} and (b"/looks/like/it" in code) == (version == 5)
