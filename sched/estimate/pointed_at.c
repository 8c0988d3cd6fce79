/* Finds the functions whose addresses are taken, which an indirect call may reach. */
#include "sched/estimate/call_graph.h"

#include "static_data.h"

enum { MAX_HALVES_APART = 32 }; /* instructions, between those that load an address's two halves */

static void point_at(CallGraph *graph, const Program *program, int32_t section, uint32_t address)
{
    uint32_t f = function_starting_at(program, (Immediate){(int32_t)address, section, NO_INDEX});
    if (f == NO_INDEX || graph->nodes[f].is_pointed_at)
        return;
    graph->nodes[f].is_pointed_at = true;
    VECTOR_PUSH(graph->pointed_at, f);
}

/* For a linked file. Small numbers are seldom addresses. */
static void scan_data(CallGraph *graph, const Program *program, int32_t index)
{
    const Section *section = &program->sections.items[index];
    if (!section->is_allocated || section->is_code || !section->bytes || section_describes_code(section))
        return;
    for (uint32_t offset = 0; offset + 4 <= section->size; offset += 4) {
        uint32_t word =
            initial_word(program, (Immediate){(int32_t)(section->address + offset), index, NO_INDEX});
        if (word > INT8_MAX && word < LOCAL_STORE_SIZE)
            point_at(graph, program, SECTION_CONSTANT, word);
    }
}

/* A linked file no longer says which numbers are addresses. Those of an ila, or an ilhu and an iohl, may be.
 */
static void scan_code(CallGraph *graph, const Program *program, const Function *function)
{
    const Instruction *first = &program->instructions.items[function->first];
    for (const Instruction *at = first; at < first + function->count; at++) {
        uint32_t address = (uint32_t)at->immediate.value;
        if (at->opcode->kind != KIND_PLAIN)
            continue;
        if (!program->is_linked) {
            if (at->immediate.section >= 0)
                point_at(graph, program, at->immediate.section, address);
            continue;
        }
        bool is_whole = instruction_is(at, OP_ILA);
        if (instruction_is(at, OP_IOHL)) {
            const Instruction *high = at;
            while (high > first && at - high < MAX_HALVES_APART && (--high)->writes != at->writes)
                continue;
            is_whole = instruction_is(high, OP_ILHU) && high->writes == at->writes;
            address = (uint32_t)high->immediate.value << 16 | (address & 0xffff);
        }
        if (is_whole && address)
            point_at(graph, program, SECTION_CONSTANT, address);
    }
}

void find_pointed_at(CallGraph *graph, const Program *program)
{
    for (uint32_t s = 0; program->is_linked && s < program->sections.count; s++)
        scan_data(graph, program, (int32_t)s);
    for (uint32_t p = 0; p < program->code_pointers.count; p++)
        point_at(graph, program, program->code_pointers.items[p].target_section,
                 program->code_pointers.items[p].target);
    for (uint32_t f = 0; f < program->functions.count; f++)
        scan_code(graph, program, &program->functions.items[f]);
}
