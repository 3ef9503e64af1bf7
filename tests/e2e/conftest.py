import os

import pytest

pytest.register_assert_rewrite("support")

# A sanitizer's usual exit code, 1, would pass for "findings remain".
for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
    os.environ[name] = "exitcode=99:halt_on_error=1:allocator_may_return_null=1"
