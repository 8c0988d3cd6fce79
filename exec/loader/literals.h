/* The values that a user writes for arguments, buffers and the mailbox. */
#ifndef EXEC_LITERALS_H
#define EXEC_LITERALS_H

#include <stdbool.h>

#include "alloc.h"

typedef enum { LITERAL_INTEGER, LITERAL_FLOATING, LITERAL_STRUCTURE } LiteralKind;

/* A value as the SPU has it in memory. */
typedef struct {
    LiteralKind kind;
    bool is_negative; /* of an integer */
    uint32_t alignment;
    VECTOR(uint8_t) bytes;
} Literal;

/* Gives a name's address, and its size in bytes: 4, or 8 in main memory. 0 if nothing has that name. */
typedef uint32_t NameResolver(const void *context, const char *name, uint64_t *address);

/* Gives null, or else what is wrong, in `arena`. The literal's bytes need freeing either way. */
const char *literal_parse(Literal *literal, const char *text, NameResolver *resolve, const void *context,
                          Arena *arena);

/* Bytes in decimal or hexadecimal, with K or M after them if wanted. */
bool literal_parse_size(const char *text, uint64_t *size);

#endif
