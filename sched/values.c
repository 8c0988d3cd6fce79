/* Traces a register back through copies, constants and sums. It gives up rather than guess. */
#include "values.h"

#include <stdlib.h>
#include <string.h>

enum { STEP_LIMIT = 2000, EVALUATION_LIMIT = 200 };

#define UNKNOWN ((Value){ORIGIN_UNKNOWN, 0, 0})

typedef enum {
    SCOPE_ITERATION,
    SCOPE_BEFORE_LOOP,
    SCOPE_BEYOND_JOIN, /* only what is the same on every way there counts */
} Scope;

static Value value_before(Tracer *tracer, Scope scope, Position at, uint8_t reg);

static bool callee_may_write(uint8_t reg)
{
    return reg != STACK_REGISTER && reg < FIRST_PRESERVED_REGISTER;
}

static bool may_write(const Tracer *tracer, uint32_t index, uint8_t reg)
{
    const Instruction *instruction = &tracer->subject->instructions[index];
    return instruction->writes == reg ||
           (callee_may_write(reg) &&
            instruction_is_call(instruction, tracer->subject->flow.function->section));
}

static void note_writes(Tracer *tracer, const Block *block, Written how)
{
    for (uint32_t i = block->first; i <= block_last(block); i++) {
        const Instruction *instruction = &tracer->subject->instructions[i];
        tracer->written[instruction->writes] = MAXIMUM(tracer->written[instruction->writes], (uint8_t)how);
        if (!instruction_is_call(instruction, tracer->subject->flow.function->section))
            continue;
        for (uint8_t reg = 0; reg != FIRST_PRESERVED_REGISTER; reg++)
            if (callee_may_write(reg))
                tracer->written[reg] = WRITTEN_SOMETIMES;
    }
}

/* A block is certain if it is in no inner loop and no edge passes it by. */
void tracer_open(Tracer *tracer, Subject *subject, const Region *region)
{
    *tracer = (Tracer){subject, region, .steps_left = STEP_LIMIT, .evaluations_left = EVALUATION_LIMIT};
    const Flow *flow = &subject->flow;
    uint32_t farthest = 0;
    for (uint32_t i = 0; i < region->block_count; i++) {
        const Block *block = &flow->blocks[region->blocks[i]];
        bool is_certain = farthest <= block->rank && block->loop == region->loop;
        if (is_certain)
            VECTOR_PUSH(tracer->certain, region->blocks[i]);
        note_writes(tracer, block, is_certain ? WRITTEN_ALWAYS : WRITTEN_SOMETIMES);
        for (const Edge *edge = block->edges; edge < block->edges + block->edge_count; edge++) {
            if (edge->to == region->start)
                farthest = NO_INDEX;
            else if (flow_loop_holds(flow, region->loop, edge->to))
                farthest = MAXIMUM(farthest, flow->blocks[edge->to].rank);
        }
    }
}

void tracer_close(Tracer *tracer)
{
    free(tracer->certain.items);
}

Value value_of_immediate(const Instruction *instruction)
{
    Immediate immediate = instruction->immediate;
    uint32_t offset = (uint32_t)immediate.value;
    if (immediate.section == SECTION_CONSTANT)
        return (Value){ORIGIN_ZERO, 0, offset};
    if (instruction->flags & (INSTRUCTION_HIGH_HALF | INSTRUCTION_LOW_HALF))
        return UNKNOWN;
    return immediate.section == SECTION_EXTERNAL
               ? (Value){ORIGIN_SYMBOL, immediate.symbol, offset}
               : (Value){ORIGIN_SECTION, (uint32_t)immediate.section, offset};
}

static Value constant(uint32_t number)
{
    return (Value){ORIGIN_ZERO, 0, number};
}

static Value sum(Value a, Value b)
{
    if (a.origin == ORIGIN_ZERO)
        return (Value){b.origin, b.which, a.offset + b.offset};
    return b.origin == ORIGIN_ZERO ? (Value){a.origin, a.which, a.offset + b.offset} : UNKNOWN;
}

static Value difference(Value a, Value b)
{
    if (b.origin == ORIGIN_ZERO)
        return (Value){a.origin, a.which, a.offset - b.offset};
    return a.origin && a.origin == b.origin && a.which == b.which ? constant(a.offset - b.offset) : UNKNOWN;
}

static bool is(const Instruction *instruction, const char *mnemonic)
{
    return !strcmp(instruction->opcode->mnemonic, mnemonic);
}

/* The result of the instruction at a position. */
static Value evaluate(Tracer *tracer, Scope scope, Position at, uint8_t reg)
{
    const Instruction *instruction = &tracer->subject->instructions[at.instruction];
    if (instruction->writes != reg || !tracer->evaluations_left)
        return UNKNOWN;
    tracer->evaluations_left--;

    Value immediate = value_of_immediate(instruction);
    if (is(instruction, "il") || is(instruction, "ila"))
        return immediate;
    if (immediate.origin != ORIGIN_ZERO)
        return UNKNOWN;
    uint32_t number = immediate.offset, half = number & 0xffff;
    if (is(instruction, "ilhu") || is(instruction, "ilh"))
        return constant(half << 16 | (is(instruction, "ilh") ? half : 0));

    bool is_copy = !number && (is(instruction, "ori") || is(instruction, "lr") ||
                               is(instruction, "shlqbyi") || is(instruction, "rotqbyi"));
    if (is_copy || is(instruction, "ai"))
        return sum(value_before(tracer, scope, at, instruction->reads[0]), immediate);
    if (is(instruction, "a") || is(instruction, "sf")) {
        Value a = value_before(tracer, scope, at, instruction->reads[0]);
        Value b = a.origin ? value_before(tracer, scope, at, instruction->reads[1]) : UNKNOWN;
        return is(instruction, "a") ? sum(a, b) : difference(b, a);
    }
    if (!is(instruction, "iohl") && !(is(instruction, "shli") && number < 32))
        return UNKNOWN;
    Value a = value_before(tracer, scope, at, instruction->reads[0]);
    if (a.origin != ORIGIN_ZERO)
        return UNKNOWN;
    return constant(is(instruction, "iohl") ? a.offset | half : a.offset << number);
}

/* Inside the loop */

bool tracer_find_writer(const Tracer *tracer, Position *position, uint8_t reg)
{
    const Block *blocks = tracer->subject->flow.blocks;
    for (Position at = *position; tracer->written[reg] == WRITTEN_ALWAYS;) {
        if (at.instruction > blocks[tracer->certain.items[at.block]].first) {
            if (tracer->subject->instructions[--at.instruction].writes != reg)
                continue;
            *position = at;
            return true;
        }
        if (!at.block)
            break;
        at.instruction = block_last(&blocks[tracer->certain.items[--at.block]]) + 1;
    }
    return false;
}

Value tracer_value_at(Tracer *tracer, Position position, uint8_t reg)
{
    if (tracer->written[reg] == WRITTEN_NEVER)
        return tracer_value_on_entry(tracer, reg);
    if (tracer_find_writer(tracer, &position, reg))
        return evaluate(tracer, SCOPE_ITERATION, position, reg);
    return tracer->written[reg] == WRITTEN_ALWAYS ? (Value){ORIGIN_ITERATION, reg, 0} : UNKNOWN;
}

/* Before the loop, where a position's block is one of the flow's. */

enum { FROM_CALLER = NO_INDEX - 1, FROM_SEVERAL = NO_INDEX - 2 };

static uint32_t writer_in_block(Tracer *tracer, Position at, uint8_t reg)
{
    for (uint32_t i = at.instruction; i-- > tracer->subject->flow.blocks[at.block].first;) {
        if (!tracer->steps_left)
            return FROM_SEVERAL;
        tracer->steps_left--;
        if (may_write(tracer, i, reg))
            return i;
    }
    return NO_INDEX;
}

static Position end_of(const Tracer *tracer, uint32_t block)
{
    return (Position){block, block_last(&tracer->subject->flow.blocks[block]) + 1};
}

static uint32_t merge_writers(uint32_t a, uint32_t b)
{
    return a == NO_INDEX || a == b ? b : FROM_SEVERAL;
}

/* The one instruction whose value reaches the start of a block; or FROM_CALLER, or FROM_SEVERAL. */
static uint32_t reaching_writer(Tracer *tracer, uint32_t start, bool from_outside_loop, uint8_t reg)
{
    Subject *subject = tracer->subject;
    const Flow *flow = &subject->flow;
    uint32_t mark = ++subject->visit_mark, found = NO_INDEX;
    IndexVector open = {0};
    VECTOR_PUSH(open, start);
    for (uint32_t next = 0; next < open.count && found != FROM_SEVERAL; next++) {
        const Block *block = &flow->blocks[open.items[next]];
        if (block->is_entry)
            found = merge_writers(found, block == flow->blocks ? FROM_CALLER : FROM_SEVERAL);
        for (uint32_t p = 0; p < block->predecessor_count && found != FROM_SEVERAL; p++) {
            uint32_t source = block->predecessors[p];
            if (subject->visit[source] == mark || !way_is_open(subject, source, open.items[next]) ||
                (!next && from_outside_loop && flow_loop_holds(flow, tracer->region->loop, source)))
                continue;
            subject->visit[source] = mark;
            uint32_t writer = writer_in_block(tracer, end_of(tracer, source), reg);
            if (writer == NO_INDEX)
                VECTOR_PUSH(open, source);
            else
                found = merge_writers(found, writer);
        }
    }
    free(open.items);
    return found == NO_INDEX ? FROM_SEVERAL : found;
}

static Value value_at_join(Tracer *tracer, Scope scope, uint32_t block, bool from_outside_loop, uint8_t reg)
{
    uint32_t writer = reaching_writer(tracer, block, from_outside_loop, reg);
    Value value = writer == FROM_CALLER ? (Value){ORIGIN_ARGUMENT, reg, 0} : UNKNOWN;
    if (writer < FROM_SEVERAL)
        value = evaluate(tracer, SCOPE_BEYOND_JOIN,
                         (Position){flow_block_of(&tracer->subject->flow, writer), writer}, reg);
    return value.origin || scope == SCOPE_BEYOND_JOIN ? value : (Value){ORIGIN_JOIN, reg, 0};
}

static Value value_before(Tracer *tracer, Scope scope, Position at, uint8_t reg)
{
    if (scope == SCOPE_ITERATION)
        return tracer_value_at(tracer, at, reg);
    for (;;) {
        const Block *block = &tracer->subject->flow.blocks[at.block];
        uint32_t writer = writer_in_block(tracer, at, reg);
        if (writer == FROM_SEVERAL)
            return UNKNOWN;
        if (writer != NO_INDEX)
            return evaluate(tracer, scope, (Position){at.block, writer}, reg);
        if (block->is_entry || block->predecessor_count != 1)
            return value_at_join(tracer, scope, at.block, false, reg);
        at = end_of(tracer, block->predecessors[0]);
    }
}

Value tracer_value_on_entry(Tracer *tracer, uint8_t reg)
{
    const Flow *flow = &tracer->subject->flow;
    uint32_t header = tracer->region->start, ways_in = flow->blocks[header].is_entry ? 2 : 0;
    for (uint32_t p = 0; p < flow->blocks[header].predecessor_count; p++)
        ways_in += !flow_loop_holds(flow, tracer->region->loop, flow->blocks[header].predecessors[p]);
    if (ways_in != 1 || tracer->subject->hints.usual_source[header] == NO_INDEX)
        return value_at_join(tracer, SCOPE_BEFORE_LOOP, header, true, reg);
    return value_before(tracer, SCOPE_BEFORE_LOOP,
                        end_of(tracer, tracer->subject->hints.usual_source[header]), reg);
}
