/* Splits iterations into passes, and chooses the form for each.
 *
 * SW_PRECISION_AUTO never loses a bit to underflow, not even at an advancing front: on a long route the front
 * is all that a distant climber has. Nor does the plain stencil test for underflow. One iteration can weaken
 * the weakest scent by a known number of levels at most, so measuring the field tells how many iterations
 * are safe before it must be measured again. Since both forms round alike, the choice between them never
 * shows in a result. Scent that does not fit as a whole may still fit tile by tile: see tiles.h.
 *
 * SW_PRECISION_FLOAT32 chooses in the same way between the plain stencil and the one that cuts scent off. */
#include "diffusion/kernels.h"

#define MAX_DEPTH 32
/* Slot updates in one pass, which cannot be interrupted, and between checks for an interrupt. */
#define MAX_PASS_WORK (1 << 27)
#define CHECK_WORK (1 << 21)

#define SURVEY_INTERVAL 64
/* A tiled field has less to gain from being plain, and must widen to be surveyed. */
#define TILED_SURVEY_INTERVAL 1024
/* A tiled pass is cut short rather than set aside more of a tile's levels than this. */
#define MAX_TILED_LOSS 80

/* The most levels that a scent can lose when it is multiplied by `factor`. */
static int32_t levels_lost_to(float factor) {
    int32_t level = sw_level(sw_float_bits(factor), SW_LEVEL_BIAS);
    return level == 0 ? 150 : SW_LEVEL_OF_ONE - level;
}

/* The most levels that the weakest scent can lose in one iteration. A sum of like signs loses none.
 * One of unlike signs is still a multiple of the last place of its weakest term. */
static int32_t iteration_loss(const sw_field *field, sw_span span) {
    int32_t cancellation = span.positive && span.negative ? SW_FRACTION_BITS : 0;
    int32_t loss = cancellation + levels_lost_to(field->min_weight);
    if (!sw_field_is_mean(field)) {
        float kept = 1 - 4 * field->rate;
        loss += cancellation + levels_lost_to(kept < field->rate ? kept : field->rate);
    }
    return loss;
}

/* The levels that scent may lose on this base before it underflows or is cut off, with one to spare for the
 * strongest scent being rounded up a level. Negative if the strongest does not fit. */
static int32_t headroom(const sw_field *field, sw_span span, int32_t base) {
    int32_t lift = field->precision == SW_PRECISION_FLOAT32 ? SW_FLOAT32_LIFT : 0;
    return span.highest - base > SW_TOP_EXPONENT ? -1 : span.lowest - base - lift - 2;
}

static sw_span join(sw_span a, sw_span b) {
    return (sw_span){a.lowest < b.lowest ? a.lowest : b.lowest, a.highest > b.highest ? a.highest : b.highest,
                     a.positive || b.positive, a.negative || b.negative};
}

/* Leaves an automatic field wide, or else plain with room for one iteration. Its span is exact. */
static void convert(sw_field *field, bool is_blank) {
    sw_span span = field->span;
    int32_t base = span.highest > SW_TOP_EXPONENT ? span.highest - SW_TOP_EXPONENT : 0;
    int32_t loss = iteration_loss(field, span), room = headroom(field, span, base);
    if (field->wide) {
        if (room >= loss + SW_WORTH_CONVERTING) {
            field->kernels->narrow(field, base);
        }
    } else if (room < loss) {
        field->kernels->widen(field);
    } else if (is_blank) {
        field->base = base;
    } else if (headroom(field, span, field->base) < loss || field->base - base >= SW_WORTH_CONVERTING) {
        field->kernels->widen(field);
        field->kernels->narrow(field, base);
    }
}

/* How many plain iterations are safe, from `min_count` to `wanted`, or 0. The span is updated as if they had
 * run. */
static int32_t claim_plain_iterations(sw_field *field, int32_t min_count, int32_t wanted) {
    sw_span span = join(field->span, field->source_span);
    if (span.highest == 0) {
        return wanted;
    }
    int32_t loss = iteration_loss(field, span), room = headroom(field, span, field->base);
    if (room < min_count * loss) {
        return 0;
    }
    int32_t safe = room < wanted * loss ? room / loss : wanted;
    span.lowest -= safe * loss;
    field->span = span;
    return safe;
}

/* The iterations of the next pass if it can be plain, from 1 to `wanted`, or else 0. */
static int32_t plan_plain_pass(sw_field *field, int32_t wanted) {
    if (field->precision == SW_PRECISION_WIDE) {
        return 0;
    }
    if (field->until_survey > 0) {
        field->until_survey -= wanted;
        return 0;
    }
    bool is_blank = field->span_is_kept && field->span.highest == 0;
    if (field->span_is_kept && !is_blank && claim_plain_iterations(field, wanted, wanted) > 0) {
        return wanted;
    }
    field->span = join(is_blank ? field->span : field->kernels->measure_span(field), field->source_span);
    bool is_automatic = field->precision == SW_PRECISION_AUTO;
    if (is_automatic) {
        convert(field, is_blank);
    }
    /* A short plain pass beats a wide one, but not a cut one. */
    int32_t safe = field->wide ? 0 : claim_plain_iterations(field, is_automatic ? 1 : wanted, wanted);
    field->span_is_kept = safe > 0;
    field->until_survey = safe > 0 ? 0 : SURVEY_INTERVAL - wanted;
    return safe;
}

/* The iterations of the next pass of a wide field if it can be tiled, from 1 to `wanted`, or else 0. */
static int32_t plan_tiled_pass(sw_field *field, int32_t wanted) {
    field->span = join(field->span, field->source_span);
    int32_t loss = iteration_loss(field, field->span),
            depth = wanted < SW_TILE_MARGIN ? wanted : SW_TILE_MARGIN;
    while (depth > 1 && depth * loss > MAX_TILED_LOSS) {
        depth--;
    }
    /* Measuring the tiles before every pass pays only if enough of them are plain. */
    if (4 * field->kernels->fit_tiles(field, depth * loss) <= sw_field_tier_count(field)) {
        field->kernels->untile(field);
        field->until_survey = SURVEY_INTERVAL;
        return 0;
    }
    field->until_survey -= depth;
    return depth;
}

typedef struct pass {
    sw_form form;
    int32_t depth;
} pass;

static pass plan_pass(sw_field *field, int32_t wanted) {
    bool surveys = field->until_survey <= 0;
    if (field->tiled && surveys) {
        field->kernels->untile(field);
    }
    int32_t depth = field->tiled ? 0 : plan_plain_pass(field, wanted);
    if (depth > 0 || !field->wide) {
        return depth > 0 ? (pass){SW_FORM_PLAIN, depth} : (pass){SW_FORM_CUT, wanted};
    }
    if (field->tiers != NULL && surveys) {
        field->until_survey = TILED_SURVEY_INTERVAL;
    }
    depth = field->tiers != NULL && (surveys || field->tiled) ? plan_tiled_pass(field, wanted) : 0;
    return depth > 0 ? (pass){SW_FORM_TILED, depth} : (pass){SW_FORM_WIDE, wanted};
}

sw_status sw_field_step(sw_field *field, int64_t iterations, const sw_interrupt *interrupt) {
    if (SW_UNLIKELY(field->unmapped > 0 && iterations > 0)) {
        SW_TRY(sw_field_map_memory(field, interrupt));
    }
    int32_t deepest = MAX_DEPTH;
    while (deepest > 1 && (int64_t)deepest * field->slot_count > MAX_PASS_WORK) {
        deepest--;
    }
    for (int32_t work = 0; iterations > 0;) {
        if (work >= CHECK_WORK) {
            work = 0;
            SW_TRY(sw_poll(true, interrupt));
        }
        pass next = plan_pass(field, iterations < deepest ? (int32_t)iterations : deepest);
        field->kernels->iterate(field, next.depth, next.form);
        iterations -= next.depth;
        work += next.depth * field->slot_count;
    }
    return SW_OK;
}
