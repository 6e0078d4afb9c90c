#include "fuzzy/model.h"

#include <limits.h>

static bool run_fits(int first, int count, size_t size) {
    return first >= 0 && count >= 0 && size <= INT_MAX && (size_t)first + (size_t)count <= size;
}

/* `depth` values are on the stack at first, and one must be left. */
static bool steps_are_valid(const sw_fuzzy_model *model, int first, int count, int depth) {
    if (!run_fits(first, count, model->step_count)) {
        return false;
    }
    for (int i = first; i < first + count; i++) {
        const sw_fuzzy_step *step = &model->steps[i];
        depth += (step->action == SW_FUZZY_PUSH) - (step->action == SW_FUZZY_COMBINE);
        if (depth < 1 || depth > SW_FUZZY_STACK ||
            (step->action == SW_FUZZY_PUSH && !run_fits(step->operand, 1, model->term_count))) {
            return false;
        }
    }
    return count == 0 || depth == 1;
}

static bool variables_are_valid(const sw_fuzzy_model *model) {
    int next = model->outputs[0].first_term;
    bool valid = run_fits(0, next, model->term_count);
    for (int i = 0; valid && i < next; i++) {
        valid = run_fits(model->terms[i].variable, 1, model->input_count);
    }
    for (size_t i = 0; valid && i < model->output_count; i++) {
        const sw_fuzzy_output *output = &model->outputs[i];
        valid = output->first_term == next && run_fits(next, output->term_count, model->term_count) &&
                run_fits(output->first_knot, output->knot_count, model->number_count) &&
                run_fits(output->first_band, output->band_count, model->band_count) &&
                output->knot_count >= 2;
        for (int j = 0; valid && j < output->term_count; j++) {
            valid = model->terms[next++].variable == (int)i;
        }
    }
    return valid && (size_t)next == model->term_count;
}

/* Runs of needs and conclusions follow one another, so the tables' lengths bound the work space. */
static bool rules_are_valid(const sw_fuzzy_model *model) {
    int needs = 0, conclusions = 0;
    for (size_t i = 0; i < model->rule_count; i++) {
        const sw_fuzzy_rule *rule = &model->rules[i];
        if (rule->first_need != needs || !run_fits(needs, rule->need_count, model->need_count) ||
            rule->first_conclusion != conclusions ||
            !run_fits(conclusions, rule->conclusion_count, model->conclusion_count) ||
            !steps_are_valid(model, rule->first_step, rule->step_count, 0)) {
            return false;
        }
        needs += rule->need_count;
        conclusions += rule->conclusion_count;
    }
    return true;
}

bool sw_fuzzy_model_is_valid(const sw_fuzzy_model *model) {
    bool valid = model->output_count > 0 && variables_are_valid(model) && rules_are_valid(model);
    for (size_t i = 0; valid && i < model->term_count; i++) {
        const sw_fuzzy_term *term = &model->terms[i];
        valid = sw_fuzzy_term_is_valid(term, model->number_count) &&
                (term->shape != SW_FUZZY_LINEAR || (size_t)term->parameter_count <= model->input_count + 1);
    }
    for (size_t i = 0; valid && i < model->band_count; i++) {
        const int *terms = model->bands[i].terms;
        valid = run_fits(terms[0], 1, model->term_count) && run_fits(terms[1], 1, model->term_count);
    }
    for (size_t i = 0; valid && i < model->need_count; i++) {
        valid = run_fits(model->needs[i], 1, sw_fuzzy_input_term_count(model));
    }
    for (size_t i = 0; valid && i < model->conclusion_count; i++) {
        const sw_fuzzy_conclusion *conclusion = &model->conclusions[i];
        valid = run_fits(conclusion->term, 1, model->term_count) &&
                (size_t)conclusion->term >= sw_fuzzy_input_term_count(model) &&
                steps_are_valid(model, conclusion->first_step, conclusion->step_count, 1);
    }
    return valid;
}
