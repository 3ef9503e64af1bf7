"""Seeded random HIP programs, in which every function, table and string has a mark of its own."""

import random
import re
import struct

from support.oracles import llvm

GPUS = ["gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201", "gfx1250"]
PRELUDE = """
#define D __attribute__((device))
#define KERNEL extern "C" __attribute__((global)) void
#define T __builtin_amdgcn_workitem_id_x()
D __attribute__((noinline)) void say(volatile char *log, const char *s) { while (*s) *log++ = *s++; }
D inline void say_here(volatile char *log, const char *s) { while (*s) *log++ = *s++; }
D __attribute__((noinline, noreturn)) void give_up(volatile char *log, const char *what, const char *where) {
    say(log, what); say(log, where); __builtin_trap(); }
#define ASSERT(e) ((e) ? (void)0 : give_up((char *)p, #e, __PRETTY_FUNCTION__))
struct Shape { D virtual int area(int *p, int x) const { return x; } };
D __attribute__((noinline)) int measure(const Shape *s, int *p, int x) { return s->area(p, x); }
D __attribute__((noinline)) int sum(const int *from, int count) { int x = 0; while (count--) x += *from++; return x; }
"""


def linked(folder, name, *flags):
    listing = llvm("ld.lld", "-shared", "program.o", "-o", name, "--Map=-", *flags, version=22, cwd=folder).decode()
    rows = re.findall(r"^ *(\w+) +\w+ +(\w+) +\d+ +program\.o:\((\.(?:text|rodata|data)\S*)\)$", listing, re.M)
    return (folder / name).read_bytes(), {section: (int(address, 16), int(size, 16)) for address, size, section in rows}


class Program:
    """With `folds`, tables are also indexed in the ways that make the compiler take an address outside them."""

    def __init__(self, seed, folds):
        self.noise, self.folds = random.Random(seed), folds
        self.marks, self.lines = set(), [PRELUDE]
        self.tables, self.scalars, self.functions, self.pointers, self.shapes, self.kernels = [], [], [], [], [], []
        makers = [self.table] * 3 + [self.scalar, self.function, self.function, self.pointer, self.shape]
        self.table(), self.function()
        for _ in range(self.noise.randint(4, 16)):
            self.noise.choice(makers)()
        for number in range(self.noise.randint(3, 6)):
            self.kernels.append(f"kernel_{number}_of_{seed}")
            self.lines.append(f"KERNEL {self.kernels[-1]}(int *p, int x) {{ {self.body(4)} p[T] = x; }}")
        self.launched = random.Random(seed).sample(self.kernels, 1 + seed % 2)
        self.gpu, self.level = GPUS[seed % 7], seed % 4
        self.version = 22 if self.gpu == "gfx1250" or seed // 28 % 2 else 19

    def build(self, folder):
        """The whole image, and what the linker keeps for the launched kernels. Each comes with the address and
        size of the object's sections in it."""
        llvm("clang", "-xhip", "-", f"--offload-arch={self.gpu}", "--offload-device-only", "-nogpuinc", "-nogpulib", "-w",
             f"-O{self.level}", "-ffunction-sections", "-fdata-sections", "-S", "-o", "program.s",
             input="\n".join(self.lines).encode(), version=self.version, cwd=folder)
        llvm("clang", "-target", "amdgcn-amd-amdhsa", f"-mcpu={self.gpu}", "-c", "program.s", version=self.version, cwd=folder)
        (folder / "roots").write_text(f"{{ global: {'; '.join(self.launched)}; local: *; }};")
        return linked(folder, "whole"), linked(folder, "collected", "--gc-sections", "--version-script=roots")

    def number(self):
        value = self.noise.randrange(0x1080_8081, 0x7000_0000) | 0x0080_8081
        self.marks.add(struct.pack("<I", value))
        return value

    def text(self):
        text = f"message {self.noise.getrandbits(40):x}" + "!" * self.noise.randrange(9)
        self.marks.add(text.encode())
        return text

    def name(self, sort, names):
        names.append(f"{sort}_{len(self.lines)}")
        return names[-1]

    def numbers(self, count):
        return ", ".join(str(self.number()) for _ in range(count))

    def table(self):
        count, name = self.noise.choice([3, 4, 5, 8, 16, 33]), f"table_{len(self.lines)}"
        values = self.noise.choice([f"= {{{self.numbers(count)}}}"] * 4 + ["= {}"])
        sort = self.noise.choice(["D", "D", "static D", "static D const", "__attribute__((constant))"])
        self.tables.append((name, count))
        self.lines.append(f"{sort} int {name}[{count}] {values};")

    def scalar(self):
        self.lines.append(f"D int {self.name('scalar', self.scalars)} = {self.number()};")

    def function(self):
        body, sort = self.body(2), self.noise.choice(["", "static", "__attribute__((noinline))", "__attribute__((noinline))"])
        self.lines.append(f"{sort} D int {self.name('function', self.functions)}(int *p, int x) {{ {body} return x ^ {self.number()}; }}")

    def pointer(self):
        targets = ", ".join(self.noise.choices(self.functions, k=3))
        sort = self.noise.choice(["", "const "])
        self.lines.append(f"D int (*{sort}{self.name('pointers', self.pointers)}[3])(int *, int) = {{{targets}}};")

    def shape(self):
        body = self.body(1)
        self.lines.append(f"struct {self.name('Shape', self.shapes)} : Shape {{ D int area(int *p, int x) const override "
                          f"{{ {body} return x ^ {self.number()}; }} }};")

    def statement(self):
        pick = self.noise.choice
        table, count = pick(self.tables)
        index, step = pick(["x", "p[T]", "T", "(long)x"]), self.noise.randrange(1, count)
        forms = [
            lambda: f"x += {table}[{index}];",
            lambda: f"x += {table}[x & 1] + sum({table}, x);",
            lambda: f"x += {table}[{step}];",
            lambda: f'if (x == 77) {pick(["say", "say", "say_here"])}((char *)p, "{self.text()}");',
            lambda: f'ASSERT(x != 5 && "{self.text()}");',
            lambda: f"{{ const int local[6] = {{{self.numbers(6)}}}; x += local[{index}]; }}",
            *[lambda: f"x = {pick(self.functions)}(p, x);"] * 2 * bool(self.functions),
            *[lambda: f"x += {pick(self.scalars)}++;"] * bool(self.scalars),
            *[lambda: f"x = {pick(self.pointers)}[x % 3](p, x);"] * 2 * bool(self.pointers),
            *[lambda: f"{{ {pick(self.shapes)} shape; x = measure(&shape, p, x); }}"] * 2 * bool(self.shapes)]
        folded = [
            lambda: f"x += {table}[(long){index} - {pick([1, 1, step, 48, 97, 5000])}];",
            lambda: f"x += {table}[{pick([count, count - 1, 100])} - {index}];",
            lambda: f"for (const int *q = {table} + {count}; p[1]--;) x += *--q;",
            lambda: f"for (int i = p[2]; i < p[3]; i++) p[i] += {table}[i - {step}];",
            lambda: f"for (int i = {step}; i < p[3]; i++) p[i] += ((const char *){table})[(unsigned long)i - {step}];",
            lambda: f"for (unsigned long i = 1; p[i]; i += p[i]) x += ((const char *){table})[i - 1];"]
        return pick(forms + folded * self.folds)()

    def body(self, most):
        return " ".join(self.statement() for _ in range(self.noise.randint(0, most))) if self.tables else ""
