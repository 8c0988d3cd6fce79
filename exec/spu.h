/* The SPU's state, which the interpreter, the channels, the MFC and the host share; and a run's end. */
#ifndef EXEC_SPU_H
#define EXEC_SPU_H

#include "exec/instructions/quadword.h"
#include "exec/profile/profiler.h"

enum {
    STORE_MASK = LOCAL_STORE_SIZE - 1,
    CODE_MASK = LOCAL_STORE_SIZE - 4,
    DATA_MASK = LOCAL_STORE_SIZE - QUADWORD_BYTES
};

/* The cycle of something that will not happen. */
#define NEVER INT64_MAX

typedef struct {
    Quadword registers[REGISTER_COUNT], fpscr;
    uint32_t pc, srr0;
    bool interrupts_enabled;
    uint8_t store[LOCAL_STORE_SIZE];

    bool has_ended;
    bool has_deferred_checks; /* a register holds a value that the race check follows */
    Execution *execution;
    const Profiler *profiler; /* it knows the instruction that is running, and its callers */
} Spu;

/* These wrap around the end of the local store. */
void spu_read(const Spu *spu, uint32_t address, uint8_t *bytes, size_t size);
void spu_write(Spu *spu, uint32_t address, const uint8_t *bytes, size_t size);
uint32_t spu_read_word(const Spu *spu, uint32_t address);
void spu_write_word(Spu *spu, uint32_t address, uint32_t word);

/* From the instruction that is running; kept with the execution. */
Backtrace spu_backtrace(const Spu *spu);
/* A copy of an earlier one, likewise. */
Backtrace spu_keep_backtrace(const Spu *spu, Backtrace backtrace);

/* Ends the run at that instruction, unless it has ended. The message is kept, so it must last. */
void spu_end(Spu *spu, RunEnd end, const char *message);
#define SPU_END(spu, end, ...) spu_end(spu, end, arena_printf(&(spu)->execution->arena, __VA_ARGS__))

/* Adds a sentence to the reports, once. */
void spu_note(Spu *spu, const char *sentence);

#endif
