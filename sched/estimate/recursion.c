/* Follows a function that calls itself down to the end, level by level. The calls of one level count as calls
 * with the mean of their arguments, which is right for one that halves its work or counts its depth. */
#include "sched/estimate/estimate.h"

#include <math.h>
#include <string.h>

#include "sched/estimate/call_graph.h"
#include "sched/passes.h"

enum { MAX_LEVELS = 40 }; /* for all the calls of one function from outside */

/* The calls that a level makes of its own function; their number is 0 if it is the last. */
static Invocation next_level(Estimator *estimator, const Invocation *level)
{
    const FunctionContext *context = estimator->context;
    const Profile *profile = &context->timing->estimate;
    const FunctionProfile *function = &profile->functions[context->index];
    estimate_frequencies(estimator, &level->arguments);
    Invocation next = {.is_hidden = level->is_hidden, .basis = BASIS_ASSUMED};
    for (uint32_t c = function->first_call; c < function->first_call + function->call_count; c++) {
        double calls = level->calls * runs_of_call(estimator, c);
        if (profile->calls.items[c].callee != context->index || calls == 0)
            continue;
        Arguments arguments = arguments_of_call(estimator, c, false);
        if (next.calls == 0)
            next.arguments = arguments;
        next.calls += calls;
        arguments_blend(&next.arguments, &arguments, calls / next.calls);
    }
    next.calls = fmin(next.calls, MAX_COUNT);
    /* They must decide the test that ends the recursion. The level's basis shows the doubt. */
    arguments_regard_as(&next.arguments, ARGUMENT_EXACT);
    return next;
}

bool unfold_recursion(Estimator *estimator)
{
    const FunctionContext *context = estimator->context;
    CallGraph *graph = context->whole->calls;
    Invocation levels[MAX_LEVELS];
    uint32_t count = 0;
    FOR_EACH_INVOCATION (id, graph, context->index) {
        for (const Invocation *level = &graph->invocations.items[id];; level = &levels[count++]) {
            if (count == MAX_LEVELS || arguments_are_unknown(&level->arguments))
                return false;
            levels[count] = next_level(estimator, level);
            levels[count].outer = id;
            if (levels[count].calls == 0)
                break;
            if (memcmp(&levels[count].arguments, &level->arguments, sizeof(Arguments)) == 0)
                return false;
        }
    }
    for (uint32_t l = 0; l < count; l++) {
        levels[l].is_inner = true;
        add_invocation(graph, context->index, levels[l]);
    }
    return true;
}
