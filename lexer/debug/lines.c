/* Gives each word its source line, from DWARF's line tables. */
#include "lexer/debug/dwarf_reader.h"

#if WITH_LIBDW

#include <stdlib.h>

/* So that no file takes long: how often a word may be given a line, on average, and how many sections a
 * sequence of a linked file is tried against. */
enum { MAX_OVERLAP = 4, MAX_LINKED_CODE_SECTIONS = 1024 };

typedef struct {
    uint32_t address;
    SourcePlace source;
} LineTableRow;

typedef struct {
    DwarfReader *dwarf;
    VECTOR(LineTableRow) rows; /* of the sequence at hand; the last marks its end */
    size_t words_left;
    bool is_ambiguous;
} LineReader;

/* Gives each row's line to the words up to the next row, or with `erase` takes their lines away. */
static void apply_rows(LineReader *lines, uint32_t section, bool erase)
{
    for (const LineTableRow *row = lines->rows.items; row + 1 < lines->rows.items + lines->rows.count;
         row++) {
        Instruction *words;
        uint32_t count = words_between(lines->dwarf, section, row[0].address, row[1].address, &words);
        if (count > lines->words_left) {
            lines->is_ambiguous = true;
            return;
        }
        lines->words_left -= count;
        for (uint32_t i = 0; i < count; i++)
            words[i].source = erase ? (SourcePlace){0} : row->source;
    }
}

/* Whether a sequence starts at a label, and ends with a function and its padding. */
static bool fits_symbols(const Program *program, int32_t index, uint32_t start, uint32_t end)
{
    enum { MOST_PADDING = 128 };
    const Section *section = &program->sections.items[index];
    if (!program_label_at(program, index, start))
        return false;
    uint32_t before = program->labels.items[program_first_label(program, index, end) - 1];
    const Symbol *last = program_label_at(program, index, program->symbols.items[before].address);
    if (!last->size)
        return end == section->address + section->size || program_label_at(program, index, end);
    uint64_t last_end = (uint64_t)last->address + last->size;
    if (last_end > end || end - last_end >= MOST_PADDING)
        return false;
    for (uint32_t address = (uint32_t)last_end & ~3U; address + 4 <= end; address += 4) {
        uint32_t word = load_big_endian(section->bytes + (address - section->address));
        if (word != WORD_NOP && word != WORD_LNOP)
            return false;
    }
    return true;
}

/* In a linked file an address may mean several things: overlays share theirs, and the linker moves the
 * sequences of code that it discards to address 0. In those two cases the symbols must agree with a sequence.
 */
static void apply_linked_sequence(LineReader *lines)
{
    const DwarfReader *dwarf = lines->dwarf;
    uint32_t start = lines->rows.items[0].address, end = lines->rows.items[lines->rows.count - 1].address;
    uint32_t holder_count = 0, holder = 0, fit_count = 0, fit = 0;
    for (uint32_t i = 0; i < dwarf->code_sections.count && start < end; i++) {
        uint32_t index = dwarf->code_sections.items[i];
        const Section *section = &dwarf->program->sections.items[index];
        if (start < section->address || end > section->address + section->size / 4 * 4)
            continue;
        holder_count++;
        holder = index;
        if (fits_symbols(dwarf->program, (int32_t)index, start, end)) {
            fit_count++;
            fit = index;
        }
    }
    if (holder_count == 1 && start != 0) {
        apply_rows(lines, holder, false);
    } else if (fit_count == 1) {
        /* If two sequences fit the code at address 0, neither can be believed. */
        bool is_second = start == 0 && dwarf->image->code.items[fit].words.items[0].source.line;
        lines->is_ambiguous |= is_second;
        apply_rows(lines, fit, is_second);
    } else {
        lines->is_ambiguous |= fit_count > 1 || (holder_count > 1 && start != 0);
    }
}

static void apply_sequence(LineReader *lines)
{
    /* Undo what separate_sequences added. */
    uint32_t added = lines->rows.items[0].address & ~(lines->dwarf->address_limit - 1);
    for (uint32_t i = 0; i < lines->rows.count; i++)
        lines->rows.items[i].address -= added;
    if (lines->dwarf->program->is_linked) {
        apply_linked_sequence(lines);
        return;
    }
    uint32_t section = object_section_at(lines->dwarf, lines->rows.items[0].address);
    if (section != NO_INDEX)
        apply_rows(lines, section, false);
}

/* `known_files` has, for each of the table's files, its index among the program's plus 1, or 0. */
static SourcePlace source_of_row(const LineReader *lines, Dwarf_Line *row, uint32_t *known_files)
{
    Dwarf_Files *files;
    size_t file;
    int line;
    if (dwarf_lineno(row, &line) != 0 || line <= 0 || dwarf_line_file(row, &files, &file) != 0)
        return (SourcePlace){0};
    if (!known_files[file])
        known_files[file] = source_file_of(lines->dwarf, files, file) + 1;
    return known_files[file] ? (SourcePlace){known_files[file] - 1, (uint32_t)line} : (SourcePlace){0};
}

static void read_table(LineReader *lines, Dwarf_Lines *rows, size_t row_count, size_t file_count)
{
    uint32_t *known_files = alloc_zeroed(file_count, sizeof *known_files);
    Dwarf_Addr last_end = UINT64_MAX;
    lines->rows.count = 0;
    for (size_t i = 0; i < row_count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr address;
        bool is_end;
        if (dwarf_lineaddr(row, &address) != 0 || dwarf_lineendsequence(row, &is_end) != 0 ||
            address > UINT32_MAX)
            break;
        /* libdw sorts a last row that has no code behind the end of its own sequence. */
        if (address == last_end)
            continue;
        SourcePlace source = is_end ? (SourcePlace){0} : source_of_row(lines, row, known_files);
        VECTOR_PUSH(lines->rows, (LineTableRow){(uint32_t)address, source});
        if (is_end) {
            apply_sequence(lines);
            lines->rows.count = 0;
            last_end = address;
        }
    }
    free(known_files);
}

bool read_line_tables(DwarfReader *reader)
{
    if (reader->program->is_linked && reader->code_sections.count > MAX_LINKED_CODE_SECTIONS)
        return false;
    reader->line_tables = open_line_tables(reader);
    LineReader lines = {.dwarf = reader, .words_left = reader->word_count * MAX_OVERLAP};
    Dwarf_CU *unit = NULL;
    int status = reader->line_tables ? 0 : -1;
    for (Dwarf_Off offset = 0; status == 0;) {
        Dwarf_Files *files;
        Dwarf_Lines *rows;
        size_t file_count, row_count;
        status = dwarf_next_lines(reader->line_tables, offset, &offset, &unit, &files, &file_count, &rows,
                                  &row_count);
        if (status == 0)
            read_table(&lines, rows, row_count, file_count);
    }
    if (lines.is_ambiguous)
        image_note(reader->image,
                   "Some source lines are missing: the file's line table has several for one address.");
    free(lines.rows.items);
    return status > 0;
}

#endif
