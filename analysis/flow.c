/* Cuts a function into basic blocks and joins them with edges. */
#include "flow_private.h"

#include <stdlib.h>

typedef VECTOR(Edge) EdgeVector;

/* A call comes back, and so does the brsl that only reads its own address. */
static bool ends_block(const Opcode *opcode)
{
    return opcode_is_branch(opcode) && !opcode_links(opcode);
}

uint32_t flow_direct_target(const Flow *flow, const Instruction *branch)
{
    if (branch->immediate.section != flow->function->section)
        return NO_INDEX;
    return program_instruction_at(flow->program, flow->function, (uint32_t)branch->immediate.value);
}

static int compare_jumps(const void *left, const void *right)
{
    const KnownJump *a = left, *b = right;
    return a->instruction != b->instruction ? ORDER(a->instruction, b->instruction)
                                            : ORDER(a->target, b->target);
}

void known_jumps_sort(KnownJumps *jumps)
{
    sort_items(jumps->items, jumps->count, sizeof(KnownJump), compare_jumps);
    uint32_t kept = 0;
    for (uint32_t j = 0; j < jumps->count; j++)
        if (!kept || compare_jumps(&jumps->items[kept - 1], &jumps->items[j]))
            jumps->items[kept++] = jumps->items[j];
    jumps->count = kept;
}

uint32_t known_jumps_from(const KnownJumps *jumps, uint32_t instruction)
{
    uint32_t low = 0, high = jumps ? jumps->count : 0;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (jumps->items[middle].instruction < instruction)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool known_jumps_have(const KnownJumps *jumps, uint32_t instruction)
{
    uint32_t at = known_jumps_from(jumps, instruction);
    return jumps && at < jumps->count && jumps->items[at].instruction == instruction;
}

static bool runs_on(const Flow *flow, uint32_t index)
{
    const Instruction *instruction = &flow->instructions[index];
    return index + 1 < flow->function->first + flow->function->count &&
           instruction[1].address == instruction->address + 4;
}

/* Leaves a 1 in block_of at each instruction that starts a block. */
static void mark_leaders(Flow *flow, const JumpTables *tables, FlowCuts cuts)
{
    const Function *function = flow->function;
    const Instruction *code = &flow->instructions[function->first];
    uint32_t *leader = flow->block_of;
    bool follows_end = true;
    for (uint32_t i = 0, count = function->count; i < count; i++) {
        const Instruction *instruction = &code[i];
        if (follows_end || instruction->address != instruction[-1].address + 4 ||
            (cuts.is_entered && cuts.is_entered[function->first + i]))
            leader[i] = 1;
        bool is_jump = ends_block(instruction->opcode);
        follows_end = is_jump || (cuts.after_calls && instruction_calls_out(instruction));
        if (!is_jump || opcode_is_indirect(instruction->opcode))
            continue;
        uint32_t target = flow_direct_target(flow, instruction);
        if (target != NO_INDEX)
            leader[target - function->first] = 1;
    }
    for (uint32_t i = 0; i < tables->entries.count; i++)
        leader[tables->entries.items[i].target - function->first] = 1;
    for (uint32_t j = known_jumps_from(cuts.jumps, function->first);
         cuts.jumps && j < cuts.jumps->count &&
         cuts.jumps->items[j].instruction - function->first < function->count;
         j++)
        if (cuts.jumps->items[j].target - function->first < function->count)
            leader[cuts.jumps->items[j].target - function->first] = 1;
    for (uint32_t i = 0, start = 0; cuts.longest && i < function->count; i++) {
        if (leader[i] || i - start == cuts.longest) {
            leader[i] = 1;
            start = i;
        }
    }
}

static void cut_blocks(Flow *flow)
{
    uint32_t *block_of = flow->block_of, length = flow->function->count, count = 0;
    for (uint32_t i = 0; i < length; i++) {
        count += block_of[i];
        block_of[i] = count - 1;
    }
    flow->blocks = ARENA_NEW(&flow->arena, Block, count);
    flow->block_count = count;
    for (uint32_t b = 0, end = 0; b < count; b++) {
        uint32_t start = end;
        while (end < length && block_of[end] == b)
            end++;
        flow->blocks[b] = (Block){flow->function->first + start, end - start, .loop = NO_INDEX};
    }
}

static void note_unknown(Flow *flow, uint32_t branch)
{
    flow->blocks[flow_block_of(flow, branch)].has_unknown_target = true;
    if (flow->unknown_branch == NO_INDEX)
        flow->unknown_branch = branch;
}

static Edge direct_edge(Flow *flow, uint32_t index)
{
    const Instruction *branch = &flow->instructions[index];
    uint32_t target = flow_direct_target(flow, branch);
    if (target != NO_INDEX)
        return (Edge){.to = flow_block_of(flow, target), .taken = true};
    if (function_at_address(flow->program, branch->immediate) ==
        (uint32_t)(flow->function - flow->program->functions.items))
        note_unknown(flow, index);
    return (Edge){.to = NO_INDEX, .taken = true};
}

/* `last_source` keeps a table with many equal entries from making as many edges. */
static void add_table_edges(Flow *flow, const JumpTables *tables, const TableJump *jump,
                            uint32_t *last_source, EdgeVector *edges)
{
    for (uint32_t i = jump->first_entry; i < jump->end_entry; i++) {
        uint32_t to = flow_block_of(flow, tables->entries.items[i].target);
        if (last_source[to] != jump->instruction + 1)
            VECTOR_PUSH(*edges, (Edge){.to = to, .taken = true});
        last_source[to] = jump->instruction + 1;
    }
    if (jump->first_entry == jump->end_entry) {
        note_unknown(flow, jump->instruction);
        VECTOR_PUSH(*edges, (Edge){.to = NO_INDEX, .taken = true});
    }
}

static void add_known_edges(const Flow *flow, const KnownJumps *jumps, uint32_t jump, EdgeVector *edges)
{
    bool leaves = false;
    for (uint32_t j = known_jumps_from(jumps, jump); j < jumps->count && jumps->items[j].instruction == jump;
         j++) {
        uint32_t target = jumps->items[j].target;
        if (target - flow->function->first < flow->function->count)
            VECTOR_PUSH(*edges, (Edge){.to = flow_block_of(flow, target), .taken = true});
        else if (target == NO_INDEX || !leaves)
            VECTOR_PUSH(*edges, (Edge){.to = NO_INDEX, .taken = true, .is_return = target == NO_INDEX});
        leaves |= target - flow->function->first >= flow->function->count;
    }
}

static void add_edges(Flow *flow, const JumpTables *tables, FlowCuts cuts)
{
    EdgeVector edges = {0};
    uint32_t *last_source = ARENA_NEW(&flow->arena, uint32_t, flow->block_count);
    uint32_t next_jump = 0;
    for (uint32_t b = 0; b < flow->block_count; b++) {
        Block *block = &flow->blocks[b];
        uint32_t last = block_last(block);
        const Opcode *opcode = flow->instructions[last].opcode;
        edges.count = 0;
        uint32_t off_end = cuts.repeats && b + 1 == flow->block_count ? 0 : NO_INDEX;
        if (!opcode_ends_flow(opcode))
            VECTOR_PUSH(edges, (Edge){.to = runs_on(flow, last) ? b + 1 : off_end});
        bool is_computed =
            next_jump < tables->jumps.count && tables->jumps.items[next_jump].instruction == last;
        next_jump += is_computed;
        if (ends_block(opcode) && known_jumps_have(cuts.jumps, last))
            add_known_edges(flow, cuts.jumps, last, &edges);
        else if (is_computed)
            add_table_edges(flow, tables, &tables->jumps.items[next_jump - 1], last_source, &edges);
        else if (ends_block(opcode))
            VECTOR_PUSH(edges, opcode_is_indirect(opcode) ? (Edge){.to = NO_INDEX, .taken = true}
                                                          : direct_edge(flow, last));
        block->edges = arena_copy(&flow->arena, edges.items, edges.count, sizeof(Edge));
        block->edge_count = edges.count;
    }
    free(edges.items);
}

static void add_predecessors(Flow *flow, const bool *is_entered)
{
    Block *blocks = flow->blocks;
    for (uint32_t b = 0; b < flow->block_count; b++)
        for (uint32_t e = 0; e < blocks[b].edge_count; e++)
            if (blocks[b].edges[e].to != NO_INDEX)
                blocks[blocks[b].edges[e].to].predecessor_count++;
    for (uint32_t b = 0; b < flow->block_count; b++) {
        blocks[b].first_edge = flow->edge_count;
        flow->edge_count += blocks[b].edge_count;
        blocks[b].predecessors = ARENA_NEW(&flow->arena, uint32_t, blocks[b].predecessor_count);
        blocks[b].is_entry =
            b == 0 || !blocks[b].predecessor_count || (is_entered && is_entered[blocks[b].first]);
        blocks[b].predecessor_count = 0;
    }
    for (uint32_t b = 0; b < flow->block_count; b++) {
        for (uint32_t e = 0; e < blocks[b].edge_count; e++) {
            if (blocks[b].edges[e].to == NO_INDEX)
                continue;
            Block *to = &blocks[blocks[b].edges[e].to];
            to->predecessors[to->predecessor_count++] = b;
        }
    }
}

void flow_build_with(Flow *flow, const Program *program, const Function *function, FlowCuts cuts)
{
    *flow = (Flow){.program = program,
                   .function = function,
                   .instructions = program->instructions.items,
                   .unknown_branch = NO_INDEX};
    flow->block_of = ARENA_NEW(&flow->arena, uint32_t, function->count);
    JumpTables tables;
    jump_tables_find(&tables, program, function);
    mark_leaders(flow, &tables, cuts);
    cut_blocks(flow);
    add_edges(flow, &tables, cuts);
    jump_tables_free(&tables);
    add_predecessors(flow, cuts.is_entered);
    flow_find_loops(flow);
    flow_find_dominators(flow);
}

void flow_build(Flow *flow, const Program *program, const Function *function)
{
    flow_build_with(flow, program, function, (FlowCuts){0});
}

void flow_build_straight(Flow *flow, const Instruction *code, uint32_t count, uint32_t loop_start)
{
    *flow = (Flow){.instructions = code, .unknown_branch = NO_INDEX};
    Function whole = {.section = SECTION_CONSTANT, .count = count};
    flow->function = arena_copy(&flow->arena, &whole, 1, sizeof whole);
    flow->block_of = ARENA_NEW(&flow->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        flow->block_of[i] = i == 0 || i == loop_start;
    cut_blocks(flow);
    for (uint32_t b = 0; b < flow->block_count; b++) {
        Edge to_loop = {.to = loop_start == NO_INDEX ? NO_INDEX : flow->block_count - 1};
        flow->blocks[b].edges = arena_copy(&flow->arena, &to_loop, 1, sizeof to_loop);
        flow->blocks[b].edge_count = 1;
    }
    add_predecessors(flow, NULL);
    flow_find_loops(flow);
    flow_find_dominators(flow);
}

void flow_free(Flow *flow)
{
    arena_free(&flow->arena);
}
