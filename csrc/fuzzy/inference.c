/* One inference: fuzzify the inputs, fire the rules, and defuzzify each output.
 *
 * Mamdani and Assilian (1975), "An experiment in linguistic synthesis with a fuzzy logic controller".
 * Takagi and Sugeno (1985), "Fuzzy identification of systems and its applications to modeling and
 *   control". */
#include "fuzzy/compiled.h"

#include <math.h>
#include <string.h>

#include "base/elementary.h"

/* Table entries visited between two checks for an interrupt. */
#define WORK_PER_CHECK 16384

/* The head of the scratch space. The arrays follow it. */
typedef struct workspace {
    double *inputs;
    double *degrees;     /* an input term's membership, or an output term's confidence */
    sw_fuzzy_cut *fired; /* conclusions that their confidences do not sum up */
    size_t fired_count;
    sw_fuzzy_cut *cuts; /* those of the output at hand */
    sw_fuzzy_strand *strands;
    const sw_interrupt *interrupt;
    bool interrupted;
} workspace;

size_t sw_fuzzy_scratch_size(const sw_fuzzy_system *system) {
    const sw_fuzzy_model *model = &system->model;
    return sizeof(workspace) + (model->input_count + model->term_count) * sizeof(double) +
           model->conclusion_count * (2 * sizeof(sw_fuzzy_cut) + sizeof(sw_fuzzy_strand));
}

SW_INLINE workspace *lay_out(const sw_fuzzy_model *model, void *scratch, const sw_interrupt *interrupt) {
    workspace *work = scratch;
    work->inputs = (double *)(work + 1);
    work->degrees = work->inputs + model->input_count;
    work->fired = (sw_fuzzy_cut *)(work->degrees + model->term_count);
    work->cuts = work->fired + model->conclusion_count;
    work->strands = (sw_fuzzy_strand *)(work->cuts + model->conclusion_count);
    work->interrupt = interrupt;
    work->interrupted = false;
    return work;
}

/* Returns false if an input is NaN. */
SW_INLINE bool fuzzify(const sw_fuzzy_model *model, const double *given, workspace *work) {
    double *inputs = work->inputs, *degrees = work->degrees;
    size_t input_terms = sw_fuzzy_input_term_count(model);
    memset(degrees + input_terms, 0, (model->term_count - input_terms) * sizeof *degrees);
    for (size_t i = 0; i < model->input_count; i++) {
        if (SW_UNLIKELY(isnan(given[i]))) {
            return false;
        }
        inputs[i] = sw_fuzzy_admit(model->inputs[i], given[i]);
    }
    for (size_t i = 0; i < input_terms; i++) {
        const sw_fuzzy_term *term = &model->terms[i];
        double x = inputs[term->variable];
        degrees[i] = term->shape == SW_FUZZY_TRAPEZOID
                         ? sw_fuzzy_trapezoid(model->numbers + term->first_parameter, term->height, x)
                         : sw_fuzzy_membership(term, model->numbers, x);
    }
    return true;
}

static double hedge(const sw_fuzzy_step *step, double x) {
    switch (step->action) {
    case SW_FUZZY_NOT:
        return 1 - x;
    case SW_FUZZY_POWER:
        return sw_pow(x, step->power);
    case SW_FUZZY_EXTREMELY:
        return x <= 0.5 ? 2 * x * x : 1 - 2 * (1 - x) * (1 - x);
    case SW_FUZZY_SELDOM:
        return x <= 0.5 ? sqrt(x / 2) : 1 - sqrt((1 - x) / 2);
    default:
        return 1;
    }
}

/* Runs steps on a stack that holds `top`, and returns what is on top afterwards. */
static double run_steps(const sw_fuzzy_step *steps, int count, const double *degrees, double top) {
    double below[SW_FUZZY_STACK];
    int depth = 0;
    for (const sw_fuzzy_step *step = steps; step < steps + count; step++) {
        if (step->action == SW_FUZZY_PUSH) {
            below[depth++] = top;
            top = sw_fuzzy_min(degrees[step->operand], 1); /* a sum of confidences can pass 1 */
        } else if (step->action == SW_FUZZY_COMBINE && depth > 0) {
            top = sw_fuzzy_combine(step->operand, below[--depth], top);
        } else {
            top = hedge(step, top);
        }
    }
    return top;
}

/* Whether an output's outline follows from its confidences alone. */
static bool cuts_merge(const sw_fuzzy_output *output) {
    return output->aggregation == SW_FUZZY_MAX ||
           (output->aggregation == SW_FUZZY_SUM && output->implication == SW_FUZZY_PRODUCT);
}

/* Returns the rule's strength. */
static double fire(const sw_fuzzy_model *model, const sw_fuzzy_rule *rule, workspace *work) {
    double *degrees = work->degrees, strength = 1;
    if (rule->step_count > 0) {
        strength = run_steps(model->steps + rule->first_step, rule->step_count, degrees, 0);
    }
    for (int i = 0; i < rule->need_count; i++) {
        strength = sw_fuzzy_combine(rule->conjunction, strength, degrees[model->needs[rule->first_need + i]]);
    }
    strength *= rule->weight;
    strength = strength < rule->threshold ? 0 : strength;
    for (int i = 0; i < rule->conclusion_count && strength > 0; i++) {
        const sw_fuzzy_conclusion *conclusion = &model->conclusions[rule->first_conclusion + i];
        const sw_fuzzy_term *term = &model->terms[conclusion->term];
        const sw_fuzzy_output *output = &model->outputs[term->variable];
        double level = strength;
        if (conclusion->step_count > 0) {
            level = run_steps(model->steps + conclusion->first_step, conclusion->step_count, degrees, level);
        }
        degrees[conclusion->term] = sw_fuzzy_combine(output->aggregation, degrees[conclusion->term], level);
        if (!cuts_merge(output)) {
            work->fired[work->fired_count++] = (sw_fuzzy_cut){term, level};
        }
    }
    return strength;
}

SW_INLINE void fire_plain(const sw_fuzzy_plain_rule *rule, double *degrees) {
    const int *needs = rule->needs;
    double strength = sw_fuzzy_min(sw_fuzzy_min(degrees[needs[0]], degrees[needs[1]]),
                                   sw_fuzzy_min(degrees[needs[2]], degrees[needs[3]]));
    strength *= rule->weight;
    if (!SW_UNLIKELY(strength < rule->threshold)) {
        degrees[rule->conclusion] = sw_fuzzy_max(strength, degrees[rule->conclusion]);
    }
}

SW_INLINE void fire_rules(const sw_fuzzy_system *system, workspace *work) {
    double *degrees = work->degrees;
    work->fired_count = 0;
    for (size_t g = 0; g < system->group_count; g++) {
        const sw_fuzzy_group *group = &system->groups[g];
        uint64_t blocked = 0;
        for (size_t i = 0; i < group->guard_count; i++) {
            blocked |= group->guards[i].rules & ((uint64_t)(degrees[group->guards[i].term] > 0) - 1);
        }
        for (uint64_t open = group->rules & ~blocked; open != 0; open &= open - 1) {
            size_t rule = g * SW_FUZZY_GROUP + (size_t)sw_trailing_zeros(open);
            if (group->plain) {
                fire_plain(&system->plain_rules[rule], degrees);
            } else {
                fire(&system->model, &system->model.rules[rule], work);
            }
        }
    }
}

static sw_fuzzy_outline outline_of(const sw_fuzzy_model *model, const sw_fuzzy_output *output,
                                   workspace *work) {
    const sw_fuzzy_term *first = model->terms + output->first_term, *stop = first + output->term_count;
    size_t count = 0;
    for (const sw_fuzzy_term *term = first; cuts_merge(output) && term < stop; term++) {
        if (work->degrees[term - model->terms] > 0) {
            work->cuts[count++] = (sw_fuzzy_cut){term, work->degrees[term - model->terms]};
        }
    }
    for (size_t i = 0; !cuts_merge(output) && i < work->fired_count; i++) {
        if (work->fired[i].term >= first && work->fired[i].term < stop) {
            work->cuts[count++] = work->fired[i];
        }
    }
    return (sw_fuzzy_outline){output, model->numbers,  work->cuts,
                              count,  work->interrupt, .strands = work->strands};
}

static SW_NOINLINE double from_outline(const sw_fuzzy_model *model, const sw_fuzzy_output *output,
                                       int defuzzifier, workspace *work) {
    sw_fuzzy_outline outline = outline_of(model, output, work);
    outline.interrupted = work->interrupted;
    double value = defuzzifier == SW_FUZZY_CENTROID   ? sw_fuzzy_centroid(&outline)
                   : defuzzifier == SW_FUZZY_BISECTOR ? sw_fuzzy_bisector(&outline)
                                                      : sw_fuzzy_maximum(&outline, defuzzifier);
    work->interrupted = outline.interrupted || sw_interrupted(work->interrupt);
    return value;
}

SW_INLINE double centroid_of_bands(const sw_fuzzy_model *model, const sw_fuzzy_output *output,
                                   const double *degrees) {
    double area = 0, moment = 0;
    for (int i = 0; i < output->band_count; i++) {
        const sw_fuzzy_band *band = &model->bands[output->first_band + i];
        sw_fuzzy_add_band(band, degrees[band->terms[0]], degrees[band->terms[1]], &area, &moment);
    }
    return area > 0 ? model->numbers[output->first_knot] + moment / area : NAN;
}

static double linear_value(const sw_fuzzy_model *model, const sw_fuzzy_term *term, const double *inputs) {
    const double *coefficients = model->numbers + term->first_parameter;
    double value = coefficients[term->parameter_count - 1];
    for (int i = 0; i < term->parameter_count - 1; i++) {
        value += coefficients[i] == 0 ? 0 : coefficients[i] * inputs[i]; /* an input may be infinite */
    }
    return value;
}

SW_INLINE double weigh(const sw_fuzzy_model *model, const sw_fuzzy_output *output, bool average,
                       const workspace *work) {
    double total = 0, sum = 0;
    for (int i = output->first_term; i < output->first_term + output->term_count; i++) {
        const sw_fuzzy_term *term = &model->terms[i];
        double confidence = work->degrees[i];
        bool varies = sw_fuzzy_term_varies(term) && confidence > 0;
        total += confidence;
        sum += confidence * (varies ? linear_value(model, term, work->inputs) : term->representative);
    }
    return total > 0 ? (average ? sum / total : sum) : output->fallback;
}

SW_INLINE double defuzzify(const sw_fuzzy_model *model, const sw_fuzzy_output *output, int defuzzifier,
                           workspace *work) {
    double value = 0;
    defuzzifier = sw_fuzzy_defuzzifier(output, defuzzifier);
    switch (defuzzifier) {
    case SW_FUZZY_STRONGEST:
        for (int i = 0; i < output->term_count; i++) {
            value = sw_fuzzy_max(work->degrees[output->first_term + i], value);
        }
        return value;
    case SW_FUZZY_AVERAGE_OF_MAXIMA:
    case SW_FUZZY_WEIGHTED_AVERAGE:
    case SW_FUZZY_WEIGHTED_SUM:
        value = weigh(model, output, defuzzifier != SW_FUZZY_WEIGHTED_SUM, work);
        break;
    default:
        value = defuzzifier == SW_FUZZY_CENTROID && output->band_count > 0
                    ? centroid_of_bands(model, output, work->degrees)
                    : from_outline(model, output, defuzzifier, work);
        value = isnan(value) ? output->fallback : value;
    }
    return sw_fuzzy_clamp(value, output->low, output->high);
}

void sw_fuzzy_evaluate(const sw_fuzzy_system *system, const double *inputs, double *outputs, void *scratch) {
    const sw_fuzzy_model *model = &system->model;
    workspace *work = lay_out(model, scratch, NULL);
    bool known = fuzzify(model, inputs, work);
    if (known) {
        fire_rules(system, work);
    }
    for (size_t i = 0; i < model->output_count; i++) {
        outputs[i] = known ? defuzzify(model, &model->outputs[i], SW_FUZZY_AS_DECLARED, work) : NAN;
    }
}

sw_status sw_fuzzy_evaluate_columns(const sw_fuzzy_system *system, const double *const *inputs,
                                    double *const *outputs, size_t rows, int defuzzifier, void *scratch,
                                    const sw_interrupt *interrupt) {
    const sw_fuzzy_model *model = &system->model;
    workspace *work = lay_out(model, scratch, interrupt);
    size_t row_work = model->number_count + model->need_count + model->step_count + model->conclusion_count;
    size_t row = 0;
    if (rows >= SW_FUZZY_BLOCK && sw_fuzzy_suits_blocks(system, defuzzifier)) {
        for (; rows - row >= SW_FUZZY_BLOCK && !work->interrupted; row += SW_FUZZY_BLOCK) {
            sw_fuzzy_evaluate_block(system, inputs, outputs, row, defuzzifier);
            work->interrupted = row % WORK_PER_CHECK == 0 && sw_interrupted(interrupt);
        }
    }
    for (size_t spent = 0; row < rows && !work->interrupted; row++) {
        for (size_t i = 0; i < model->input_count; i++) {
            work->inputs[i] = inputs[i][row];
        }
        bool known = fuzzify(model, work->inputs, work);
        if (known) {
            fire_rules(system, work);
        }
        for (size_t i = 0; i < model->output_count; i++) {
            outputs[i][row] = known ? defuzzify(model, &model->outputs[i], defuzzifier, work) : NAN;
        }
        spent += row_work;
        if (SW_UNLIKELY(spent > WORK_PER_CHECK)) {
            spent = 0;
            work->interrupted = work->interrupted || sw_interrupted(interrupt);
        }
    }
    return work->interrupted ? SW_INTERRUPTED : SW_OK;
}

void sw_fuzzy_trace(const sw_fuzzy_system *system, const double *inputs, double *degrees, double *strengths,
                    void *scratch) {
    const sw_fuzzy_model *model = &system->model;
    workspace *work = lay_out(model, scratch, NULL);
    memset(work->degrees, 0, model->term_count * sizeof *degrees);
    fuzzify(model, inputs, work);
    work->fired_count = 0;
    for (size_t i = 0; i < model->rule_count; i++) {
        strengths[i] = fire(model, &model->rules[i], work);
    }
    memcpy(degrees, work->degrees, model->term_count * sizeof *degrees);
}

sw_status sw_fuzzy_trace_outline(const sw_fuzzy_system *system, size_t output, const double *places,
                                 double *heights, size_t count, void *scratch,
                                 const sw_interrupt *interrupt) {
    sw_fuzzy_outline outline = outline_of(&system->model, &system->model.outputs[output], scratch);
    for (size_t i = 0; i < count; i++) {
        SW_TRY(sw_poll(true, interrupt));
        heights[i] = sw_fuzzy_outline_height(&outline, places[i]);
    }
    return SW_OK;
}
