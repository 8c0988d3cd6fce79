/* Maps the original's addresses to the rewritten program's: code through the cuts, data through labels. */
#include <stdlib.h>
#include <string.h>

#include "optimize/check/proof.h"

typedef struct {
    const Symbol *symbol;
} Named;

static int compare_names(const Symbol *a, const Symbol *b)
{
    return a->section != b->section ? ORDER(a->section, b->section) : strcmp(a->name, b->name);
}

static int compare_named(const void *left, const void *right)
{
    const Symbol *a = ((const Named *)left)->symbol, *b = ((const Named *)right)->symbol;
    int order = compare_names(a, b);
    return order ? order : ORDER(a->address, b->address);
}

static Named *labels_by_name(const Program *program)
{
    Named *labels = alloc_zeroed(program->labels.count, sizeof *labels);
    for (uint32_t i = 0; i < program->labels.count; i++)
        labels[i].symbol = &program->symbols.items[program->labels.items[i]];
    sort_items(labels, program->labels.count, sizeof *labels, compare_named);
    return labels;
}

/* Numeric labels share their names, and are matched in order. */
static void match_labels(Places *places)
{
    const Program *before = places->before, *after = places->after;
    Named *old = labels_by_name(before), *new = labels_by_name(after);
    for (uint32_t i = 0, j = 0; i < before->labels.count && j < after->labels.count;) {
        int order = compare_names(old[i].symbol, new[j].symbol);
        if (!order)
            places->symbol[old[i].symbol - before->symbols.items] =
                (uint32_t)(new[j].symbol - after->symbols.items);
        i += order <= 0;
        j += order >= 0;
    }
    free(old);
    free(new);
}

/* Alignment may pad an unchanged function differently. */
static void match_unchanged(Places *places, const Function *old, const Function *new)
{
    const Instruction *before = places->before->instructions.items,
                      *after = places->after->instructions.items;
    uint32_t j = new->first, end = new->first + new->count;
    for (uint32_t i = old->first; i < old->first + old->count; i++) {
        while (j < end && (after[j].flags & INSTRUCTION_PADDING))
            j++;
        if (j == end)
            return;
        places->instruction[i] = j;
        j += !(before[i].flags & INSTRUCTION_PADDING);
    }
}

void places_build(Places *places, const Program *before, const Program *after, const Claim *claims)
{
    *places = (Places){before, after, claims, alloc_zeroed(before->instructions.count, sizeof(uint32_t)),
                       alloc_zeroed(before->symbols.count, sizeof(uint32_t))};
    memset(places->instruction, 0xff, before->instructions.count * sizeof(uint32_t));
    memset(places->symbol, 0xff, before->symbols.count * sizeof(uint32_t));
    match_labels(places);
    for (uint32_t f = 0; f < before->functions.count; f++) {
        if (!claims[f].count)
            match_unchanged(places, &before->functions.items[f], &after->functions.items[f]);
        for (uint32_t i = 0; i < claims[f].count; i++)
            places->instruction[claims[f].items[i].before] = claims[f].items[i].after;
    }
}

void places_free(Places *places)
{
    free(places->instruction);
    free(places->symbol);
}

static uint32_t instruction_named(const Program *program, Immediate address)
{
    uint32_t function = program_function_at(program, address.section, (uint32_t)address.value);
    if (function == NO_INDEX)
        return NO_INDEX;
    return program_instruction_at(program, &program->functions.items[function],
                                  (uint32_t)address.value & ~3U);
}

Immediate place_of_new(const Places *places, Immediate new)
{
    const Program *after = places->after;
    uint32_t index = instruction_named(after, new);
    if (index == NO_INDEX)
        return new;
    uint32_t function = program_function_of(after, index);
    uint32_t end = after->functions.items[function].first + after->functions.items[function].count;
    for (const Instruction *at = &after->instructions.items[index]; ++index < end; at++, new.value += 4) {
        bool is_idle = places->claims[function].count ? opcode_is_nop(at->opcode)
                                                      : (at->flags & INSTRUCTION_PADDING) != 0;
        if (!is_idle || at[1].address != at->address + 4)
            break;
    }
    return new;
}

/* The label that data in a code section keeps its distance from. */
static uint32_t anchor_of(const Program *program, Immediate data)
{
    uint32_t position = program_first_label(program, data.section, (uint32_t)data.value + 1);
    if (!position)
        return NO_INDEX;
    uint32_t nearest = program->labels.items[position - 1];
    const Symbol *symbols = program->symbols.items;
    if (symbols[nearest].section != data.section)
        return NO_INDEX;
    bool is_as_near = data.symbol != NO_INDEX && symbols[data.symbol].section == data.section &&
                      symbols[data.symbol].address == symbols[nearest].address;
    return is_as_near ? data.symbol : nearest;
}

/* Whether bytes that are no instruction follow a label. */
static bool is_data(const Program *program, uint32_t label)
{
    const Symbol *symbol = &program->symbols.items[label];
    return symbol->address < program->sections.items[symbol->section].size &&
           instruction_named(program, (Immediate){(int32_t)symbol->address, symbol->section, label}) ==
               NO_INDEX;
}

Immediate place_of_old(const Places *places, Immediate old)
{
    const Program *before = places->before, *after = places->after;
    if (old.section < 0 || !before->sections.items[old.section].is_code)
        return old;
    Immediate nowhere = {0, NO_PLACE, NO_INDEX};
    uint32_t index = instruction_named(before, old);
    if (index != NO_INDEX) {
        if (places->instruction[index] == NO_INDEX)
            return nowhere;
        old.value = (int32_t)after->instructions.items[places->instruction[index]].address + (old.value & 3);
        return place_of_new(places, old);
    }
    uint32_t anchor = anchor_of(before, old);
    if (anchor == NO_INDEX)
        return old;
    if (places->symbol[anchor] == NO_INDEX)
        return nowhere;
    uint32_t shift =
        after->symbols.items[places->symbol[anchor]].address - before->symbols.items[anchor].address;
    old.value += (int32_t)shift;
    /* Loads and stores drop an address's low bits, so data must keep its place in the quadword. */
    return shift % 16 && is_data(before, anchor) ? nowhere : place_of_new(places, old);
}

bool same_place(const Places *places, Immediate old, Immediate new)
{
    Immediate a = place_of_old(places, old), b = place_of_new(places, new);
    if (a.section != b.section || a.value != b.value)
        return false;
    return a.section != SECTION_EXTERNAL || !strcmp(places->before->symbols.items[old.symbol].name,
                                                    places->after->symbols.items[new.symbol].name);
}
