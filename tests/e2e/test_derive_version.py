"""scripts/derive-version, on headers in HRR's form whose layout the C compiler confirms."""

import subprocess

import pytest
from support.tool import ROOT

# Prints the tables as a program sees them, so the script's own reading of them is tested too.
DUMP_TABLES = r"""
#include "capture/call_table.c"
#include "capture/numbering.c"
#include <stdio.h>
static void show(const struct call *call)
{
	printf("%s %u", call->name, call->size);
	for (const struct field *f = call_fields(call); field_is_content(f); f++)
		if (f->type != FIELD_HARDWARE_ID && f->type != FIELD_DEVICE_NAME && f->type != FIELD_RESERVED &&
		    f->type != FIELD_IPC_HANDLE && f->at + f->len <= call->size)
			printf(" %u:%u:%d", f->at, f->len, field_is_hash(f));
	puts("");
}
int main(void)
{
	printf("%u\n", version_newest());
	for (unsigned id = 0; runtime_calls[id].name; id++)
		show(&runtime_calls[id]);
	for (unsigned i = 0; i < COMPILER_CALL_COUNT; i++)
		show(&compiler_calls[i]);
}
"""
PREAMBLE = """
#include <stdint.h>
/* An earlier #define HRR_VERSION ((uint16_t)1u) is only talked about; so is { this }. */
#define HRR_VERSION ((uint16_t)%du)
#pragma pack(push, 1)
typedef struct {
    uint16_t event_type;  /* an id; see { below } */
    uint64_t sequence_id;
    uint64_t timestamp_ns;
    uint64_t thread_id;
    uint32_t payload_length;
    uint8_t  reserved[2];
} hrr_event_header;
"""


def run_c(folder, source):
    (folder / "program.c").write_text(source)
    subprocess.run(["cc", "-D_GNU_SOURCE", f"-I{ROOT}/src", "-o", "program", "program.c"],
                   cwd=folder, check=True)
    return subprocess.check_output([folder / "program"], text=True)


def numbers(start, end):
    """Members that fill the bytes from `start` to `end`."""
    members = []
    if end - start > 64:
        members.append(f"uint8_t copy{start}_bytes[{end - start - 8}];  /* a descriptor */")
        start = end - 8
    for kind, size in (("uint64_t", 8), ("float", 4), ("int16_t", 2), ("uint8_t", 1)):
        while end - start >= size:
            members.append(f"{kind} number{start};")
            start += size
    return members


def members_of(row):
    _, size, *fields = row.split()
    members, end = [], 32
    for at, length, is_hash in sorted(tuple(map(int, field.split(":"))) for field in fields):
        members += numbers(end, at)
        members += ([f"uint64_t f{at}_hash_lo;", f"uint64_t f{at}_hash_hi;"] if is_hash else
                    [f"uint8_t f{at}_bytes[{length}];  /* char inline copy */"])
        end = at + length
    return members + numbers(end, int(size))


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return run_c(tmp_path_factory.mktemp("tables"), DUMP_TABLES).splitlines()


class Header:
    """Starts as the next version, with just the calls that the tables have."""

    def __init__(self, folder, tables):
        self.folder, self.version = folder, int(tables[0]) + 1
        calls = [[row.split()[0], members_of(row)] for row in tables[1:]]
        self.runtime, self.compiler = calls[:-9], calls[-9:]

    def write(self):
        text = PREAMBLE % self.version
        for name, members in self.compiler + self.runtime:
            if members is not None:
                body = "".join(f"    {member}\n" for member in ["hrr_event_header hdr;", *members])
                text += f"\n/* int {name}(char* s) */\ntypedef struct {{\n{body}}} hrr_args_{name};\n"
        text += "typedef enum hrr_api_id {\n"
        for number, (name, _) in enumerate(self.runtime + self.compiler):
            text += f"    HRR_API_{name.lstrip('_').upper()} = {number},\n"
        (self.folder / "hrr_api_args.h").write_text(text + "} hrr_api_id_t;\n#pragma pack(pop)\n")
        return self.folder / "hrr_api_args.h"

    def derive(self, code):
        return derive(self.write(), code).stdout

    def flags(self):
        return self.derive(1).partition("Decide on these first:\n")[2].replace("\t", "").splitlines()

    def compiled(self, *expressions):
        prints = "".join(f'printf("%zu ", (size_t){each});' for each in expressions)
        return [int(word) for word in run_c(self.folder, (
            f'#include "{self.write()}"\n#include <stddef.h>\n#include <stdio.h>\n'
            f"int main(void) {{ {prints} }}")).split()]


def derive(path, code):
    result = subprocess.run([ROOT / "scripts/derive-version", path], capture_output=True, text=True)
    assert result.returncode == code, result.stdout + result.stderr
    return result


@pytest.fixture
def header(tmp_path, tables):
    return Header(tmp_path, tables)


def test_new_calls_of_numbers_give_their_rows(header):
    first = len(header.runtime)
    header.runtime += [["hipNew", ["uint8_t a;", "double b;", "unsigned int c;", "uint16_t d;"]],
                       ["hipGone", None]]
    fat_id, size = header.compiled("HRR_API_HIPREGISTERFATBINARY", "sizeof(hrr_args_hipNew)")
    assert header.derive(0).splitlines() == [
        "Add to versions[]:", f"\t{{ {header.version}, {fat_id}, {fat_id}, 0 }},",
        "Put in runtime_calls[], each with its effect and fields:",
        f"\t[{first}] = {{ CALL(hipNew, NO_OLD_ID, {size}, 0, OTHER, IGNORED) }},", f"None of {first + 10} records is flagged."]


def test_a_known_version_keeps_or_widens_its_row(header):
    header.version = 12
    del header.runtime[550:]
    assert header.derive(0).startswith("versions[] has this row already:\n\t{ 12, 552, 552, 0 },")
    del header.runtime[549]
    assert "with:\n\t{ 12, 551, 552, 0 }," in header.derive(0)


@pytest.mark.parametrize("declaration, member, content", [
    ("char path[3][50];", "path", "text, 150"),
    ("uint8_t path_bytes[256];  /* char inline copy */", "path_bytes", "text, 256"),
    ("uint8_t handle_bytes[64];", "handle_bytes", "bytes, 64"),
    ("uint32_t words[4];", "words", "bytes, 16"),
    ("uint64_t co_hash_lo; uint64_t co_hash_hi;", "co_hash_lo", "hash, 16"),
])
def test_what_a_new_call_may_hide_is_flagged(header, declaration, member, content):
    header.runtime.append(["hipNew", ["int32_t ret;", "uint8_t flag;", declaration]])
    number, at = header.compiled("HRR_API_HIPNEW", f"offsetof(hrr_args_hipNew, {member})")
    assert header.flags() == [f"{number} hipNew: {member.removesuffix('_lo')} "
                              f"({content} bytes at {at}) is not classified"]


def test_records_that_grew_are_flagged(header):
    before = header.compiled("sizeof(hrr_args_hipMemcpy)", "sizeof(hrr_args___hipRegisterVar)")
    header.runtime[259][1].append("uint32_t more;")
    header.compiler[7][1].append("uint8_t more;")
    copy, var, var_id = header.compiled("sizeof(hrr_args_hipMemcpy)",
                                        "sizeof(hrr_args___hipRegisterVar)", "HRR_API_HIPREGISTERVAR")
    assert header.flags() == [
        f"259 hipMemcpy: {copy} bytes, but the tables have {before[0]}",
        f"{var_id} __hipRegisterVar: {var} bytes, but the tables have {before[1]}"]


def test_a_hash_that_moved_within_the_same_size_is_flagged(header):
    members = header.runtime[259][1]
    members.append(members.pop(0))
    assert header.flags() == ["259 hipMemcpy: f64_hash (hash, 16 bytes at 56) is not classified"]


def test_renumbered_calls_are_flagged(header):
    header.runtime[309], header.runtime[310] = header.runtime[310], header.runtime[309]
    header.compiler.append(["__hipRegisterMore", ["uint64_t a;"]])
    assert header.flags() == [
        "309 hipModuleLoadData: the tables have hipModuleLoad at this id",
        "310 hipModuleLoad: the tables have hipModuleLoadData at this id",
        f"{len(header.runtime) + 9} __hipRegisterMore: a new compiler call, of 40 bytes"]


def test_the_old_numbering_is_not_passed_as_compared(header):
    header.runtime, header.compiler = header.compiler, header.runtime
    assert "no id can be compared" in header.flags()[0]


@pytest.mark.parametrize("old, new, message", [
    ("#define HRR_VERSION", "#define OTHER", "cannot find HRR_VERSION"),
    ("float number", "hipThing_t number", "cannot tell the size of 'hipThing_t number"),
    ("reserved[2]", "reserved[4]", "hrr_event_header is not"),
    ("HRR_API_HIPMEMCPY =", "HRR_API_OTHER =", "hipMemcpy has no id"),
    ("HRR_API_HIPREGISTERFATBINARY", "HRR_API_OTHER", "cannot find HRR_API_HIPREGISTERFATBINARY"),
    ("} hrr_args_hipMemcpy;", "} __attribute__((packed)) hrr_args_hipMemcpy;",
     "cannot read the struct of hipMemcpy"),
])
def test_a_header_of_another_form_is_an_error(header, old, new, message):
    path = header.write()
    path.write_text(path.read_text().replace(old, new))
    result = derive(path, 2)
    assert message in result.stderr and not result.stdout
