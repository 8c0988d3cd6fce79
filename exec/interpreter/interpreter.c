/* Runs one instruction after another: fetches it, executes it, and issues it to the pipeline. */
#include "state.h"

#include <stdlib.h>

enum { POLL_CYCLES = 1 << 18 };
enum { DISABLES_INTERRUPTS = 0x80000, ENABLES_INTERRUPTS = 0x40000, STOPD_CODE = 0x3fff };

/* The word is compared each time, so it does not matter whether a store, DMA or the host changed it. */
static const DecodedWord *fetch(Interpreter *interpreter)
{
    const Spu *spu = interpreter->spu;
    DecodedWord *decoded = &interpreter->decoded[spu->pc / 4];
    uint32_t word = load_big_endian(spu->store + spu->pc);
    bool is_current = decoded->instruction.word == word && decoded->instruction.opcode;
    return is_current || decode_word(interpreter, decoded, word) ? decoded : NULL;
}

static void compute(const Interpreter *interpreter, const DecodedWord *decoded)
{
    const Operation *operation = &decoded->operation;
    if (decoded->instruction.writes != STACK_REGISTER) {
        operation->perform(operation);
        return;
    }
    const Quadword old = *operation->result;
    operation->perform(operation);
    check_stack_move(interpreter, operation, &old);
}

/* Every load and store comes through here. */
static void access_store(Interpreter *interpreter, const DecodedWord *decoded, bool is_load)
{
    Spu *spu = interpreter->spu;
    const Operation *operation = &decoded->operation;
    OpcodeId id = operation->id;
    bool has_base = id == OP_LQD || id == OP_LQX || id == OP_STQD || id == OP_STQX;
    uint32_t base = has_base ? operation->a->word[0] : 0, address = base + operation->b->word[0];
    if (is_undefined(interpreter, address, is_load ? "reads" : "writes"))
        return;
    if (interpreter->channels->has_transfers) {
        /* The second of a pair issues a cycle early. */
        int64_t taken = mfc_access(interpreter->channels->mfc, &decoded->instruction, address & DATA_MASK,
                                   is_load ? NULL : operation->c, interpreter->pipeline.cycle - 1);
        interpreter->outcome.port_free_at = taken == NEVER ? 0 : taken + 1;
    }
    if (is_load)
        *operation->result = quadword_load(spu->store + (address & DATA_MASK));
    else if (operation->a == &spu->registers[STACK_REGISTER] && has_base &&
             crosses_stack_limit(interpreter, base, address))
        overflow_stack(interpreter, address);
    else
        quadword_store(spu->store + (address & DATA_MASK), *operation->c);
}

static bool is_taken(Interpreter *interpreter, const DecodedWord *decoded)
{
    const Instruction *instruction = &decoded->instruction;
    if (!opcode_is_conditional(instruction->opcode))
        return true;
    if (instruction->opcode->kind == KIND_COND_CALL_IND)
        return channels_count(interpreter->channels, CHANNEL_RD_EVENT_STAT, interpreter->pipeline.cycle);
    return operation_passes_test(&decoded->operation, instruction);
}

static void branch(Interpreter *interpreter, const DecodedWord *decoded)
{
    Spu *spu = interpreter->spu;
    const Instruction *instruction = &decoded->instruction;
    const Opcode *opcode = instruction->opcode;
    bool is_indirect = opcode_is_indirect(opcode);
    uint32_t target = opcode->kind == KIND_IRET
                          ? spu->srr0
                          : (is_indirect ? decoded->operation.a : decoded->operation.b)->word[0];
    interpreter->outcome.target.value = (int32_t)(target & CODE_MASK);
    interpreter->outcome.taken = is_taken(interpreter, decoded);
    uint32_t link = interpreter->next_pc & CODE_MASK;
    if (opcode_links(opcode))
        *decoded->operation.result = (Quadword){{link}};
    if (!interpreter->outcome.taken)
        return;

    if (is_indirect && instruction->word & (DISABLES_INTERRUPTS | ENABLES_INTERRUPTS))
        spu->interrupts_enabled = !(instruction->word & DISABLES_INTERRUPTS);
    interpreter->next_pc = target;
    /* Position-independent code reads its own address with a brsl to the next word, which calls nothing. */
    bool is_call = opcode_links(opcode) && (is_indirect || (target & CODE_MASK) != link);
    interpreter->arrival.kind = is_call ? ARRIVAL_CALL : is_indirect ? ARRIVAL_INDIRECT_JUMP : ARRIVAL_JUMP;
    interpreter->arrival.return_address = link;
    if (target == RETURN_ADDRESS && interpreter->is_call)
        spu_end(spu, END_RETURNED, NULL);
    else
        is_undefined(interpreter, target, "calls");
}

static void stop(Interpreter *interpreter, const DecodedWord *decoded)
{
    uint32_t code = decoded->operation.id == OP_STOPD ? STOPD_CODE : decoded->operation.b->word[0];
    uint32_t next = host_serve_stop(interpreter->channels->host, code, interpreter->pipeline.cycle);
    if (next != interpreter->next_pc)
        interpreter->arrival.kind = ARRIVAL_JUMP;
    interpreter->next_pc = next;
    /* The host may work for long in no cycles. */
    interpreter->next_poll = 0;
}

static void execute(Interpreter *interpreter, const DecodedWord *decoded)
{
    const Operation *operation = &decoded->operation;
    OpcodeKind kind = decoded->instruction.opcode->kind;
    switch (kind) {
    case KIND_PLAIN:
        compute(interpreter, decoded);
        break;
    case KIND_LOAD:
    case KIND_STORE:
        access_store(interpreter, decoded, kind == KIND_LOAD);
        break;
    case KIND_CHANNEL:
        access_channel(interpreter, decoded);
        return;
    case KIND_HALT:
        halt_if_true(interpreter, decoded);
        break;
    case KIND_STOP:
        stop(interpreter, decoded);
        break;
    case KIND_HINT:
        interpreter->outcome.target.value =
            (int32_t)((operation->id == OP_HBR ? operation->a : operation->b)->word[0] & CODE_MASK);
        break;
    case KIND_SYNC:
    case KIND_DSYNC:
    case KIND_PREFETCH:
        break;
    default:
        branch(interpreter, decoded);
    }
    issue(interpreter, decoded);
}

static void reach(Interpreter *interpreter, const DecodedWord *decoded)
{
    Arrival *arrival = &interpreter->arrival;
    arrival->function = decoded->function;
    arrival->address = interpreter->spu->pc;
    arrival->stack_pointer = interpreter->spu->registers[STACK_REGISTER].word[0];
    profiler_reach(interpreter->profiler, decoded->index, arrival);
    arrival->kind = ARRIVAL_IN_LINE;
}

/* For the profile, the instruction that was to run calls the handler. */
static void take_interrupt(Interpreter *interpreter)
{
    Spu *spu = interpreter->spu;
    spu_note(spu, "Taking an interrupt is counted as free: its cost has not been measured.");
    spu->interrupts_enabled = false;
    spu->srr0 = interpreter->arrival.return_address = spu->pc;
    interpreter->arrival.kind = ARRIVAL_CALL;
    spu->pc = 0;
}

static void check_progress(Interpreter *interpreter)
{
    const RunObserver *observer = &interpreter->options->observer;
    int64_t cycle = interpreter->pipeline.cycle;
    interpreter->next_poll = MINIMUM(cycle + POLL_CYCLES, interpreter->max_cycles);
    if (cycle >= interpreter->max_cycles)
        SPU_END(interpreter->spu, END_LIMIT,
                "the program was still running at the limit of %lld cycles; --max-cycles=N sets another",
                (long long)interpreter->max_cycles);
    else if (observer->go_on &&
             !observer->go_on(observer->context, (uint64_t)cycle, interpreter->instructions))
        spu_end(interpreter->spu, END_INTERRUPTED, "the run was interrupted");
}

/* Gives the last instruction, or null if there was none to run. A word of zeros does not count: the branch
 * that went astray says more. */
static const Instruction *run(Interpreter *interpreter)
{
    Spu *spu = interpreter->spu;
    const DecodedWord *last = NULL;
    for (const DecodedWord *decoded; !spu->has_ended && (decoded = fetch(interpreter));) {
        reach(interpreter, decoded);
        if (decoded->instruction.word)
            last = decoded;
        if (is_interrupted(interpreter, interpreter->pipeline.cycle)) {
            take_interrupt(interpreter);
            continue;
        }
        interpreter->next_pc = spu->pc + 4;
        interpreter->outcome.taken = false;
        if (spu->has_deferred_checks)
            deferred_follow(interpreter->channels->mfc->deferred, &decoded->instruction, &decoded->operation);
        execute(interpreter, decoded);
        spu->pc = interpreter->next_pc & CODE_MASK;
        if (interpreter->pipeline.cycle >= interpreter->next_poll)
            check_progress(interpreter);
    }
    return last ? &last->instruction : NULL;
}

void interpret(const Loader *loader, March march, Channels *channels, Profiler *profiler)
{
    uint64_t max_cycles = loader->options->max_cycles ? loader->options->max_cycles : DEFAULT_MAX_CYCLES;
    Spu *spu = loader->spu;
    Interpreter interpreter = {
        .spu = spu,
        .layout = &loader->layout,
        .options = loader->options,
        .channels = channels,
        .profiler = profiler,
        .decoded = alloc_zeroed(STORE_WORDS, sizeof(DecodedWord)),
        .is_call = loader->is_call,
        .stack_limit = loader->layout.end <= STACK_TOP ? loader->layout.end : 0,
        .max_cycles = (int64_t)MINIMUM(max_cycles, MAX_CYCLE_LIMIT),
        .arrival = {.kind = ARRIVAL_CALL, .return_address = RETURN_ADDRESS},
    };
    decoder_init(&interpreter.decoder);
    pipeline_init(&interpreter.pipeline, (Machine){.march = march}, 0, 0);
    profiler->cycle = &interpreter.pipeline.cycle;
    const Instruction *last = run(&interpreter);
    profiler->cycle = NULL;
    if (!execution_ended_well(spu->execution))
        show_registers(spu, last);
    spu->execution->whole_cycles = (uint64_t)interpreter.pipeline.cycle;
    spu->execution->whole_instructions = interpreter.instructions;
    free(interpreter.decoded);
}
