/* The reader that the optimizer is lent, through which its output goes back. */
#ifndef CLI_REREADER_H
#define CLI_REREADER_H

#include "files.h"

typedef struct {
    Input input; /* preprocessed */
    ReadOptions read;
    bool shows_progress;
} Rereader;

/* Reads assembly once more, preprocessed and with its statements, as the optimizer needs it. The text is kept
 * in `arena`. */
bool rereader_open(Rereader *rereader, const Input *input, const Options *options, Arena *arena,
                   Program *program);
/* OptimizeOptions.read, with a Rereader for its context. */
bool read_again(void *context, const char *text, size_t size, Program *program);

#endif
