/* Evaluates expressions. Symbols may define each other in chains of any length, so it uses a stack of its own
 * instead of recursion. A node's value is cached until the epoch changes, which it does when addresses may.
 */
#include "lexer/asm/expressions/symbols.h"
#include "lexer/asm/layout/layout.h"
#include "lexer/asm/messages.h"

/* Steps through a symbol to its definition, if it has one. */
static Expr follow(const Assembler *as, Expr expr)
{
    if (expr.kind != EXPR_SYMBOL && expr.kind != EXPR_LATE_NAME)
        return expr;
    Expr value = as->symbols->all.items[expr.index].value;
    if (value.kind == EXPR_ABSENT)
        return (Expr){expr.number, expr.index, EXPR_SYMBOL};
    value.number = wrapping_sum(value.number, expr.number);
    return value;
}

static Value with_number(Value value, int64_t number)
{
    value.number = number;
    return value;
}

/* The value of an expression that follow() returned, once its node has been evaluated. */
static Value known_value(const Assembler *as, Expr expr)
{
    if (expr.kind == EXPR_CONSTANT)
        return (Value){expr.number, 0, .kind = VALUE_CONSTANT};
    if (expr.kind == EXPR_SYMBOL)
        return (Value){expr.number, expr.index, .kind = VALUE_EXTERNAL};
    if (expr.kind == EXPR_PLACE && !as->is_read)
        return (Value){expr.number, expr.index, .kind = VALUE_ADDRESS};
    if (expr.kind == EXPR_PLACE) {
        const Fragment *fragment = &as->layout->fragments.items[expr.index];
        return (Value){wrapping_sum(expr.number, fragment->address), fragment->section,
                       .kind = VALUE_ADDRESS};
    }
    if (expr.kind != EXPR_NODE)
        return (Value){.kind = VALUE_MIXED};
    const ExprNode *node = &as->symbols->nodes.items[expr.index];
    if (node->is_open)
        return (Value){.kind = VALUE_CIRCULAR};
    return with_number(node->value, wrapping_sum(node->value.number, expr.number));
}

static Value combine(Operator operation, Value left, Value right)
{
    if (left.kind >= VALUE_MIXED || right.kind >= VALUE_MIXED)
        return left.kind > right.kind ? left : right;
    int64_t number = number_apply(operation, left.number, right.number);
    if (left.kind == VALUE_CONSTANT && right.kind == VALUE_CONSTANT) {
        bool divides = operation == OPERATOR_DIVIDE || operation == OPERATOR_REMAINDER;
        return (Value){number, 0, .kind = divides && !right.number ? VALUE_DIVIDED_BY_ZERO : VALUE_CONSTANT};
    }
    if (right.kind == VALUE_CONSTANT && (operation == OPERATOR_ADD || operation == OPERATOR_SUBTRACT))
        return with_number(left, number);
    if (left.kind == VALUE_CONSTANT && operation == OPERATOR_ADD)
        return with_number(right, number);
    bool share_base = left.kind == right.kind && left.base == right.base && left.kind != VALUE_DISTANCE;
    if (share_base && (operation == OPERATOR_SUBTRACT || operation >= OPERATOR_EQUAL))
        return (Value){number, 0, .kind = VALUE_CONSTANT};
    /* As in GNU as, `.if undefined == 1` is false rather than an error. */
    if (operation == OPERATOR_EQUAL || operation == OPERATOR_UNEQUAL)
        return (Value){number_apply(operation, 0, 1), 0, .kind = VALUE_CONSTANT};
    if (operation == OPERATOR_SUBTRACT && right.kind == VALUE_ADDRESS && left.kind != VALUE_DISTANCE)
        return (Value){number, right.base, VALUE_DISTANCE, left.kind, left.base};
    return (Value){.kind = VALUE_MIXED};
}

/* Pushes the expression's node on the stack, unless it has none or was met already in this epoch. */
static bool open_node(Symbols *symbols, Expr expr)
{
    if (expr.kind != EXPR_NODE || symbols->nodes.items[expr.index].epoch == symbols->epoch)
        return false;
    symbols->nodes.items[expr.index].epoch = symbols->epoch;
    symbols->nodes.items[expr.index].is_open = true;
    VECTOR_PUSH(symbols->pending, expr.index);
    return true;
}

Value expr_value(Assembler *as, Expr expr)
{
    Symbols *symbols = as->symbols;
    uint64_t steps = 0;
    expr = follow(as, expr);
    for (open_node(symbols, expr); symbols->pending.count; steps++) {
        ExprNode *node = &symbols->nodes.items[symbols->pending.items[symbols->pending.count - 1]];
        Expr left = follow(as, node->left), right = follow(as, node->right);
        if (open_node(symbols, left) || open_node(symbols, right))
            continue;
        node->value = combine(node->operation, known_value(as, left), known_value(as, right));
        node->is_open = false;
        symbols->pending.count--;
    }
    asm_may_expand(as, steps);
    return known_value(as, expr);
}

bool expr_is_known(Assembler *as, Expr expr, int64_t *number)
{
    *number = expr.number;
    if (expr.kind == EXPR_CONSTANT)
        return true;
    as->symbols->epoch++;
    Value value = expr_value(as, expr);
    *number = value.number;
    return value.kind == VALUE_CONSTANT;
}

/* The undefined symbol that made an evaluation fail, or null. */
static const AsmSymbol *find_undefined(const Assembler *as, Expr expr)
{
    enum { MAX_STEPS = 100 };
    expr = follow(as, expr);
    for (int step = 0; step < MAX_STEPS && expr.kind == EXPR_NODE; step++) {
        const ExprNode *node = &as->symbols->nodes.items[expr.index];
        Expr left = follow(as, node->left);
        ValueKind kind = known_value(as, left).kind;
        expr = kind == VALUE_EXTERNAL || kind == VALUE_MIXED ? left : follow(as, node->right);
    }
    return expr.kind == EXPR_SYMBOL ? &as->symbols->all.items[expr.index] : NULL;
}

void value_report(Assembler *as, Site site, Expr expr, Value value)
{
    const AsmSymbol *undefined = find_undefined(as, expr);
    if (value.kind == VALUE_CIRCULAR)
        asm_refuse(as, site, "symbols are defined in a circle");
    else if (value.kind == VALUE_DIVIDED_BY_ZERO)
        asm_error_at(as, site, "division by zero");
    else if (undefined)
        asm_error_at(as, site, "'%.60s' is not defined, and its value is needed here", undefined->name);
    else if (value.kind == VALUE_MIXED)
        asm_error_at(as, site, "this arithmetic needs numbers, and addresses are not known before linking");
    else if (value.kind == VALUE_DISTANCE)
        asm_error_at(as, site, "only addresses in the same section can be subtracted here");
    else
        asm_error_at(as, site, "expected a number, found an address that is not known before linking");
}
