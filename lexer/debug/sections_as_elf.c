/* libdw reads only ELF files, so one is made in memory of the sections that it is to see. */
#include "lexer/binary/elf.h"
#include "lexer/debug/dwarf_reader.h"

#include <gelf.h>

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
