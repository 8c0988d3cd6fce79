/* Decides whether an input goes through the C preprocessor, which the caller lends. */
#include "lexer/asm/input/sources.h"

#include <string.h>

bool needs_preprocessor(const Input *input, const ReadOptions *options)
{
    const char *suffix = strrchr(input->path, '.');
    return options->preprocess && !options->no_cpp &&
           (options->force_cpp || (suffix && (!strcmp(suffix, ".S") || !strcmp(suffix, ".sx"))));
}

const char *read_preprocessed(const Input *input, const ReadOptions *options, Diagnostics *diag, Arena *arena,
                              size_t *size)
{
    Span text = text_without_mark((Span){input->bytes, input->bytes + input->size});
    *size = span_length(text);
    if (!text_is_readable(text, input->path, diag))
        return NULL;
    if (!needs_preprocessor(input, options))
        return arena_string(arena, text.start, *size);
    Input without_mark = {input->path, input->is_file, text.start, *size};
    return options->preprocess(&without_mark, options, diag, arena, size);
}
