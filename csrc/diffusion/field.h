/* Collaborative diffusion: a scent field over a grid.
 *
 * A field belongs to one thread at a time, and its grid must outlive it. Cells are those of grid/grid.h.
 * Only sw_field_create, sw_field_copy and sw_field_reserve allocate. */
#pragma once

#include "grid/grid.h"

typedef enum sw_precision { SW_PRECISION_AUTO, SW_PRECISION_FLOAT32, SW_PRECISION_WIDE } sw_precision;

typedef struct sw_field sw_field;

sw_status sw_field_create(const sw_grid *grid, float rate, float decay, sw_precision precision,
                          sw_field **field);
sw_status sw_field_copy(const sw_field *field, sw_field **copy);
void sw_field_destroy(sw_field *field);

/* Makes room for this many sources and blockers. */
sw_status sw_field_reserve(sw_field *field, int32_t sources, int32_t blockers);

/* Each call replaces the last, and `count` is within the room reserved. Cells are passable and may repeat.
 * Cell i takes values[i * value_stride], so a stride of 0 gives one value to all. */
void sw_field_set_sources(sw_field *field, const int32_t *cells, int32_t count, const float *strengths,
                          int value_stride);
void sw_field_set_blockers(sw_field *field, const int32_t *cells, int32_t count, const float *transmits,
                           int value_stride);

/* An interrupted field has done a whole number of iterations. */
sw_status sw_field_step(sw_field *field, int64_t iterations, const sw_interrupt *interrupt);

/* The direction of the legal step to the strongest neighbour, or -1 if none is stronger than `cell`. */
int sw_field_uphill(const sw_field *field, int32_t cell);

/* The scent, without sources and blockers, as sw_field_state_size bytes. A field made with the same
 * arguments continues from them with the same bits. Loading refuses bytes that saving cannot produce. */
size_t sw_field_state_size(const sw_field *field);
void sw_field_save(const sw_field *field, void *bytes);
sw_status sw_field_load(sw_field *field, const void *bytes, size_t size);
