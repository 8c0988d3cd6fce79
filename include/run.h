/* Running a program: an interpreter that times each instruction through the pipeline, and fills a profile.
 * The program is data. It reaches nothing of the host but the bytes in these options. */
#ifndef RUN_H
#define RUN_H

#include "diag.h"
#include "pipeline.h"
#include "profile.h"

#define DEFAULT_MAX_CYCLES UINT64_C(1000000000)
enum {
    MAX_PROGRAM_OUTPUT = 1024 * 1024,
    MAX_MAIN_MEMORY = 1024 * 1024 * 1024,
    MAX_TRACE_STEPS = 100000,
    MAX_BACKTRACE = 64,
    MAX_MAIL = 1024,
};

/* A buffer as the user described it. */
typedef struct {
    const char *name;
    const char *content; /* SIZE, random:SIZE, floats:SIZE, {VALUE,...} or @PATH */
    bool is_main;        /* in main memory, and not in the local store */
    const char *bytes;   /* for @PATH: the file, which the caller has read */
    size_t size;
} BufferOption;

/* The part of a run that is profiled: each pass from an instruction of `from` up to one of `to`. */
typedef struct {
    IndexVector from; /* empty: from the start */
    IndexVector to;   /* empty: to the end */
    bool includes_to; /* it ends after that instruction, and not before it */
} RunStretch;

/* What the caller hears while the program runs. Either function may be null. */
typedef struct {
    void *context;
    void (*print)(void *context, const char *bytes, size_t size);
    /* Called many times a second. False interrupts the run. */
    bool (*go_on)(void *context, uint64_t cycles, uint64_t instructions);
} RunObserver;

typedef struct {
    const char *function; /* null: the entry point of a linked program, or else main */
    VECTOR(const char *) arguments;
    VECTOR(const char *) mailbox;
    VECTOR(BufferOption) buffers;
    VECTOR(const char *) saved; /* the buffers and symbols whose bytes are wanted afterwards */
    uint64_t max_cycles;        /* 0: DEFAULT_MAX_CYCLES */
    RunStretch stretch;
    /* Record the profiled instructions that issue in these cycles, both included. */
    bool wants_trace;
    uint64_t trace_first, trace_last;
    RunObserver observer;
} RunOptions;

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
} Finding;

/* An instruction as it ran. Slots are joined, and count cycles from the start of the run. */
typedef struct {
    uint32_t instruction;
    Slot slot;
} TraceStep;

typedef struct {
    const uint8_t *bytes;
    size_t size;
} SavedBytes;

typedef struct {
    Arena arena;
    /* The program that was given, whose memory it shares, and after its functions one for each piece of code
     * that ran outside them, such as on the stack. Every index here and in `profile` is one of this program.
     */
    Program program;
    Profile profile;

    uint32_t entry; /* the function that it began in */
    RunEnd end;
    const char *message;             /* what happened, in words; null if it returned */
    int32_t status;                  /* for END_EXITED; for END_STOPPED, the stop's code */
    uint32_t result[4];              /* $3 */
    Backtrace backtrace;             /* empty if it returned */
    VECTOR(RegisterValue) registers; /* those involved in a bad end */
    VECTOR(Finding) findings;

    /* Of what was profiled. The causes add up to the cycles, and so does the profile. */
    uint64_t instructions, cycles, causes[CAUSE_COUNT];
    uint64_t whole_instructions, whole_cycles; /* with what lay outside the stretch */
    uint64_t stretch_passes;                   /* how often the stretch began; 1 without one */

    VECTOR(char) output;  /* what it printed: any bytes, not terminated */
    uint64_t output_lost; /* bytes past MAX_PROGRAM_OUTPUT */
    IndexVector mail;     /* the first MAX_MAIL words that it sent to the host */
    SavedBytes *saved;    /* as the options' `saved` */

    VECTOR(TraceStep) trace;
    bool is_trace_cut; /* at MAX_TRACE_STEPS */

    VECTOR(const char *) notes; /* sentences on what was assumed or not counted; every report shows them */
} Run;

typedef enum { RUN_DONE, RUN_BAD_PROGRAM, RUN_BAD_OPTION } RunStatus;

/* RUN_DONE however the program ends. Otherwise it could not start, and `diag` has been told why.
 * The run needs freeing either way, before the program is. */
RunStatus run_program(Run *run, const Program *program, March march, const RunOptions *options,
                      Diagnostics *diag);
void run_free(Run *run);

/* Whether it returned, or exited with status 0. */
bool run_ended_well(const Run *run);

/* As the JSON has them: "invalid_instruction", "dma_size". */
const char *run_end_key(RunEnd end);
const char *finding_key(FindingKind kind);

#endif
