/* The calls that are active, followed from the branches that run, and the cycles that each took.
 * It needs no back chain in memory, so it serves hand-written code too. Its memory is bounded. */
#ifndef EXEC_CALL_STACK_H
#define EXEC_CALL_STACK_H

#include "execution.h"
#include "pair_index.h"

/* How execution came to an instruction. */
typedef enum { ARRIVAL_IN_LINE, ARRIVAL_JUMP, ARRIVAL_INDIRECT_JUMP, ARRIVAL_CALL } ArrivalKind;

typedef struct {
    ArrivalKind kind;
    uint32_t from;     /* the instruction before, or NO_INDEX at the start */
    uint32_t function; /* the one arrived in */
    bool is_function_start;
    uint32_t address;
    uint32_t return_address; /* of a call */
    uint32_t stack_pointer;
} Arrival;

typedef struct {
    uint64_t instructions, cycles, causes[CAUSE_COUNT];
} RunTotals;

typedef struct {
    uint32_t function;
    uint32_t site; /* the instruction of the frame below that led here */
    uint32_t return_address, stack_pointer;
    uint32_t base;     /* the depth of the last true call: its own, unless it was reached by a tail call */
    uint32_t previous; /* the depth of the same function's frame before this one, or NO_INDEX */
    /* Once it is counted: */
    uint32_t call, context;
    RunTotals start;
} CallFrame;

typedef struct {
    uint32_t site, caller, callee;
    bool is_recursive;
    uint32_t active; /* its frames on the stack */
    uint64_t count;
    RunTotals totals;
} CallTally;

typedef struct {
    uint32_t latest; /* the depth of its innermost frame, or NO_INDEX */
    uint64_t calls, inclusive;
} FunctionTally;

typedef struct {
    RunTotals totals; /* the clock: the profiler adds each instruction that it counts */
    VECTOR(CallFrame) frames;
    uint32_t counted; /* how many frames, from the outermost, have been counted as calls */
    VECTOR(FunctionTally) functions;
    VECTOR(CallTally) calls;
    VECTOR(CallContext) contexts;
    PairIndex call_index, context_index;
    uint64_t charged; /* the clock's cycles that contexts have been given */
    bool is_folded;   /* a stack was too deep, or the contexts too many, to be kept apart */
} CallStack;

/* Follows a branch, or running on into another function. Gives true for a jump within a function, which is
 * neither a call nor a return. */
bool call_stack_follow(CallStack *stack, const Arrival *arrival, bool is_counting);
/* Counts the frames that are new as calls. Those that come and go outside the profiled stretch never are. */
void call_stack_count(CallStack *stack);

/* From the instruction that is running. */
Backtrace call_stack_backtrace(const CallStack *stack, uint32_t instruction, Arena *arena);

/* Ends all calls, and gives the profile its functions, calls and contexts. */
void call_stack_finish(CallStack *stack, Profile *profile);
void call_stack_free(CallStack *stack);

#endif
