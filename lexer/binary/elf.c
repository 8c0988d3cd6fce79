/* Loads an SPU file into an image, through libelf. No size or index that the file gives is trusted. */
#include "lexer/binary/elf.h"

#include <gelf.h>
#include <stdlib.h>

/* An SPU file while it is loaded. */
typedef struct {
    Image *image;
    Program *program;
    Bytes bytes; /* a copy in the program's arena, into which sections and segments point */
    Elf *elf;
    VECTOR(Immediate) symbols; /* what each of the file's symbols stands for in a relocation */
    const char *damage;
} SpuFile;

static bool damaged(SpuFile *file, const char *what)
{
    file->damage = what;
    return false;
}

static const Elf32_Shdr *section_header(const SpuFile *file, size_t index)
{
    return elf32_getshdr(elf_getscn(file->elf, index));
}

static Elf_Scn *first_of_type(const SpuFile *file, Elf32_Word type)
{
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(file->elf, section)) && elf32_getshdr(section)->sh_type != type)
        continue;
    return section;
}

/* A table of names, copied so that its last one is sure to end. */
static Bytes copy_names(const SpuFile *file, size_t index)
{
    const Elf_Data *data = elf_rawdata(elf_getscn(file->elf, index), NULL);
    if (!data || !data->d_buf)
        return (Bytes){0};
    return (Bytes){(uint8_t *)arena_string(&file->program->arena, data->d_buf, data->d_size), data->d_size};
}

static const char *name_at(Bytes names, size_t offset)
{
    return offset < names.size ? (const char *)names.start + offset : "";
}

/* Debugging sections may be compressed: as the ABI says, or in GNU's older way, under the name .zdebug_*.
 * One that cannot be unpacked is left without bytes. `room` is how much may still be unpacked. */
static void decompress(const SpuFile *file, Elf_Scn *packed, Section *section, size_t *room)
{
    enum { GNU_HEADER_SIZE = 12 }; /* "ZLIB", and the size in 64 bits */
    const uint8_t *header = section->bytes;
    bool is_gnu = strncmp(section->name, ".zdebug", 7) == 0;
    section->bytes = NULL;
    if (is_gnu)
        section->name = arena_printf(&file->program->arena, ".%.40s", section->name + 2);
    if (section->size < GNU_HEADER_SIZE || (is_gnu && load_big_endian(header + 4)))
        return;
    uint32_t size = load_big_endian(header + (is_gnu ? 8 : offsetof(Elf32_Chdr, ch_size)));
    if (size > *room)
        return;
    *room -= size;
    const Elf_Data *data =
        (is_gnu ? elf_compress_gnu : elf_compress)(packed, 0, 0) > 0 ? elf_getdata(packed, NULL) : NULL;
    if (data) {
        section->bytes = arena_copy(&file->program->arena, data->d_buf, data->d_size, 1);
        section->size = (uint32_t)data->d_size;
    }
}

static bool add_sections(SpuFile *file, size_t count)
{
    /* elf_getshdrstrndx fails on a large index in a file that is in memory. */
    size_t names_index = elf32_getehdr(file->elf)->e_shstrndx, total = 0, room = MAX_INPUT_SIZE;
    if (names_index == SHN_XINDEX && section_header(file, 0))
        names_index = section_header(file, 0)->sh_link;
    Bytes names = copy_names(file, names_index);
    image_add_section(file->image, (Section){.name = "", .alignment = 1});
    for (size_t i = 1; i < count; i++) {
        const Elf32_Shdr *header = section_header(file, i);
        if (!header)
            return damaged(file, elf_errmsg(-1));
        bool has_bytes = header->sh_type != SHT_NOBITS && header->sh_type != SHT_NULL && header->sh_size;
        /* This also keeps the work in proportion to the file. */
        if (has_bytes && (total += header->sh_size) > file->bytes.size)
            return damaged(file, "its sections overlap");
        Section section = {.name = name_at(names, header->sh_name),
                           .address = file->program->is_linked ? header->sh_addr : 0,
                           .size = header->sh_size,
                           .alignment = MAXIMUM(header->sh_addralign & -header->sh_addralign, 1),
                           .bytes = has_bytes ? file->bytes.start + header->sh_offset : NULL,
                           .is_allocated = header->sh_flags & SHF_ALLOC,
                           .is_writable = header->sh_flags & SHF_WRITE,
                           .is_nobits = header->sh_type == SHT_NOBITS};
        section.is_code = header->sh_type == SHT_PROGBITS && (header->sh_flags & SHF_EXECINSTR) &&
                          !is_false_code_section(section.name);
        if ((header->sh_flags & SHF_COMPRESSED) && (section.is_code || section.is_allocated))
            return damaged(file, "a compressed section of data or code cannot be read");
        if (has_bytes && ((header->sh_flags & SHF_COMPRESSED) || strncmp(section.name, ".zdebug", 7) == 0))
            decompress(file, elf_getscn(file->elf, i), &section, &room);
        image_add_section(file->image, section);
    }
    return true;
}

/* Sets the symbol's section, address and size. `large_index` is for a section that st_shndx cannot hold. */
static bool place_symbol(SpuFile *file, Symbol *symbol, const GElf_Sym *entry, Elf32_Word large_index)
{
    uint32_t index = entry->st_shndx == SHN_XINDEX ? large_index : entry->st_shndx;
    if (entry->st_shndx == SHN_ABS) {
        symbol->section = SECTION_CONSTANT;
        symbol->address = (uint32_t)entry->st_value;
    } else if (entry->st_shndx == SHN_COMMON) {
        symbol->common_alignment = MAXIMUM((uint32_t)entry->st_value, 1);
        symbol->size = (uint32_t)entry->st_size;
    } else if (entry->st_shndx == SHN_XINDEX || (index != SHN_UNDEF && index < SHN_LORESERVE)) {
        if (index >= file->program->sections.count)
            return damaged(file, "a symbol lies in a section that it does not have");
        symbol->section = (int32_t)index;
        symbol->address = (uint32_t)entry->st_value;
        symbol->size = (uint32_t)entry->st_size;
        /* The assembler puts instructions in any section, whatever its flags. */
        if (symbol->type == SYMBOL_FUNCTION && section_header(file, index)->sh_type == SHT_PROGBITS)
            file->program->sections.items[index].is_code = true;
    }
    return true;
}

static bool add_symbols(SpuFile *file)
{
    Program *program = file->program;
    Elf_Scn *table = first_of_type(file, SHT_SYMTAB);
    if (!table)
        return true;
    Elf_Data *data = elf_getdata(table, NULL);
    Elf_Data *large_indexes = elf_getdata(first_of_type(file, SHT_SYMTAB_SHNDX), NULL);
    Bytes names = copy_names(file, elf32_getshdr(table)->sh_link);
    const char *source_file = NULL;
    if (!data)
        return damaged(file, "its symbols cannot be read");
    for (size_t i = 0; i < data->d_size / sizeof(Elf32_Sym); i++) {
        GElf_Sym entry;
        Elf32_Word large_index = 0;
        if (!gelf_getsymshndx(data, large_indexes, (int)i, &entry, &large_index))
            return damaged(file, "its symbols cannot be read");
        if (entry.st_name && entry.st_name >= names.size)
            return damaged(file, "a symbol's name lies outside the table of names");
        const char *name = name_at(names, entry.st_name);
        unsigned type = GELF_ST_TYPE(entry.st_info), binding = GELF_ST_BIND(entry.st_info);
        /* A file's symbol stands before the local symbols of that file. */
        if (type == STT_FILE)
            source_file = *name ? name : NULL;
        Symbol symbol = {.name = name,
                         .file = binding == STB_LOCAL ? source_file : NULL,
                         .section = SECTION_EXTERNAL,
                         .type = type == STT_FUNC     ? SYMBOL_FUNCTION
                                 : type == STT_OBJECT ? SYMBOL_OBJECT
                                                      : SYMBOL_PLAIN,
                         .is_global = binding != STB_LOCAL,
                         .is_weak = binding == STB_WEAK,
                         .is_temporary = strncmp(name, ".L", 2) == 0};
        if (!place_symbol(file, &symbol, &entry, large_index))
            return false;
        Immediate value = {(int32_t)symbol.address, symbol.section, NO_INDEX};
        if (type != STT_SECTION && type != STT_FILE && *name) {
            value.symbol = program->symbols.count;
            VECTOR_PUSH(program->symbols, symbol);
        } else if (value.section == SECTION_EXTERNAL) {
            value.section = SECTION_CONSTANT;
        }
        VECTOR_PUSH(file->symbols, value);
    }
    return true;
}

static bool add_relocation_table(SpuFile *file, Elf_Data *table, int32_t section)
{
    for (size_t i = 0; table && i < table->d_size / sizeof(Elf32_Rela); i++) {
        GElf_Rela entry;
        if (!gelf_getrela(table, (int)i, &entry) || GELF_R_SYM(entry.r_info) >= file->symbols.count ||
            GELF_R_TYPE(entry.r_info) >= RELOCATION_COUNT)
            return false;
        Relocation relocation = {(RelocationType)GELF_R_TYPE(entry.r_info), section, (uint32_t)entry.r_offset,
                                 file->symbols.items[GELF_R_SYM(entry.r_info)]};
        relocation.target.value = (int32_t)((uint32_t)relocation.target.value + (uint32_t)entry.r_addend);
        /* ld -r leaves relocations of no type where it drops code. */
        if (relocation.type == RELOCATION_NONE)
            continue;
        if (entry.r_offset + relocation_size(relocation.type) > file->program->sections.items[section].size)
            return false;
        VECTOR_PUSH(file->program->relocations, relocation);
    }
    return table != NULL;
}

static bool add_relocations(SpuFile *file)
{
    for (Elf_Scn *table = NULL; (table = elf_nextscn(file->elf, table));) {
        const Elf32_Shdr *header = elf32_getshdr(table);
        if (header->sh_type != SHT_RELA)
            continue;
        if (header->sh_info >= file->program->sections.count)
            return damaged(file, "it has relocations for a section that it does not have");
        Section *section = &file->program->sections.items[header->sh_info];
        if (add_relocation_table(file, elf_getdata(table, NULL), (int32_t)header->sh_info))
            continue;
        if (section->is_code || section->is_allocated)
            return damaged(file, "a relocation has an unknown type or symbol, or lies outside its section");
        /* Damage to a debugging section costs only what that section tells. */
        section->bytes = NULL;
    }
    return true;
}

/* If the file has no sections, a section is made of each segment. */
static bool add_segments(SpuFile *file, bool as_sections)
{
    Program *program = file->program;
    for (int i = 0; i < elf32_getehdr(file->elf)->e_phnum; i++) {
        GElf_Phdr header;
        if (!gelf_getphdr(file->elf, i, &header))
            return damaged(file, "its segments cannot be read");
        if (header.p_type != PT_LOAD || (!header.p_filesz && !header.p_memsz))
            continue;
        if (header.p_filesz && header.p_offset + header.p_filesz > file->bytes.size)
            return damaged(file, "a segment lies outside it");
        Segment segment = {.address = (uint32_t)header.p_vaddr,
                           .size = (uint32_t)MAXIMUM(header.p_memsz, header.p_filesz),
                           .file_size = (uint32_t)header.p_filesz,
                           .bytes = file->bytes.start + (header.p_filesz ? header.p_offset : 0),
                           .is_overlay = header.p_flags & SEGMENT_IS_OVERLAY};
        VECTOR_PUSH(program->segments, segment);
        program->has_overlays |= segment.is_overlay;
        if (as_sections && segment.file_size)
            image_add_section(file->image, (Section){.name = arena_printf(&program->arena, "segment%d", i),
                                                     .address = segment.address,
                                                     .size = segment.file_size,
                                                     .alignment = QUADWORD_BYTES,
                                                     .bytes = segment.bytes,
                                                     .is_code = header.p_flags & PF_X,
                                                     .is_allocated = true,
                                                     .is_writable = header.p_flags & PF_W});
    }
    return !as_sections || program->sections.count || damaged(file, "it has neither sections nor segments");
}

/* Some tools that strip an executable leave it a table of sections in which none is loaded. */
static bool has_useful_sections(const SpuFile *file, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const Elf32_Shdr *header = section_header(file, i);
        if (!header || (header->sh_flags & SHF_ALLOC))
            return true;
    }
    return count && !file->program->is_linked;
}

static bool load(SpuFile *file)
{
    Program *program = file->program;
    const Elf32_Ehdr *header = elf32_getehdr(file->elf);
    size_t count = 0;
    if (!header || (header->e_shoff && elf_getshdrnum(file->elf, &count) != 0))
        return damaged(file, "its header cannot be read");
    program->is_linked = header->e_type != ET_REL;
    program->entry = header->e_entry;
    if (!has_useful_sections(file, count)) {
        image_note(file->image, "The file has no sections, so code is told from data by its looks alone.");
        return add_segments(file, true);
    }
    if (!add_sections(file, count) || !add_symbols(file))
        return false;
    if (!file->symbols.count)
        image_note(
            file->image,
            "The file has no symbols, so its functions are found from its branches and named by address.");
    return program->is_linked ? add_segments(file, false) : add_relocations(file);
}

const char *load_spu_file(Image *image, Bytes bytes)
{
    if (!is_32_bit_big_endian(bytes))
        return "it is not 32-bit and big-endian";
    uint8_t *copy = arena_copy(&image->program.arena, bytes.start, bytes.size, 1);
    elf_version(EV_CURRENT);
    SpuFile file = {.image = image,
                    .program = &image->program,
                    .bytes = {copy, bytes.size},
                    .elf = elf_memory((char *)copy, bytes.size)};
    load(&file);
    elf_end(file.elf);
    free(file.symbols.items);
    return file.damage;
}
