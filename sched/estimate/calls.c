/* What one invocation makes of its function's calls: how often each runs, its callee and its arguments. */
#include "sched/estimate/estimate.h"

#include "sched/estimate/call_graph.h"
#include "static_data.h"

Arguments arguments_of_call(Estimator *estimator, uint32_t index, bool may_guess)
{
    const FunctionContext *context = estimator->context;
    const Call *call = &context->timing->estimate.calls.items[index];
    uint8_t wanted = context->whole->calls->nodes[call->callee].wanted_arguments;
    if (!wanted || context->whole->is_joined[context->index] ||
        !opcode_is_branch(context->instructions[call->instruction].opcode))
        return (Arguments){0};
    Evaluation evaluation = estimator_evaluation(estimator, may_guess);
    uint32_t loop = context->flow.blocks[flow_block_of(&context->flow, call->instruction)].loop;
    pin_middle(estimator, loop);
    Arguments arguments = evaluate_arguments(&evaluation, call->instruction, wanted);
    unpin(estimator, loop);
    return arguments;
}

/* An indirect call is no guess where the arguments name its target. */
static CallSite site_of_call(Estimator *estimator, uint32_t index)
{
    const FunctionContext *context = estimator->context;
    const Call *call = &context->timing->estimate.calls.items[index];
    CallSite site = context->whole->calls->sites.items[index];
    if (!site.is_guess || (!estimator->arguments && !estimator->has_addresses) ||
        known_jumps_have(&context->whole->jumps, call->instruction))
        return site;
    Evaluation evaluation = estimator_evaluation(estimator, false);
    const Instruction *jump = &context->instructions[call->instruction];
    Affine pointer =
        tracker_operand(evaluation.tracker, call->instruction, jump->opcode->kind == KIND_COND_IND);
    Induction target;
    Immediate address;
    evaluate(&evaluation, NO_INDEX, call->instruction, pointer, &target);
    uint32_t callee = tracker_immediate(evaluation.tracker, target.start, &address)
                          ? function_starting_at(context->timing->program, address)
                          : NO_INDEX;
    if (callee == NO_INDEX || !context->whole->calls->nodes[callee].is_pointed_at)
        return site;
    return (CallSite){site.edge, false, callee == call->callee};
}

static double runs_of_site(const Estimator *estimator, uint32_t index, CallSite site)
{
    const FunctionContext *context = estimator->context;
    uint32_t block = flow_block_of(&context->flow, context->timing->estimate.calls.items[index].instruction);
    return site.share *
           (site.edge == NO_INDEX ? estimator->runs.blocks[block] : estimator->runs.edges[site.edge]);
}

double runs_of_call(Estimator *estimator, uint32_t index)
{
    return runs_of_site(estimator, index, site_of_call(estimator, index));
}

/* For a call that does not run: whether the last branch that does run is a guess. */
static bool is_cut_off_by_guess(const Estimator *estimator, uint32_t b)
{
    while (b != NO_INDEX && estimator->runs.blocks[b] == 0)
        b = estimator->context->flow.blocks[b].dominator;
    return b == NO_INDEX || estimator->is_guessed[b];
}

void pass_calls_on(Estimator *estimator, uint32_t id)
{
    const FunctionContext *context = estimator->context;
    CallGraph *graph = context->whole->calls;
    const Profile *profile = &context->timing->estimate;
    const FunctionProfile *function = &profile->functions[context->index];
    graph->invocations.items[id].first_link = graph->links.count;
    Invocation caller = graph->invocations.items[id];
    for (uint32_t c = function->first_call; c < function->first_call + function->call_count; c++) {
        const Call *call = &profile->calls.items[c];
        CallSite site = site_of_call(estimator, c);
        uint32_t b = flow_block_of(&context->flow, call->instruction);
        CallLink link = {NO_INDEX, site.is_guess, runs_of_site(estimator, c, site)};
        if (call->callee != NO_INDEX && !call->is_recursive && link.count > 0) {
            bool is_guessed = site.is_guess || (site.edge != NO_INDEX && estimator->is_guessed[b]);
            Basis basis =
                is_guessed ? BASIS_ASSUMED : basis_least_sure(caller.basis, estimator->block_basis[b]);
            link.callee =
                invoke(graph, call->callee,
                       (Invocation){arguments_of_call(estimator, c, true),
                                    caller.is_hidden || graph->nodes[call->callee].shown != SHOWN_ITSELF,
                                    basis, .calls = caller.calls * link.count});
        } else if (call->callee != NO_INDEX && !call->is_recursive && graph->is_whole_program) {
            CallNode *callee = &graph->nodes[call->callee];
            callee->has_unlikely_call = callee->has_unlikely_call || is_cut_off_by_guess(estimator, b);
            callee->has_dead_call = true;
        }
        VECTOR_PUSH(graph->links, link);
    }
}
