/* Keeps the totals of each command in the source, charges waits to them, and finds what bounds the run. */
#ifndef EXEC_MFC_TRANSFER_RECORDER_H
#define EXEC_MFC_TRANSFER_RECORDER_H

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
} TransferRecorder;

void recorder_init(TransferRecorder *recorder, Spu *spu, MemoryModel memory);
/* Completes the execution's transfers, and frees the rest. */
void recorder_finish(TransferRecorder *recorder);

/* A command is given, has a segment read, and ends. The first sets its stamp's `profile`. */
void recorder_open(TransferRecorder *recorder, MfcCommand *command);
void recorder_add_segment(TransferRecorder *recorder, MfcCommand *command);
void recorder_close(TransferRecorder *recorder, const MfcCommand *command, int64_t now);

/* The running instruction blocks from `now`; and it was blocked for some cycles up to `now`, maybe none. */
void recorder_block(TransferRecorder *recorder, int64_t now);
void recorder_unblock(TransferRecorder *recorder, CommandStamp awaited, uint64_t cycles, int64_t now);
/* It has asked whether a command is over. `awaited` is null if it is. */
void recorder_poll(TransferRecorder *recorder, const CommandStamp *awaited, int64_t now);

#endif
