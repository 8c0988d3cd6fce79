/* The groups of keys that many of the JSON report's objects have. */
#include "json.h"

#include "report/common/places.h"

void json_nonzero(Json *json, const char *key, double value)
{
    if (value != 0)
        json_number(json, key, value);
}

void json_causes(Json *json, const double cycles[CAUSE_COUNT])
{
    json_object(json, "causes");
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        json_nonzero(json, cause_key(cause), cycles[cause]);
    json_end_object(json);
}

void json_causes_by_unit(Json *json, const Causes *causes)
{
    json_causes(json, causes->cycles);
    json_object(json, "dependency_by_unit");
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
        json_nonzero(json, unit_name(unit), causes->dependency_by_unit[unit]);
    json_end_object(json);
}

void json_instruction_text(Json *json, const char *key, const Program *program, uint32_t id)
{
    char room[DISASSEMBLY_SIZE];
    size_t length;
    const char *text = instruction_text(program, id, room, &length);
    json_bytes(json, key, text, length);
}

void json_file_and_line(Json *json, const Program *program, SourcePlace source)
{
    json_string(json, "file", source.line ? program->source_files.items[source.file] : NULL);
    json_integer(json, "line", source.line);
}

static void write_place(Json *json, const Program *program, const Instruction *instruction, InlinedCall frame)
{
    json_integer(json, "address", instruction->address);
    json_index(json, "line", instruction->line ? instruction->line : NO_INDEX);
    if (instruction->body) {
        json_object(json, "body");
        json_string(json, "file", instruction->body->path);
        json_integer(json, "line", instruction->body->line);
        json_end_object(json);
    }
    if (!frame.source.line) {
        json_null(json, "source");
        return;
    }
    json_object(json, "source");
    json_file_and_line(json, program, frame.source);
    json_end_object(json);
    if (!frame.outer)
        return;
    json_array(json, "inlined_at");
    for (const InlinedCall *call = frame.outer; call; call = call->outer) {
        json_object(json, NULL);
        json_file_and_line(json, program, call->source);
        json_end_object(json);
    }
    json_end_array(json);
}

void json_place(Json *json, const Program *program, uint32_t id)
{
    const Instruction *instruction = &program->instructions.items[id];
    write_place(json, program, instruction,
                (InlinedCall){.source = instruction->source, .outer = instruction->inlined_at});
}

void json_instruction(Json *json, const Program *program, uint32_t id)
{
    json_string(json, "function", function_holding(program, id)->name);
    json_integer(json, "instruction", id);
    const Instruction *instruction = &program->instructions.items[id];
    write_place(json, program, instruction, instruction_user_frame(program, instruction));
}

void json_slot(Json *json, const Instruction *instruction, const Slot *slot)
{
    static const char *const pairings[] = {"none", "first", "second", "split_first", "split_second"};
    json_integer(json, "issue", slot->issue);
    json_integer(json, "cycles", (int64_t)(slot_cycles(slot) + slot->blocked));
    json_object(json, "causes");
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        json_nonzero(json, cause_key(cause), slot->cycles[cause]);
    json_nonzero(json, cause_key(slot->blocked_by), (double)slot->blocked);
    json_end_object(json);
    json_string(json, "pairing", pairings[slot->pairing]);
    if (slot->awaited != NO_REGISTER) {
        json_object(json, "waits_for");
        json_integer(json, "register", slot->awaited);
        json_index(json, "producer", slot->producer);
        json_end_object(json);
    }
    if (slot->hint != NO_INDEX)
        json_index(json, "hint", slot->hint);
    if (opcode_is_branch(instruction->opcode)) {
        json_object(json, "branch");
        json_bool(json, "taken", slot->taken);
        json_integer(json, "miss_if_taken", slot->miss_if_taken);
        json_integer(json, "miss_if_not_taken", slot->miss_if_not_taken);
        json_end_object(json);
    }
}
