/* Splits iterations into passes, and chooses the form for each.
 *
 * SW_PRECISION_AUTO never loses a bit to underflow, not even at an advancing front: on a long route the front
 * is all that a distant climber has. Nor does its plain stencil test for underflow. One iteration can weaken
 * the weakest scent by a known number of levels at most, so a survey of the field tells how many iterations
 * are safe before the next. Since both forms round alike, the choice between them never shows in a result. */
#include "diffusion/kernels.h"

#define MAX_DEPTH 16
/* Slot updates in one pass, which cannot be interrupted, and between checks for an interrupt. */
#define MAX_PASS_WORK (1 << 27)
#define CHECK_WORK (1 << 21)

#define WIDE_SURVEY_INTERVAL 32
/* Levels to gain before a conversion pays, so that a field on the edge does not go back and forth. */
#define WORTH_CONVERTING 16

/* The most levels that a scent can lose when it is multiplied by `factor`. */
static int32_t levels_lost_to(float factor) {
    int32_t level = sw_level(sw_float_bits(factor), SW_LEVEL_BIAS);
    return level == 0 ? 150 : SW_LEVEL_OF_ONE - level;
}

/* The most levels that the weakest scent can lose in one iteration. A sum of like signs loses none.
 * One of unlike signs is still a multiple of the last place of its weakest term. */
static int32_t iteration_loss(const sw_field *field, sw_span span) {
    int32_t cancellation = span.positive && span.negative ? SW_FRACTION_BITS : 0;
    int32_t loss = cancellation + levels_lost_to(field->least_weight);
    if (!sw_field_is_mean(field)) {
        float kept = 1 - 4 * field->rate;
        loss += cancellation + levels_lost_to(kept < field->rate ? kept : field->rate);
    }
    return loss;
}

/* The levels that scent may lose on this base and stay normal, with one to spare for the strongest scent
 * being rounded up a level. Negative if the strongest does not fit. */
static int32_t headroom(sw_span span, int32_t base) {
    return span.highest - base > SW_TOP_EXPONENT ? -1 : span.lowest - base - 2;
}

static sw_span join(sw_span a, sw_span b) {
    return (sw_span){a.lowest < b.lowest ? a.lowest : b.lowest, a.highest > b.highest ? a.highest : b.highest,
                     a.positive || b.positive, a.negative || b.negative};
}

/* Surveys the scent, and leaves the field wide, or else plain with room for at least one iteration. */
static void choose_form(sw_field *field, const sw_field_kernels *kernels) {
    bool is_blank = !field->wide && field->span.highest == 0;
    sw_span span = join(is_blank ? field->span : kernels->survey(field), field->source_span);
    int32_t base = span.highest > SW_TOP_EXPONENT ? span.highest - SW_TOP_EXPONENT : 0;
    int32_t loss = iteration_loss(field, span);
    field->span = span;
    field->until_survey = WIDE_SURVEY_INTERVAL;
    if (field->wide) {
        if (headroom(span, base) >= loss + WORTH_CONVERTING) {
            kernels->narrow(field, base);
        }
    } else if (headroom(span, base) < loss) {
        kernels->widen(field);
    } else if (is_blank) {
        field->base = base;
    } else if (headroom(span, field->base) < loss || field->base - base >= WORTH_CONVERTING) {
        kernels->widen(field);
        kernels->narrow(field, base);
    }
}

/* Readies an automatic field for a pass, and returns its iterations: from 1 to `wanted`. */
static int32_t plan_pass(sw_field *field, const sw_field_kernels *kernels, int32_t wanted) {
    sw_span span = join(field->span, field->source_span);
    int32_t loss = iteration_loss(field, span);
    if (field->wide ? field->until_survey <= 0
                    : field->span.highest == 0 || headroom(span, field->base) < wanted * loss) {
        choose_form(field, kernels);
        span = field->span;
        loss = iteration_loss(field, span);
    }
    if (field->wide) {
        field->until_survey -= wanted;
    } else if (span.highest != 0) {
        int32_t room = headroom(span, field->base);
        wanted = room < wanted * loss ? room / loss : wanted;
        span.lowest -= wanted * loss;
        field->span = span;
    }
    return wanted;
}

sw_status sw_field_step(sw_field *field, int64_t iterations, const sw_interrupt *interrupt) {
    const sw_field_kernels *kernels = sw_field_best_kernels();
    int32_t deepest = MAX_DEPTH;
    while (deepest > 1 && (int64_t)deepest * field->slot_count > MAX_PASS_WORK) {
        deepest--;
    }
    for (int32_t work = 0; iterations > 0;) {
        if (work >= CHECK_WORK) {
            work = 0;
            if (sw_interrupted(interrupt)) {
                return SW_INTERRUPTED;
            }
        }
        int32_t depth = iterations < deepest ? (int32_t)iterations : deepest;
        if (field->precision == SW_PRECISION_AUTO) {
            depth = plan_pass(field, kernels, depth);
        }
        kernels->iterate(field, depth);
        iterations -= depth;
        work += depth * field->slot_count;
    }
    return SW_OK;
}
