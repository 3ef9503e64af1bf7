/* The whole engine, on a process folder whose events.bin is the fuzzer's input. */
#ifndef FUZZ_FUZZED_CAPTURE_H
#define FUZZ_FUZZED_CAPTURE_H

#include "properties.h"

/* In the buffers, and nowhere else. */
#define BUFFER_TEXT "the customer's prompt"

/* Stages a scrub. If that passes, `compare` must accept the result, and under --remove buffer no
 * file may hold BUFFER_TEXT unless the log did, or --keep-data is given. The check of the result
 * must never be what stops a scrub of a policy without patterns. */
void scrub_fuzzed_capture(struct span log, const struct policy *policy);
/* The folder has one code object, and each byte of its hash is this. */
#define CODE_OBJECT_HASH_BYTE 0xa4
void replace_code_object(struct span content);

#endif
