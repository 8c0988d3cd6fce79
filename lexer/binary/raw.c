/* Raw dumps of a local store: bytes with no header, whose address only the user knows. */
#include "lexer/binary/binary.h"

enum { WORD_RETURN = 0x35000000 }; /* bi $lr */

static bool is_control(uint8_t byte)
{
    return byte < '\t' || (byte > '\r' && byte < ' ');
}

/* Text in UTF-16 or UTF-32 has a byte order mark, or zeros between its characters. The assembler names it. */
static bool is_wide_text(Bytes file)
{
    size_t characters = 0;
    for (size_t i = 0; i < file.size; i++) {
        if (file.start[i] && (is_control(file.start[i]) || file.start[i] > '~'))
            return bytes_start_with(file, (Bytes)LITERAL_BYTES("\xff\xfe")) ||
                   bytes_start_with(file, (Bytes)LITERAL_BYTES("\xfe\xff"));
        characters += file.start[i] != 0;
    }
    return memchr(file.start, '\n', file.size) && characters >= file.size / 4 && characters <= file.size / 2;
}

static bool has_return(Bytes file)
{
    for (size_t offset = 0; offset + 4 <= file.size; offset += 4)
        if (load_big_endian(file.start + offset) == WORD_RETURN)
            return true;
    return false;
}

/* A comment or a string may hold any bytes, so control characters prove nothing there. */
static bool has_control_outside_comments(Bytes text)
{
    const uint8_t *end = text.start + text.size;
    for (const uint8_t *at = text.start; at && at < end; at = at ? at + 1 : NULL) {
        uint8_t next = at + 1 < end ? at[1] : 0;
        if (is_control(*at))
            return true;
        if (*at == '#' || *at == '"' || (*at == '/' && next == '/'))
            at = memchr(at, '\n', (size_t)(end - at));
        else if (*at == '/' && next == '*')
            for (at += 2; at < end - 1 && (at[0] != '*' || at[1] != '/');)
                at++;
    }
    return false;
}

bool is_binary(Bytes file)
{
    Bytes start = {file.start, MINIMUM(file.size, LOCAL_STORE_SIZE)};
    size_t controls = 0;
    for (size_t i = 0; i < start.size; i++)
        controls += is_control(start.start[i]);
    /* Text with a stray control character is better served by the assembler's error, which has its place. */
    if (controls < 2 || controls < start.size / 16 || is_wide_text(start))
        return false;
    /* A short dump that starts with stqr, whose first byte is '#', would pass for one long comment. */
    return has_control_outside_comments(start) ||
           (has_return(start) && !memchr(start.start, '\n', start.size));
}

const char *describe_binary(Bytes file)
{
    if (file.size > LOCAL_STORE_SIZE)
        return "a binary file in no format that is read, and too large for a dump of a local store";
    if (file.size == LOCAL_STORE_SIZE || has_return(file))
        return "not assembly or ELF, but seems to be a raw dump of a local store; give --raw=ADDRESS to read "
               "it "
               "as loaded at that address";
    return "a binary file in no format that is read; if it is a raw dump of a local store, give "
           "--raw=ADDRESS";
}

void read_raw_dump(BinaryReader *reader, const char *path, Bytes dump)
{
    uint32_t address = reader->options->raw_address, size = (uint32_t)dump.size;
    if (size > LOCAL_STORE_SIZE - address) {
        diag_error(reader->diag, path,
                   "a dump of %u bytes at 0x%x does not fit in the %d KiB of a local store", size, address,
                   LOCAL_STORE_SIZE >> 10);
        return;
    }
    Image image;
    reader_begin_image(reader, &image, path);
    Program *program = &image.program;
    const uint8_t *bytes = arena_copy(&program->arena, dump.start, size, 1);
    program->is_linked = true;
    program->entry = address;
    VECTOR_PUSH(program->segments,
                (Segment){.address = address, .size = size, .file_size = size, .bytes = bytes});
    image_add_section(&image, (Section){.name = "dump",
                                        .address = address,
                                        .size = size,
                                        .alignment = QUADWORD_BYTES,
                                        .bytes = bytes,
                                        .is_code = true,
                                        .is_allocated = true,
                                        .is_writable = true});
    image_note(&image,
               "The file is a raw dump, taken to start at 0x%x. Code is told from data by its looks alone.",
               address);
    if (size % 4)
        image_note(&image, "The dump ends in the middle of a word, which is not read.");
    if (reader_load_code(reader, &image))
        reader_finish_image(reader, &image);
    image_free(&image);
}
