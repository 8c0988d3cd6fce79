/* Reads and makes ELF files, in memory, through libelf. No size or index that a file gives is trusted. */
#include "lexer/binary/elf.h"

#include <gelf.h>
#include <stdlib.h>

/* Not every elf.h has these two. */
enum { MACHINE_SPU = 23, SEGMENT_IS_OVERLAY = 1 << 27 };

bool is_elf_file(Bytes file)
{
    return bytes_start_with(file, (Bytes)LITERAL_BYTES(ELFMAG));
}

static bool is_32_bit_big_endian(Bytes file)
{
    return file.start[EI_CLASS] == ELFCLASS32 && file.start[EI_DATA] == ELFDATA2MSB;
}

/* Copies a header of a big-endian file into the host's byte order. Says whether the file holds all of it. */
static bool load_header(Bytes file, uint64_t offset, Elf_Type type, void *header, size_t size)
{
    if (offset > file.size || size > file.size - offset)
        return false;
    Elf_Data data = {.d_buf = header, .d_type = type, .d_size = size, .d_version = EV_CURRENT};
    memcpy(header, file.start + offset, size);
    elf_version(EV_CURRENT);
    return (file.start[EI_CLASS] == ELFCLASS64 ? elf64_xlatetom : elf32_xlatetom)(&data, &data, ELFDATA2MSB);
}

static uint64_t extended(uint64_t end, uint64_t offset, uint64_t size)
{
    return size ? MAXIMUM(end, offset + size) : end;
}

/* Nothing else tells where an embedded file ends, and libelf takes a file that is cut short for one without
 * sections. */
static uint64_t measure_32_bit_file(Bytes file)
{
    Elf32_Ehdr header;
    Elf32_Shdr section;
    Elf32_Phdr segment;
    if (!load_header(file, 0, ELF_T_EHDR, &header, sizeof header))
        return sizeof header;
    uint64_t section_count = header.e_shoff ? header.e_shnum : 0;
    /* A count that is too large for its field is kept as the size of section 0. */
    if (header.e_shoff && !section_count)
        section_count =
            load_header(file, header.e_shoff, ELF_T_SHDR, &section, sizeof section) ? section.sh_size : 1;
    uint64_t end = extended(sizeof header, header.e_shoff, section_count * sizeof section);
    end = extended(end, header.e_phoff, header.e_phnum * sizeof segment);
    for (uint64_t i = 1; i < section_count && end <= file.size; i++)
        if (load_header(file, header.e_shoff + i * sizeof section, ELF_T_SHDR, &section, sizeof section) &&
            section.sh_type != SHT_NOBITS && section.sh_type != SHT_NULL)
            end = extended(end, section.sh_offset, section.sh_size);
    for (uint64_t i = 0; i < header.e_phnum && end <= file.size; i++)
        if (load_header(file, header.e_phoff + i * sizeof segment, ELF_T_PHDR, &segment, sizeof segment) &&
            segment.p_type == PT_LOAD)
            end = extended(end, segment.p_offset, segment.p_filesz);
    return end;
}

/* Such a file is only searched for SPU files, and its linker puts the table of sections last. */
static uint64_t measure_64_bit_file(Bytes file)
{
    Elf64_Ehdr header;
    if (!load_header(file, 0, ELF_T_EHDR, &header, sizeof header))
        return sizeof header;
    return extended(sizeof header, header.e_shoff, (uint64_t)header.e_shnum * header.e_shentsize);
}

static const char *machine_name(unsigned machine)
{
    static const struct {
        unsigned machine;
        const char *name;
    } names[] = {
        {MACHINE_SPU, "SPU"},  {EM_PPC, "PowerPC"}, {EM_PPC64, "64-bit PowerPC"}, {EM_386, "x86"},
        {EM_X86_64, "x86-64"}, {EM_ARM, "ARM"},     {EM_AARCH64, "AArch64"},      {EM_MIPS, "MIPS"},
        {EM_RISCV, "RISC-V"},  {EM_S390, "S/390"},  {EM_SPARC, "SPARC"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].machine == machine)
            return names[i].name;
    return "another processor";
}

ElfSummary summarize_elf_file(Bytes file)
{
    ElfSummary summary = {.processor = ELF_FOR_OTHER, .size = sizeof(Elf32_Ehdr)};
    if (file.size < offsetof(Elf32_Ehdr, e_version))
        return summary;
    const uint8_t *field = file.start + offsetof(Elf32_Ehdr, e_machine);
    bool is_little_endian = file.start[EI_DATA] == ELFDATA2LSB;
    summary.machine = (unsigned)(is_little_endian ? field[1] << 8 | field[0] : field[0] << 8 | field[1]);
    summary.machine_name = machine_name(summary.machine);
    if (summary.machine == MACHINE_SPU)
        summary.processor = ELF_FOR_SPU;
    else if (summary.machine == EM_PPC || summary.machine == EM_PPC64)
        summary.processor = ELF_FOR_PPU;
    if (summary.processor == ELF_FOR_OTHER)
        summary.size = file.size;
    else if (is_32_bit_big_endian(file))
        summary.size = measure_32_bit_file(file);
    else if (file.start[EI_CLASS] == ELFCLASS64 && !is_little_endian)
        summary.size = measure_64_bit_file(file);
    return summary;
}

/* A loader may keep the first bytes of a header to compare with, so those alone prove nothing. */
bool starts_spu_file(Bytes rest)
{
    Elf32_Ehdr header;
    return rest.size >= sizeof header && is_elf_file(rest) && is_32_bit_big_endian(rest) &&
           load_header(rest, 0, ELF_T_EHDR, &header, sizeof header) && header.e_machine == MACHINE_SPU &&
           header.e_ehsize == sizeof header && (header.e_shoff || header.e_phoff);
}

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

/* Sets the symbol's section, address and size. `large_index` holds a section's number that st_shndx cannot.
 */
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
    enum { QUADWORD = 16 };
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
                                                     .alignment = QUADWORD,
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

static void store_headers(uint8_t *to, Elf_Type type, const void *headers, size_t size)
{
    Elf_Data data = {
        .d_buf = memcpy(to, headers, size), .d_type = type, .d_size = size, .d_version = EV_CURRENT};
    elf32_xlatetof(&data, &data, ELFDATA2MSB);
}

/* The file holds its header, the sections' headers, their names and their bytes. Section 0 is empty, as
 * always, and section 1 has the names. */
Elf *open_elf_of_sections(Arena *arena, const NamedBytes *sections, size_t count)
{
    Elf32_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2MSB, EV_CURRENT},
                         .e_type = ET_EXEC,
                         .e_machine = MACHINE_SPU,
                         .e_version = EV_CURRENT,
                         .e_shoff = sizeof header,
                         .e_ehsize = sizeof header,
                         .e_shentsize = sizeof(Elf32_Shdr),
                         .e_shnum = (Elf32_Half)(count + 2),
                         .e_shstrndx = 1};
    Elf32_Shdr *table = ARENA_NEW(arena, Elf32_Shdr, header.e_shnum), *names = &table[1], *rows = &table[2];
    Elf32_Word table_size = header.e_shnum * (Elf32_Word)sizeof *table;
    *names = (Elf32_Shdr){.sh_type = SHT_STRTAB, .sh_offset = header.e_shoff + table_size, .sh_size = 1};
    for (size_t i = 0; i < count; i++) {
        rows[i] = (Elf32_Shdr){.sh_name = names->sh_size,
                               .sh_type = SHT_PROGBITS,
                               .sh_size = (Elf32_Word)sections[i].bytes.size};
        names->sh_size += (Elf32_Word)strlen(sections[i].name) + 1;
    }
    size_t size = names->sh_offset + names->sh_size;
    for (size_t i = 0; i < count; i++) {
        rows[i].sh_offset = (Elf32_Off)size;
        size += rows[i].sh_size;
    }

    uint8_t *file = arena_alloc(arena, size, 1);
    elf_version(EV_CURRENT);
    store_headers(file, ELF_T_EHDR, &header, sizeof header);
    store_headers(file + header.e_shoff, ELF_T_SHDR, table, table_size);
    for (size_t i = 0; i < count; i++) {
        memcpy(file + names->sh_offset + rows[i].sh_name, sections[i].name, strlen(sections[i].name));
        memcpy(file + rows[i].sh_offset, sections[i].bytes.start, rows[i].sh_size);
    }
    return elf_memory((char *)file, size);
}

void close_elf_of_sections(Elf *elf)
{
    elf_end(elf);
}
