"""PCRE2's interpreter, with no optimisation and nothing of ours around it."""

import ctypes
from ctypes import POINTER, byref, c_int, c_size_t, c_uint32, c_void_p

LIBRARY = ctypes.CDLL("libpcre2-8.so.0")
MULTILINE, NO_AUTO_POSSESS, NO_START_OPTIMIZE, UNICODE = 0x400, 0x4000, 0x10000, 0x20000 | 0x80000 | 0x400_0000
NOT_EMPTY, NO_MATCH = 4, -1
LIBRARY.pcre2_compile_8.restype = LIBRARY.pcre2_match_data_create_8.restype = c_void_p
LIBRARY.pcre2_get_ovector_pointer_8.restype = POINTER(c_size_t)
LIBRARY.pcre2_get_startchar_8.restype = c_size_t


def hits(pattern, data):
    """(start, end) of each, by the rules of docs/policy.md."""
    source = f"(*NUL){pattern}".encode()
    options = MULTILINE | NO_AUTO_POSSESS | NO_START_OPTIMIZE | UNICODE * (not pattern.isascii() or r"\p" in pattern)
    code = c_void_p(LIBRARY.pcre2_compile_8(source, c_size_t(len(source)), c_uint32(options), byref(c_int()),
                                            byref(c_size_t()), None))
    state = c_void_p(LIBRARY.pcre2_match_data_create_8(1, None))

    def match(start, length):
        result = LIBRARY.pcre2_match_8(code, data, c_size_t(length), c_size_t(start), NOT_EMPTY, state, None)
        assert result >= NO_MATCH
        return result != NO_MATCH and tuple(LIBRARY.pcre2_get_ovector_pointer_8(state)[:2])

    hit = 0, 0
    while hit := match(hit[1], len(data)):
        if (nul := data.find(0, *hit)) >= 0:
            hit = match(LIBRARY.pcre2_get_startchar_8(state), nul) or hit
        yield hit
