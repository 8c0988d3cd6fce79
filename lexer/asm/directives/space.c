/* The directives that align, and that leave or fill room. */
#include "lexer/asm/directives/directives.h"
#include "lexer/asm/layout/layout.h"
#include "lexer/asm/messages.h"
#include "lexer/asm/syntax/operands.h"

#include <inttypes.h>

static bool has_operand(const Assembler *as, uint32_t index)
{
    return index < as->statement.operand_count && as->statement.operands[index].value.kind != EXPR_ABSENT;
}

static void align_to(Assembler *as, int64_t boundary, int width)
{
    const CurrentStatement *statement = &as->statement;
    int64_t fill, most;
    if (!operand_number(as, 1, 0, &fill) || !operand_number(as, 2, 0, &most))
        return;
    /* A last comma with nothing after it asks for zeros. */
    bool has_fill = has_operand(as, 1) || statement->operand_count == 2;
    if (boundary < 0 || (boundary & (boundary - 1)))
        asm_error(as, statement->operands[0].text.start, "the alignment %" PRId64 " is not a power of 2",
                  boundary);
    else if (boundary > MAX_SECTION_SIZE)
        asm_refuse(as, statement->site, "the alignment is larger than the limit of %d MiB for a section",
                   MAX_SECTION_SIZE >> 20);
    else
        emit_alignment(as, (uint32_t)boundary, (Pattern){(uint64_t)fill, has_fill ? (uint8_t)width : 0},
                       (uint32_t)most);
}

static void run_balign(Assembler *as, int width)
{
    int64_t boundary;
    if (operand_number(as, 0, 0, &boundary))
        align_to(as, boundary, width);
}

static void align_to_power(Assembler *as, int64_t usual_power, int width)
{
    int64_t power;
    if (operand_number(as, 0, usual_power, &power))
        align_to(as, (int64_t)1 << (power < 0 || power > 32 ? 32 : power), width);
}

static void run_p2align(Assembler *as, int width)
{
    align_to_power(as, 0, width);
}

static void run_align(Assembler *as, int usual_power)
{
    align_to_power(as, usual_power, 1);
}

static void emit_copies(Assembler *as, Pattern pattern)
{
    Expr count = has_operand(as, 0) ? as->statement.operands[0].value : expr_constant(0);
    if (count.kind != EXPR_CONSTANT)
        emit_tail(as, (Tail){TAIL_SPACE, .amount = count, .fill = pattern});
    else if (count.number < 0)
        asm_warning(as, as->statement.site, "the count is negative; GNU as ignores this");
    else
        emit_pattern(as, pattern, (uint64_t)count.number);
}

static void run_space(Assembler *as, int width)
{
    const Operand *fill = &as->statement.operands[1];
    int64_t count;
    if (!has_operand(as, 1) || (as->layout->flags & SECTION_IS_ZEROS))
        emit_copies(as, (Pattern){0, (uint8_t)width});
    else if (fill->value.kind == EXPR_CONSTANT)
        emit_copies(as, (Pattern){(uint64_t)fill->value.number, (uint8_t)width});
    else if (operand_number(as, 0, 0, &count))
        for (int64_t i = 0; i < count && asm_may_expand(as, span_length(fill->text) + 8); i++)
            data_emit_value(as, fill, (uint32_t)width);
}

/* `.fill COUNT, SIZE, VALUE`. As in GNU as, an item of more than 4 bytes holds the value first and then
 * zeros. */
static void run_fill(Assembler *as, int unused)
{
    (void)unused;
    int64_t size, value;
    if (!operand_number(as, 1, 1, &size) || !operand_number(as, 2, 0, &value) || size <= 0)
        return;
    uint8_t width = size < 8 ? (uint8_t)size : 8;
    emit_copies(as, (Pattern){(uint64_t)(uint32_t)value << (width > 4 ? (width - 4) * 8 : 0), width});
}

static void run_org(Assembler *as, int unused)
{
    (void)unused;
    int64_t fill;
    if (operand_number(as, 1, 0, &fill))
        emit_org(as, as->statement.operands[0].value, (uint8_t)fill);
}

/* `.nop [SIZE]` emits enough nops to fill SIZE bytes, and at least one. */
static void run_nop(Assembler *as, int unused)
{
    (void)unused;
    int64_t size;
    if (!operand_number(as, 0, 0, &size))
        return;
    const Opcode *nop = &opcode_table[OP_NOP];
    int64_t done = 0;
    do
        emit_instruction(as, nop, nop->base_word, span_of(""));
    while ((done += 4) < size && !as->statement.has_failed);
}

const Directive space_directives[] = {
    {".align", run_align, 4, SYNTAX_LIST, 0, 3, DIRECTIVE_ALIGNMENT},
    {".p2align", run_p2align, 1, SYNTAX_LIST, 0, 3, DIRECTIVE_ALIGNMENT},
    {".p2alignw", run_p2align, 2, SYNTAX_LIST, 0, 3, DIRECTIVE_ALIGNMENT},
    {".p2alignl", run_p2align, 4, SYNTAX_LIST, 0, 3, DIRECTIVE_ALIGNMENT},
    {".balign", run_balign, 1, SYNTAX_LIST, 0, 3, DIRECTIVE_ALIGNMENT},
    {".balignw", run_balign, 2, SYNTAX_LIST, 0, 3, DIRECTIVE_ALIGNMENT},
    {".balignl", run_balign, 4, SYNTAX_LIST, 0, 3, DIRECTIVE_ALIGNMENT},
    {".space .skip .zero .ds.b .dcb.b", run_space, 1, SYNTAX_LIST, 1, 2, DIRECTIVE_OTHER},
    {".ds .ds.w .dcb .dcb.w", run_space, 2, SYNTAX_LIST, 1, 2, DIRECTIVE_OTHER},
    {".ds.l .ds.s .dcb.l", run_space, 4, SYNTAX_LIST, 1, 2, DIRECTIVE_OTHER},
    {".ds.d", run_space, 8, SYNTAX_LIST, 1, 2, DIRECTIVE_OTHER},
    {".fill", run_fill, 0, SYNTAX_LIST, 1, 3, DIRECTIVE_OTHER},
    {".org", run_org, 0, SYNTAX_LIST, 1, 2, DIRECTIVE_ORG},
    {".nop", run_nop, 0, SYNTAX_LIST, 0, 1, DIRECTIVE_OTHER},
    {0},
};
