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

#endif
