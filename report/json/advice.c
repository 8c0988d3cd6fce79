/* A piece of advice in the JSON report, with its cures. */
#include "json.h"

static void write_cure(Json *json, const Cure *cure)
{
    json_object(json, NULL);
    json_string(json, "kind", cure_key(cure->kind));
    json_string(json, "text", cure->text);
    json_bool(json, "is_of_source", cure->kind > CURE_OPTIMIZE);
    json_number(json, "gain", cure->gain);
    json_string(json, "per", cure->is_per_call ? "call" : "iteration");
    json_number(json, "estimated_gain", cure->estimated_gain);
    json_array(json, "edits");
    for (const CureEdit *edit = cure->edits; edit && edit < cure->edits + cure->edit_count; edit++) {
        json_object(json, NULL);
        json_integer(json, "instruction", edit->first);
        json_integer(json, "count", edit->count);
        json_array(json, "code");
        for (const CureLine *line = edit->lines; line < edit->lines + edit->line_count; line++) {
            if (line->text)
                json_string(json, NULL, line->text);
            else
                json_integer(json, NULL, line->instruction);
        }
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void json_advice(Json *json, const Program *program, const Advice *advice)
{
    json_object(json, NULL);
    json_string(json, "kind", advice_key(advice->kind));
    json_string(json, "function", program->functions.items[advice->function].name);
    json_integer(json, "instruction", advice->instruction);
    json_place(json, program, advice->instruction);
    json_index(json, "related", advice->related);
    json_number(json, "cycles", advice->cycles);
    json_number(json, "estimated_cycles", advice->estimated_cycles);
    json_string(json, "basis", basis_name(advice->basis));
    json_string(json, "problem", advice->problem);
    json_string(json, "cure", advice->cure);
    json_number(json, "gap_cycles", advice->gap_cycles);
    json_array(json, "cures");
    for (uint32_t i = 0; i < advice->cure_count; i++)
        write_cure(json, &advice->cures[i]);
    json_end_array(json);
    json_end_object(json);
}
