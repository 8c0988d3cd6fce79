/* Sets the machine up for a run: the program, the user's buffers and mail, the arguments and the stack. */
#ifndef EXEC_LOADER_H
#define EXEC_LOADER_H

#include "exec/mfc/main_memory.h"
#include "layout.h"

/* The link register of the function that is called. No code has this address, and as a branch target it wraps
 * to the start of a line, so that the return costs what it does in the listing. */
#define RETURN_ADDRESS 0xfffc0000U

typedef struct {
    const BufferOption *option;
    uint64_t address, size;
    uint8_t *bytes;
} LoadedBuffer;

typedef struct {
    const Program *program;
    const RunOptions *options;
    Spu *spu;
    Diagnostics *diag;
    LoadedBuffer *buffers; /* as the options have them */

    StoreLayout layout;
    MainMemory memory;
    IndexVector mail;
    const Function *function; /* the one that is called; null for a label or the entry point */
    bool is_call;             /* of a function by the ABI, and not a start from the entry point */
} Loader;

/* The SPU must be zeroed but for its execution, which gets its `saved`. The loader needs freeing either way.
 */
RunStatus loader_load(Loader *loader, const Program *program, const RunOptions *options, Spu *spu,
                      Diagnostics *diag);
void loader_free(Loader *loader);

/* literals.c: the values that a user writes for arguments, buffers and the mailbox. */
typedef enum { LITERAL_INTEGER, LITERAL_FLOATING, LITERAL_STRUCTURE } LiteralKind;

/* A value as the SPU has it in memory. */
typedef struct {
    LiteralKind kind;
    bool is_negative; /* of an integer */
    uint32_t alignment;
    VECTOR(uint8_t) bytes;
} Literal;

/* Gives null, or else what is wrong. The literal's bytes need freeing either way. */
const char *literal_parse(const Loader *loader, const char *text, Literal *literal);
/* Bytes in decimal or hexadecimal, with K or M after them if wanted. */
bool literal_parse_size(const char *text, uint64_t *size);
/* Null if no buffer has that name. */
const LoadedBuffer *loader_find_buffer(const Loader *loader, const char *name);

/* buffers.c. The buffers' sizes are needed to lay the store out, and their addresses to fill them. Those that
 * give a bool report what is wrong. */
bool buffers_measure(Loader *loader, uint64_t *local_bytes);
void buffers_fill(Loader *loader);
/* Finds the bytes of each buffer or symbol that is to be saved. */
bool buffers_find_saved(Loader *loader);

/* signature.c holds the arguments against the parameters that debug information gives a function. */
/* Reports a wrong number of arguments, with the parameters' names. */
bool signature_check_count(const Loader *loader, const Function *function);
/* Warns of a value that the function would take for another, such as 2 for a float. */
void signature_check_value(const Loader *loader, const Function *function, uint32_t position,
                           const Literal *literal);

#endif
