/* What the fuzz targets share: one input, from its bytes to every report. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include <stddef.h>
#include <stdint.h>

#include "lexer.h"
#include "run.h"

typedef enum { FUZZ_ASSEMBLY, FUZZ_ELF, FUZZ_OBJDUMP } FuzzReader;

/* Gives what libFuzzer expects: -1 for an input that is another reader's, which it then does not keep. */
int fuzz_input(FuzzReader reader, const uint8_t *data, size_t size);

/* Reads an input, runs each of its programs for a short while, and writes every report of the run. */
void fuzz_run(const Input *input, RunOptions *options);

#endif
