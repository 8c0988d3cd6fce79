/* Looks at the code near a load, as it lies in the local store. */
#include "load_purpose.h"

#include <string.h>

enum { MOST_FORKS = 32, MOST_STEPS = 4096, WATCHING_BYTES = 128 };

/* False if the file has no instruction there. */
static bool find_instruction(const Spu *spu, uint32_t address, Instruction *instruction)
{
    const CodeMap *code = &spu->profiler->code;
    uint32_t index = code->instruction_at[address / 4];
    if (index >= code->program->instructions.count)
        return false;
    *instruction = (Instruction){.address = address};
    instruction_set_word(instruction, code->program->instructions.items[index].opcode,
                         spu_read_word(spu, address), 0);
    return true;
}

static uint32_t target_of(const Instruction *branch)
{
    return (uint32_t)branch->immediate.value & CODE_MASK;
}

static bool reads(const Instruction *instruction, unsigned number)
{
    return number != NO_REGISTER && memchr(instruction->reads, (int)number, sizeof instruction->reads);
}

typedef struct {
    uint32_t addresses[MOST_FORKS], count;
} PathStarts;

static void add_start(PathStarts *starts, uint32_t address)
{
    for (uint32_t i = 0; i < starts->count; i++)
        if (starts->addresses[i] == address)
            return;
    if (starts->count < MOST_FORKS)
        starts->addresses[starts->count++] = address;
}

bool load_may_be_used(const Spu *spu, const Instruction *load)
{
    PathStarts starts = {{(load->address + 4) & CODE_MASK}, 1};
    Instruction next;
    for (uint32_t i = 0, steps = 0; i < starts.count; i++) {
        for (uint32_t at = starts.addresses[i]; steps++ < MOST_STEPS && find_instruction(spu, at, &next);
             at = (at + 4) & CODE_MASK) {
            OpcodeKind kind = next.opcode->kind;
            bool leaves = opcode_links(next.opcode) || opcode_is_indirect(next.opcode);
            if (reads(&next, load->writes) || (leaves && load->writes == FIRST_ARGUMENT_REGISTER))
                return true;
            if (kind == KIND_JUMP || kind == KIND_COND)
                add_start(&starts, target_of(&next));
            if (next.writes == load->writes || kind == KIND_JUMP || kind == KIND_JUMP_IND)
                break;
        }
    }
    return false;
}

bool load_watches_flag(const Spu *spu, const Instruction *load, const Instruction *branch)
{
    uint32_t top = target_of(branch);
    if (branch->opcode->kind != KIND_COND || load->address < top || load->address > branch->address ||
        branch->address - top > WATCHING_BYTES)
        return false;
    Instruction next;
    for (uint32_t at = top; at < branch->address; at += 4)
        if (!find_instruction(spu, at, &next) || next.opcode->kind == KIND_STORE ||
            next.opcode->kind == KIND_CHANNEL || opcode_links(next.opcode) || reads(load, next.writes))
            return false;
    return true;
}
