/* Builds expressions, and works out at once the parts that GNU as does. It matters which those are: a branch
 * takes a number that is known when it is read as a distance, and any other value as an address. */
#include "lexer/asm/expressions/symbols.h"
#include "lexer/asm/layout/layout.h"
#include "lexer/asm/messages.h"
#include "lexer/asm/record/record.h"

#include <stdlib.h>

static Expr add_node(Assembler *as, Operator operation, Expr left, Expr right)
{
    if (!asm_may_store(as, sizeof(ExprNode)))
        return expr_constant(0);
    VECTOR_PUSH(as->symbols->nodes, (ExprNode){left, right, .operation = (uint8_t)operation});
    return (Expr){0, as->symbols->nodes.count - 1, EXPR_NODE};
}

static Expr plus(Expr expr, int64_t number)
{
    expr.number = wrapping_sum(expr.number, number);
    return expr;
}

/* Replaces a label by its place. */
static Expr as_place(const Assembler *as, Expr expr)
{
    if (expr.kind != EXPR_SYMBOL)
        return expr;
    Expr value = as->symbols->all.items[expr.index].value;
    return value.kind == EXPR_PLACE ? plus(value, expr.number) : expr;
}

static bool is_fixed_distance(Expr a, Expr b)
{
    return a.kind == b.kind && a.index == b.index && (a.kind == EXPR_PLACE || a.kind == EXPR_SYMBOL);
}

Expr expr_binary(Assembler *as, Operator operation, const char *at, Expr left, Expr right)
{
    if (left.kind == EXPR_BIG || right.kind == EXPR_BIG) {
        asm_error(as, at, "arithmetic takes numbers of at most 64 bits");
        return expr_constant(0);
    }
    if (right.kind == EXPR_CONSTANT && left.kind == EXPR_CONSTANT) {
        if (!right.number && (operation == OPERATOR_DIVIDE || operation == OPERATOR_REMAINDER))
            asm_warning(as, source_site(as, at), "division by zero; GNU as divides by 1");
        return expr_constant(number_apply(operation, left.number, right.number));
    }
    if (right.kind == EXPR_CONSTANT && (operation == OPERATOR_ADD || operation == OPERATOR_SUBTRACT))
        return plus(left, number_apply(operation, 0, right.number));
    if (left.kind == EXPR_CONSTANT && operation == OPERATOR_ADD)
        return plus(right, left.number);
    if (operation == OPERATOR_SUBTRACT) {
        Expr to = as_place(as, left), from = as_place(as, right);
        if (is_fixed_distance(to, from))
            return expr_constant(number_apply(operation, to.number, from.number));
    }
    return add_node(as, operation, left, right);
}

Expr expr_unary(Assembler *as, Span text, Expr operand)
{
    const char *sign = text.start;
    Expr zero = expr_constant(0);
    if (*sign == '+')
        return operand;
    if (span_length(text) > 1) /* "!!" */
        operand = expr_unary(as, (Span){sign, sign + 1}, operand);
    if (*sign == '-')
        return operand.kind == EXPR_BIG ? operand : expr_binary(as, OPERATOR_SUBTRACT, sign, zero, operand);
    if (*sign == '~')
        return expr_binary(as, OPERATOR_OR_NOT, sign, zero, operand);
    /* A comparison is -1 if true, and '!' gives 1. */
    return expr_binary(as, OPERATOR_SUBTRACT, sign, zero,
                       expr_binary(as, OPERATOR_EQUAL, sign, operand, zero));
}

static Expr expr_dot(Assembler *as)
{
    Expr here = emit_location(as);
    record_mention(as, NULL, here);
    return here;
}

/* A part of an .eqv that is still to be instantiated. A node is met twice: before its operands, and after. */
typedef struct {
    Expr formula;
    uint32_t depth; /* how many .eqv definitions it lies within */
    bool has_operands;
} FormulaStep;

typedef struct {
    VECTOR(FormulaStep) steps;
    VECTOR(Expr) values;
} FormulaStack;

/* The definition that a name in an .eqv has now. */
static uint32_t current_definition(const Assembler *as, uint32_t index)
{
    const AsmSymbol *symbol = &as->symbols->all.items[index];
    return symbol->is_superseded ? names_lookup(&as->symbols->by_name, span_of(symbol->name)) : index;
}

static void take_step(Assembler *as, FormulaStack *stack, FormulaStep step)
{
    Expr formula = step.formula, value = formula;
    if (formula.kind == EXPR_NODE) {
        ExprNode node = as->symbols->nodes.items[formula.index];
        if (!step.has_operands) {
            VECTOR_PUSH(stack->steps, (FormulaStep){formula, step.depth, true});
            VECTOR_PUSH(stack->steps, (FormulaStep){node.right, step.depth, false});
            VECTOR_PUSH(stack->steps, (FormulaStep){node.left, step.depth, false});
            return;
        }
        const Expr *operands = &stack->values.items[stack->values.count -= 2];
        value = plus(expr_binary(as, node.operation, NULL, operands[0], operands[1]), formula.number);
    } else if (formula.kind == EXPR_LATE_NAME) {
        uint32_t index = current_definition(as, formula.index);
        const AsmSymbol *symbol = &as->symbols->all.items[index];
        if (symbol->binding == BOUND_FORMULA) {
            VECTOR_PUSH(stack->steps,
                        (FormulaStep){plus(symbol->value, formula.number), step.depth + 1, false});
            return;
        }
        value = plus(expr_symbol(as, index), formula.number);
    } else if (formula.kind == EXPR_LATE_DOT) {
        value = plus(expr_dot(as), formula.number);
    }
    VECTOR_PUSH(stack->values, value);
}

/* The expression of an .eqv, with what its names mean now. */
static Expr instantiate(Assembler *as, Expr formula)
{
    enum { MAX_FORMULA_DEPTH = 1000, COST_OF_STEP = 4 };
    FormulaStack stack = {0};
    VECTOR_PUSH(stack.steps, (FormulaStep){formula, 1, false});
    while (stack.steps.count && asm_may_expand(as, COST_OF_STEP)) {
        FormulaStep step = stack.steps.items[--stack.steps.count];
        if (step.depth > MAX_FORMULA_DEPTH)
            asm_refuse(as, as->statement.site,
                       "an .eqv is defined in a circle, or is nested deeper than the limit of %d",
                       MAX_FORMULA_DEPTH);
        take_step(as, &stack, step);
    }
    Expr value = as->is_refused || !stack.values.count ? expr_constant(0) : stack.values.items[0];
    free(stack.steps.items);
    free(stack.values.items);
    return value;
}

Expr expr_symbol(Assembler *as, uint32_t index)
{
    AsmSymbol *symbol = &as->symbols->all.items[index];
    Expr value = symbol->value;
    if (value.kind != EXPR_CONSTANT && symbol->binding == BOUND_FORMULA)
        return add_node(as, OPERATOR_ADD, instantiate(as, value), expr_constant(0));
    if (value.kind != EXPR_CONSTANT) {
        if (symbol->references < 2)
            symbol->references++;
        value = (Expr){0, index, EXPR_SYMBOL};
    }
    record_mention(as, symbol->name, value);
    return value;
}

Expr expr_name(Assembler *as, Span name)
{
    bool is_deferring = as->symbols->is_deferring;
    if (span_length(name) == 1 && *name.start == '.')
        return is_deferring ? (Expr){.kind = EXPR_LATE_DOT} : expr_dot(as);
    uint32_t index = symbol_named(as, name);
    return is_deferring ? (Expr){0, index, EXPR_LATE_NAME} : expr_symbol(as, index);
}

Expr expr_to_definition(Assembler *as, Expr expr)
{
    expr = as_place(as, expr);
    return expr.kind == EXPR_CONSTANT || expr.kind == EXPR_PLACE || expr.kind == EXPR_NODE
               ? expr
               : add_node(as, OPERATOR_ADD, expr, expr_constant(0));
}
