/* Reads assembly for the optimizer. */
#include "rereader.h"

bool read_again(void *context, const char *text, size_t size, Program *program)
{
    const Rereader *rereader = context;
    Input input = {.path = rereader->path, .bytes = text, .size = size};
    ProgramList programs = {0};
    bool is_read = read_programs(&input, &rereader->read, &(Diagnostics){0}, &programs) &&
                   programs.count == 1 && programs.items[0].text;
    if (is_read)
        *program = programs.items[--programs.count];
    program_list_free(&programs);
    return is_read;
}

bool rereader_open(Rereader *rereader, const Input *input, const Options *options)
{
    *rereader = (Rereader){.path = input->path, .read = options->read};
    size_t size = 0;
    const char *text = read_preprocessed(input, &rereader->read, &(Diagnostics){0}, &rereader->arena, &size);
    rereader->read.no_cpp = true;
    rereader->read.keep_statements = true;
    return text && read_again(rereader, text, size, &rereader->program);
}

void rereader_close(Rereader *rereader)
{
    program_free(&rereader->program);
    arena_free(&rereader->arena);
}
