/* The program's output, and printf. Its format strings are data: they never reach the C library. */
#ifndef EXEC_OUTPUT_H
#define EXEC_OUTPUT_H

#include "exec/spu.h"

/* Values in the local store, one to a quadword. */
typedef struct {
    uint32_t next;
    uint32_t caller_stack; /* on reaching it, skip the two quadwords that head a frame */
    uint32_t left;         /* any more read as zero */
} FormatValues;

/* It keeps as many bytes as the local store has, and counts all. */
typedef struct {
    char bytes[LOCAL_STORE_SIZE];
    uint64_t length;
} PrintedText;

/* Each of these appends. */
void printed_format(PrintedText *text, Spu *spu, uint32_t format, FormatValues values);
void printed_add_string(PrintedText *text, const Spu *spu, uint32_t address);
void printed_add_bytes(PrintedText *text, const Spu *spu, uint32_t address, uint64_t size);
void printed_add_character(PrintedText *text, uint32_t character);

static inline size_t printed_kept(const PrintedText *text)
{
    return (size_t)MINIMUM(text->length, sizeof text->bytes);
}

/* Adds the text to what the program has printed, up to the limit of that. */
void printed_send(const PrintedText *text, Spu *spu);

#endif
