/* The time of a loop's transfers, from the constants that its timed path writes to the MFC's channels. */
#include "sched/transfers/loop_transfers.h"

#define UNKNOWN UINT32_MAX

static uint32_t constant_written(ValueTracker *tracker, uint32_t wrch)
{
    Affine value = tracker_operand(tracker, wrch, 0);
    return value.base == NO_BASE ? value.offset : UNKNOWN;
}

static bool writes_channel(const Instruction *instruction, unsigned channel)
{
    return instruction_is(instruction, OP_WRCH) && instruction_channel(instruction) == channel;
}

static void add_command(LoopTransfers *transfers, MemoryModel memory, uint32_t code, uint32_t size)
{
    const MfcOpcode *opcode = code == UNKNOWN ? NULL : mfc_opcode_find(code & 0xffff);
    if (opcode && opcode->action == MFC_NO_DATA)
        return;
    if (opcode && opcode->action == MFC_QUEUED_LINE_PUT)
        size = MFC_LINE;
    /* An atomic command's time depends on who holds its line. */
    if (!opcode || opcode->is_list || mfc_is_atomic(opcode) || size > MAX_TRANSFER) {
        transfers->uncounted++;
        return;
    }
    uint32_t requests = count_requests(0, 0, size);
    transfers->count++;
    transfers->bytes += size;
    transfers->one_by_one += (double)lone_transfer_cycles(memory, opcode, requests);
    transfers->overlapped += streaming_cycles(memory, opcode, requests);
}

void time_loop_transfers(const FunctionContext *context, ValueTracker *tracker, LoopTiming *loop)
{
    MemoryModel memory = memory_model_complete(context->whole->options->memory);
    uint32_t size = UNKNOWN;
    /* The size keeps its value, so a first pass finds what the iteration before has left there. */
    for (unsigned pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < loop->steady.path.instruction_count; i++) {
            uint32_t index = loop->steady.instructions[i];
            const Instruction *instruction = &context->instructions[index];
            if (instruction_is_call(instruction, context->flow.function->section))
                size = UNKNOWN;
            else if (writes_channel(instruction, CHANNEL_SIZE))
                size = constant_written(tracker, index);
            else if (pass && writes_channel(instruction, CHANNEL_CMD))
                add_command(&loop->transfers, memory, constant_written(tracker, index), size);
        }
    }
}
