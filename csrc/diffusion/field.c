/* A field's life, and its sources and blockers. */
#include "base/memory.h"
#include "diffusion/kernels.h"

#include <float.h>
#include <math.h>

#define CACHE_LINE_SLOTS 16
#define PAGE_SLOTS 1024
/* Up to this size a field stays in the second-level cache, and whole iterations are the fastest. */
#define ONE_BAND_SLOTS 32768
/* A thin band finds most of its rows in the first-level cache, where the iteration before left them. */
#define BAND_SLOTS 1024

static void lay_out(sw_field *field) {
    const sw_grid *grid = field->grid;
    field->strip = (grid->width + SW_STRIPS - 1) / SW_STRIPS;
    field->pitch = field->strip * SW_STRIPS;
    if (field->pitch % (PAGE_SLOTS / 4) == 0) {
        field->pitch += CACHE_LINE_SLOTS; /* or neighbouring rows would compete for the same cache sets */
    }
    field->slot_count = field->pitch * (grid->height + 2);
    int32_t row_pairs = (BAND_SLOTS / 2 + field->pitch - 1) / field->pitch;
    field->band = field->slot_count <= ONE_BAND_SLOTS ? grid->height : 2 * row_pairs;
    field->row_factor = ((uint64_t)1 << SW_ROW_SHIFT) / (uint64_t)grid->stride + 1;
}

/* The levels come last: their pages stay unmapped until a field first widens. */
static sw_status allocate_storage(sw_field *field) {
    size_t pages = ((size_t)field->slot_count + PAGE_SLOTS - 1) / PAGE_SLOTS;
    size_t plane = pages * PAGE_SLOTS + 13 * CACHE_LINE_SLOTS; /* staggered over the cache sets */
    bool has_levels = field->precision != SW_PRECISION_FLOAT32;
    field->block = sw_allocate((has_levels ? 5 : 3) * plane, sizeof(int32_t));
    field->column_slot = sw_allocate((size_t)field->grid->width + 2, sizeof(int32_t));
    field->first_source = sw_allocate((size_t)field->grid->height + 2, sizeof(int32_t));
    if (field->block == NULL || field->column_slot == NULL || field->first_source == NULL) {
        return SW_NO_MEMORY;
    }
    int32_t *planes = field->block;
    field->weights = field->block;
    field->now = (sw_plane){planes + plane, has_levels ? planes + 3 * plane : NULL};
    field->spare = (sw_plane){planes + 2 * plane, has_levels ? planes + 4 * plane : NULL};
    for (int32_t x = 0; x < field->grid->width; x++) {
        field->column_slot[x + 1] = x % field->strip * SW_STRIPS + x / field->strip;
    }
    return SW_OK;
}

/* A field with the settings of `model`, zeroed storage of its own, and no room for marks. */
static sw_status allocate_like(const sw_field *model, sw_field **result) {
    sw_field *field = sw_allocate(1, sizeof *field);
    if (field == NULL) {
        return SW_NO_MEMORY;
    }
    *field = *model;
    field->sources = field->blockers = (sw_marks){0};
    if (allocate_storage(field) != SW_OK) {
        sw_field_destroy(field);
        return SW_NO_MEMORY;
    }
    *result = field;
    return SW_OK;
}

static void weigh_floor(sw_field *field) {
    const sw_grid *grid = field->grid;
    const float weights[2] = {0, field->floor_weight};
    for (int32_t y = 0; y < grid->height; y++) {
        const uint8_t *terrain = grid->terrain + sw_grid_cell(grid, 0, y);
        float *row = field->weights + (y + 1) * field->pitch;
        for (int32_t x = 0; x < grid->width; x++) {
            row[field->column_slot[x + 1]] = weights[terrain[x] & SW_PASSABLE];
        }
    }
}

sw_status sw_field_create(const sw_grid *grid, float rate, float decay, sw_precision precision,
                          sw_field **field) {
    *field = NULL;
    if (!(rate >= 0 && rate <= SW_FIELD_MAX_RATE && decay >= 0 && decay <= 1) ||
        (unsigned)precision > SW_PRECISION_WIDE) {
        return SW_INVALID;
    }
    sw_field model = {
        .grid = grid,
        .kernels = sw_dispatch_avx2() ? &sw_field_avx2 : &sw_field_portable,
        .rate = rate,
        .decay = decay,
        .precision = precision,
        .source_span = SW_EMPTY_SPAN,
        .wide = precision == SW_PRECISION_WIDE,
        .base = SW_LEVEL_BIAS - SW_FLOAT32_LIFT,
        .span = SW_EMPTY_SPAN,
        .span_is_kept = true,
    };
    model.floor_weight = model.least_weight = (1 - decay) * (sw_field_is_mean(&model) ? rate : 1);
    lay_out(&model);
    SW_TRY(allocate_like(&model, field));
    weigh_floor(*field);
    return SW_OK;
}

static void copy_marks(sw_marks *to, const sw_marks *from) {
    to->count = from->count;
    for (int32_t i = 0; i < from->count; i++) {
        to->items[i] = from->items[i];
    }
}

sw_status sw_field_copy(const sw_field *field, sw_field **copy) {
    *copy = NULL;
    sw_field *twin;
    SW_TRY(allocate_like(field, &twin));
    if (sw_field_reserve(twin, field->sources.room, field->blockers.room) != SW_OK) {
        sw_field_destroy(twin);
        return SW_NO_MEMORY;
    }
    copy_marks(&twin->sources, &field->sources);
    copy_marks(&twin->blockers, &field->blockers);
    memcpy(twin->first_source, field->first_source, ((size_t)field->grid->height + 2) * sizeof(int32_t));
    size_t plane_size = (size_t)field->slot_count * sizeof(int32_t);
    memcpy(twin->weights, field->weights, plane_size);
    memcpy(twin->now.words, field->now.words, plane_size);
    if (field->wide && twin->now.levels != NULL) {
        memcpy(twin->now.levels, field->now.levels, plane_size);
    }
    *copy = twin;
    return SW_OK;
}

void sw_field_destroy(sw_field *field) {
    if (field != NULL) {
        sw_free(field->sources.items);
        sw_free(field->blockers.items);
        sw_free(field->first_source);
        sw_free(field->column_slot);
        sw_free(field->block);
        sw_free(field);
    }
}

static sw_status reserve_marks(sw_marks *marks, int32_t room) {
    if (room > marks->room) {
        sw_marks grown = {.items = sw_allocate((size_t)room, sizeof(sw_mark)), .room = room};
        if (grown.items == NULL) {
            return SW_NO_MEMORY;
        }
        copy_marks(&grown, marks);
        sw_free(marks->items);
        *marks = grown;
    }
    return SW_OK;
}

sw_status sw_field_reserve(sw_field *field, int32_t sources, int32_t blockers) {
    SW_TRY(reserve_marks(&field->sources, sources));
    return reserve_marks(&field->blockers, blockers);
}

/* A counting sort. Entry y + 1 of `first` moves from the start of row y to its end, which is the next start.
 */
static void place_sources_by_row(sw_field *field, const int32_t *cells, int32_t count, const float *strengths,
                                 int value_stride) {
    int32_t *first = field->first_source;
    memset(first, 0, ((size_t)field->grid->height + 2) * sizeof *first);
    for (int32_t i = 0; i < count; i++) {
        first[sw_field_row(field, cells[i]) + 1]++;
    }
    for (int32_t y = 1; y <= field->grid->height; y++) {
        first[y + 1] += first[y];
    }
    for (int32_t i = 0; i < count; i++) {
        field->sources.items[first[sw_field_row(field, cells[i])]++] =
            (sw_mark){sw_field_slot(field, cells[i]), strengths[(ptrdiff_t)i * value_stride]};
    }
}

/* Gives all sources on one cell the same strength. The spare plane is free between iterations. */
static void settle_shared_cells(sw_field *field) {
    sw_mark *sources = field->sources.items;
    int32_t *best = field->spare.words;
    for (int32_t i = 0; i < field->sources.count; i++) {
        best[sources[i].slot] = 0;
    }
    for (int32_t i = 0; i < field->sources.count; i++) {
        float held = sw_float_from_bits((uint32_t)best[sources[i].slot]), offered = sources[i].value;
        if (fabsf(offered) > fabsf(held) || offered == fabsf(held)) {
            best[sources[i].slot] = (int32_t)sw_float_bits(offered);
        }
    }
    for (int32_t i = 0; i < field->sources.count; i++) {
        sources[i].value = sw_float_from_bits((uint32_t)best[sources[i].slot]);
    }
}

static sw_span span_of_sources(const sw_mark *sources, int32_t count) {
    sw_span span = SW_EMPTY_SPAN;
    for (int32_t i = 0; i < count; i++) {
        int32_t level = sw_level(sw_float_bits(sources[i].value), SW_LEVEL_BIAS);
        if (level != 0) {
            span.lowest = level < span.lowest ? level : span.lowest;
            span.highest = level > span.highest ? level : span.highest;
            span.positive |= sources[i].value > 0;
            span.negative |= sources[i].value < 0;
        }
    }
    return span;
}

void sw_field_set_sources(sw_field *field, const int32_t *cells, int32_t count, const float *strengths,
                          int value_stride) {
    sw_mark *sources = field->sources.items;
    field->sources.count = count;
    if (field->band < field->grid->height) {
        place_sources_by_row(field, cells, count, strengths, value_stride);
    } else {
        for (int32_t i = 0; i < count; i++) {
            sources[i] = (sw_mark){sw_field_slot(field, cells[i]), strengths[(ptrdiff_t)i * value_stride]};
        }
    }
    field->one_strength = value_stride == 0;
    if (!field->one_strength) {
        settle_shared_cells(field);
    }
    field->source_span = span_of_sources(field->sources.items, value_stride == 0 && count > 0 ? 1 : count);
}

/* A blocker that lets anything through keeps a normal weight, however little that is. */
static float blocked_weight(const sw_field *field, float transmit) {
    float weight = transmit * field->floor_weight;
    return weight < FLT_MIN && transmit > 0 && field->floor_weight > 0 ? FLT_MIN : weight;
}

SW_INLINE void place_blockers(sw_field *field, const int32_t *restrict cells, int32_t count,
                              const float *restrict transmits, int value_stride) {
    const sw_field layout = *field; /* or every store would make the compiler read it again */
    sw_mark *restrict blockers = layout.blockers.items;
    float *restrict weights = layout.weights;
    float least = layout.floor_weight;
    for (int32_t i = 0; i < count; i++) {
        int32_t slot = sw_field_slot(&layout, cells[i]);
        float transmit = transmits[(ptrdiff_t)i * value_stride];
        float weight = blocked_weight(&layout, transmit);
        blockers[i] = (sw_mark){slot, transmit};
        weights[slot] = value_stride == 0 || weight < weights[slot] ? weight : weights[slot];
        least = weight > 0 && weight < least ? weight : least;
    }
    field->blockers.count = count;
    field->least_weight = least;
}

void sw_field_set_blockers(sw_field *field, const int32_t *cells, int32_t count, const float *transmits,
                           int value_stride) {
    const sw_marks old = field->blockers;
    float *weights = field->weights, floor_weight = field->floor_weight;
    for (int32_t i = 0; i < old.count; i++) {
        weights[old.items[i].slot] = floor_weight;
    }
    if (value_stride == 0) {
        place_blockers(field, cells, count, transmits, 0);
    } else {
        place_blockers(field, cells, count, transmits, value_stride);
    }
}

sw_field_settings sw_field_get_settings(const sw_field *field) {
    return (sw_field_settings){field->rate, field->decay, field->precision};
}

sw_field_summary sw_field_summarize(const sw_field *field) {
    return (sw_field_summary){field->sources.count, field->blockers.count, field->wide};
}

static void get_marks(const sw_field *field, const sw_marks *marks, int32_t *cells, float *values) {
    for (int32_t i = 0; i < marks->count; i++) {
        int32_t slot = marks->items[i].slot, column = slot % field->pitch;
        int32_t x = column % SW_STRIPS * field->strip + column / SW_STRIPS;
        cells[i] = sw_grid_cell(field->grid, x, slot / field->pitch - 1);
        values[i] = marks->items[i].value;
    }
}

void sw_field_get_sources(const sw_field *field, int32_t *cells, float *strengths) {
    get_marks(field, &field->sources, cells, strengths);
}

void sw_field_get_blockers(const sw_field *field, int32_t *cells, float *transmits) {
    get_marks(field, &field->blockers, cells, transmits);
}
