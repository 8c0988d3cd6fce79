/* Reads what debugging information a program has, and says so if some of it is not read. */
#include "lexer/debug/debug.h"

#include "lexer/debug/dwarf_reader.h"

static void read_dwarf(Image *image, bool has_lines, bool has_entries)
{
#if WITH_LIBDW
    DwarfReader reader;
    dwarf_reader_begin(&reader, image);
    if (reader.word_count && has_lines && !read_line_tables(&reader))
        image_note(image, "Source lines are missing: the file's line table cannot be read in full.");
    if (reader.word_count && has_entries && !read_entries(&reader))
        image_note(
            image,
            "Inlined code may not be tied to its caller: the file's .debug_info cannot be read in full.");
    dwarf_reader_end(&reader);
#else
    if (has_lines)
        image_note(image, "The file's source lines are not read: this build has no libdw.");
    else if (has_entries)
        image_note(image, "Inlined code is not tied to its caller: this build has no libdw.");
#endif
}

void read_debug_info(Image *image)
{
    const Program *program = &image->program;
    /* The assembler has applied the lines of .loc itself. */
    bool has_lines = find_debug_section(program, ".debug_line") && !image->file_numbers.count;
    bool has_entries = find_debug_section(program, ".debug_info");
    if (has_lines || has_entries)
        read_dwarf(image, has_lines, has_entries);
    if (image->has_stabs || find_debug_section(program, ".stab"))
        image_note(image, "The file's debugging information in the stabs format is not read: compile with "
                          "-gdwarf-2 for source lines.");
    if (!has_lines && find_debug_section(program, ".gnu_debuglink"))
        image_note(image, "The file's debugging information is in another file, which is not read: give the "
                          "program as it was before it was stripped.");
}
