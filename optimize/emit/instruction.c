/* Writes an instruction that has moved. An operand keeps the user's text unless its register or offset is
 * another now, or the text would mean something else in the new place. */
#include "optimize/emit/source_text.h"

#include <ctype.h>

/* By the opcode's operands; those that were left out are empty. */
typedef struct {
    Slice mnemonic, operands[MAX_OPERANDS];
    bool wants_blank[MAX_OPERANDS]; /* after its comma, like the text that it replaces */
    size_t count;
    bool is_clear; /* nothing in it could hide a comma or a parenthesis */
} Parts;

static Parts split(const Opcode *opcode, Slice text)
{
    Parts parts = {.mnemonic = next_word(&text), .is_clear = true};
    while (parts.count < MAX_OPERANDS && opcode->operands[parts.count])
        parts.operands[parts.count++] = (Slice){"", 0};
    const char *end = text.at + text.length;
    size_t left = parts.count;
    int depth = 0;
    for (const char *at = end; at-- > text.at && left;) {
        parts.is_clear &= !strchr("'\"", *at) && strncmp(at, "*/", 2) != 0;
        depth += (*at == ')') - (*at == '(');
        bool is_base = opcode->operands[left - 1] == OPERAND_BASE;
        if (!depth && (*at == (is_base ? '(' : ',') || at == text.at)) {
            const char *start = at + (at > text.at || isspace((unsigned char)*at));
            parts.operands[--left] = (Slice){start, (size_t)(end - start) - is_base};
            end = at;
        }
    }
    parts.is_clear &= left <= ((opcode->flags & OPCODE_SHORT_FORM) != 0);
    return parts;
}

static bool is_unsettled(const Wording *wording, Slice text)
{
    for (Slice word; (word = next_word(&text)).length;) {
        for (uint32_t i = 0; i < wording->unsettled.count; i++) {
            Slice name = wording->unsettled.items[i];
            size_t prefix = word.length == name.length + 1 && word.at[0] == '$';
            if (word.length == name.length + prefix && !memcmp(word.at + prefix, name.at, name.length))
                return true;
        }
    }
    return false;
}

static uint32_t with_register(uint32_t word, OperandKind kind, uint8_t r)
{
    return kind == OPERAND_NONE ? word : (word & ~operand_mask(kind)) | operand_encode(kind, r);
}

/* Says whether any operand differs from the text. `spelling` holds those that do. */
static bool reword(const Wording *wording, const Op *op, Parts *parts, char spelling[DISASSEMBLY_SIZE])
{
    const Program *program = wording->script->program;
    const Instruction *original = &program->instructions.items[op->origin];
    const Opcode *opcode = original->opcode;
    Instruction now = *original;
    now.word = with_register(now.word, opcode->writes, op->code.writes);
    for (size_t k = 0; k < COUNT_OF(now.reads); k++)
        now.word = with_register(now.word, opcode->reads[k], op->code.reads[k]);
    if (instruction_accesses_memory(original))
        now.immediate = op->code.immediate;
    Parts spelled =
        split(opcode, (Slice){spelling, program_disassemble(program, wording->section, &now, spelling)});

    *parts = split(opcode, (Slice){original->text, original->text_length});
    bool differs = false;
    for (size_t i = 0; i < parts->count; i++) {
        OperandKind kind = opcode->operands[i];
        bool has_changed = operand_is_register(kind) ? (now.word ^ original->word) & operand_mask(kind)
                                                     : now.immediate.value != original->immediate.value;
        has_changed |= is_unsettled(
            wording, parts->is_clear ? parts->operands[i] : (Slice){original->text, original->text_length});
        differs |= has_changed;
        Slice *operand = &parts->operands[i];
        bool has_blank = i && operand->length && operand->at[0] == ' ' && parts->is_clear;
        if (has_changed || !parts->is_clear)
            *operand = spelled.operands[i];
        parts->wants_blank[i] = has_changed && has_blank;
    }
    return differs;
}

void write_instruction(FILE *out, const Wording *wording, const Op *op, const char *target)
{
    const Instruction *original = &wording->script->program->instructions.items[op->origin];
    char spelling[DISASSEMBLY_SIZE];
    Parts parts;
    if (!reword(wording, op, &parts, spelling) && !target) {
        fwrite(original->text, 1, original->text_length, out);
        return;
    }
    if (target)
        parts.operands[parts.count - 1] = (Slice){target, strlen(target)};
    if (op->code.opcode != original->opcode)
        parts.mnemonic = (Slice){op->code.opcode->mnemonic, strlen(op->code.opcode->mnemonic)};
    fwrite(parts.mnemonic.at, 1, parts.mnemonic.length, out);
    const char *gap = original->text + strcspn(original->text, " \t$"), *separator = "";
    size_t gap_length = strspn(gap, " \t");
    fwrite(gap_length ? gap : " ", 1, MAXIMUM(gap_length, 1), out);
    for (size_t i = 0; i < parts.count; i++) {
        Slice operand = parts.operands[i];
        size_t blanks = *separator || !operand.length ? 0 : strspn(operand.at, " \t");
        bool is_base = original->opcode->operands[i] == OPERAND_BASE;
        if (operand.length)
            fprintf(out, is_base ? "(%s%.*s)" : "%s%.*s",
                    is_base                ? ""
                    : parts.wants_blank[i] ? ", "
                                           : separator,
                    (int)(operand.length - blanks), operand.at + blanks);
        separator = operand.length ? "," : separator;
    }
}

void write_last_operand(FILE *out, const Wording *wording, const Op *op)
{
    char spelling[DISASSEMBLY_SIZE];
    Parts parts;
    reword(wording, op, &parts, spelling);
    fwrite(parts.operands[parts.count - 1].at, 1, parts.operands[parts.count - 1].length, out);
}
