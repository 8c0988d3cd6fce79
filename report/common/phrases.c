/* Puts causes, advice and transfers into words. */
#include "phrases.h"

#include <math.h>

#include "table.h"

const char *describe_causes(Arena *arena, const double cycles[CAUSE_COUNT], Cause first)
{
    const char *text = "";
    for (Cause cause = first; cause < CAUSE_COUNT; cause++)
        if (cycles[cause] > 0)
            text = arena_printf(arena, "%s%s%s %s", text, *text ? ", " : "", cause_name(cause),
                                figure(cycles[cause]).text);
    return text;
}

Cause worst_stall(const double cycles[CAUSE_COUNT])
{
    Cause worst = (Cause)FIRST_WAIT;
    for (Cause cause = worst; cause < CAUSE_COUNT; cause++)
        if (cycles[cause] > cycles[worst])
            worst = cause;
    return worst;
}

const char *describe_runs(Arena *arena, const Program *program, const Profile *run, uint32_t instruction)
{
    InstructionProfile cost = run->instructions[instruction];
    const Breakdown *breakdown = &run->breakdowns[instruction];
    if (cost.count == 0)
        return "never ran";
    const char *text = arena_printf(arena, "ran %.0f time%s, %.0f cycle%s", cost.count, plural(cost.count),
                                    cost.cycles, plural(cost.cycles));
    const char *stalls = describe_causes(arena, breakdown->causes, (Cause)FIRST_WAIT);
    if (*stalls)
        text = arena_printf(arena, "%s (%s)", text, stalls);
    if (opcode_is_branch(program->instructions.items[instruction].opcode))
        text = arena_printf(arena, "%s; taken %.0f, missed %.0f", text, breakdown->taken, breakdown->missed);
    return text;
}

static const char *cycles_words(Arena *arena, double cycles)
{
    double tenths = (double)(int64_t)(cycles * 10 + 0.5) / 10;
    return tenths == 0 ? arena_printf(arena, "%.1g cycles", cycles)
                       : arena_printf(arena, "%.10g cycle%s", tenths, plural(tenths));
}

/* A total has a fraction only from guessed odds, and in a large one that says nothing. */
static Figure total_figure(double cycles)
{
    return figure(cycles < 10 ? cycles : round(cycles));
}

const char *advice_problem_words(Arena *arena, const Advice *advice)
{
    /* What is at stake in needless work is only its place in the pipes. Its cure's gain says more. */
    bool is_work =
        advice->kind >= ADVICE_SCALAR && advice->kind <= ADVICE_CALL && advice->kind != ADVICE_DIVISION;
    if (advice->estimated_cycles <= 0 || is_work)
        return advice->problem;
    return arena_printf(arena, "%s (%s each time, %s in all%s%s)", advice->problem,
                        cycles_words(arena, advice->cycles), total_figure(advice->estimated_cycles).text,
                        advice->basis ? "; count " : "", advice->basis ? basis_name(advice->basis) : "");
}

const char *advice_cure_words(Arena *arena, const Advice *advice, uint32_t index)
{
    if (index >= advice->cure_count)
        return !index && *advice->cure ? advice->cure : NULL;
    const Cure *cure = &advice->cures[index];
    return arena_printf(arena, "%s%s (saves %s%s %s, %s in all)", index ? "or " : "", cure->text,
                        cure->kind > CURE_OPTIMIZE ? "about " : "", cycles_words(arena, cure->gain),
                        cure->is_per_call ? "a call" : "an iteration",
                        total_figure(cure->estimated_gain).text);
}

const char *transfers_verdict(Arena *arena, const Execution *execution)
{
    static const char *const bounds[] = {[RUN_BOUND_COMPUTING] = "computing",
                                         [RUN_BOUND_LATENCY] = "the transfers' latency",
                                         [RUN_BOUND_BANDWIDTH] = "the transfers' bandwidth"};
    const Transfers *transfers = &execution->transfers;
    const char *subject = execution->cycles == execution->whole_cycles ? "run" : "stretch";
    if (transfers->free_cycles == execution->cycles)
        return arena_printf(arena, "The %s is bound by computing: it loses no cycle to transfers.", subject);
    return arena_printf(arena,
                        "The %s is bound by %s: with free transfers it would take %llu cycles, not %llu.",
                        subject, bounds[transfers->bound], (unsigned long long)transfers->free_cycles,
                        (unsigned long long)execution->cycles);
}

const char *describe_loop_transfers(Arena *arena, const LoopTransfers *transfers)
{
    const char *uncounted =
        arena_printf(arena, "%u command%s not counted (a list, an atomic or no constant size)",
                     transfers->uncounted, plural(transfers->uncounted));
    if (!transfers->count)
        return uncounted;
    return arena_printf(
        arena,
        "%llu bytes in %u command%s take %.0f cycles one by one, %.0f overlapped, if aligned to 128%s%s",
        (unsigned long long)transfers->bytes, transfers->count, plural(transfers->count),
        transfers->one_by_one, transfers->overlapped, transfers->uncounted ? "; " : "",
        transfers->uncounted ? uncounted : "");
}
