/* Keeps the totals of each command in the source, charges waits to them, and judges what binds the run. */
#ifndef EXEC_MFC_TRANSFER_PROFILER_H
#define EXEC_MFC_TRANSFER_PROFILER_H

#include "command.h"

/* What is needed of a command in the source only while the program runs. */
typedef struct {
    uint32_t under_way;
    int64_t busy_since;
    uint32_t local;
    uint64_t next_address, longest_wait;
} CommandHistory;

/* The SPU is blocked, or polls, until a command ends. */
typedef struct {
    CommandStamp awaited;
    uint32_t instruction;
    int64_t start, end;
} TransferWait;

typedef struct {
    Spu *spu;
    Transfers *transfers;
    VECTOR(CommandHistory) histories; /* as the transfers' commands */
    PairIndex places;
    PairIndex by_instruction, by_place; /* each with the command's code */
    IndexVector profile_of;             /* by the number that `by_instruction` gives */
    double streaming_cycles;

    uint64_t waited; /* so far, also outside the profiled stretch */
    int64_t last_wait_end;
    int64_t blocked_since; /* NEVER unless the SPU is blocked now */
    bool is_polling;
    TransferWait poll; /* from its first failed poll to its latest */
} TransferProfiler;

void transfers_init(TransferProfiler *profiler, Spu *spu, MemoryModel memory);
/* Completes the execution's transfers, and frees the rest. */
void transfers_finish(TransferProfiler *profiler);

/* A command is given, has a segment read, and ends. The first sets its stamp's `profile`. */
void transfers_open(TransferProfiler *profiler, MfcCommand *command);
void transfers_add_segment(TransferProfiler *profiler, MfcCommand *command);
void transfers_close(TransferProfiler *profiler, const MfcCommand *command, int64_t now);

/* The running instruction blocks from `now`; and it was blocked for some cycles up to `now`, maybe none. */
void transfers_block(TransferProfiler *profiler, int64_t now);
void transfers_unblock(TransferProfiler *profiler, CommandStamp awaited, uint64_t cycles, int64_t now);
/* It has asked whether a command is over. `awaited` is null if it is. */
void transfers_poll(TransferProfiler *profiler, const CommandStamp *awaited, int64_t now);

#endif
