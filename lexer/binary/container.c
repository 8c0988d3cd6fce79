/* Finds the SPU files in an ELF file: the file itself, or those that a PPU program has embedded. */
#include "lexer/binary/binary.h"
#include "lexer/binary/elf.h"

static bool is_whole(const BinaryReader *reader, const char *path, Bytes file, ElfSummary summary)
{
    if (summary.size <= file.size)
        return true;
    const char *kind = summary.processor == ELF_FOR_SPU   ? "SPU "
                       : summary.processor == ELF_FOR_PPU ? "PowerPC "
                                                          : "";
    diag_error(reader->diag, path,
               "truncated %sELF file: it has %zu bytes, and its headers need at least %llu", kind, file.size,
               (unsigned long long)summary.size);
    return false;
}

static void read_spu_file(BinaryReader *reader, const char *path, Bytes file)
{
    Image image;
    if (!reader_begin_image(reader, &image, path))
        return;
    const char *damage = load_spu_file(&image, file);
    if (damage)
        diag_error(reader->diag, path, "damaged SPU ELF file: %s", damage);
    else if (reader_load_code(reader, &image))
        reader_finish_image(reader, &image);
    image_free(&image);
}

/* Toolchains put SPU files in various sections, so the whole file is searched. Says whether there is one. */
static bool read_embedded_files(BinaryReader *reader, const char *path, Bytes host)
{
    Arena names = {0};
    bool has_any = false;
    const uint8_t *next = host.start + 1, *end = host.start + host.size;
    while (!reader->is_past_limit && (next = memchr(next, host.start[0], (size_t)(end - next)))) {
        Bytes rest = {next, (size_t)(end - next)};
        if (!starts_spu_file(rest)) {
            next++;
            continue;
        }
        has_any = true;
        const char *name = arena_printf(&names, "%s(spu@0x%zx)", path, host.size - rest.size);
        ElfSummary summary = summarize_elf_file(rest);
        if (!is_whole(reader, name, rest, summary))
            break;
        read_spu_file(reader, name, (Bytes){next, (size_t)summary.size});
        next += summary.size;
    }
    arena_free(&names);
    return has_any;
}

bool read_spu_files(BinaryReader *reader, const char *path, Bytes file)
{
    ElfSummary summary = summarize_elf_file(file);
    if (!is_whole(reader, path, file, summary))
        return true;
    if (summary.processor == ELF_FOR_PPU)
        return read_embedded_files(reader, path, file);
    if (summary.processor == ELF_FOR_SPU)
        read_spu_file(reader, path, (Bytes){file.start, (size_t)summary.size});
    return summary.processor == ELF_FOR_SPU;
}

void read_elf_file(BinaryReader *reader, const char *path, Bytes file)
{
    if (read_spu_files(reader, path, file))
        return;
    ElfSummary summary = summarize_elf_file(file);
    diag_error(reader->diag, path, "this is an ELF file for %s (machine %u), %s", summary.machine_name,
               summary.machine,
               summary.processor == ELF_FOR_PPU ? "with no SPU image in it" : "not for the SPU");
}
