/* A DMA command: what the program asked for, checked against the rules, and how far it has come. */
#ifndef EXEC_MFC_COMMAND_H
#define EXEC_MFC_COMMAND_H

#include "exec/spu.h"
#include "main_memory.h"

/* What the parameters' channels hold. For a list, `low` is its own local address and `size` its length. */
typedef struct {
    uint32_t local, high, low, size, tag;
} MfcParameters;

/* The bytes of one transfer, or of one element of a list. It is not empty. */
typedef struct {
    uint32_t local, size;
    uint64_t address;
    const MainBuffer *buffer;
} Extent;

/* What is remembered of a command after its end, to say what a wait was for. */
typedef struct {
    uint64_t number;  /* in the run, from 1 */
    uint32_t profile; /* an index into the transfers' commands */
    uint32_t lane;    /* its tag, or ATOMIC_LANE */
    int64_t given;    /* the cycle of its wrch */
} CommandStamp;

typedef struct {
    const MfcOpcode *opcode;
    MfcParameters parameters; /* those of a list say what is left of it */
    CommandStamp stamp;
    uint32_t instruction;
    /* M10: it comes after the commands up to these numbers, those of its tag and those of every tag. */
    uint64_t after_tag, after_all;
    /* Kept for a list that is read later than its wrch; otherwise empty. */
    Backtrace backtrace;
    Arena arena;

    /* Its segment: all of it, or a list up to the next element that stalls. */
    bool is_read, is_stalled;
    VECTOR(Extent) extents;
    uint32_t list_bytes; /* that were read for it, which end where the rest of the list begins */
    uint32_t next_extent, next_offset; /* where the next request begins */
    uint32_t in_flight;

    /* The transfer recorder's. */
    bool is_counted;
    uint64_t bytes, waited_before;
} MfcCommand;

/* Whether a fence or a barrier holds it until an earlier command has ended. */
static inline bool command_follows(const MfcCommand *command, uint64_t number, uint32_t lane)
{
    return (lane != ATOMIC_LANE && number <= command->after_all) ||
           (lane == command->stamp.lane && number <= command->after_tag);
}

/* Gives it the extents of its next segment. A breach of the rules ends the run, and leaves those before it.
 */
void command_read_segment(MfcCommand *command, Spu *spu, const MainMemory *memory);

static inline bool command_has_more_segments(const MfcCommand *command)
{
    return command->opcode->is_list && command->parameters.size;
}

/* From its wrch; kept with the execution. */
Backtrace command_backtrace(const MfcCommand *command, const Spu *spu);

/* Ends the run with an error in a transfer. */
void end_with_dma_error(Spu *spu, FindingKind kind, const char *message, Backtrace backtrace);

#endif
