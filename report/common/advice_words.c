/* Puts a finding's figures into words. */
#include "advice_words.h"

#include <math.h>

#include "table.h"
#include "text.h"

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
