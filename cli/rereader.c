/* Reads assembly for the optimizer. */
#include "rereader.h"

static bool read_one(const Input *input, const ReadOptions *options, Diagnostics *diag, Program *program)
{
    ProgramList programs = {0};
    bool is_read =
        read_programs(input, options, diag, &programs) && programs.count == 1 && programs.items[0].text;
    if (is_read)
        *program = programs.items[--programs.count];
    program_list_free(&programs);
    return is_read;
}

bool read_again(void *context, const char *text, size_t size, Program *program)
{
    const Rereader *rereader = context;
    Input input = {.path = rereader->input.path, .bytes = text, .size = size};
    return read_one(&input, &rereader->read, &(Diagnostics){0}, program);
}

bool rereader_open(Rereader *rereader, const Input *input, const Options *options, Arena *arena,
                   Program *program)
{
    Diagnostics quiet = {0};
    *rereader = (Rereader){.input.path = input->path, .read = options->read};
    rereader->input.bytes = read_preprocessed(input, &rereader->read, &quiet, arena, &rereader->input.size);
    rereader->read.no_cpp = true;
    rereader->read.keep_statements = true;
    return rereader->input.bytes && read_one(&rereader->input, &rereader->read, &quiet, program);
}
