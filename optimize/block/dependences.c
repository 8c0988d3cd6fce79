/* Builds the dependences: through registers, through memory and effects, and on the branch. */
#include "optimize/block/dependences.h"

#include <stdlib.h>

typedef struct {
    DependenceGraph *graph;
    const SchedulingTask *task;
    VECTOR(Dependence) edges;
    uint32_t first_writer[REGISTER_COUNT + 1], last_writer[REGISTER_COUNT + 1];
    uint32_t *next_writer; /* by op: the next that writes the same register in this iteration */
} GraphBuilder;

/* With a latency of 0 it only keeps the order, which an even and an odd op can do in one cycle. */
static void depend(GraphBuilder *builder, uint32_t from, uint32_t to, unsigned latency, uint32_t distance,
                   bool grows_with_unrolling)
{
    if ((distance && !builder->task->is_loop) || distance >= MAX_DISTANCE || (from == to && !latency))
        return;
    const OpNode *nodes = builder->graph->nodes;
    bool may_pair = nodes[from].pipe < nodes[to].pipe && nodes[from].issue_cycles == 1;
    unsigned least = may_pair ? 0 : nodes[from].issue_cycles;
    VECTOR_PUSH(builder->edges, (Dependence){(uint16_t)from, (uint16_t)to, (uint8_t)MAXIMUM(latency, least),
                                             (uint8_t)distance, grows_with_unrolling});
}

/* Registers */

static bool can_rebase(const GraphBuilder *builder, const Instruction *access)
{
    uint8_t base = access->reads[instruction_base_operand(access)];
    uint32_t writer = builder->first_writer[base];
    if (!builder->task->may_rebase || access->opcode->operands[1] != OPERAND_S14 || writer == NO_INDEX ||
        writer != builder->last_writer[base] || base == STACK_REGISTER)
        return false;
    const Instruction *update = graph_code(builder->graph, writer);
    return instruction_is(update, OP_AI) && update->reads[0] == base &&
           update->immediate.section == SECTION_CONSTANT && update->immediate.value % 16 == 0 &&
           access->immediate.section == SECTION_CONSTANT && access->immediate.value % 16 == 0 &&
           abs(access->immediate.value) < 4096;
}

static void find_writers(GraphBuilder *builder)
{
    memset(builder->first_writer, 0xff, sizeof builder->first_writer);
    memset(builder->last_writer, 0xff, sizeof builder->last_writer);
    for (uint32_t i = builder->task->count; i-- > 0;) {
        uint8_t r = written_by(graph_code(builder->graph, i));
        if (r == NO_REGISTER)
            continue;
        builder->next_writer[i] = builder->first_writer[r];
        builder->first_writer[r] = i;
        if (builder->last_writer[r] == NO_INDEX)
            builder->last_writer[r] = i;
        registers_add(&builder->graph->written, r);
    }
}

static void describe_nodes(GraphBuilder *builder)
{
    DependenceGraph *graph = builder->graph;
    const SchedulingTask *task = builder->task;
    uint32_t writer[REGISTER_COUNT + 1];
    memset(writer, 0xff, sizeof writer);
    for (uint32_t i = 0; i < task->count; i++) {
        const Instruction *instruction = graph_code(builder->graph, i);
        OpNode *node = &graph->nodes[i];
        for (size_t k = 0; k < COUNT_OF(instruction->reads); k++) {
            uint8_t r = instruction->reads[k];
            node->is_carried[k] =
                task->is_loop && writer[r] == NO_INDEX && builder->last_writer[r] != NO_INDEX;
            node->producer[k] = node->is_carried[k] ? builder->last_writer[r] : writer[r];
        }
        uint8_t r = written_by(instruction);
        node->head = is_tied(instruction) && writer[r] != NO_INDEX ? graph->nodes[writer[r]].head : i;
        if (is_tied(instruction) && writer[r] == NO_INDEX)
            registers_add(&graph->pinned, r);
        graph->mentioned = registers_union(graph->mentioned, registers_named_by(instruction));
        node->is_final = builder->last_writer[r] == i;
        node->rebases = instruction_accesses_memory(instruction) && can_rebase(builder, instruction);
        node->pipe = (uint8_t)opcode_pipe(instruction->opcode);
        node->issue_cycles = (uint8_t)machine_issue_cycles(task->machine, instruction->opcode);
        if (r != NO_REGISTER)
            writer[r] = i;
    }
}

/* Adds the anti-dependence that keeps a value in `r` until `user` has read it, `distance` iterations after it
 * was made. A value that can be renamed needs none within its iteration. */
static void add_anti_dependence(GraphBuilder *builder, uint8_t r, uint32_t producer, uint32_t user,
                                uint32_t distance)
{
    const DependenceGraph *graph = builder->graph;
    uint32_t next = producer == NO_INDEX ? builder->first_writer[r] : builder->next_writer[producer];
    bool is_pinned = registers_have(&graph->pinned, r);
    if (next != NO_INDEX && (is_pinned || is_tied(graph_code(builder->graph, next))))
        depend(builder, user, next, 0, 0, false);
    else if (producer != NO_INDEX && is_pinned)
        depend(builder, user, builder->first_writer[r], 0, 1 - distance, false);
    else if (producer != NO_INDEX && builder->task->is_loop)
        depend(builder, user, graph->nodes[producer].head, 0, 1 - distance, true);
    else if (producer == NO_INDEX && next != NO_INDEX && registers_have(&builder->task->live_out, r))
        depend(builder, user, graph->nodes[builder->last_writer[r]].head, 0, 0, false);
}

static void add_register_edges(GraphBuilder *builder, uint32_t op)
{
    const SchedulingTask *task = builder->task;
    const Instruction *instruction = graph_code(builder->graph, op);
    const OpNode *node = &builder->graph->nodes[op];
    for (unsigned k = 0; k < 3 && instruction->reads[k] != NO_REGISTER; k++) {
        uint32_t producer = node->producer[k];
        bool rebases = node->rebases && k == instruction_base_operand(instruction);
        if (producer != NO_INDEX)
            depend(builder, producer, op,
                   graph_code(builder->graph, producer)->opcode->latency[task->machine.march],
                   rebases || node->is_carried[k], false);
        if (!rebases)
            add_anti_dependence(builder, instruction->reads[k], producer, op, node->is_carried[k]);
    }
    uint8_t r = written_by(instruction);
    if (r == NO_REGISTER)
        return;
    add_anti_dependence(builder, r, op, op, 0);
    if (task->is_loop && node->is_final && registers_have(&task->live_out, r))
        add_anti_dependence(builder, r, op, task->count - 1, 0);
}

/* Effects */

/* What an op does besides writing its result. ORDERED covers channels, halts and special registers. */
enum { LOADS = 1, STORES = 2, ORDERED = 4, STATUS = 8, FLOATING = 16, HINT = 32, STACK = 64 };

static unsigned class_of(const Instruction *instruction)
{
    /* An interrupt may use what lies below the stack pointer, so no access passes a change of it. */
    unsigned stack = written_by(instruction) == STACK_REGISTER ? STACK : 0;
    OpcodeKind kind = instruction->opcode->kind;
    if (instruction_accesses_memory(instruction))
        return stack | (kind == KIND_LOAD ? LOADS : STORES);
    if (kind == KIND_HINT || ends_region(instruction))
        return kind == KIND_HINT ? HINT : 0;
    if (instruction_has(instruction, OPCODE_SPECIAL_REGISTER))
        return stack | ORDERED | STATUS;
    return stack | (kind != KIND_PLAIN                              ? ORDERED
                    : instruction_has(instruction, OPCODE_FLOATING) ? FLOATING
                                                                    : 0);
}

/* The classes that may not swap with this one, whatever their addresses. */
static unsigned classes_kept_from(unsigned class)
{
    return (class & (ORDERED | STACK) ? LOADS | STORES | ORDERED : 0) | (class & STATUS ? FLOATING : 0) |
           (class & HINT);
}

/* Rule C1: channels 0, 1 and 2 count as one. */
static unsigned retry_latency(const Instruction *a, const Instruction *b)
{
    if (a->opcode->kind != KIND_CHANNEL || b->opcode->kind != KIND_CHANNEL)
        return 0;
    return MAXIMUM(instruction_channel(a), 2) == MAXIMUM(instruction_channel(b), 2) ? CHANNEL_WINDOW + 1 : 0;
}

CodeRun code_run_of(Arena *arena, const Op *ops, uint32_t count, bool is_loop)
{
    Instruction *code = ARENA_NEW(arena, Instruction, count);
    uint32_t *origins = ARENA_NEW(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        code[i] = ops[i].code;
        origins[i] = ops[i].origin;
    }
    return (CodeRun){code, origins, count, is_loop};
}

static uint32_t access_distance(const SchedulingTask *task, const MemoryAccess *accesses, uint32_t a,
                                uint32_t b)
{
    uint32_t distance = conflict_distance(&accesses[a], &accesses[b], task->no_alias, b <= a,
                                          task->is_loop ? MAX_DISTANCE : 1);
    return task->tested_distances ? MAXIMUM(distance, task->tested_distances[a * task->count + b]) : distance;
}

static void add_effect_edges(GraphBuilder *builder)
{
    const SchedulingTask *task = builder->task;
    Arena arena = {0};
    MemoryAccess *accesses = ARENA_NEW(&arena, MemoryAccess, task->count);
    describe_accesses(task->aliases, code_run_of(&arena, task->ops, task->count, task->is_loop), accesses);
    unsigned *classes = ARENA_NEW(&arena, unsigned, task->count);
    for (uint32_t i = 0; i < task->count; i++)
        classes[i] = class_of(graph_code(builder->graph, i));
    for (uint32_t a = 0; a < task->count; a++) {
        for (uint32_t b = task->is_loop ? 0 : a + 1; classes[a] && b < task->count; b++) {
            if ((classes_kept_from(classes[a]) & classes[b]) || (classes_kept_from(classes[b]) & classes[a]))
                depend(builder, a, b,
                       retry_latency(graph_code(builder->graph, a), graph_code(builder->graph, b)), b <= a,
                       false);
            else if (((classes[a] & STORES) && (classes[b] & (LOADS | STORES))) ||
                     ((classes[a] & LOADS) && (classes[b] & STORES)))
                depend(builder, a, b, 0, access_distance(task, accesses, a, b), false);
        }
        /* What cannot be undone waits for the exit test of the iteration before. */
        if (classes[a] & (STORES | ORDERED | STACK | (task->keeps_flags ? FLOATING : 0)))
            depend(builder, task->count - 1, a, 0, 1, false);
    }
    arena_free(&arena);
}

/* Each op stays between the barriers on either side of it. */
static void add_barrier_edges(GraphBuilder *builder)
{
    uint32_t latest = NO_INDEX;
    for (uint32_t op = 0; op < builder->task->count; op++) {
        if (latest != NO_INDEX)
            depend(builder, latest, op, 0, 0, false);
        if (!is_barrier(graph_code(builder->graph, op)))
            continue;
        for (uint32_t earlier = latest == NO_INDEX ? 0 : latest + 1; earlier < op; earlier++)
            depend(builder, earlier, op, 0, 0, false);
        latest = op;
    }
}

static void add_branch_edges(GraphBuilder *builder)
{
    const SchedulingTask *task = builder->task;
    uint32_t last = task->count - 1;
    if (task->is_loop || !ends_region(graph_code(builder->graph, last)))
        return;
    for (uint32_t i = 0; i < last; i++)
        depend(builder, i, last, i == task->own_hint ? HINT_STALL_CYCLES + HINT_STALL_WORDS / 2 : 0, 0,
               false);
}

/* Sorts the edges by counting, once by each end. */
static void index_edges(GraphBuilder *builder)
{
    DependenceGraph *graph = builder->graph;
    graph->edge_count = builder->edges.count;
    graph->out = alloc_zeroed(graph->edge_count, sizeof(Dependence));
    graph->in = alloc_zeroed(graph->edge_count, sizeof(Dependence));
    for (uint32_t i = 0; i < graph->edge_count; i++) {
        graph->nodes[builder->edges.items[i].from].first_out++;
        graph->nodes[builder->edges.items[i].to].first_in++;
    }
    for (uint32_t i = 1; i <= builder->task->count; i++) {
        graph->nodes[i].first_out += graph->nodes[i - 1].first_out;
        graph->nodes[i].first_in += graph->nodes[i - 1].first_in;
    }
    for (uint32_t i = 0; i < graph->edge_count; i++) {
        Dependence edge = builder->edges.items[i];
        graph->out[--graph->nodes[edge.from].first_out] = edge;
        graph->in[--graph->nodes[edge.to].first_in] = edge;
    }
}

void graph_build(DependenceGraph *graph, const SchedulingTask *task, Registers pinned)
{
    *graph = (DependenceGraph){.task = task, .nodes = alloc_zeroed(task->count + 1, sizeof(OpNode))};
    graph->pinned = registers_union(pinned, registers_without(ALL_REGISTERS, LENDABLE_REGISTERS));
    GraphBuilder builder = {
        .graph = graph, .task = task, .next_writer = alloc_zeroed(task->count, sizeof(uint32_t))};
    find_writers(&builder);
    describe_nodes(&builder);
    for (uint32_t i = 0; i < task->count; i++)
        add_register_edges(&builder, i);
    add_effect_edges(&builder);
    add_barrier_edges(&builder);
    add_branch_edges(&builder);
    index_edges(&builder);
    free(builder.edges.items);
    free(builder.next_writer);
}

void graph_free(DependenceGraph *graph)
{
    free(graph->nodes);
    free(graph->out);
    free(graph->in);
}
