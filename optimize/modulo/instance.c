/* The copy of an op that runs in one iteration of a pipelined loop. */
#include "optimize/modulo/modulo.h"

int32_t modulo_latest(const ModuloSchedule *modulo, uint32_t op, int32_t slot)
{
    int32_t since = slot - slot_of(modulo, op, 0);
    return since <= 0 ? -1 : (since - 1) / (2 * modulo->interval);
}

bool modulo_instance(const ModuloSchedule *modulo, uint32_t op, int32_t iteration, int32_t newest_base,
                     OpInstance *instance)
{
    const SchedulingTask *task = modulo->graph->task;
    const OpNode *node = &modulo->graph->nodes[op];
    *instance = (OpInstance){.op = task->ops[op], .index = op, .iteration = iteration};
    Instruction *code = &instance->op.code;
    for (unsigned k = 0; k < 3; k++) {
        uint32_t producer = node->producer[k];
        if (producer == NO_INDEX)
            continue;
        int32_t from = iteration - node->is_carried[k];
        if (node->rebases && k == instruction_base_operand(code)) {
            int32_t latest =
                MINIMUM(modulo_latest(modulo, producer, slot_of(modulo, op, iteration)), newest_base);
            code->immediate.value += (from - latest) * task->ops[producer].code.immediate.value;
            from = latest;
        }
        instance->read_from[k] = from;
        code->reads[k] = *register_of(modulo, producer, from);
    }
    if (code->writes != NO_REGISTER)
        code->writes = *register_of(modulo, op, iteration);
    const OperandField *offset = &operand_fields[OPERAND_S14];
    return !node->rebases || (code->immediate.value >= offset->low && code->immediate.value <= offset->high);
}
