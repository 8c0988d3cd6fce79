/* Tells from its headers what an ELF file is for and how long it is, before libelf is given it. */
#include "lexer/binary/elf.h"

#include <gelf.h>

bool is_elf_file(Bytes file)
{
    return bytes_start_with(file, (Bytes)LITERAL_BYTES(ELFMAG));
}

bool is_32_bit_big_endian(Bytes file)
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
