/* Which accesses may touch the same quadword. An address is a base, which stands for a value that we do not
 * know, plus an offset. */
#include <stdlib.h>

#include "optimize/block/dependences.h"

enum { NO_BASE = 0, QUADWORD = 16 };

typedef enum { BASE_NONE, BASE_REGISTER, BASE_RESULT, BASE_AREA, BASE_SUM, BASE_SHIFT } BaseKind;

typedef struct {
    BaseKind kind;
    uint32_t left, right;
    uint32_t step;
    bool is_steady;
} Base;

typedef VECTOR(Base) Bases;

typedef struct {
    uint32_t base, offset;
} Linear;

static uint32_t new_base(Bases *bases, BaseKind kind, uint32_t left, uint32_t right)
{
    VECTOR_PUSH(*bases, (Base){.kind = kind, .left = left, .right = right});
    return bases->count - 1;
}

static uint32_t shared_base(Bases *bases, BaseKind kind, uint32_t left, uint32_t right)
{
    for (uint32_t i = REGISTER_COUNT; i < bases->count; i++)
        if (bases->items[i].kind == kind && bases->items[i].left == left && bases->items[i].right == right)
            return i;
    return new_base(bases, kind, left, right);
}

static Linear add(Bases *bases, Linear a, Linear b)
{
    uint32_t low = MINIMUM(a.base, b.base), high = MAXIMUM(a.base, b.base);
    return (Linear){low == NO_BASE ? high : shared_base(bases, BASE_SUM, low, high), a.offset + b.offset};
}

/* Where the linker will cut a symbol's address to fit a field, nothing is known of the result. */
static Linear immediate_of(Bases *bases, const Instruction *instruction)
{
    Immediate written = instruction->immediate;
    bool is_d_form = instruction->opcode->operands[1] == OPERAND_S14;
    if (written.section == SECTION_CONSTANT)
        return (Linear){NO_BASE, (uint32_t)written.value & (is_d_form ? ~(QUADWORD - 1U) : ~0U)};
    bool is_whole = !is_d_form && (is_memory(instruction) || is_named(instruction, "ila"));
    if (!is_whole || (instruction->flags & (INSTRUCTION_HIGH_HALF | INSTRUCTION_LOW_HALF)))
        return (Linear){new_base(bases, BASE_RESULT, 0, 0), 0};
    uint32_t symbol = written.section == SECTION_EXTERNAL ? written.symbol : 0;
    return (Linear){shared_base(bases, BASE_AREA, (uint32_t)written.section, symbol),
                    (uint32_t)written.value};
}

static Linear result_of(Bases *bases, const Instruction *instruction, const Linear *registers)
{
    Linear a = registers[instruction->reads[0]], b = registers[instruction->reads[1]];
    bool is_number = instruction->immediate.section == SECTION_CONSTANT;
    uint32_t number = (uint32_t)instruction->immediate.value;
    if (is_named(instruction, "a"))
        return add(bases, a, b);
    if (is_named(instruction, "ai") || is_named(instruction, "il") || is_named(instruction, "ila"))
        return add(bases, a, immediate_of(bases, instruction));
    if (is_named(instruction, "lr") || (is_named(instruction, "ori") && is_number && !number))
        return a;
    if (is_named(instruction, "sf") && a.base == NO_BASE)
        return (Linear){b.base, b.offset - a.offset};
    if (is_named(instruction, "shli") && is_number && number < 32)
        return (Linear){a.base ? shared_base(bases, BASE_SHIFT, a.base, number) : NO_BASE,
                        a.offset << number};
    return (Linear){new_base(bases, BASE_RESULT, 0, 0), 0};
}

/* `registers` are those at the end of an iteration. A base is made only of earlier ones. */
static void find_steps(Bases *bases, const Linear *registers)
{
    for (uint32_t i = 0; i < bases->count; i++) {
        Base *base = &bases->items[i];
        base->is_steady = base->kind == BASE_NONE || base->kind == BASE_AREA;
        if (base->kind == BASE_REGISTER) {
            base->is_steady = registers[base->left].base == i;
            base->step = registers[base->left].offset;
        } else if (base->kind == BASE_SUM) {
            base->is_steady = bases->items[base->left].is_steady && bases->items[base->right].is_steady;
            base->step = bases->items[base->left].step + bases->items[base->right].step;
        } else if (base->kind == BASE_SHIFT) {
            base->is_steady = bases->items[base->left].is_steady;
            base->step = bases->items[base->left].step << base->right;
        }
    }
}

static Address address_of(const Task *task, Bases *bases, const Instruction *access, const Linear *registers,
                          const Lineage *lineage)
{
    Linear sum = immediate_of(bases, access);
    Lineage whole = lineage_of_immediate(task->roots, access);
    for (unsigned k = base_operand(access); k < COUNT_OF(access->reads); k++) {
        sum = add(bases, sum, registers[access->reads[k]]);
        whole.pointers |= lineage[access->reads[k]].pointers;
        whole.ingredients |= lineage[access->reads[k]].ingredients;
    }
    return (Address){.base = sum.base,
                     .offset = sum.offset,
                     .lineage = whole,
                     .is_store = access->opcode->kind == KIND_STORE};
}

void find_addresses(const Task *task, Address *addresses)
{
    Bases bases = {0};
    Linear registers[REGISTER_COUNT + 1] = {0};
    Lineage lineage[REGISTER_COUNT + 1] = {0};
    new_base(&bases, BASE_NONE, 0, 0);
    for (uint32_t r = 0; r < REGISTER_COUNT; r++) {
        lineage[r] = task->lineage ? task->lineage[r] : lineage_unknown();
        Linear incoming = {new_base(&bases, BASE_REGISTER, r, 0), 0};
        registers[r] = lineage[r].is_number ? (Linear){NO_BASE, (uint32_t)lineage[r].number} : incoming;
    }
    for (uint32_t i = 0; i < task->count; i++) {
        const Instruction *instruction = &task->ops[i].code;
        if (is_memory(instruction))
            addresses[i] = address_of(task, &bases, instruction, registers, lineage);
        if (instruction->writes != NO_REGISTER)
            registers[instruction->writes] = result_of(&bases, instruction, registers);
        lineage_step(task->roots, instruction, lineage);
    }
    find_steps(&bases, registers);
    for (uint32_t i = 0; i < task->count; i++) {
        addresses[i].step = bases.items[addresses[i].base].step;
        addresses[i].is_steady = bases.items[addresses[i].base].is_steady;
    }
    free(bases.items);
}

uint32_t overlap_distance(const Task *task, const Address *earlier, const Address *later, uint32_t least)
{
    if (earlier->base != later->base) {
        bool merges =
            (earlier->is_store && store_meets_merge(task->roots, earlier->lineage, later->lineage)) ||
            (later->is_store && store_meets_merge(task->roots, later->lineage, earlier->lineage));
        return task->no_alias && !merges && lineages_differ(earlier->lineage, later->lineage) ? MAX_DISTANCE
                                                                                              : least;
    }
    for (uint32_t distance = least; distance < MAX_DISTANCE; distance++) {
        /* Addresses wrap round at the end of the local store. */
        uint32_t gap = later->offset + distance * later->step - earlier->offset;
        if ((distance && !later->is_steady) || (gap + QUADWORD - 1) % LOCAL_STORE_SIZE < 2 * QUADWORD - 1)
            return distance;
        if (!task->is_loop)
            break;
    }
    return MAX_DISTANCE;
}
