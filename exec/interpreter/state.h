/* What the interpreter's files share. */
#ifndef EXEC_STATE_H
#define EXEC_STATE_H

#include "exec/instructions/operation.h"
#include "interpreter.h"
#include "pipeline.h"

/* A word of the local store, decoded when it first runs and again if it has changed. */
typedef struct {
    Instruction instruction;
    Operation operation;
    uint32_t index, function; /* in the program */
} DecodedWord;

typedef struct {
    Spu *spu;
    const StoreLayout *layout;
    const RunOptions *options;
    Channels *channels;
    Profiler *profiler;
    Pipeline pipeline;
    Decoder decoder;
    DecodedWord *decoded; /* by address / 4 */
    bool is_call;
    uint32_t stack_limit;
    int64_t max_cycles, next_poll;
    uint64_t instructions;

    /* Of the instruction that is running. */
    Outcome outcome;
    uint32_t next_pc;
    Arrival arrival; /* how it leads to the next */
} Interpreter;

/* Times the running instruction, and charges it its cycles. */
static inline Slot issue(Interpreter *interpreter, const DecodedWord *decoded)
{
    Slot slot;
    int64_t before = interpreter->pipeline.cycle;
    pipeline_issue(&interpreter->pipeline, &decoded->instruction, decoded->index, &interpreter->outcome,
                   &slot);
    profiler_count(interpreter->profiler, &slot, (uint64_t)(interpreter->pipeline.cycle - before));
    interpreter->instructions++;
    return slot;
}

static inline bool is_interrupted(const Interpreter *interpreter, int64_t cycle)
{
    return interpreter->spu->interrupts_enabled &&
           channels_count(interpreter->channels, CHANNEL_RD_EVENT_STAT, cycle);
}

/* Ends the run if the address is that of an undefined symbol. */
static inline bool is_undefined(const Interpreter *interpreter, uint32_t address, const char *verb)
{
    const Symbol *symbol = layout_undefined_at(interpreter->layout, address);
    if (symbol)
        SPU_END(interpreter->spu, END_UNDEFINED_SYMBOL,
                "the program %s '%s', which this file does not define; link it, and run the linked program",
                verb, symbol->name);
    return symbol;
}

/* A stack pointer that was never above the program is one that the program has placed itself, or no stack at
 * all. */
static inline bool crosses_stack_limit(const Interpreter *interpreter, uint32_t pointer, uint32_t address)
{
    return (int32_t)address < (int32_t)interpreter->stack_limit && pointer >= interpreter->stack_limit &&
           pointer < LOCAL_STORE_SIZE && pointer % QUADWORD_BYTES == 0;
}

/* decode.c. False if the word at the pc is no instruction, which ends the run. */
bool decode_word(Interpreter *interpreter, DecodedWord *decoded, uint32_t word);

/* channel_access.c. It issues the instruction too. */
void access_channel(Interpreter *interpreter, const DecodedWord *decoded);

/* faults.c */
void overflow_stack(const Interpreter *interpreter, uint32_t address);
/* After an operation has written $1, which held `old`. */
void check_stack_move(const Interpreter *interpreter, const Operation *operation, const Quadword *old);
void halt_if_true(const Interpreter *interpreter, const DecodedWord *decoded);
/* Keeps, for the message, what the last instruction read, and $0 and $1. It may be null. */
void show_registers(Spu *spu, const Instruction *instruction);

#endif
