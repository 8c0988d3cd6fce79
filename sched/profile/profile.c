/* A profile's memory, and the words for its enumerations. */
#include "profile.h"

#include <stdlib.h>

void profile_init(Profile *profile, const Program *program, bool is_run)
{
    *profile = (Profile){.is_run = is_run};
    profile->instructions = ARENA_NEW(&profile->arena, InstructionProfile, program->instructions.count);
    profile->functions = ARENA_NEW(&profile->arena, FunctionProfile, program->functions.count);
    if (is_run)
        profile->breakdowns = ARENA_NEW(&profile->arena, Breakdown, program->instructions.count);
}

void profile_free(Profile *profile)
{
    free(profile->edges.items);
    free(profile->calls.items);
    free(profile->contexts.items);
    arena_free(&profile->arena);
    *profile = (Profile){0};
}

const char *basis_name(Basis basis)
{
    static const char *const names[] = {"none", "derived", "given", "assumed"};
    return names[basis];
}

static const struct {
    const char *key, *name;
} lower_flags[LOWER_FLAG_COUNT] = {
    {"recursion", "recursion"},
    {"indirect_call", "indirect calls"},
    {"unknown_callee", "unknown callees"},
    {"blocking_channel", "blocking channels"},
    {"not_analysed", "code not analysed"},
    {"capped", "capped counts"},
};

const char *lower_key(unsigned flag)
{
    return lower_flags[__builtin_ctz(flag)].key;
}

const char *lower_name(unsigned flag)
{
    return lower_flags[__builtin_ctz(flag)].name;
}

double profile_cycles_per_call(const Profile *profile, uint32_t function)
{
    double calls = profile->functions[function].calls;
    for (uint32_t i = 0; i < profile->calls.count; i++)
        if (profile->calls.items[i].callee == function && profile->calls.items[i].is_recursive)
            calls -= profile->calls.items[i].total_count;
    return profile->functions[function].total_inclusive / MAXIMUM(calls, 1);
}
