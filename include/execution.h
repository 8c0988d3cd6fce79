/* The result of running a program: how it ended, what it printed, and its profile. */
#ifndef EXECUTION_H
#define EXECUTION_H

#include "profile.h"
#include "transfers.h"

enum { MAX_PROGRAM_OUTPUT = 1024 * 1024, MAX_TRACE_STEPS = 100000, MAX_BACKTRACE = 64, MAX_MAIL = 1024 };

typedef enum {
    END_RETURNED,
    END_EXITED,
    END_STOPPED,
    END_HALTED,
    END_INVALID_INSTRUCTION,
    END_UNDEFINED_SYMBOL,
    END_STACK_OVERFLOW,
    END_DMA_ERROR,
    END_DEADLOCK,
    END_LIMIT,
    END_INTERRUPTED,
} RunEnd;

/* Instructions, innermost first: where it happened, then the call that led there, and so on. */
typedef struct {
    uint32_t *instructions;
    uint32_t count;
    uint32_t omitted; /* frames past MAX_BACKTRACE, which lay just before the last one */
} Backtrace;

typedef struct {
    uint8_t number;
    uint32_t words[4];
} RegisterValue;

typedef enum {
    FINDING_MISSING_WAIT,
    FINDING_DMA_ALIGNMENT,
    FINDING_DMA_SIZE,
    FINDING_DMA_COMMAND,
    FINDING_DMA_ADDRESS,
} FindingKind;

/* A mistake in a transfer. */
typedef struct {
    FindingKind kind;
    const char *message;
    Backtrace backtrace; /* of at least one instruction */
    uint32_t other;      /* of a missing wait, the command that may still be under way; else NO_INDEX */
} Finding;

/* An instruction as it ran. Slots are joined, and count cycles from the start of the run. */
typedef struct {
    uint32_t instruction;
    Slot slot;
} TraceStep;

/* Whether it issued right after the step before. That may lie far back, in the last pass of a stretch. */
static inline bool trace_step_follows(const TraceStep *step)
{
    int64_t waits = (int64_t)(slot_wait_cycles(&step->slot) + step->slot.blocked);
    return step[-1].slot.issue + slot_cycles(&step[-1].slot) + 1 + waits >= step->slot.issue;
}

typedef struct {
    const uint8_t *bytes;
    size_t size;
} SavedBytes;

/* What a run leaves behind. */
typedef struct {
    const uint8_t *store;
    const uint32_t *section_starts; /* by section; NO_INDEX if it is not loaded */
    uint32_t end;                   /* of the program and its buffers */
    SavedBytes *buffers;
    uint32_t buffer_count;
    uint64_t commands_digest; /* of every command to the MFC, with its parameters, in order */
} FinalMemory;

typedef struct Execution {
    Arena arena;
    /* The program that was given, whose memory it shares, and after its functions one for each piece of code
     * that ran outside them, such as on the stack. Every index here and in `profile` is one of this program.
     */
    Program program;
    Profile profile;

    uint32_t entry; /* the function that it began in; NO_INDEX if its first word was no instruction */
    RunEnd end;
    const char *message;             /* what happened, in words; null if it returned */
    int32_t status;                  /* for END_EXITED; for END_STOPPED, the stop's code */
    uint32_t result[4];              /* $3 */
    Backtrace backtrace;             /* empty if it returned */
    VECTOR(RegisterValue) registers; /* those involved in a bad end */
    VECTOR(Finding) findings;
    Transfers transfers;

    /* Of what was profiled. The causes add up to the cycles, and so does the profile. */
    uint64_t instructions, cycles, causes[CAUSE_COUNT];
    uint64_t whole_instructions, whole_cycles; /* with what lay outside the stretch */
    uint64_t stretch_passes;                   /* how often the stretch began; 1 without one */

    VECTOR(char) output;  /* what it printed: any bytes, not terminated */
    uint64_t output_lost; /* bytes past MAX_PROGRAM_OUTPUT */
    IndexVector mail;     /* the first MAX_MAIL words that it sent to the host */
    SavedBytes *saved;    /* as the options' `saved` */

    FinalMemory memory;

    VECTOR(TraceStep) trace;
    bool is_trace_cut; /* at MAX_TRACE_STEPS */

    VECTOR(const char *) notes; /* sentences on what was assumed or not counted; every report shows them */
} Execution;

void execution_free(Execution *execution);

/* Whether it returned, or exited with status 0. */
static inline bool execution_ended_well(const Execution *execution)
{
    return execution->end == END_RETURNED || (execution->end == END_EXITED && !execution->status);
}

#endif
