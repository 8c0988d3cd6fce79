/* Tells inputs apart by their content, and hands each to its reader. */
#include <string.h>

#include "lexer/binary/binary.h"

static bool starts_with(const Input *input, const char *magic, size_t length)
{
    return input->size >= length && memcmp(input->bytes, magic, length) == 0;
}

#define MAGIC(bytes) bytes, sizeof(bytes) - 1

/* What a file is that users may well give, but that no reader takes; or null. */
static const char *describe_foreign(const Input *input)
{
    static const struct {
        const char *magic;
        size_t length;
        const char *description;
    } kinds[] = {
        {MAGIC("SCE\0"), "a signed PS3 file (SELF); give the ELF file that it was made from"},
        {MAGIC("\177PKG"), "a PS3 package; give the ELF file that it was made from"},
        {MAGIC("!<thin>\n"), "a thin archive, which holds no code; give its members"},
        {MAGIC("\x1f\x8b"), "compressed with gzip; unpack it first"},
        {MAGIC("\3757zXZ\0"), "compressed with xz; unpack it first"},
        {MAGIC("PK\3\4"), "a zip archive; unpack it first"},
        {MAGIC("MZ\x90\0"), "a Windows program, not an SPU one"},
        {MAGIC("\xcf\xfa\xed\xfe"), "a Mach-O file, not an SPU one"},
        {MAGIC("BC\xc0\xde"), "LLVM bitcode, not SPU code"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (starts_with(input, kinds[i].magic, kinds[i].length))
            return kinds[i].description;
    return NULL;
}

bool read_programs(const Input *input, const ReadOptions *options, Diagnostics *diag, ProgramList *programs)
{
    if (input->size > MAX_INPUT_SIZE) {
        diag_error(diag, input->path, "larger than the limit of %d MiB", MAX_INPUT_SIZE >> 20);
        return false;
    }
    const char *foreign = describe_foreign(input);
    if (foreign) {
        diag_error(diag, input->path, "this is %s", foreign);
        return false;
    }
    bool is_elf = starts_with(input, MAGIC("\177ELF")), is_archive = starts_with(input, MAGIC("!<arch>\n"));
    if (!is_elf && !is_archive && !is_objdump_text(input))
        return read_assembly(input, options, diag, programs);

    uint32_t errors = diag->errors, first = programs->count;
    Reading reading = {.options = options, .diag = diag, .programs = programs};
    decoder_init(&reading.decoder);
    Bytes bytes = {(const uint8_t *)input->bytes, input->size};
    if (is_elf)
        read_elf_file(&reading, input->path, bytes);
    else if (is_archive)
        read_archive(&reading, input->path, bytes);
    else
        read_objdump(&reading, input);
    while (diag->errors != errors && !options->keep_going && programs->count > first)
        program_free(&programs->items[--programs->count]);
    return diag->errors == errors;
}
