/* The reader that the optimizer is lent, through which its output goes back. */
#ifndef CLI_REREADER_H
#define CLI_REREADER_H

#include "files.h"

typedef struct {
    Program program; /* the input, preprocessed and with its statements */
    Arena arena;     /* holds its text */
    const char *path;
    ReadOptions read;
    bool shows_progress;
} Rereader;

/* Reads assembly once more, as the optimizer needs it. Close it whether or not that succeeds. */
bool rereader_open(Rereader *rereader, const Input *input, const Options *options);
void rereader_close(Rereader *rereader);
/* OptimizeOptions.read, with a Rereader for its context. */
bool read_again(void *context, const char *text, size_t size, Program *program);

#endif
