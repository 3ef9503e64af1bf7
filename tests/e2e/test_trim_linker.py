"""What --remove unused keeps of an image, held against what LLD's --gc-sections keeps of the same object.

PROGRAM_SEEDS sets the number of programs."""

import os

import pytest
from support.programs import Program
from support.trimming import bytes_at, kernels_of, relocations_of, symbols_of, trimmed

# In 344 and 484, gfx90a copies the address of a table's end with a packed move. In 1784, a table with
# no symbol and no zero byte runs into a string.
SEEDS = sorted({*range(int(os.environ.get("PROGRAM_SEEDS", 56))), 344, 484, 1784})


@pytest.mark.parametrize("folds", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_whatever_the_linker_keeps_stays(tmp_path, seed, folds):
    program = Program(seed, folds)
    launched, (whole, places), (collected, live) = program.launched, *program.build(tmp_path)
    result = trimmed(tmp_path, whole, *launched)

    before, after = relocations_of(whole), relocations_of(result.image)
    for section in live:
        address, size = places[section]
        assert bytes_at(result.image, address, size) == bytes_at(whole, address, size), section
        assert all(after[place] == before[place] for place in before if address <= place < address + size), section
    needed = {name for name, symbol in symbols_of(collected).items() if symbol.size}
    assert needed | set(launched) <= symbols_of(result.image).keys()
    marks = [{mark for mark in program.marks if mark in image} for image in (collected, result.image)]
    assert marks[0] <= marks[1]

    named = {name.partition(".")[0] for name in symbols_of(result.image)} & set(program.kernels)
    assert named == kernels_of(result.image) and (named == set(launched) or (folds and result.doubts()))
    assert marks[0] == marks[1] or folds or result.doubts(), "more stays than the linker keeps, and the report does not say so"
