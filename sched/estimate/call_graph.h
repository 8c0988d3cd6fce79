/* Who calls whom, and with which arguments. The profile has the calls; this is what only the estimate needs.
 */
#ifndef SCHED_CALL_GRAPH_H
#define SCHED_CALL_GRAPH_H

#include "evaluation.h"
#include "sched/context.h"

/* All the calls of a function that pass the same known arguments. */
typedef struct {
    Arguments arguments;
    bool is_hidden; /* it lies below a function that is folded or left out, so no total shows it */
    Basis basis;    /* of `calls` */
    uint32_t next;  /* of the same function, or NO_INDEX */
    bool is_blend;  /* it takes the calls that no other has room for, with the mean of their arguments */
    bool is_inner;  /* it is a level of the recursion that `outer` starts */
    uint32_t outer;
    uint32_t first_link;
    double calls;
    double self, inclusive; /* for one call */
} Invocation;

/* What an invocation makes of one of its function's calls. */
typedef struct {
    uint32_t callee; /* an invocation, or NO_INDEX */
    bool is_guess;   /* as in CallSite */
    double count;
} CallLink;

typedef struct {
    uint32_t edge; /* that a tail call leaves by, or NO_INDEX */
    bool is_guess; /* the call is indirect, and this one of its possible callees */
    double share;  /* of the instruction's calls that go to this callee */
} CallSite;

typedef enum { SHOWN_ITSELF, SHOWN_IN_CALLERS, SHOWN_NOWHERE } Shown;

typedef struct {
    uint32_t first_invocation;
    /* These have a bit for each argument. */
    uint8_t read_arguments, kept_arguments; /* it reads them; it does not start by overwriting them */
    uint8_t wanted_arguments;               /* they may bear on its counts or its callees' */
    uint8_t nesting;    /* the most functions with loops on a chain of calls in loops from here, itself too */
    uint8_t shown;      /* Shown */
    bool is_pointed_at; /* an indirect call may reach it */
    bool calls_itself, makes_addresses;
    bool has_unseen_calls; /* besides those that are counted: from a callee, or through a pointer */
    bool has_dead_call, has_unlikely_call; /* that is known, or only guessed, not to run */
    bool is_unfolded;                      /* the calls of itself are counted */
} CallNode;

typedef struct CallGraph {
    CallNode *nodes;            /* by function */
    VECTOR(CallSite) sites;     /* by the profile's call */
    IndexVector pointed_at;     /* functions */
    uint64_t shared_calls;      /* from an indirect call to one of those */
    bool is_whole_program;      /* it has a start, and its total is asked for */
    int64_t exit_readings_left; /* for counts that vary in a nest; after them, such counts are guessed */
    Registers *writes;          /* by function: what a call of it may change */
    Instruction *promoted; /* the program with registers for its stack variables; null until one is met */
    IndexVector order;     /* the functions, callees first */
    VECTOR(Invocation) invocations;
    VECTOR(CallLink) links;
} CallGraph;

void find_pointed_at(CallGraph *graph, const Program *program);
void call_graph_init(CallGraph *graph, const ProgramContext *whole);
void call_graph_free(CallGraph *graph);
/* Call it for each function in the program's order, and then order_functions. */
void list_calls(const FunctionContext *context);
void order_functions(const ProgramContext *whole);

uint32_t add_invocation(CallGraph *graph, uint32_t function, Invocation invocation);
/* Adds calls to the invocation that has their arguments, and gives its index. */
uint32_t invoke(CallGraph *graph, uint32_t function, Invocation calls);
/* The calls that a function's figures for one call are the mean of: those that are shown, if any are. */
double counted_calls(const CallGraph *graph, uint32_t function, bool *are_hidden);

#define FOR_EACH_INVOCATION(id, graph, function)                                                             \
    for (uint32_t id = (graph)->nodes[function].first_invocation; (id) != NO_INDEX;                          \
         (id) = (graph)->invocations.items[id].next)

#endif
