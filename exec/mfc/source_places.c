/* A place is numbered link by link: a line, then that with its caller's line, and so on. */
#include "source_places.h"

static uint32_t number_of(PairIndex *index, uint32_t first, uint32_t second)
{
    uint32_t number = pair_index_find(index, first, second);
    return number != NO_INDEX ? number : pair_index_add(index, first, second);
}

static uint32_t extend(SourcePlaces *places, uint32_t chain, SourcePlace source)
{
    return number_of(&places->chains, chain, number_of(&places->lines, source.file, source.line));
}

uint32_t source_place_number(SourcePlaces *places, const Program *program, uint32_t instruction)
{
    if (instruction >= program->instructions.count || !program->instructions.items[instruction].source.line)
        return number_of(&places->chains, NO_INDEX, number_of(&places->lines, NO_INDEX, instruction));
    const Instruction *known = &program->instructions.items[instruction];
    uint32_t chain = extend(places, NO_INDEX, known->source);
    for (const InlinedCall *call = known->inlined_at; call; call = call->outer)
        chain = extend(places, chain, call->source);
    return chain;
}

void source_places_free(SourcePlaces *places)
{
    pair_index_free(&places->lines);
    pair_index_free(&places->chains);
}
