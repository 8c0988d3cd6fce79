/* Gathers each function's calls by their arguments. */
#include "sched/estimate/call_graph.h"

#include <math.h>
#include <string.h>

#include "sched/passes.h"

enum { MAX_INVOCATIONS = 12 }; /* of a function; further calls are blended */

uint32_t add_invocation(CallGraph *graph, uint32_t function, Invocation invocation)
{
    invocation.next = graph->nodes[function].first_invocation;
    VECTOR_PUSH(graph->invocations, invocation);
    return graph->nodes[function].first_invocation = graph->invocations.count - 1;
}

uint32_t invoke(CallGraph *graph, uint32_t function, Invocation calls)
{
    uint32_t found = NO_INDEX, others = 0;
    FOR_EACH_INVOCATION (id, graph, function) {
        const Invocation *known = &graph->invocations.items[id];
        if (known->is_hidden == calls.is_hidden &&
            (known->is_blend || memcmp(&known->arguments, &calls.arguments, sizeof(Arguments)) == 0))
            found = id;
        others++;
    }
    calls.is_blend = others >= MAX_INVOCATIONS;
    if (found == NO_INDEX)
        return add_invocation(graph, function, calls);
    Invocation *invocation = &graph->invocations.items[found];
    arguments_blend(&invocation->arguments, &calls.arguments,
                    calls.calls / (invocation->calls + calls.calls));
    invocation->calls = fmin(invocation->calls + calls.calls, MAX_COUNT);
    invocation->basis = basis_least_sure(invocation->basis, calls.basis);
    return found;
}

double counted_calls(const CallGraph *graph, uint32_t function, bool *are_hidden)
{
    double calls[2] = {0};
    FOR_EACH_INVOCATION (id, graph, function)
        calls[graph->invocations.items[id].is_hidden] += graph->invocations.items[id].calls;
    *are_hidden = calls[false] == 0;
    return calls[*are_hidden];
}
