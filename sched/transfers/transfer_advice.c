/* What would shorten a run's waits for its transfers, and where faster code would not. docs/dma.md has the
 * rules. */
#include "sched/transfers/transfer_advice.h"

#include <stdlib.h>

/* A smaller transfer cannot keep 16 requests in flight. */
enum { SMALL_TRANSFER = MAX_IN_FLIGHT * MFC_LINE, CALL_DEPTH = 8 };
static const double LEAST_STAKE = 0.01, MOST_EXPOSED = 0.1, LEAST_WAIT = 0.05, MOST = 0.9;

static void add(Timing *timing, const CommandProfile *command, AdviceKind kind, double stake,
                const char *problem, const char *cure)
{
    uint32_t function = program_function_of(timing->program, command->instruction);
    if (timing->functions[function].selected && stake >= 1 &&
        stake >= LEAST_STAKE * timing->run->whole.cycles)
        VECTOR_PUSH(timing->advice, (Advice){.kind = kind,
                                             .function = function,
                                             .instruction = command->instruction,
                                             .related = command->waiter,
                                             .cycles = stake / (double)MAXIMUM(command->count, 1),
                                             .estimated_cycles = (double)(uint64_t)stake,
                                             .problem = problem,
                                             .cure = cure});
}

#define SAY(timing, ...) arena_printf(&(timing)->arena, __VA_ARGS__)

static double all_waits(const Transfers *transfers)
{
    return (double)(transfers->blocked + transfers->polled);
}

/* One command */

static void advise_overlap(Timing *timing, const CommandProfile *command)
{
    const Transfers *transfers = timing->transfers;
    if (!command->waited || command_hidden_share(command) > 0.5)
        return;
    /* With full overlap the run takes as long as its computing or its stream, whichever is longer. */
    double best = (double)MAXIMUM(transfers->free_cycles, transfers->streaming_cycles);
    double stake = (timing->run->whole.cycles - best) * (double)command->waited / all_waits(transfers);
    /* Nothing but computing can hide a command that is given once. */
    if (command->count == 1)
        stake = MINIMUM(stake, (double)(transfers->free_cycles - command->computed_beside));
    stake = MINIMUM(stake, (double)command->waited);
    const char *problem =
        SAY(timing, "the SPU waits %.0f cycles for this %s, with %.0f%% of it hidden behind computing",
            (double)command->waited / (double)command->count, command->opcode->name,
            100 * command_hidden_share(command));
    if (command->has_one_buffer && command->count > 1)
        add(timing, command, ADVICE_TWO_BUFFERS, stake, problem,
            "use two buffers, and compute on one while the other is transferred");
    else
        add(timing, command, ADVICE_WAIT_LATER, stake, problem,
            mfc_is_get(command->opcode)
                ? "wait later: give it earlier, and wait just before its bytes are used"
                : "wait later: only before its buffer is used again, or at the end");
}

static void advise_size(Timing *timing, const CommandProfile *command)
{
    MemoryModel memory = timing->transfers->memory;
    double pieces = (double)command->pieces, bytes = (double)command->bytes, size = bytes / pieces;
    if (command->pieces < 2 || size >= SMALL_TRANSFER)
        return;
    bool is_get = mfc_is_get(command->opcode), is_list = command->opcode->is_list;
    /* Each command of the largest size is still waited for once. */
    double starts = (bytes / MAX_TRANSFER + 1) * memory_latency(memory, command->opcode);
    if (2 * (command->adjoining + 1) > command->pieces && command->adjoining) {
        double stream = streaming_cycles(memory, mfc_plain_opcode(is_get, false), bytes / MFC_LINE);
        add(timing, command, ADVICE_LARGER_TRANSFERS, (double)command->waited - stream - starts,
            SAY(timing, "this %s moves %.0f bytes %s, and they follow each other in main memory",
                command->opcode->name, size, is_list ? "for each element" : "at a time"),
            "use larger transfers: 2 KB or more, up to 16 KB");
    } else if (!is_list) {
        double stream = pieces * streaming_cycles(memory, mfc_plain_opcode(is_get, true),
                                                  (double)command->requests / pieces);
        add(timing, command, ADVICE_USE_LIST, (double)command->waited - stream - starts,
            SAY(timing, "this %s moves %.0f bytes at a time, at scattered addresses", command->opcode->name,
                size),
            "use a list, so that many are under way at once");
    }
}

static void advise_alignment(Timing *timing, const CommandProfile *command)
{
    MemoryModel memory = timing->transfers->memory;
    double pieces = (double)command->pieces;
    double extra =
        pieces * (streaming_cycles(memory, command->opcode, (double)command->requests / pieces) -
                  streaming_cycles(memory, command->opcode, (double)command->least_requests / pieces));
    /* Its extra requests hold up the commands behind it too. */
    add(timing, command, ADVICE_ALIGN_TRANSFERS, MINIMUM(extra, all_waits(timing->transfers)),
        SAY(timing, "this %s is cut into %llu requests, where %llu would do", command->opcode->name,
            (unsigned long long)command->requests, (unsigned long long)command->least_requests),
        "align both ends to 128 bytes");
}

/* Loops that transfers bind */

typedef struct {
    double cycles, waited, beside;
    const CommandProfile *longest; /* the one that is waited for most */
} StreamSum;

static void sum_command(StreamSum *sum, const CommandProfile *command)
{
    sum->waited += (double)command->waited;
    sum->beside += (double)command->computed_beside;
    if (command->count > 1 && (!sum->longest || command->waited > sum->longest->waited))
        sum->longest = command;
}

/* A cycle saved in computing that ends in a wait only makes that wait longer. These are the others. */
static double exposed_cycles(const StreamSum *sum)
{
    return MAXIMUM(sum->cycles - sum->waited - sum->beside, 0);
}

static bool is_bound(const StreamSum *sum)
{
    return sum->longest && sum->waited >= LEAST_WAIT * sum->cycles &&
           exposed_cycles(sum) <= MOST_EXPOSED * sum->cycles;
}

static void tell_bound(Timing *timing, const StreamSum *sum, const char *what)
{
    double exposed = exposed_cycles(sum);
    add(timing, sum->longest, ADVICE_TRANSFER_BOUND, sum->waited,
        SAY(timing, "%s is bound by transfers: making its code faster gains nothing%s", what,
            exposed > LEAST_STAKE * sum->cycles
                ? SAY(timing, ", but for %.0f cycles between transfers", exposed)
                : ""),
        "move fewer bytes, or keep more requests in flight");
}

static bool is_in_loop(const Timing *timing, uint32_t instruction, uint32_t loop)
{
    uint32_t inner = timing->loop_of[instruction];
    while (inner != NO_INDEX && inner != loop)
        inner = timing->loops.items[inner].parent;
    return inner == loop;
}

/* By function: whether nearly all its time is on behalf of a loop. */
static bool *find_callees(const Timing *timing, uint32_t loop)
{
    const Profile *run = timing->run;
    uint32_t count = timing->program->functions.count;
    bool *is_callee = alloc_zeroed(count, sizeof *is_callee);
    for (unsigned depth = 0; depth < CALL_DEPTH; depth++) {
        double *cycles = alloc_zeroed(count, sizeof *cycles);
        for (const Call *call = run->calls.items; call != run->calls.items + run->calls.count; call++)
            if (!call->is_recursive &&
                (is_callee[call->caller] || is_in_loop(timing, call->instruction, loop)))
                cycles[call->callee] += call->total_cycles;
        for (uint32_t f = 0; f < count; f++)
            is_callee[f] = cycles[f] > MOST * run->functions[f].total_inclusive;
        free(cycles);
    }
    return is_callee;
}

/* For the first `count` pieces of advice, where they are on that loop's code; NO_INDEX stands for all code.
 */
static void lower_stakes(Timing *timing, uint32_t count, const StreamSum *sum, uint32_t loop)
{
    double exposed = exposed_cycles(sum);
    if (sum->beside <= exposed)
        return;
    bool *is_callee = find_callees(timing, loop);
    for (uint32_t i = 0; i < count; i++) {
        Advice *advice = &timing->advice.items[i];
        if (advice->estimated_cycles <= 0 ||
            !(is_callee[advice->function] || is_in_loop(timing, advice->instruction, loop)))
            continue;
        double share = exposed / (exposed + sum->beside);
        advice->estimated_cycles = (double)(uint64_t)(advice->estimated_cycles * share);
        advice->cycles *= share;
        advice->gap_cycles *= share;
        advice->cure_count = 0; /* their gains were timed without the transfers */
        advice->cure =
            *advice->cure
                ? "none is worth it: while transfers bind this code, faster code gains next to nothing"
                : "";
    }
    free(is_callee);
}

static void advise_on_bound_loops(Timing *timing, uint32_t code_advice)
{
    const Transfers *transfers = timing->transfers;
    StreamSum whole = {.cycles = timing->run->whole.cycles};
    StreamSum *sums = alloc_zeroed(timing->loops.count, sizeof *sums);
    for (uint32_t i = 0; i < transfers->commands.count; i++) {
        const CommandProfile *command = &transfers->commands.items[i];
        sum_command(&whole, command);
        for (uint32_t l = timing->loop_of[command->instruction]; l != NO_INDEX;
             l = timing->loops.items[l].parent)
            sum_command(&sums[l], command);
    }
    for (uint32_t l = 0; l < timing->loops.count; l++)
        sums[l].cycles = timing->run->loops[l].cost.cycles + timing->run->loops[l].cost.callee_cycles;
    bool has_told = false;
    for (uint32_t l = 0; l < timing->loops.count; l++) {
        const LoopTiming *loop = &timing->loops.items[l];
        if (!is_bound(&sums[l]) || (loop->parent != NO_INDEX && is_bound(&sums[loop->parent])))
            continue;
        tell_bound(timing, &sums[l], SAY(timing, "the loop %s", loop->name));
        lower_stakes(timing, code_advice, &sums[l], l);
        has_told = true;
    }
    /* The commands may lie in functions that the loop calls. */
    if (!has_told && is_bound(&whole)) {
        tell_bound(timing, &whole, "the run");
        lower_stakes(timing, code_advice, &whole, NO_INDEX);
    }
    free(sums);
}

void advise_on_transfers(Timing *timing)
{
    const Transfers *transfers = timing->transfers;
    if (!transfers || !transfers->commands.count)
        return;
    advise_on_bound_loops(timing, timing->advice.count);
    for (uint32_t i = 0; i < transfers->commands.count; i++) {
        const CommandProfile *command = &transfers->commands.items[i];
        if (!command->pieces || (command->opcode->action != MFC_GET && command->opcode->action != MFC_PUT))
            continue;
        advise_overlap(timing, command);
        advise_size(timing, command);
        advise_alignment(timing, command);
    }
}
