/* Collaborative diffusion: a scent field over a grid.
 *
 * A field belongs to one thread at a time, and its grid must outlive it. Cells are those of grid/grid.h.
 * Only creating, copying and reserving allocate.
 *
 * Repenning (2006), "Collaborative diffusion: programming antiobjects". */
#pragma once

#include "grid/grid.h"

#define SW_FIELD_MAX_RATE 0.25F
#define SW_FIELD_MAX_STRENGTH 1e30F

/* FLOAT32 cuts scent off below FLT_MIN. WIDE rounds as float32 does, but reaches down to 2^(-2^30).
 * AUTO gives the bits of WIDE, and runs at the speed of FLOAT32 while the whole field fits in that range, and
 * near it while each part of the map does. */
typedef enum sw_precision { SW_PRECISION_AUTO, SW_PRECISION_FLOAT32, SW_PRECISION_WIDE } sw_precision;

typedef struct sw_field_settings {
    float rate, decay;
    sw_precision precision;
} sw_field_settings;

typedef struct sw_field sw_field;

/* SW_INVALID unless `rate` is from 0 to SW_FIELD_MAX_RATE and `decay` from 0 to 1. On the largest maps
 * creating and copying take seconds, most of it for the system to map fresh memory. */
sw_status sw_field_create(const sw_grid *grid, sw_field_settings settings, const sw_interrupt *interrupt,
                          sw_field **field);
sw_status sw_field_copy(const sw_field *field, const sw_interrupt *interrupt, sw_field **copy);
/* Makes `to` a copy of `from` without allocating. They were made with the same arguments, and `to` has room
 * for the sources and blockers. After an interrupt, `to` is fit only to be assigned to again. */
sw_status sw_field_assign(sw_field *to, const sw_field *from, const sw_interrupt *interrupt);
void sw_field_destroy(sw_field *field);

/* Makes the operating system map all of a large field's memory, so that later calls are brief. Stepping does
 * it first. */
sw_status sw_field_map_memory(sw_field *field, const sw_interrupt *interrupt);

/* Makes room for this many sources and blockers. It never shrinks, and keeps those that are set. */
sw_status sw_field_reserve(sw_field *field, int32_t sources, int32_t blockers);

/* Each call replaces the last, and `count` is within the room reserved. Cells are passable and may repeat.
 * Cell i takes values[i * value_stride], so a stride of 0 gives one value to all.
 *
 * Strengths are within ±SW_FIELD_MAX_STRENGTH and transmits from 0 to 1. The order of the cells does not
 * matter: a repeated cell takes the strength of greatest size (positive before negative) or the least
 * transmit. The scent does not change until the next iteration. */
void sw_field_set_sources(sw_field *field, const int32_t *cells, int32_t count, const float *strengths,
                          int value_stride);
void sw_field_set_blockers(sw_field *field, const int32_t *cells, int32_t count, const float *transmits,
                           int value_stride);

/* Moves it to a grid of the same size, or with NULL takes in a change of its own. It loses its sources and
 * blockers, and the scent that is off the floor. */
void sw_field_take_terrain(sw_field *field, const sw_grid *grid);

/* One iteration of a row-major array of height × width, whose values are within ±SW_FIELD_MAX_STRENGTH. The
 * field is SW_PRECISION_FLOAT32, and serves only as scratch. */
void sw_field_spread(sw_field *field, double *values);

/* Adds to the scent of a floor cell, up to ±SW_FIELD_MAX_STRENGTH. */
sw_status sw_field_add(sw_field *field, const int32_t *cells, int32_t count, const float *amounts,
                       int amount_stride, const sw_interrupt *interrupt);

/* Removes all scent, and keeps the sources and blockers. An interrupt may leave some. */
sw_status sw_field_clear(sw_field *field, const sw_interrupt *interrupt);

/* An interrupted field has done a whole number of iterations. */
sw_status sw_field_step(sw_field *field, int64_t iterations, const sw_interrupt *interrupt);

/* A bit for the direction of each legal step to a strongest neighbour, if that is stronger than `cell`. */
uint32_t sw_field_uphill_steps(const sw_field *field, int32_t cell);

/* The direction of the legal step to the strongest neighbour, or -1 if none is stronger than `cell`.
 * Of equals, a straight step comes first, and then a choice by cell that turns with a half turn of the map.
 */
int sw_field_uphill(const sw_field *field, int32_t cell);

/* fraction × 2^exponent, where 1 ≤ |fraction| < 2, or both are 0. */
typedef struct sw_scent {
    float fraction;
    int32_t exponent;
} sw_scent;

/* Fills `row`, which has room for the width of the map. */
void sw_field_read_row(const sw_field *field, int32_t y, sw_scent *row);

/* What the field was made with. Any thread may ask at any time. */
sw_field_settings sw_field_get_settings(const sw_field *field);

typedef struct sw_field_summary {
    int32_t source_count, blocker_count;
    int32_t wide_rows; /* how many rows have an exponent for each cell now */
} sw_field_summary;

sw_field_summary sw_field_summarize(const sw_field *field);

/* Fill arrays of the summary's counts, with cells and values that have the effect of those last set. */
void sw_field_get_sources(const sw_field *field, int32_t *cells, float *strengths);
void sw_field_get_blockers(const sw_field *field, int32_t *cells, float *transmits);

/* The scent, without sources and blockers, as sw_field_state_size bytes. A field made with the same
 * arguments continues from them with the same bits. Loading refuses bytes that saving cannot produce,
 * and then leaves the field as it was; an interrupt may leave some rows loaded. The bytes depend on neither
 * the form nor the platform. */
size_t sw_field_state_size(const sw_field *field);
sw_status sw_field_save(const sw_field *field, void *bytes, const sw_interrupt *interrupt);
sw_status sw_field_load(sw_field *field, const void *bytes, size_t size, const sw_interrupt *interrupt);
