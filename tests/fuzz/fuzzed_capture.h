/* The whole engine, on a process folder whose events.bin is the fuzzer's input. */
#ifndef FUZZ_FUZZED_CAPTURE_H
#define FUZZ_FUZZED_CAPTURE_H

#include "properties.h"

/* In the buffers, and nowhere else. */
#define BUFFER_TEXT "the customer's prompt"

/* Stages a scrub. If that passes, `compare` must accept the result, and under --remove buffer no
 * file may hold BUFFER_TEXT unless the log did, or --keep-data is given. The check of the result
 * may stop a scrub only in the cases of may_be_refused. */
void scrub_fuzzed_capture(struct span log, const struct policy *policy);
/* Of the folder's one code object. */
#define CODE_OBJECT_HASH "\x5a\xa4\xa4\xa4\xa4\xa4\xa4\xa4\xa4\xa4\xa4\xa4\xa4\xa4\xa4\xa4"
void replace_code_object(struct span content);

#endif
