/* Source lines from DWARF, through libdw.
 *
 * libdw applies no relocations and sorts a table's rows by address, so the addresses are made distinct before
 * it sees them: in an object each section gets a range of its own, and in a linked file each sequence. */
#include "lexer/binary/spu_elf.h"

#include <stdlib.h>
#include <string.h>

static bool has_line_table(const Program *program)
{
    for (uint32_t i = 0; i < program->sections.count; i++)
        if (strcmp(program->sections.items[i].name, ".debug_line") == 0)
            return true;
    return false;
}

#if WITH_LIBDW

#include <elfutils/libdw.h>

enum { MAX_LINKED_CODE_SECTIONS = 1024, MAX_OVERLAP = 4 };

typedef struct {
    uint32_t address;
    SourcePlace source;
} Row;

typedef struct {
    SpuElf *file;
    Program *program;
    IndexVector code_sections;
    uint32_t *bases; /* by section: where an object's code is made to lie, rising; 0 for any other */
    NameTable files;
    VECTOR(Row) rows;  /* of the sequence at hand */
    size_t words_left; /* that may still be given a line: sequences that overlap must not take long */
    bool is_ambiguous;
} Lines;

static void place_code_sections(Lines *lines)
{
    const Program *program = lines->program;
    lines->bases = alloc_zeroed(program->sections.count, sizeof *lines->bases);
    uint32_t next = 4;
    for (uint32_t i = 0; i < program->sections.count; i++) {
        uint32_t words = lines->file->image.code.items[i].words.count;
        if (!words)
            continue;
        VECTOR_PUSH(lines->code_sections, i);
        lines->bases[i] = next;
        next += 4 * words + 8;
        lines->words_left += (size_t)words * MAX_OVERLAP;
    }
}

typedef struct {
    const Lines *lines;
    const Elf_Data *table;
} Patch;

static void patch_address(SpuElf *file, Relocation relocation, void *context)
{
    const Patch *patch = context;
    Immediate target = relocation.target;
    if (relocation.type != RELOCATION_ADDR32 || (uint64_t)relocation.address + 4 > patch->table->d_size)
        return;
    uint32_t value = (uint32_t)target.value;
    /* Offsets into the tables of strings stay as they are; lines of data go far from all code. */
    if (target.section >= 0 &&
        strncmp(file->image.program.sections.items[target.section].name, ".debug", 6) != 0)
        value += patch->lines->bases[target.section] ? patch->lines->bases[target.section] : INT32_MAX;
    store_big_endian((uint8_t *)patch->table->d_buf + relocation.address, value);
}

static bool decompress(Elf_Scn *section)
{
    if (!(elf32_getshdr(section)->sh_flags & SHF_COMPRESSED))
        return true;
    GElf_Chdr header;
    return gelf_getchdr(section, &header) && header.ch_size <= MAX_INPUT_SIZE &&
           elf_compress(section, 0, 0) > 0;
}

/* Hides all but the line table and its strings. Without .debug_info libdw does not put the compiler's
 * directory before file names, which then are as in the assembly file. Gives the table, or null. */
static Elf_Scn *isolate_line_table(const Lines *lines)
{
    static const char *const names[] = {".debug_line", ".debug_line_str", ".debug_str"};
    Elf_Scn *found[COUNT_OF(names)] = {0};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(lines->file->elf, section));) {
        const char *name = lines->program->sections.items[elf_ndxscn(section)].name;
        Elf32_Shdr *header = elf32_getshdr(section);
        size_t i = 0;
        while (i < COUNT_OF(names) && strcmp(name, names[i]) != 0)
            i++;
        if (i < COUNT_OF(names) && !found[i] && header->sh_type == SHT_PROGBITS && decompress(section))
            found[i] = section;
        else
            header->sh_name = 0;
    }
    return found[0];
}

static bool prepare_table(Lines *lines)
{
    Elf_Scn *table = isolate_line_table(lines);
    Patch patch = {lines, elf_getdata(table, NULL)};
    if (!patch.table)
        return false;
    if (lines->program->is_linked) {
        number_sequences(patch.table->d_buf, patch.table->d_size);
        program_index(lines->program);
        return lines->code_sections.count <= MAX_LINKED_CODE_SECTIONS;
    }
    for (Elf_Scn *section = NULL; (section = elf_nextscn(lines->file->elf, section));) {
        const Elf32_Shdr *header = elf32_getshdr(section);
        if (header->sh_type == SHT_RELA && header->sh_info == elf_ndxscn(table) &&
            !visit_relocations(lines->file, section, patch_address, &patch))
            return false;
    }
    return true;
}

/* Gives each row's line to the words up to the next row. The section's first word is at `base`. */
static void apply_rows(Lines *lines, uint32_t section, uint32_t base, bool erase)
{
    const CodeWords *code = &lines->file->image.code.items[section];
    for (const Row *row = lines->rows.items; row + 1 < lines->rows.items + lines->rows.count; row++) {
        uint32_t end = (row[1].address - base + 3) / 4;
        for (uint32_t i = (row->address - base + 3) / 4; i < end && i < code->words.count; i++) {
            if (!lines->words_left) {
                lines->is_ambiguous = true;
                return;
            }
            lines->words_left--;
            code->words.items[i].source = erase ? (SourcePlace){0} : row->source;
        }
    }
}

static void apply_object_sequence(Lines *lines)
{
    uint32_t low = 0, high = lines->code_sections.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (lines->bases[lines->code_sections.items[middle]] <= lines->rows.items[0].address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low)
        apply_rows(lines, lines->code_sections.items[low - 1],
                   lines->bases[lines->code_sections.items[low - 1]], false);
}

/* Whether a sequence starts at a label, and ends with a function and its padding. */
static bool fits_symbols(const Lines *lines, uint32_t index, uint32_t start, uint32_t end)
{
    enum { MOST_PADDING = 128 };
    const Program *program = lines->program;
    const Section *section = &program->sections.items[index];
    if (!program_label_at(program, (int32_t)index, start))
        return false;
    uint32_t before = program->labels.items[program_first_label(program, (int32_t)index, end) - 1];
    const Symbol *last = program_label_at(program, (int32_t)index, program->symbols.items[before].address);
    if (!last->size)
        return end == section->address + section->size || program_label_at(program, (int32_t)index, end);
    uint64_t last_end = (uint64_t)last->address + last->size;
    if (last_end > end || end - last_end >= MOST_PADDING)
        return false;
    const Instruction *words = lines->file->image.code.items[index].words.items;
    for (uint32_t i = ((uint32_t)last_end - section->address) / 4; i < (end - section->address) / 4; i++)
        if (words[i].word != WORD_NOP && words[i].word != WORD_LNOP)
            return false;
    return true;
}

/* Overlays share their addresses, and the linker moves the sequences of code that it discards to address 0.
 * There the symbols must bear a sequence out. */
static void apply_linked_sequence(Lines *lines)
{
    uint32_t number = lines->rows.items[0].address & ~(LOCAL_STORE_SIZE - 1U);
    uint32_t start = lines->rows.items[0].address - number;
    uint32_t end = lines->rows.items[lines->rows.count - 1].address - number;
    uint32_t holders = 0, holder = 0, fits = 0, fit = 0;
    for (uint32_t i = 0; i < lines->code_sections.count && start < end; i++) {
        uint32_t index = lines->code_sections.items[i];
        const Section *section = &lines->program->sections.items[index];
        if (start < section->address || end > section->address + section->size / 4 * 4)
            continue;
        holders++;
        holder = index;
        if (fits_symbols(lines, index, start, end)) {
            fits++;
            fit = index;
        }
    }
    bool is_plain = holders == 1 && start != 0;
    if (!is_plain && fits != 1) {
        lines->is_ambiguous |= fits > 1 || (holders > 1 && start != 0);
        return;
    }
    uint32_t index = is_plain ? holder : fit;
    bool is_contested = start == 0 && lines->file->image.code.items[index].words.items[0].source.line;
    lines->is_ambiguous |= is_contested;
    apply_rows(lines, index, number + lines->program->sections.items[index].address, is_contested);
}

/* A table of version 5 holds the compiler's directory itself, as the first of its directories. */
static const char *without_compiler_directory(Dwarf_Files *files, const char *name)
{
    const char *const *directories;
    size_t count;
    if (dwarf_getsrcdirs(files, &directories, &count) != 0 || !count || !directories[0])
        return name;
    size_t length = strlen(directories[0]);
    return length && strncmp(name, directories[0], length) == 0 && name[length] == '/' ? name + length + 1
                                                                                       : name;
}

static SourcePlace source_of(Lines *lines, Dwarf_Line *row, uint32_t *file_indexes)
{
    Dwarf_Files *files;
    size_t file;
    int line;
    if (dwarf_lineno(row, &line) != 0 || line <= 0 || dwarf_line_file(row, &files, &file) != 0)
        return (SourcePlace){0};
    if (!file_indexes[file]) {
        const char *name = without_compiler_directory(files, dwarf_filesrc(files, file, NULL, NULL));
        file_indexes[file] = 1 + image_source_file(&lines->file->image, &lines->files, name, strlen(name));
    }
    return (SourcePlace){file_indexes[file] - 1, (uint32_t)line};
}

static void read_unit(Lines *lines, Dwarf_Lines *rows, size_t row_count, size_t file_count)
{
    uint32_t *file_indexes = alloc_zeroed(file_count, sizeof *file_indexes); /* each plus 1, once known */
    Dwarf_Addr last_end = UINT64_MAX;
    lines->rows.count = 0;
    for (size_t i = 0; i < row_count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr address;
        bool is_end;
        if (dwarf_lineaddr(row, &address) != 0 || dwarf_lineendsequence(row, &is_end) != 0 ||
            address > UINT32_MAX)
            break;
        /* A row with no code after it is sorted behind the end of its own sequence. */
        if (address == last_end)
            continue;
        SourcePlace source = is_end ? (SourcePlace){0} : source_of(lines, row, file_indexes);
        VECTOR_PUSH(lines->rows, (Row){(uint32_t)address, source});
        if (!is_end)
            continue;
        if (lines->program->is_linked)
            apply_linked_sequence(lines);
        else
            apply_object_sequence(lines);
        lines->rows.count = 0;
        last_end = address;
    }
    free(file_indexes);
}

static bool read_units(Lines *lines)
{
    Dwarf *dwarf = dwarf_begin_elf(lines->file->elf, DWARF_C_READ, NULL);
    Dwarf_CU *unit = NULL;
    int status = dwarf ? 0 : -1;
    for (Dwarf_Off offset = 0; status == 0;) {
        Dwarf_Files *files;
        Dwarf_Lines *rows;
        size_t file_count, row_count;
        status = dwarf_next_lines(dwarf, offset, &offset, &unit, &files, &file_count, &rows, &row_count);
        if (status == 0)
            read_unit(lines, rows, row_count, file_count);
    }
    dwarf_end(dwarf);
    return status > 0;
}

void read_source_lines(SpuElf *file)
{
    Program *program = &file->image.program;
    if (!has_line_table(program))
        return;
    Lines lines = {.file = file, .program = program};
    place_code_sections(&lines);
    if (lines.code_sections.count && !(prepare_table(&lines) && read_units(&lines)))
        VECTOR_PUSH(program->notes,
                    "Source lines are missing: the file's line table cannot be read in full.");
    if (lines.is_ambiguous)
        VECTOR_PUSH(program->notes,
                    "Some source lines are missing: the file's line table has several for one address.");
    names_free(&lines.files);
    free(lines.bases);
    free(lines.code_sections.items);
    free(lines.rows.items);
}

#else

void read_source_lines(SpuElf *file)
{
    if (has_line_table(&file->image.program))
        VECTOR_PUSH(file->image.program.notes,
                    "The file's source lines are not read: this build has no libdw.");
}

#endif
