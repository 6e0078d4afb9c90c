/* How a field is stored. Private to this folder.
 *
 * Layout. A row of the map is cut into eight equal strips, one for each SIMD lane, and vector i of the row
 * holds cell i of every strip. All four neighbours of a vector are then whole, aligned vectors, except at
 * the two ends of a row. A cell's index in this layout is its slot. An empty row lies above and below the
 * map.
 *
 * Numbers. Every scent has a level: the exponent field of its float32, were that field unbounded, plus
 * SW_LEVEL_BIAS. Zero has level 0. A field is in one of two forms:
 *
 *   plain   `words` holds float32s whose exponent field is level − base, with one base for the whole field
 *   wide    `levels` holds the levels, and `words` holds sign × 2^31 + level × 2^23 + fraction, modulo 2^32
 *
 * So one subtraction turns a wide word into a float32 on any base that is near enough.
 *
 * Tiles. A wide field may be tiled. Its rows are then grouped in tiers, and each tier is either wide, or
 * plain with a base for each lane. A tile is one lane of one tier. */
#pragma once

#include "base/bits.h"
#include "diffusion/field.h"

#include <string.h>

enum {
    SW_STRIPS = 8,
    /* Longer rows leave the first-level cache before they are read again, so more are swept at once. */
    SW_LONG_ROW = 1100,
    SW_FRACTION_BITS = 23,
    /* A multiple of 512, so that the wide word of a normal float32 is that float32. */
    SW_LEVEL_BIAS = 1 << 30,
    SW_LEVEL_OF_ONE = SW_LEVEL_BIAS + 127,
    /* The exponent field that the strongest scent is scaled to. A sum of four cannot overflow. */
    SW_TOP_EXPONENT = 250,
    /* SW_PRECISION_FLOAT32 keeps its scent this many exponents up, so that what it cuts off is seldom
     * subnormal when it is computed. */
    SW_FLOAT32_LIFT = 8,
    SW_TIER_ROWS = 16,
    /* The most iterations in a tiled pass, and so the farthest that scent comes from outside a tile. */
    SW_TILE_MARGIN = 4,
    /* Levels to gain before a conversion pays, so that scent on the edge does not go back and forth. */
    SW_WORTH_CONVERTING = 16,
};

/* A source and its strength, or a blocker and its transmit. */
typedef struct sw_mark {
    int32_t slot;
    float value;
} sw_mark;

typedef struct sw_marks {
    sw_mark *items;
    int32_t count, room;
} sw_marks;

/* Bounds on the levels of all scent that is not zero, and the signs that it may have. */
typedef struct sw_span {
    int32_t lowest, highest;
    bool positive, negative;
} sw_span;

#define SW_EMPTY_SPAN ((sw_span){.lowest = INT32_MAX})

typedef struct sw_plane {
    int32_t *words, *levels;
} sw_plane;

typedef struct sw_tier {
    int32_t bases[1 + SW_STRIPS + 1]; /* by lane + 1, so that a load one off gives the neighbours' */
    bool plain;
} sw_tier;

struct sw_field {
    const sw_grid *grid;
    const struct sw_field_kernels *kernels;
    float rate, decay;
    sw_precision precision;

    int32_t strip;        /* cells in a strip, and vectors in a row */
    int32_t pitch;        /* slots from one row to the next */
    int32_t slot_count;   /* in a plane */
    int32_t band;         /* rows that go through several iterations together, while they are in cache */
    int32_t *column_slot; /* by x + 1 */

    void *block;         /* owns the planes and the weights */
    size_t unmapped;     /* how many slots at its start are still to be touched, in a large field */
    sw_plane now, spare; /* an iteration overwrites every row of the map in `spare`, and then they swap */
    float *weights;      /* what the stencil's sum is multiplied by: 0 on walls, less under blockers */
    float floor_weight, min_weight; /* with no blocker, and the least that is not 0 */

    sw_marks sources, blockers;
    int32_t *first_source; /* by y, with several bands: sources are then sorted by row */
    sw_span source_span;
    bool one_strength;

    bool wide, tiled;
    sw_tier *tiers; /* NULL if the field is never tiled. If it may be, each plane ends in two scratch rows. */
    int32_t base;
    sw_span span;         /* of `now` */
    bool span_is_kept;    /* only plain passes keep it true, though tiled ones keep its signs */
    int32_t until_survey; /* iterations until the next look at whether all the scent fits the plain form */
};

/* y + 1 */
SW_INLINE int32_t sw_field_row(const sw_field *field, int32_t cell) {
    return sw_grid_y(field->grid, cell) + 1;
}

SW_INLINE int32_t sw_field_slot(const sw_field *field, int32_t cell) {
    int32_t row = sw_field_row(field, cell);
    return row * field->pitch + field->column_slot[cell - row * field->grid->stride];
}

SW_INLINE int32_t sw_field_tier_count(const sw_field *field) {
    return (field->grid->height + SW_TIER_ROWS - 1) / SW_TIER_ROWS;
}

/* At the highest rate a cell keeps none of its own scent, and the weights include the rate. */
SW_INLINE bool sw_field_is_mean(const sw_field *field) {
    return field->rate == SW_FIELD_MAX_RATE;
}

/* The level of a float32 on this base. Subnormals count as zero. */
SW_INLINE int32_t sw_level(uint32_t bits, int32_t base) {
    int32_t exponent = (int32_t)(bits >> SW_FRACTION_BITS & 0xff);
    return exponent == 0 ? 0 : base + exponent;
}

/* The difference between a wide word and its float32 on this base. */
SW_INLINE uint32_t sw_base_bits(int32_t base) {
    return (uint32_t)base << SW_FRACTION_BITS;
}

/* The word of a zero means nothing. */
typedef struct sw_wide_scent {
    uint32_t word;
    int32_t level;
} sw_wide_scent;

/* The scent of a slot in row y of the map, whatever the form. */
SW_INLINE sw_wide_scent sw_field_scent(const sw_field *field, int32_t y, ptrdiff_t slot) {
    uint32_t word = (uint32_t)field->now.words[slot];
    int32_t base = field->base;
    if (field->tiled && field->tiers[y / SW_TIER_ROWS].plain) {
        base = field->tiers[y / SW_TIER_ROWS].bases[1 + slot % SW_STRIPS];
    } else if (field->wide) {
        return (sw_wide_scent){word, field->now.levels[slot]};
    }
    return (sw_wide_scent){word + sw_base_bits(base), sw_level(word, base)};
}
