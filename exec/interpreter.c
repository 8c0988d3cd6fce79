/* Fetching and decoding, and the instructions that do more than compute: loads, stores, branches and
 * channels. */
#include "interpreter.h"

#include <stdlib.h>

#include "exec/instructions/operation.h"
#include "pipeline.h"

enum { POLL_CYCLES = 1 << 18 };
enum { DISABLES_INTERRUPTS = 0x80000, ENABLES_INTERRUPTS = 0x40000, STOPD_CODE = 0x3fff };

/* A word of the local store, decoded when it first runs and again if it has changed. */
typedef struct {
    Instruction instruction;
    Operation operation;
    uint32_t index, function; /* in the program */
} DecodedWord;

typedef struct {
    Spu *spu;
    const StoreLayout *layout;
    const RunOptions *options;
    Channels *channels;
    Profiler *profiler;
    Pipeline pipeline;
    Decoder decoder;
    DecodedWord *decoded; /* by address / 4 */
    bool is_call;
    uint32_t stack_limit;
    int64_t max_cycles, next_poll;
    uint64_t instructions;

    /* Of the instruction that is running. */
    Outcome outcome;
    uint32_t next_pc;
    Arrival arrival; /* how it leads to the next */
} Interpreter;

/* Ending badly */

static void show_register(Spu *spu, unsigned number)
{
    Execution *execution = spu->execution;
    for (uint32_t i = 0; i < execution->registers.count; i++)
        if (execution->registers.items[i].number == number)
            return;
    const uint32_t *word = spu->registers[number].word;
    VECTOR_PUSH(execution->registers, (RegisterValue){(uint8_t)number, {word[0], word[1], word[2], word[3]}});
}

static void show_registers(Spu *spu, const Instruction *instruction)
{
    for (size_t i = 0;
         instruction && i < COUNT_OF(instruction->reads) && instruction->reads[i] != NO_REGISTER; i++)
        show_register(spu, instruction->reads[i]);
    show_register(spu, LINK_REGISTER);
    show_register(spu, STACK_REGISTER);
}

/* Ends the run if the address is that of an undefined symbol. */
static bool is_undefined(const Interpreter *interpreter, uint32_t address, const char *verb)
{
    const Symbol *symbol = layout_undefined_at(interpreter->layout, address);
    if (symbol)
        SPU_END(interpreter->spu, END_UNDEFINED_SYMBOL,
                "the program %s '%s', which this file does not define; link it, and run the linked program",
                verb, symbol->name);
    return symbol;
}

/* A stack pointer that was never above the program is one that the program has placed itself, or no stack at
 * all. */
static bool crosses_stack_limit(const Interpreter *interpreter, uint32_t pointer, uint32_t address)
{
    return (int32_t)address < (int32_t)interpreter->stack_limit && pointer >= interpreter->stack_limit &&
           pointer < LOCAL_STORE_SIZE && pointer % QUADWORD_BYTES == 0;
}

static void overflow_stack(const Interpreter *interpreter, uint32_t address)
{
    uint32_t limit = interpreter->stack_limit;
    SPU_END(interpreter->spu, END_STACK_OVERFLOW,
            "the stack grew %u bytes into the program and its data, which end at 0x%x and leave it %u bytes",
            limit - address, limit, STACK_TOP - limit);
}

/* Decoding */

static void end_invalid(Interpreter *interpreter, uint32_t word, const Opcode *opcode)
{
    Spu *spu = interpreter->spu;
    const char *place = layout_describe_address(interpreter->layout, spu->pc, &spu->execution->arena);
    if (opcode)
        SPU_END(spu, END_INVALID_INSTRUCTION,
                "'%s' at %s is an instruction of celledp only; use --march=celledp", opcode->mnemonic, place);
    else
        SPU_END(spu, END_INVALID_INSTRUCTION,
                "execution went on to the word 0x%08x at %s, which is no instruction", word, place);
}

static bool decode(Interpreter *interpreter, DecodedWord *decoded, uint32_t word)
{
    Spu *spu = interpreter->spu;
    March march = interpreter->pipeline.machine.march;
    const Opcode *opcode = decoder_find(&interpreter->decoder, word);
    if (!opcode || (opcode->flags & OPCODE_CELLEDP_ONLY && march != MARCH_CELLEDP)) {
        end_invalid(interpreter, word, opcode);
        return false;
    }
    Instruction *instruction = &decoded->instruction;
    *instruction = (Instruction){.address = spu->pc};
    instruction_set_word(instruction, opcode, word, 0);
    instruction->hinted_branch &= CODE_MASK;
    const UndefinedUse *uses = interpreter->layout->undefined_uses;
    if (uses && uses[spu->pc / 4].target && uses[spu->pc / 4].word == word)
        instruction->immediate.value = (int32_t)uses[spu->pc / 4].target;
    operation_bind(&decoded->operation, instruction, march, spu->registers, &spu->fpscr);

    CodeMap *code = &interpreter->profiler->code;
    if (code->instruction_at[spu->pc / 4] == NO_INDEX) {
        bool goes_on =
            interpreter->arrival.kind == ARRIVAL_IN_LINE || interpreter->arrival.kind == ARRIVAL_JUMP;
        code_map_add(code, instruction, goes_on ? interpreter->profiler->function : NO_INDEX);
    }
    decoded->index = code->instruction_at[spu->pc / 4];
    decoded->function = code->function_at[spu->pc / 4];
    const Program *program = code->program;
    if (decoded->index < program->instructions.count &&
        (program->instructions.items[decoded->index].word ^ word) >> (32 - opcode->opcode_bits))
        spu_note(spu, "The program replaced instructions of its own. Their cycles are shown beside those "
                      "that the file has there.");
    return true;
}

/* The word is compared each time, so it does not matter whether a store, DMA or the host changed it. */
static const DecodedWord *fetch(Interpreter *interpreter)
{
    const Spu *spu = interpreter->spu;
    DecodedWord *decoded = &interpreter->decoded[spu->pc / 4];
    uint32_t word = word_load(spu->store + spu->pc);
    bool is_current = decoded->instruction.word == word && decoded->instruction.opcode;
    return is_current || decode(interpreter, decoded, word) ? decoded : NULL;
}

/* Executing */

static void compute(const Interpreter *interpreter, const DecodedWord *decoded)
{
    const Operation *operation = &decoded->operation;
    if (decoded->instruction.writes != STACK_REGISTER) {
        operation->perform(operation);
        return;
    }
    const Quadword *stack = operation->result, old = *stack;
    operation->perform(operation);
    bool is_moved = ((operation->id == OP_AI || operation->id == OP_A) && operation->a == stack) ||
                    ((operation->id == OP_A || operation->id == OP_SF) && operation->b == stack);
    if (!is_moved || stack->word[0] % QUADWORD_BYTES)
        return;
    /* Word 1 is the room that is left, from which sbrk takes the heap. */
    bool is_out_of_room = old.word[1] && old.word[1] < old.word[0] && old.word[0] <= STACK_TOP &&
                          (int32_t)stack->word[1] < 0 &&
                          stack->word[0] - old.word[0] == stack->word[1] - old.word[1];
    if (crosses_stack_limit(interpreter, old.word[0], stack->word[0]))
        overflow_stack(interpreter, stack->word[0]);
    else if (is_out_of_room)
        SPU_END(interpreter->spu, END_STACK_OVERFLOW, "the stack grew %u bytes into the heap",
                -stack->word[1]);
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

static void halt_if_true(const Interpreter *interpreter, const DecodedWord *decoded)
{
    const Operation *operation = &decoded->operation;
    uint32_t a = operation->a->word[0], b = operation->b->word[0];
    const char *relation = NULL;
    if (operation->id == OP_HEQ || operation->id == OP_HEQI)
        relation = a == b ? "equals" : NULL;
    else if (operation->id == OP_HGT || operation->id == OP_HGTI)
        relation = (int32_t)a > (int32_t)b ? "is greater than" : NULL;
    else
        relation = a > b ? "is, without sign, greater than" : NULL;
    if (relation)
        SPU_END(interpreter->spu, END_HALTED, "the program halted: '%s' found that %d %s %d",
                decoded->instruction.opcode->mnemonic, (int32_t)a, relation, (int32_t)b);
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

static inline Slot issue(Interpreter *interpreter, const DecodedWord *decoded)
{
    Slot slot;
    int64_t before = interpreter->pipeline.cycle;
    pipeline_issue(&interpreter->pipeline, &decoded->instruction, decoded->index, &interpreter->outcome,
                   &slot);
    profiler_count(interpreter->profiler, &slot, (uint64_t)(interpreter->pipeline.cycle - before));
    interpreter->instructions++;
    return slot;
}

static bool is_interrupted(const Interpreter *interpreter, int64_t cycle)
{
    return interpreter->spu->interrupts_enabled &&
           channels_count(interpreter->channels, CHANNEL_RD_EVENT_STAT, cycle);
}

/* Issues a read or write once its channel is ready. False if an interrupt or the limit comes first, after
 * which the instruction is tried again; or if nothing ever comes. */
static bool wait_for_channel(Interpreter *interpreter, const DecodedWord *decoded, unsigned channel,
                             int64_t *cycle)
{
    Channels *channels = interpreter->channels;
    bool is_write = decoded->operation.id == OP_WRCH;
    int64_t until = interpreter->pipeline.cycle;
    bool is_ready = channels_are_ready(channels, channel, is_write, until);
    if (is_ready) {
        *cycle = issue(interpreter, decoded).issue;
        return true;
    }
    channels_begin_wait(channels, until);
    while (!is_ready && until < interpreter->max_cycles && !is_interrupted(interpreter, until)) {
        int64_t next = channels_next_change(channels, channel);
        if (next == NEVER) {
            SPU_END(interpreter->spu, END_DEADLOCK, "the program waits for ever on channel %u, %s: %s",
                    channel, channel_name(channel), channels_explain_deadlock(channel));
            return false;
        }
        until = MINIMUM(next, interpreter->max_cycles);
        is_ready = channels_are_ready(channels, channel, is_write, until);
    }
    interpreter->outcome.blocked_until = until;
    interpreter->outcome.blocked_by = channels_wait_cause(channels, channel);
    Slot slot = issue(interpreter, decoded);
    interpreter->outcome.blocked_until = 0;
    channels_end_wait(channels, channel, is_ready, &slot);
    *cycle = slot.issue;
    if (!is_ready)
        interpreter->next_pc = interpreter->spu->pc;
    return is_ready;
}

static void read_channel(Interpreter *interpreter, const DecodedWord *decoded, unsigned channel,
                         int64_t cycle)
{
    *decoded->operation.result = (Quadword){{channels_read(interpreter->channels, channel, cycle)}};
    if (channel == CHANNEL_RD_TAG_STAT)
        mfc_status_landed(interpreter->channels->mfc, decoded->instruction.writes);
}

/* What a channel gives depends on the cycle, so its instruction is timed first. */
static void access_channel(Interpreter *interpreter, const DecodedWord *decoded)
{
    const Operation *operation = &decoded->operation;
    Channels *channels = interpreter->channels;
    unsigned channel = instruction_channel(&decoded->instruction);
    int64_t cycle;
    if (operation->id == OP_RCHCNT) {
        *operation->result =
            (Quadword){{channels_poll(channels, channel, issue(interpreter, decoded).issue)}};
    } else if (wait_for_channel(interpreter, decoded, channel, &cycle)) {
        if (operation->id == OP_RDCH)
            read_channel(interpreter, decoded, channel, cycle);
        else if (channel != CHANNEL_LSA || !is_undefined(interpreter, operation->c->word[0], "transfers"))
            channels_write(channels, channel, operation->c->word[0], cycle);
    }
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

/* The loop */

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
        if (spu->has_doubts)
            doubts_follow(mfc_doubts(interpreter->channels->mfc), &decoded->instruction, &decoded->operation);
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
