/* What the instructions compute, against results from consoles. results/README.md has the credits. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "exec/instructions/operation.h"

enum { RT = 3, RA, RB, RC };

typedef struct {
    Quadword registers[REGISTER_COUNT], fpscr;
} Registers;

static void bind(Operation *operation, Registers *state, March march, const char *mnemonic,
                 const int32_t *numbers, int32_t immediate)
{
    const Opcode *opcode = opcode_find(mnemonic, strlen(mnemonic));
    assert_non_null(opcode);
    uint32_t word = opcode->base_word;
    for (size_t i = 0; i < MAX_OPERANDS && opcode->operands[i]; i++) {
        OperandKind kind = opcode->operands[i];
        int32_t value = kind == OPERAND_RT || kind == OPERAND_RT_RRR ? numbers[0]
                        : kind == OPERAND_RA || kind == OPERAND_BASE ? numbers[1]
                        : kind == OPERAND_RB                         ? numbers[2]
                        : kind == OPERAND_RC                         ? numbers[3]
                                                                     : immediate;
        word |= operand_encode(kind, value);
    }
    Instruction instruction = {0};
    instruction_set_word(&instruction, opcode, word, 0);
    operation_bind(operation, &instruction, march, state->registers, &state->fpscr);
}

static void perform(Registers *state, March march, const char *mnemonic, int32_t immediate)
{
    Operation operation;
    bind(&operation, state, march, mnemonic, (int32_t[]){RT, RA, RB, RC}, immediate);
    operation.perform(&operation);
}

static Quadword from_hex(const char *text)
{
    Quadword value = {{0}};
    for (size_t i = 0; i < 4 && text[0] != '-'; i++) {
        char digits[9] = {0};
        memcpy(digits, text + 8 * i, 8);
        value.word[i] = (uint32_t)strtoul(digits, NULL, 16);
    }
    return value;
}

static bool matches(Quadword value, const char *text)
{
    Quadword expected = from_hex(text);
    return text[0] == '-' || !memcmp(value.word, expected.word, sizeof value.word);
}

/* Splits the next row of a table at its tabs. */
static bool next_row(FILE *file, char line[512], char *fields[], size_t count)
{
    do {
        if (!fgets(line, 512, file))
            return false;
    } while (line[0] == '#');
    for (size_t i = 0; i < count; i++)
        assert_non_null(fields[i] = strtok(i ? NULL : line, "\t\n"));
    return true;
}

static void check_rows(const char *path, unsigned expected_rows)
{
    enum { MNEMONIC, IMMEDIATE, T, A, B, C, RESULT, SOURCE, FPSCR_BEFORE, FPSCR_AFTER, COLUMNS };
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    char line[512], *row[COLUMNS];
    unsigned rows = 0, wrong = 0;
    assert_true(next_row(file, line, row, COLUMNS));
    for (; next_row(file, line, row, COLUMNS); rows++) {
        Registers state = {
            .registers = {[RT] = from_hex(row[T]), from_hex(row[A]), from_hex(row[B]), from_hex(row[C])},
            .fpscr = from_hex(row[FPSCR_BEFORE])};
        perform(&state, MARCH_CELL, row[MNEMONIC], (int32_t)strtol(row[IMMEDIATE], NULL, 10));
        if (matches(state.registers[RT], row[RESULT]) && matches(state.fpscr, row[FPSCR_AFTER]))
            continue;
        if (wrong++ < 20)
            print_error("%s, row %u: %s is wrong\n", path, rows + 1, row[MNEMONIC]);
    }
    fclose(file);
    assert_int_equal(wrong, 0);
    assert_int_equal(rows, expected_rows);
}

static void measured_rows(void **unused)
{
    (void)unused;
    check_rows("tests/exec/results/measured.tsv", 7981);
}

static void derived_rows(void **unused)
{
    (void)unused;
    check_rows("tests/exec/results/derived.tsv", 2928);
}

static uint32_t digest(uint32_t sum, Quadword value)
{
    for (size_t i = 0; i < 4; i++)
        sum = sum * 31 + value.word[i];
    return sum;
}

/* An estimate and one step of Newton's method, for every fraction at one exponent. */
static uint32_t estimate_digest(const char *mnemonic, uint32_t exponent)
{
    enum { X, Y, ONE, HALF, ERROR, FACTOR };
    Registers state = {
        .registers = {[ONE] = quadword_splat(0x3f800000), [HALF] = quadword_splat(0x3f000000)}};
    bool is_root = !strcmp(mnemonic, "frsqest");
    Operation steps[6], *end = steps;
    bind(end++, &state, MARCH_CELL, mnemonic, (int32_t[4]){Y, X}, 0);
    bind(end++, &state, MARCH_CELL, "fi", (int32_t[4]){Y, X, Y}, 0);
    if (is_root) {
        bind(end++, &state, MARCH_CELL, "fm", (int32_t[4]){X, X, Y}, 0);
        bind(end++, &state, MARCH_CELL, "fm", (int32_t[4]){FACTOR, Y, HALF}, 0);
    }
    bind(end++, &state, MARCH_CELL, "fnms", (int32_t[4]){ERROR, X, Y, ONE}, 0);
    bind(end++, &state, MARCH_CELL, "fma", (int32_t[4]){Y, ERROR, is_root ? FACTOR : Y, Y}, 0);
    uint32_t sum = 0;
    for (uint32_t x = exponent << 23; x >> 23 == exponent; x += 4) {
        state.registers[X] = (Quadword){{x, x + 1, x + 2, x + 3}};
        for (const Operation *step = steps; step < end; step++)
            step->perform(step);
        sum = digest(sum, state.registers[Y]);
    }
    return sum;
}

/* Both ends of every exponent, and then xorshift32's numbers. */
static uint32_t conversion_digest(const char *mnemonic, int32_t scale)
{
    uint32_t sum = 0, random = 0x2545f491;
    for (uint32_t k = 0; k < 4096;) {
        Registers state = {0};
        for (size_t i = 0; i < 4; i++, k++) {
            if (k >= 1024) {
                random ^= random << 13;
                random ^= random >> 17;
                random ^= random << 5;
            }
            state.registers[RA].word[i] = k >= 1024 ? random : (k >> 1) << 23 | (k % 2 ? 0x7fffff : 0);
        }
        perform(&state, MARCH_CELL, mnemonic, scale);
        sum = digest(sum, state.registers[RT]);
        if (mnemonic[1] != 'f')
            sum = digest(sum, state.fpscr);
    }
    return sum;
}

static void digests(void **unused)
{
    (void)unused;
    FILE *file = fopen("tests/exec/results/digests.tsv", "r");
    assert_non_null(file);
    char line[512], *row[3];
    unsigned rows = 0;
    assert_true(next_row(file, line, row, 3));
    for (; next_row(file, line, row, 3); rows++) {
        int32_t parameter = (int32_t)strtol(row[1], NULL, 10);
        uint32_t sum = row[0][0] == 'f' ? estimate_digest(row[0], (uint32_t)parameter)
                                        : conversion_digest(row[0], parameter);
        if (sum != strtoul(row[2], NULL, 16))
            fail_msg("%s at %d gives %08x", row[0], parameter, sum);
    }
    fclose(file);
    assert_int_equal(rows, 276);
}

/* No console's results exist for celledp. These follow from IEEE 754. */
static void celledp_rows(void **unused)
{
    (void)unused;
    static const struct {
        const char *mnemonic;
        int32_t immediate;
        const char *a, *b, *result;
    } rows[] = {
        {"dfceq", 0, "80000000000000007ff8000000000000", "00000000000000007ff8000000000000",
         "ffffffffffffffff0000000000000000"},
        {"dfcgt", 0, "bff00000000000007ff8000000000000", "c0000000000000000000000000000000",
         "ffffffffffffffff0000000000000000"},
        {"dfcmeq", 0, "bff00000000000000000000000000001", "3ff00000000000000000000000000000",
         "ffffffffffffffff0000000000000000"},
        {"dfcmgt", 0, "bff0000000000000c000000000000000", "c0000000000000003ff0000000000000",
         "0000000000000000ffffffffffffffff"},
        {"dftsv", 0x50, "fff00000000000007ff0000000000000", "-", "ffffffffffffffff0000000000000000"},
        {"dftsv", 0x06, "80000000000000008000000000000001", "-", "ffffffffffffffff0000000000000000"},
        {"dfa", 0, "00000000000000017ff0000000000123", "00000000000000023ff0000000000000",
         "00000000000000037ff8000000000123"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Registers state = {.registers = {[RA] = from_hex(rows[i].a), from_hex(rows[i].b)}};
        perform(&state, MARCH_CELLEDP, rows[i].mnemonic, rows[i].immediate);
        if (!matches(state.registers[RT], rows[i].result))
            fail_msg("row %zu, %s, is wrong", i + 1, rows[i].mnemonic);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(measured_rows), cmocka_unit_test(derived_rows),
                                       cmocka_unit_test(digests), cmocka_unit_test(celledp_rows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
