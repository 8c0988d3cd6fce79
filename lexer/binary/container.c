/* Finds the SPU files in an input: the input itself, an archive's members, or images in a PowerPC file. */
#include "lexer/binary/spu_elf.h"

#include <ar.h>
#include <string.h>

enum { MACHINE_OFFSET = offsetof(Elf32_Ehdr, e_machine) };

static bool is_elf(Bytes file)
{
    return file.size >= SELFMAG && memcmp(file.start, ELFMAG, SELFMAG) == 0;
}

static unsigned machine_of(Bytes file)
{
    const uint8_t *field = file.start + MACHINE_OFFSET;
    return (unsigned)(file.start[EI_DATA] == ELFDATA2LSB ? field[1] << 8 | field[0]
                                                         : field[0] << 8 | field[1]);
}

static const char *machine_name(unsigned machine)
{
    static const struct {
        unsigned machine;
        const char *name;
    } names[] = {{EM_386, "x86"},
                 {EM_X86_64, "x86-64"},
                 {EM_ARM, "ARM"},
                 {EM_AARCH64, "AArch64"},
                 {EM_MIPS, "MIPS"},
                 {EM_PPC, "PowerPC"},
                 {EM_PPC64, "64-bit PowerPC"},
                 {EM_RISCV, "RISC-V"},
                 {EM_S390, "S/390"},
                 {EM_SPARC, "SPARC"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].machine == machine)
            return names[i].name;
    return "another processor";
}

/* Converts one header of an SPU file, which may lie at any alignment. */
static void load_header(void *header, size_t size, Elf_Type type, const uint8_t *bytes)
{
    Elf_Data data = {
        .d_buf = memcpy(header, bytes, size), .d_type = type, .d_size = size, .d_version = EV_CURRENT};
    elf32_xlatetom(&data, &data, ELFDATA2MSB);
}

static void extend(uint64_t *end, uint64_t offset, uint64_t size)
{
    if (size && offset + size > *end)
        *end = offset + size;
}

/* How many bytes the headers say that an SPU file has. An embedded image has no other measure, and libelf
 * takes a file that is cut short for one without sections. */
static uint64_t measure_spu_elf(Bytes file)
{
    Elf32_Ehdr header;
    Elf32_Shdr section;
    Elf32_Phdr segment;
    uint64_t end = sizeof header;
    if (end > file.size)
        return end;
    load_header(&header, sizeof header, ELF_T_EHDR, file.start);
    uint64_t section_count = header.e_shoff ? header.e_shnum : 0;
    if (header.e_shoff && !section_count) {
        /* A count that is too large for its field is the size of section 0. */
        extend(&end, header.e_shoff, sizeof section);
        if (end > file.size)
            return end;
        load_header(&section, sizeof section, ELF_T_SHDR, file.start + header.e_shoff);
        section_count = section.sh_size;
    }
    extend(&end, header.e_shoff, section_count * sizeof section);
    extend(&end, header.e_phoff, header.e_phnum * sizeof segment);
    for (uint64_t i = 1; i < section_count && end <= file.size; i++) {
        load_header(&section, sizeof section, ELF_T_SHDR, file.start + header.e_shoff + i * sizeof section);
        if (section.sh_type != SHT_NOBITS && section.sh_type != SHT_NULL)
            extend(&end, section.sh_offset, section.sh_size);
    }
    for (uint64_t i = 0; i < header.e_phnum && end <= file.size; i++) {
        load_header(&segment, sizeof segment, ELF_T_PHDR, file.start + header.e_phoff + i * sizeof segment);
        if (segment.p_type == PT_LOAD)
            extend(&end, segment.p_offset, segment.p_filesz);
    }
    return end;
}

static void report_truncated(const Reading *reading, const char *path, const char *what, size_t size,
                             uint64_t needed)
{
    diag_error(reading->diag, path, "truncated %s: it has %zu bytes, and its headers need at least %llu",
               what, size, (unsigned long long)needed);
}

/* Gives the number of bytes that the image takes. */
static size_t read_image(Reading *reading, const char *path, Bytes file)
{
    uint64_t size = measure_spu_elf(file);
    if (size > file.size) {
        report_truncated(reading, path, "SPU ELF file", file.size, size);
        return file.size;
    }
    read_spu_elf(reading, path, (Bytes){file.start, (size_t)size});
    return (size_t)size;
}

/* A loader may hold the first bytes of a header to compare with, so this looks at more than those. */
static bool starts_spu_image(Bytes rest)
{
    if (rest.size < sizeof(Elf32_Ehdr) || !is_elf(rest) || rest.start[EI_CLASS] != ELFCLASS32 ||
        rest.start[EI_DATA] != ELFDATA2MSB)
        return false;
    Elf32_Ehdr header;
    load_header(&header, sizeof header, ELF_T_EHDR, rest.start);
    return header.e_machine == MACHINE_SPU && header.e_ehsize == sizeof header &&
           (header.e_shoff || header.e_phoff);
}

/* Toolchains put images in various sections, so the whole file is searched. Gives how many there are. */
static unsigned read_embedded(Reading *reading, const char *path, Bytes file)
{
    const uint8_t *next = file.start + 1, *end = file.start + file.size;
    unsigned count = 0;
    while (!reading->is_past_limit && (next = memchr(next, ELFMAG0, (size_t)(end - next)))) {
        Bytes rest = {next, (size_t)(end - next)};
        if (!starts_spu_image(rest)) {
            next++;
            continue;
        }
        Arena arena = {0};
        next += read_image(reading, arena_printf(&arena, "%s(spu@0x%zx)", path, file.size - rest.size), rest);
        arena_free(&arena);
        count++;
    }
    return count;
}

/* The end of a PowerPC file's section table, which its linker puts last. */
static uint64_t measure_host(Bytes file)
{
    bool is_wide = file.start[EI_CLASS] == ELFCLASS64;
    size_t header_size = is_wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
    if (file.size < header_size || file.start[EI_DATA] != ELFDATA2MSB)
        return header_size;
    /* Both classes end with the same fields. No input is large enough to need an offset's high half. */
    uint32_t offset = load_big_endian(
        file.start + (is_wide ? offsetof(Elf64_Ehdr, e_shoff) + 4 : offsetof(Elf32_Ehdr, e_shoff)));
    uint32_t size_and_count = load_big_endian(file.start + header_size - 6);
    return offset + (uint64_t)(size_and_count >> 16) * (size_and_count & 0xffff);
}

/* Says whether the file was dealt with, by reading it or by an error; it was not if it has no SPU code. */
static bool read_any_elf(Reading *reading, const char *path, Bytes file)
{
    if (file.size < MACHINE_OFFSET + 2) {
        report_truncated(reading, path, "ELF file", file.size, sizeof(Elf32_Ehdr));
        return true;
    }
    unsigned machine = machine_of(file);
    if (machine == EM_PPC || machine == EM_PPC64) {
        if (measure_host(file) <= file.size)
            return read_embedded(reading, path, file) > 0;
        report_truncated(reading, path, "PowerPC ELF file", file.size, measure_host(file));
    } else if (machine != MACHINE_SPU) {
        return false;
    } else if (file.start[EI_CLASS] != ELFCLASS32 || file.start[EI_DATA] != ELFDATA2MSB) {
        diag_error(reading->diag, path, "damaged SPU ELF file: it is not 32-bit and big-endian");
    } else {
        read_image(reading, path, file);
    }
    return true;
}

void read_elf_file(Reading *reading, const char *path, Bytes file)
{
    elf_version(EV_CURRENT);
    if (read_any_elf(reading, path, file))
        return;
    unsigned machine = machine_of(file);
    diag_error(reading->diag, path, "this is an ELF file for %s (machine %u), %s", machine_name(machine),
               machine,
               machine == EM_PPC || machine == EM_PPC64 ? "with no SPU image in it" : "not for the SPU");
}

typedef struct {
    bool has_spu_code;
    unsigned foreign_count; /* members that are for neither of the Cell's processors */
    unsigned machine;       /* of the last member without SPU code */
} Members;

static void read_member(Reading *reading, const char *path, const char *name, Bytes member, Members *members)
{
    Arena arena = {0};
    if (!is_elf(member)) {
        members->foreign_count++;
    } else if (read_any_elf(reading, arena_printf(&arena, "%s(%.255s)", path, name), member)) {
        members->has_spu_code = true;
    } else {
        members->machine = machine_of(member);
        members->foreign_count += members->machine != EM_PPC && members->machine != EM_PPC64;
    }
    arena_free(&arena);
}

/* libelf shortens a member to what is left of the archive, so the size that its header states is read too. */
static uint64_t stated_size(const uint8_t *member)
{
    const struct ar_hdr *header = (const struct ar_hdr *)member - 1;
    uint64_t size = 0;
    for (size_t i = 0; i < sizeof header->ar_size && header->ar_size[i] >= '0' && header->ar_size[i] <= '9';
         i++)
        size = size * 10 + (uint64_t)(header->ar_size[i] - '0');
    return size;
}

/* Gives the offset up to which the archive is sound. */
static size_t read_members(Reading *reading, const char *path, Bytes file, Members *members)
{
    /* libelf only reads an archive. */
    Elf *archive = elf_memory((char *)file.start, file.size), *member;
    size_t end = SARMAG;
    Elf_Cmd command = ELF_C_READ_MMAP;
    while (archive && !reading->is_past_limit && (member = elf_begin(-1, command, archive))) {
        const Elf_Arhdr *header = elf_getarhdr(member);
        size_t offset = end + end % 2 + sizeof(struct ar_hdr);
        command = ELF_C_NULL;
        if (header && offset <= file.size && stated_size(file.start + offset) <= file.size - offset) {
            Bytes bytes = {file.start + offset, (size_t)stated_size(file.start + offset)};
            /* The index and the table of long names have names that start with a slash. */
            if (header->ar_name[0] != '/')
                read_member(reading, path, header->ar_name, bytes, members);
            end = offset + bytes.size;
            command = elf_next(member);
        }
        elf_end(member);
    }
    elf_end(archive);
    return end + end % 2;
}

void read_archive(Reading *reading, const char *path, Bytes file)
{
    elf_version(EV_CURRENT);
    Members members = {0};
    size_t end = read_members(reading, path, file, &members);
    if (reading->is_past_limit)
        return;
    if (end < file.size)
        diag_error(reading->diag, path, "truncated or damaged archive: the member at byte %zu cannot be read",
                   end);
    else if (!members.has_spu_code && members.machine)
        diag_error(reading->diag, path, "this is an archive of files for %s, with no SPU code in it",
                   machine_name(members.machine));
    else if (!members.has_spu_code)
        diag_error(reading->diag, path, "this is an archive with no SPU code in it");
    else if (members.foreign_count)
        diag_report(reading->diag, SEVERITY_WARNING, (Location){.path = path},
                    "left out %u member%s for neither the SPU nor the PPU", members.foreign_count,
                    members.foreign_count == 1 ? " that is" : "s that are");
}
