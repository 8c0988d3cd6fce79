/* Makes images of the text that spu-objdump -d prints: one for each file in it. */
#include <stdlib.h>
#include <string.h>

#include "lexer/binary/objdump.h"

/* objdump does not show a section's alignment; this is the least that has padding. */
enum { ASSUMED_ALIGNMENT = 8, NO_SECTION = -1 };

typedef struct {
    BinaryReader *reader;
    const Input *input;
    Span text; /* of the line at hand */
    uint32_t line;
    bool names_files; /* it holds more than one, so each is named */
    bool has_words;
    bool has_failed;
    DumpedFile file;
} Dump;

static Span input_text(const Input *input)
{
    return text_without_mark((Span){input->bytes, input->bytes + input->size});
}

bool is_objdump_text(const Input *input)
{
    Span text = input_text(input);
    const char *first = text.start + strspn(text.start, " \t\r\n");
    if (*first == '#' || (*first == '/' && (first[1] == '/' || first[1] == '*')))
        return false;
    text.start = first;
    DumpLine line = parse_dump_line(span_take_line(&text));
    return (line.kind >= DUMP_ARCHIVE && line.kind <= DUMP_LABEL) ||
           (line.kind == DUMP_WORD && line.has_bytes);
}

static void fail(Dump *dump, const char *message)
{
    diag_report(dump->reader->diag, SEVERITY_ERROR,
                (Location){dump->input->path, dump->line, 1, dump->text.start, span_length(dump->text)}, "%s",
                message);
    dump->has_failed = true;
}

static void close_file(Dump *dump)
{
    DumpedFile *file = &dump->file;
    BinaryReader *reader = dump->reader;
    bool is_whole = file->is_open && !dump->has_failed;
    if (is_whole)
        dumped_resolve(file, &reader->decoder);
    name_index_free(&file->symbols);
    name_index_free(&file->sections);
    free(file->relocations.items);
    if (is_whole)
        reader_finish_image(reader, &file->image);
    image_free(&file->image);
    *file = (DumpedFile){0};
}

static void open_file(Dump *dump, Span name)
{
    enum { NAME_LIMIT = 255 };
    close_file(dump);
    Arena arena = {0};
    const char *path = dump->input->path;
    if (dump->names_files && span_length(name))
        path =
            arena_printf(&arena, "%s(%.*s)", path, (int)MINIMUM(span_length(name), NAME_LIMIT), name.start);
    dump->file.is_open = reader_begin_image(dump->reader, &dump->file.image, path);
    dump->has_failed |= !dump->file.is_open;
    dump->file.image.lacks_symbol_types = dump->file.image.program.is_disassembly = true;
    dump->file.section = NO_SECTION;
    arena_free(&arena);
}

/* objdump -D prints data as if it were code, and shows no flags. */
static bool is_data_section(const char *name)
{
    static const char *const prefixes[] = {
        ".data", ".rodata", ".bss",        ".debug",      ".comment",
        ".note", ".toe",    ".ctors",      ".dtors",      ".eh_frame",
        ".jcr",  ".fixup",  ".init_array", ".fini_array", ".gcc_except_table",
        "._ea"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return is_false_code_section(name);
}

static void open_section(Dump *dump, Span name)
{
    DumpedFile *file = &dump->file;
    if (!file->is_open)
        open_file(dump, span_of(""));
    Section section = {.name = span_copy(&file->image.program.arena, name), .alignment = ASSUMED_ALIGNMENT};
    section.is_code = section.is_allocated = !is_data_section(section.name);
    file->section = image_add_section(&file->image, section);
    file->source = (SourcePlace){0};
    file->after_zeros = false;
    uint32_t *first =
        name_index_enter(&file->sections, &file->image.program.arena, section.name, strlen(section.name));
    *first = MINIMUM(*first, (uint32_t)file->section);
}

/* The section at hand, or null if it holds no code. An excerpt that names no section is taken for .text. */
static Section *code_section(Dump *dump)
{
    if (!dump->file.is_open || dump->file.section == NO_SECTION)
        open_section(dump, span_of(".text"));
    Section *section = &dump->file.image.program.sections.items[dump->file.section];
    return section->is_code && !dump->has_failed ? section : NULL;
}

static void add_word(Dump *dump, Section *section, uint32_t word)
{
    if (!reader_count_code(dump->reader, dump->input->path, 4)) {
        dump->has_failed = true;
        return;
    }
    image_add_word(&dump->file.image, dump->file.section, word, dump->file.source);
    section->size += 4;
}

/* Fills a section up to an address with zeros, which objdump leaves out. */
static bool advance(Dump *dump, Section *section, uint32_t address)
{
    if (!section->size && !dump->file.after_zeros)
        section->address = address & ~3U;
    uint32_t end = section->address + section->size;
    if (address % 4 || address < end || address - end > LOCAL_STORE_SIZE || address > MAX_INPUT_SIZE) {
        fail(dump, address % 4 ? "this address is not that of a word"
                               : "this address does not follow the one before");
        return false;
    }
    dump->file.has_gaps |= address > end && !dump->file.after_zeros;
    for (; end < address && !dump->has_failed; end += 4)
        add_word(dump, section, 0);
    return !dump->has_failed;
}

static bool is_next_address(const Dump *dump, uint32_t address)
{
    const DumpedFile *file = &dump->file;
    if (!file->is_open || file->section == NO_SECTION)
        return false;
    const Section *section = &file->image.program.sections.items[file->section];
    uint32_t end = section->address + section->size;
    return section->is_code && (address == end || (address > end && (file->after_zeros || !section->size)));
}

static void read_word(Dump *dump, const DumpLine *line)
{
    /* Under -S, a line of the source may start with a numeric label. */
    if (!line->has_bytes && line->address % 4 != 0)
        return;
    if (line->kind == DUMP_BAD_WORD) {
        if (is_next_address(dump, line->address))
            fail(dump, "this is not an SPU instruction as objdump prints one");
        return;
    }
    Section *section = code_section(dump);
    if (!section || !advance(dump, section, line->address))
        return;
    add_word(dump, section, line->value);
    dump->file.after_zeros = false;
    dump->has_words = true;
}

static void read_label(Dump *dump, const DumpLine *line)
{
    Section *section = code_section(dump);
    if (!section || line->address % 4 || !advance(dump, section, line->address))
        return;
    /* Where there is no symbol, objdump makes a label of the section's name, or of another and a distance. */
    const char *name = span_copy(&dump->file.image.program.arena, line->name);
    if (*name && strcmp(name, section->name) != 0 && !strstr(name, "+0x") && !strstr(name, "-0x"))
        dumped_add_symbol(&dump->file, line->name, dump->file.section, line->address);
}

static void read_zeros(Dump *dump)
{
    Section *section = code_section(dump);
    /* "..." stands for a run of zeros. The first is kept, since it may be a stop that ends the section. */
    if (section && !dump->file.after_zeros)
        add_word(dump, section, 0);
    dump->file.after_zeros = true;
}

static void read_relocations(Dump *dump, DumpLine line)
{
    for (; line.kind == DUMP_RELOCATION && code_section(dump); line = parse_dump_line(line.rest)) {
        if (line.type == RELOCATION_COUNT) {
            fail(dump, "this is not one of the SPU's relocations");
            return;
        }
        Relocation relocation = {line.type, dump->file.section, line.address, {.value = (int32_t)line.value}};
        VECTOR_PUSH(dump->file.relocations, (NamedRelocation){relocation, line.name});
    }
}

static void read_heading(Dump *dump, const DumpLine *line)
{
    enum { FORMAT_LIMIT = 40 };
    if (span_is(line->rest, "elf32-spu")) {
        open_file(dump, line->name);
        return;
    }
    diag_error(dump->reader->diag, dump->input->path, "this is objdump's text for %.*s, not for the SPU",
               (int)MINIMUM(span_length(line->rest), FORMAT_LIMIT), line->rest.start);
    dump->has_failed = true;
}

static void read_line(Dump *dump)
{
    DumpedFile *file = &dump->file;
    DumpLine line = parse_dump_line(dump->text);
    switch (line.kind) {
    case DUMP_FILE:
        read_heading(dump, &line);
        break;
    case DUMP_SECTION:
        open_section(dump, line.name);
        break;
    case DUMP_LABEL:
        read_label(dump, &line);
        break;
    case DUMP_WORD:
    case DUMP_BAD_WORD:
        read_word(dump, &line);
        read_relocations(dump, parse_dump_line(line.rest));
        break;
    case DUMP_RELOCATION:
        read_relocations(dump, line);
        break;
    case DUMP_ZEROS:
        read_zeros(dump);
        break;
    case DUMP_FUNCTION:
        file->source = (SourcePlace){0};
        break;
    case DUMP_SOURCE:
        if (file->is_open && file->section != NO_SECTION)
            file->source = (SourcePlace){
                image_source_file(&file->image, line.name.start, span_length(line.name)), line.value};
        break;
    case DUMP_ARCHIVE:
        dump->names_files = true;
        break;
    case DUMP_OTHER:
        break;
    }
}

void read_objdump(BinaryReader *reader, const Input *input)
{
    static const char heading[] = " file format elf32-spu";
    const char *first = strstr(input->bytes, heading);
    Dump dump = {.reader = reader, .input = input, .names_files = first && strstr(first + 1, heading)};
    bool has_section = false;
    for (Span text = input_text(input); span_length(text) && !dump.has_failed;) {
        dump.text = span_take_line(&text);
        dump.line++;
        read_line(&dump);
        has_section |= dump.file.image.code.count > 0;
    }
    if (!dump.has_words && !dump.has_failed) {
        diag_error(reader->diag, input->path, "this is objdump's text, but %s",
                   has_section ? "not in the form of plain spu-objdump -d"
                               : "with no code in it: give objdump -d");
        dump.has_failed = true;
    }
    close_file(&dump);
}
