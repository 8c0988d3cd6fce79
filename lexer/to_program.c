/* The passes that make a program of an image, for every kind of input. */
#include "lexer/debug/debug.h"
#include "lexer/discover/discover.h"

bool image_to_program(Image *image, const ReadOptions *options, Diagnostics *diag, ProgramList *programs)
{
    uint32_t errors = diag->errors;
    read_optimizer_marks(image);
    program_index_labels(&image->program);
    uint32_t symbol_count = image->program.symbols.count;
    read_debug_info(image);

    Discovery discovery;
    discovery_begin(&discovery, image);
    follow_overlay_stubs(&discovery);
    mark_words(&discovery);
    find_unrelocated_tables(&discovery);
    find_code(&discovery);
    find_function_starts(&discovery);
    bool has_program = collect_functions(&discovery, options, diag);
    discovery_end(&discovery);

    if (has_program) {
        if (image->program.symbols.count != symbol_count)
            program_index_labels(&image->program);
        program_index(&image->program);
        VECTOR_PUSH(*programs, image->program);
        image->program = (Program){0};
    }
    image_free(image);
    return has_program && diag->errors == errors;
}
