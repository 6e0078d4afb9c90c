/* Small plain systems, many rows at once. Every loop runs across rows, so compilers vectorise it, and each
 * row meets the same operations as in inference.c, so it gets the same bits. */
#include "fuzzy/compiled.h"

#include <math.h>
#include <string.h>

#include "base/dispatch.h"

/* A block tries every rule, so with more of them it loses to the guards of a single row. */
#define MAX_RULES 256
#define MAX_TERMS 48

#define EACH_ROW for (int row = 0; row < SW_FUZZY_BLOCK; row++)

typedef double column[SW_FUZZY_BLOCK];

bool sw_fuzzy_suits_blocks(const sw_fuzzy_system *system, int defuzzifier) {
    const sw_fuzzy_model *model = &system->model;
    bool suits = model->rule_count <= MAX_RULES && model->term_count <= MAX_TERMS;
    for (size_t i = 0; suits && i < system->group_count; i++) {
        suits = system->groups[i].plain;
    }
    for (size_t i = 0; suits && i < model->term_count; i++) {
        suits = i < sw_fuzzy_input_term_count(model) ? model->terms[i].shape == SW_FUZZY_TRAPEZOID
                                                     : !sw_fuzzy_term_varies(&model->terms[i]);
    }
    for (size_t i = 0; suits && i < model->output_count; i++) {
        int method = sw_fuzzy_defuzzifier(&model->outputs[i], defuzzifier);
        suits = method == SW_FUZZY_AVERAGE_OF_MAXIMA || method == SW_FUZZY_WEIGHTED_AVERAGE ||
                (method == SW_FUZZY_CENTROID && model->outputs[i].band_count > 0);
    }
    return suits;
}

SW_INLINE void fuzzify(const sw_fuzzy_model *model, const sw_fuzzy_term *term, const double *restrict x,
                       double *restrict degrees) {
    sw_fuzzy_input input = model->inputs[term->variable];
    double corners[4], height = term->height;
    memcpy(corners, model->numbers + term->first_parameter, sizeof corners);
    EACH_ROW {
        degrees[row] = sw_fuzzy_trapezoid(corners, height, sw_fuzzy_admit(input, x[row]));
    }
}

SW_INLINE void fire(sw_fuzzy_plain_rule rule, const double *a, const double *b, const double *c,
                    const double *d, double *restrict confidences) {
    EACH_ROW {
        double strength =
            sw_fuzzy_min(sw_fuzzy_min(a[row], b[row]), sw_fuzzy_min(c[row], d[row])) * rule.weight;
        confidences[row] = sw_fuzzy_max(strength < rule.threshold ? 0 : strength, confidences[row]);
    }
}

SW_INLINE void defuzzify(const sw_fuzzy_model *model, const sw_fuzzy_output *declared, int defuzzifier,
                         column *degrees, double *restrict values) {
    sw_fuzzy_output output = *declared;
    bool centroid = sw_fuzzy_defuzzifier(declared, defuzzifier) == SW_FUZZY_CENTROID;
    column mass = {0}, moment = {0};
    for (int i = 0; centroid && i < output.band_count; i++) {
        sw_fuzzy_band band = model->bands[output.first_band + i];
        EACH_ROW {
            sw_fuzzy_add_band(&band, degrees[band.terms[0]][row], degrees[band.terms[1]][row], &mass[row],
                              &moment[row]);
        }
    }
    for (int i = output.first_term; !centroid && i < output.first_term + output.term_count; i++) {
        double representative = model->terms[i].representative;
        EACH_ROW {
            mass[row] += degrees[i][row];
            moment[row] += degrees[i][row] * representative;
        }
    }
    double origin = centroid ? model->numbers[output.first_knot] : -0.0;
    EACH_ROW {
        moment[row] = origin + moment[row] / mass[row];
    }
    EACH_ROW {
        values[row] = sw_fuzzy_clamp(mass[row] > 0 ? moment[row] : output.fallback, output.low, output.high);
    }
}

SW_INLINE void mark_unknown(const double *restrict inputs, double *restrict values) {
    EACH_ROW {
        double value = values[row];
        values[row] = isnan(inputs[row]) ? NAN : value;
    }
}

SW_INLINE void evaluate(const sw_fuzzy_system *system, const double *const *inputs, double *const *outputs,
                        size_t first, int defuzzifier) {
    const sw_fuzzy_model *model = &system->model;
    size_t input_terms = sw_fuzzy_input_term_count(model);
    _Alignas(32) column degrees[MAX_TERMS];
    memset(degrees + input_terms, 0, (model->term_count - input_terms) * sizeof(column));
    for (size_t i = 0; i < input_terms; i++) {
        fuzzify(model, &model->terms[i], inputs[model->terms[i].variable] + first, degrees[i]);
    }
    for (size_t i = 0; i < model->rule_count; i++) {
        const sw_fuzzy_plain_rule *rule = &system->plain_rules[i];
        const int *needs = rule->needs;
        fire(*rule, degrees[needs[0]], degrees[needs[1]], degrees[needs[2]], degrees[needs[3]],
             degrees[rule->conclusion]);
    }
    for (size_t i = 0; i < model->output_count; i++) {
        column values;
        defuzzify(model, &model->outputs[i], defuzzifier, degrees, values);
        for (size_t j = 0; j < model->input_count; j++) {
            mark_unknown(inputs[j] + first, values);
        }
        memcpy(outputs[i] + first, values, sizeof values);
    }
}

#if SW_HAS_AVX2_PATH && defined(__GNUC__)
__attribute__((target("avx2")))
#endif
static void
evaluate_avx2(const sw_fuzzy_system *system, const double *const *inputs, double *const *outputs,
              size_t first, int defuzzifier) {
    evaluate(system, inputs, outputs, first, defuzzifier);
}

void sw_fuzzy_evaluate_block(const sw_fuzzy_system *system, const double *const *inputs,
                             double *const *outputs, size_t first, int defuzzifier) {
    if (sw_dispatch_avx2()) {
        evaluate_avx2(system, inputs, outputs, first, defuzzifier);
    } else {
        evaluate(system, inputs, outputs, first, defuzzifier);
    }
}
