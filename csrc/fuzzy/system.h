/* Fuzzy inference. A system is constant, so threads may share it if each has its own scratch space.
 * Evaluation allocates nothing and gives the same bits everywhere. */
#pragma once

#include "base/status.h"
#include "fuzzy/model.h"

typedef struct sw_fuzzy_system sw_fuzzy_system;

/* Copies the model. Fails with SW_INVALID or SW_NO_MEMORY. */
sw_status sw_fuzzy_create(const sw_fuzzy_model *model, sw_fuzzy_system **system);

/* Accepts NULL. */
void sw_fuzzy_destroy(sw_fuzzy_system *system);

/* The system's own copy, which tells its input_count and output_count. */
const sw_fuzzy_model *sw_fuzzy_model_of(const sw_fuzzy_system *system);

/* In bytes. Scratch space is aligned for doubles, and may hold anything. */
size_t sw_fuzzy_scratch_size(const sw_fuzzy_system *system);

/* Inputs and outputs are in the order of their declaration. An output that no rule reaches gets its default,
 * which may be NaN. A NaN input makes every output NaN. */
void sw_fuzzy_evaluate(const sw_fuzzy_system *system, const double *inputs, double *outputs, void *scratch);

/* The same for `rows` rows, held as one array for each variable. Fails with SW_INTERRUPTED. */
sw_status sw_fuzzy_evaluate_columns(const sw_fuzzy_system *system, const double *const *inputs,
                                    double *const *outputs, size_t rows, int defuzzifier, void *scratch,
                                    const sw_interrupt *interrupt);

/* Fires the rules on inputs free of NaN. Writes each term's membership or confidence to `degrees`, and each
 * rule's strength to `strengths`. */
void sw_fuzzy_trace(const sw_fuzzy_system *system, const double *inputs, double *degrees, double *strengths,
                    void *scratch);

/* After sw_fuzzy_trace on the same scratch space: an output's outline at `count` places. */
sw_status sw_fuzzy_trace_outline(const sw_fuzzy_system *system, size_t output, const double *places,
                                 double *heights, size_t count, void *scratch, const sw_interrupt *interrupt);
