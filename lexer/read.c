/* Tells inputs apart by their content, and hands each to its reader. */
#include "lexer/binary/binary.h"
#include "lexer/binary/elf.h"

/* Names the kinds of file that users may well give, and that no reader takes. Null for any other. */
static const char *describe_foreign(Bytes file)
{
    static const struct {
        Bytes magic;
        const char *description;
    } kinds[] = {
        {LITERAL_BYTES("SCE\0"), "a signed PS3 file (SELF); give the ELF file that it was made from"},
        {LITERAL_BYTES("\177PKG"), "a PS3 package; give the ELF file that it was made from"},
        {LITERAL_BYTES("\x1f\x8b"), "compressed with gzip; unpack it first"},
        {LITERAL_BYTES("\3757zXZ\0"), "compressed with xz; unpack it first"},
        {LITERAL_BYTES("PK\3\4"), "a zip archive; unpack it first"},
        {LITERAL_BYTES("MZ\x90\0"), "a Windows program, not an SPU one"},
        {LITERAL_BYTES("\xcf\xfa\xed\xfe"), "a Mach-O file, not an SPU one"},
        {LITERAL_BYTES("BC\xc0\xde"), "LLVM bitcode, not SPU code"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (bytes_start_with(file, kinds[i].magic))
            return kinds[i].description;
    return NULL;
}

/* With --raw the user vouches for the dump, so one zero byte is proof enough. */
static bool may_be_raw_dump(Bytes file)
{
    return memchr(file.start, 0, file.size) || is_binary(file);
}

static void read_by_content(BinaryReader *reader, const Input *input)
{
    Bytes file = {(const uint8_t *)input->bytes, input->size};
    if (input->size > MAX_INPUT_SIZE)
        diag_error(reader->diag, input->path, "larger than the limit of %d MiB", MAX_INPUT_SIZE >> 20);
    else if (is_elf_file(file))
        read_elf_file(reader, input->path, file);
    else if (is_archive(file))
        read_archive(reader, input);
    else if (reader->options->is_raw && may_be_raw_dump(file))
        read_raw_dump(reader, input->path, file);
    else if (describe_foreign(file))
        diag_error(reader->diag, input->path, "this is %s", describe_foreign(file));
    else if (is_objdump_text(input))
        read_objdump(reader, input);
    else if (is_binary(file))
        diag_error(reader->diag, input->path, "this is %s", describe_binary(file));
    else
        read_assembly(input, reader->options, reader->diag, reader->programs);
}

bool read_programs(const Input *input, const ReadOptions *options, Diagnostics *diag, ProgramList *programs)
{
    uint32_t errors = diag->errors, first = programs->count;
    BinaryReader reader = {.options = options, .diag = diag, .programs = programs};
    decoder_init(&reader.decoder);
    read_by_content(&reader, input);
    while (diag->errors != errors && !options->keep_going && programs->count > first)
        program_free(&programs->items[--programs->count]);
    if (programs->count > first)
        name_functions_apart(&programs->items[first], programs->count - first);
    return diag->errors == errors;
}
