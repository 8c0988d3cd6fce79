/* Makes an image of an SPU object or executable, through libelf. */
#include "lexer/binary/spu_elf.h"

#include <stdlib.h>
#include <string.h>

enum { QUADWORD = 16 };

static bool damaged(const SpuElf *file, const char *what)
{
    diag_error(file->reading->diag, file->image.program.path, "damaged SPU ELF file: %s", what);
    return false;
}

/* A string table, copied so that it ends in a zero byte and outlives the file. */
typedef struct {
    const char *text;
    size_t size;
} Strings;

static Strings copy_strings(SpuElf *file, size_t index)
{
    Elf_Scn *section = elf_getscn(file->elf, index);
    const Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
    if (!data || !data->d_buf)
        return (Strings){"", 0};
    return (Strings){arena_string(&file->image.program.arena, data->d_buf, data->d_size), data->d_size};
}

static const char *string_at(Strings strings, size_t offset)
{
    return offset < strings.size ? strings.text + offset : "";
}

static const Elf32_Shdr *section_header(const SpuElf *file, size_t index)
{
    return elf32_getshdr(elf_getscn(file->elf, index));
}

static bool load_words(SpuElf *file, int32_t index, const uint8_t *bytes)
{
    Image *image = &file->image;
    const Section *section = &image->program.sections.items[index];
    uint32_t count = section->size / 4;
    if (section->address % 4 || section->address > INT32_MAX - section->size)
        return damaged(file, "its code is at an impossible address");
    if (!reading_take_words(file->reading, image->program.path, count))
        return false;
    VECTOR_RESERVE(image->code.items[index].words, count);
    for (uint32_t i = 0; i < count; i++)
        image_add_word(image, index, load_big_endian(bytes + 4 * i), (SourcePlace){0});
    return true;
}

static bool add_sections(SpuElf *file, size_t count, size_t file_size)
{
    Image *image = &file->image;
    /* elf_getshdrstrndx fails on a large index in a file that is in memory. */
    size_t names_index = elf32_getehdr(file->elf)->e_shstrndx, total = 0;
    if (names_index == SHN_XINDEX && section_header(file, 0))
        names_index = section_header(file, 0)->sh_link;
    Strings names = copy_strings(file, names_index);
    for (size_t i = 0; i < count; i++) {
        const Elf32_Shdr *header = section_header(file, i);
        if (!header)
            return damaged(file, elf_errmsg(-1));
        /* This also keeps the work in proportion to the file. */
        if (i && header->sh_type != SHT_NOBITS && header->sh_type != SHT_NULL &&
            (total += header->sh_size) > file_size)
            return damaged(file, "its sections overlap");
        const char *name = string_at(names, header->sh_name);
        uint32_t alignment = header->sh_addralign & -header->sh_addralign;
        bool has_address = !image->program.is_linked || (header->sh_flags & SHF_ALLOC);
        image_add_section(image, (Section){.name = name,
                                           .address = image->program.is_linked ? header->sh_addr : 0,
                                           .size = i && has_address ? header->sh_size : 0,
                                           .alignment = alignment ? alignment : 1,
                                           .is_code = i && header->sh_type == SHT_PROGBITS &&
                                                      (header->sh_flags & SHF_EXECINSTR) &&
                                                      !is_false_code_section(name)});
    }
    return true;
}

static bool add_symbol(SpuElf *file, const GElf_Sym *entry, Elf32_Word large_index, const char *name)
{
    Program *program = &file->image.program;
    unsigned type = GELF_ST_TYPE(entry->st_info);
    Symbol symbol = {.name = name,
                     .section = SECTION_EXTERNAL,
                     .type = type == STT_FUNC     ? SYMBOL_FUNCTION
                             : type == STT_OBJECT ? SYMBOL_OBJECT
                                                  : SYMBOL_PLAIN,
                     .is_global = GELF_ST_BIND(entry->st_info) != STB_LOCAL,
                     .is_temporary = strncmp(name, ".L", 2) == 0};
    if (entry->st_shndx == SHN_ABS) {
        symbol.section = SECTION_CONSTANT;
    } else if (entry->st_shndx == SHN_XINDEX ||
               (entry->st_shndx != SHN_UNDEF && entry->st_shndx < SHN_LORESERVE)) {
        uint32_t index = entry->st_shndx == SHN_XINDEX ? large_index : entry->st_shndx;
        if (index >= program->sections.count)
            return damaged(file, "a symbol lies in a section that it does not have");
        symbol.section = (int32_t)index;
        symbol.size = (uint32_t)entry->st_size;
        /* The assembler puts instructions in any section, whatever its flags. */
        if (type == STT_FUNC && section_header(file, index)->sh_type == SHT_PROGBITS)
            program->sections.items[index].is_code = true;
    }
    if (symbol.section != SECTION_EXTERNAL)
        symbol.address = (uint32_t)entry->st_value;

    if (type == STT_SECTION || type == STT_FILE || !*name) {
        int32_t section = symbol.section == SECTION_EXTERNAL ? SECTION_CONSTANT : symbol.section;
        VECTOR_PUSH(file->symbols, (Immediate){(int32_t)symbol.address, section, NO_INDEX});
    } else {
        VECTOR_PUSH(program->symbols, symbol);
        Immediate value = image_symbol_plus(&file->image, program->symbols.count - 1, 0);
        VECTOR_PUSH(file->symbols, value);
    }
    return true;
}

static Elf_Scn *first_of_type(const SpuElf *file, Elf32_Word type)
{
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(file->elf, section)) && elf32_getshdr(section)->sh_type != type)
        continue;
    return section;
}

static bool add_symbols(SpuElf *file)
{
    Elf_Scn *table = first_of_type(file, SHT_SYMTAB);
    if (!table)
        return true;
    Elf_Data *data = elf_getdata(table, NULL);
    Elf_Data *large_indexes = elf_getdata(first_of_type(file, SHT_SYMTAB_SHNDX), NULL);
    Strings names = copy_strings(file, elf32_getshdr(table)->sh_link);
    if (!data)
        return damaged(file, "its symbols cannot be read");
    for (size_t i = 0; i < data->d_size / sizeof(Elf32_Sym); i++) {
        GElf_Sym entry;
        Elf32_Word large_index = 0;
        if (!gelf_getsymshndx(data, large_indexes, (int)i, &entry, &large_index))
            return damaged(file, "its symbols cannot be read");
        if (entry.st_name && entry.st_name >= names.size)
            return damaged(file, "a symbol's name lies outside the table of names");
        if (!add_symbol(file, &entry, large_index, string_at(names, entry.st_name)))
            return false;
    }
    return true;
}

static bool load_code(SpuElf *file)
{
    for (uint32_t i = 1; i < file->image.program.sections.count; i++) {
        const Section *section = &file->image.program.sections.items[i];
        if (!section->is_code || !section->size)
            continue;
        const Elf_Data *data = elf_rawdata(elf_getscn(file->elf, i), NULL);
        if (!data || data->d_size < section->size || (section_header(file, i)->sh_flags & SHF_COMPRESSED))
            return damaged(file, "a section of code cannot be read");
        if (!load_words(file, (int32_t)i, data->d_buf))
            return false;
    }
    return true;
}

/* A linked file has no relocations to show the jump tables among its data. */
static void load_data(SpuElf *file)
{
    Image *image = &file->image;
    for (uint32_t i = 1; i < image->program.sections.count; i++) {
        const Section *section = &image->program.sections.items[i];
        if (section->is_code || !section->size || section_header(file, i)->sh_type != SHT_PROGBITS)
            continue;
        const Elf_Data *data = elf_rawdata(elf_getscn(file->elf, i), NULL);
        if (!image->data)
            image->data = alloc_zeroed(LOCAL_STORE_SIZE / 4, sizeof *image->data);
        for (size_t at = -section->address % 4;
             data && at + 4 <= data->d_size && section->address + at < LOCAL_STORE_SIZE; at += 4)
            image->data[(section->address + at) / 4] = load_big_endian((const uint8_t *)data->d_buf + at);
    }
}

bool visit_relocations(SpuElf *file, Elf_Scn *section, RelocationVisitor *visit, void *context)
{
    Elf_Data *data = elf_getdata(section, NULL);
    for (size_t i = 0; data && i < data->d_size / sizeof(Elf32_Rela); i++) {
        GElf_Rela entry;
        if (!gelf_getrela(data, (int)i, &entry) || GELF_R_SYM(entry.r_info) >= file->symbols.count ||
            GELF_R_TYPE(entry.r_info) >= RELOCATION_COUNT)
            return false;
        Immediate target = file->symbols.items[GELF_R_SYM(entry.r_info)];
        target.value = (int32_t)((uint32_t)target.value + (uint32_t)entry.r_addend);
        visit(file,
              (Relocation){(RelocationType)GELF_R_TYPE(entry.r_info),
                           (int32_t)elf32_getshdr(section)->sh_info, (uint32_t)entry.r_offset, target},
              context);
    }
    return data != NULL;
}

static void relocate_image(SpuElf *file, Relocation relocation, void *context)
{
    (void)context;
    image_relocate(&file->image, &file->reading->decoder, relocation);
}

static bool relocate(SpuElf *file)
{
    const Program *program = &file->image.program;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        const Elf32_Shdr *header = elf32_getshdr(section);
        if (header->sh_type != SHT_RELA)
            continue;
        if (header->sh_info >= program->sections.count)
            return damaged(file, "it has relocations for a section that it does not have");
        const Section *subject = &program->sections.items[header->sh_info];
        bool is_loaded = section_header(file, header->sh_info)->sh_flags & SHF_ALLOC;
        if ((subject->is_code || (is_loaded && strcmp(subject->name, ".eh_frame") != 0)) &&
            !visit_relocations(file, section, relocate_image, NULL))
            return damaged(file, "a relocation has an unknown type or symbol");
    }
    return true;
}

/* Without sections, the segments stand in for them. */
static bool add_segments(SpuElf *file, Bytes bytes)
{
    Program *program = &file->image.program;
    size_t count = elf32_getehdr(file->elf)->e_phnum;
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr header;
        if (!gelf_getphdr(file->elf, (int)i, &header))
            return damaged(file, "its segments cannot be read");
        if (header.p_type != PT_LOAD || !header.p_filesz)
            continue;
        Section section = {.name = arena_printf(&program->arena, "segment%zu", i),
                           .address = (uint32_t)header.p_vaddr,
                           .size = (uint32_t)header.p_filesz,
                           .alignment = QUADWORD,
                           .is_code = header.p_flags & PF_X};
        if (header.p_offset + header.p_filesz > bytes.size)
            return damaged(file, "a segment lies outside it");
        int32_t index = image_add_section(&file->image, section);
        if (section.is_code && !load_words(file, index, bytes.start + header.p_offset))
            return false;
    }
    if (!program->sections.count)
        return damaged(file, "it has neither sections nor segments");
    VECTOR_PUSH(program->notes, "The file has no sections, so code is told from data by its looks alone.");
    return true;
}

static bool has_loaded_section(const SpuElf *file, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const Elf32_Shdr *header = section_header(file, i);
        if (!header || (header->sh_flags & SHF_ALLOC))
            return true;
    }
    return false;
}

static bool fill_image(SpuElf *file, Bytes bytes)
{
    Image *image = &file->image;
    const Elf32_Ehdr *header = elf32_getehdr(file->elf);
    size_t count = 0;
    if (!header || (header->e_shoff && elf_getshdrnum(file->elf, &count) != 0))
        return damaged(file, "its header cannot be read");
    image->program.is_linked = image->has_entry = header->e_type != ET_REL;
    image->entry = header->e_entry;
    if (!count || (image->program.is_linked && !has_loaded_section(file, count)))
        return add_segments(file, bytes);
    if (!add_sections(file, count, bytes.size) || !add_symbols(file) || !load_code(file) ||
        (!image->program.is_linked && !relocate(file)))
        return false;
    if (image->program.is_linked)
        load_data(file);
    if (!file->symbols.count)
        VECTOR_PUSH(
            image->program.notes,
            "The file has no symbols, so its functions are found from its branches and named by address.");
    read_source_lines(file);
    return true;
}

void read_spu_elf(Reading *reading, const char *path, Bytes bytes)
{
    SpuElf file = {.reading = reading};
    if (!image_begin(reading, &file.image, path))
        return;
    char *copy = memcpy(alloc_resize(NULL, bytes.size, 1), bytes.start, bytes.size);
    file.elf = elf_memory(copy, bytes.size);
    bool is_filled = fill_image(&file, bytes);
    elf_end(file.elf);
    free(copy);
    free(file.symbols.items);
    if (is_filled)
        image_to_program(&file.image, reading->options, reading->diag, reading->programs);
    else
        image_free(&file.image);
}
