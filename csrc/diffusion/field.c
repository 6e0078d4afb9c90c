/* Making, copying and freeing a field. */
#include "base/memory.h"
#include "diffusion/kernels.h"

#define CACHE_LINE_SLOTS 16
#define PAGE_SLOTS 1024
/* Up to this size a field stays in the second-level cache, and whole iterations are the fastest. */
#define ONE_BAND_SLOTS 32768
/* A thin band finds most of its rows in the first-level cache, where the iteration before left them. */
#define BAND_SLOTS 1024
/* From this size a plane takes so long to map that it must be done where it can be interrupted. */
#define LARGE_SLOTS (1 << 23)
#define CHECK_PAGES 256

static void lay_out(sw_field *field) {
    const sw_grid *grid = field->grid;
    field->strip = (grid->width + SW_STRIPS - 1) / SW_STRIPS;
    field->pitch = field->strip * SW_STRIPS;
    if (field->pitch % (PAGE_SLOTS / 4) == 0) {
        field->pitch += CACHE_LINE_SLOTS; /* or neighbouring rows would compete for the same cache sets */
    }
    field->slot_count = field->pitch * (grid->height + 2);
    int32_t row_pairs = field->pitch > SW_LONG_ROW ? 2 : (BAND_SLOTS / 2 + field->pitch - 1) / field->pitch;
    field->band = field->slot_count <= ONE_BAND_SLOTS ? grid->height : 2 * row_pairs;
}

/* Tiles need their sources sorted by row, and a margin at each end of a strip. */
static bool may_tile(const sw_field *field) {
    return field->precision == SW_PRECISION_AUTO && field->band < field->grid->height &&
           field->strip >= 2 * SW_TILE_MARGIN;
}

/* The levels come last: unless a field is large, their pages stay unmapped until it first widens. */
static sw_status allocate_storage(sw_field *field) {
    size_t scratch = may_tile(field) ? 2 * (size_t)field->pitch : 0;
    size_t pages = ((size_t)field->slot_count + scratch + PAGE_SLOTS - 1) / PAGE_SLOTS;
    size_t plane = pages * PAGE_SLOTS + 13 * CACHE_LINE_SLOTS; /* staggered over the cache sets */
    bool has_levels = field->precision != SW_PRECISION_FLOAT32;
    size_t slots = (has_levels ? 5 : 3) * plane;
    field->block = sw_allocate(slots, sizeof(int32_t));
    field->unmapped = field->slot_count >= LARGE_SLOTS ? slots : 0;
    field->column_slot = sw_allocate((size_t)field->grid->width + 2, sizeof(int32_t));
    field->first_source = sw_allocate((size_t)field->grid->height + 2, sizeof(int32_t));
    field->tiers = may_tile(field) ? sw_allocate((size_t)sw_field_tier_count(field), sizeof(sw_tier)) : NULL;
    if (field->block == NULL || field->column_slot == NULL || field->first_source == NULL ||
        (may_tile(field) && field->tiers == NULL)) {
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

sw_status sw_field_map_memory(sw_field *field, const sw_interrupt *interrupt) {
    volatile unsigned char *bytes = field->block;
    for (size_t pages = 1; field->unmapped > 0; pages++) {
        size_t last = field->unmapped * sizeof(int32_t) - 1;
        unsigned char kept = bytes[last];
        bytes[last] = kept;
        field->unmapped -= field->unmapped < PAGE_SLOTS ? field->unmapped : PAGE_SLOTS;
        SW_TRY(sw_poll(pages % CHECK_PAGES == 0, interrupt));
    }
    return SW_OK;
}

/* Stores a new field in `result` if `status` is SW_OK, and otherwise frees it. */
static sw_status keep_or_free(sw_field *field, sw_status status, sw_field **result) {
    if (status == SW_OK) {
        *result = field;
    } else {
        sw_field_destroy(field);
    }
    return status;
}

static sw_status weigh_floor(sw_field *field, const sw_interrupt *interrupt) {
    const sw_grid *grid = field->grid;
    const float weights[2] = {0, field->floor_weight};
    for (int32_t y = 0; y < grid->height; y++) {
        const uint8_t *terrain = grid->terrain + sw_grid_cell(grid, 0, y);
        float *row = field->weights + (y + 1) * field->pitch;
        for (int32_t x = 0; x < grid->width; x++) {
            row[field->column_slot[x + 1]] = weights[terrain[x] & SW_PASSABLE];
        }
        SW_TRY(sw_poll_row(y, interrupt));
    }
    return SW_OK;
}

void sw_field_take_terrain(sw_field *field, const sw_grid *other) {
    const sw_grid *grid = field->grid = other == NULL ? field->grid : other;
    sw_field_set_sources(field, NULL, 0, NULL, 0);
    sw_field_set_blockers(field, NULL, 0, NULL, 0);
    for (int32_t y = 0; y < grid->height; y++) {
        const uint8_t *terrain = grid->terrain + sw_grid_cell(grid, 0, y);
        for (int32_t x = 0, row = (y + 1) * field->pitch; x < grid->width; x++) {
            int32_t slot = row + field->column_slot[x + 1];
            field->weights[slot] = terrain[x] & SW_PASSABLE ? field->floor_weight : 0;
            if (!(terrain[x] & SW_PASSABLE)) {
                field->now.words[slot] = 0;
                if (field->wide) {
                    field->now.levels[slot] = 0;
                }
            }
        }
    }
}

sw_status sw_field_create(const sw_grid *grid, sw_field_settings settings, const sw_interrupt *interrupt,
                          sw_field **field) {
    *field = NULL;
    float rate = settings.rate, decay = settings.decay;
    if (!(rate >= 0 && rate <= SW_FIELD_MAX_RATE && decay >= 0 && decay <= 1) ||
        (unsigned)settings.precision > SW_PRECISION_WIDE) {
        return SW_INVALID;
    }
    sw_field model = {
        .grid = grid,
        .kernels = sw_dispatch_avx2() ? &sw_field_avx2 : &sw_field_portable,
        .rate = rate,
        .decay = decay,
        .precision = settings.precision,
        .source_span = SW_EMPTY_SPAN,
        .wide = settings.precision == SW_PRECISION_WIDE,
        .base = SW_LEVEL_BIAS - SW_FLOAT32_LIFT,
        .span = SW_EMPTY_SPAN,
        .span_is_kept = true,
    };
    model.floor_weight = model.min_weight = (1 - decay) * (sw_field_is_mean(&model) ? rate : 1);
    lay_out(&model);
    sw_field *made;
    SW_TRY(allocate_like(&model, &made));
    return keep_or_free(made, weigh_floor(made, interrupt), field);
}

/* Gives `to` the marks of `from`, for which it has room. */
static sw_marks with_marks_of(sw_marks to, const sw_marks *from) {
    for (to.count = 0; to.count < from->count && to.count < to.room; to.count++) {
        to.items[to.count] = from->items[to.count];
    }
    return to;
}

static sw_status resize_marks(sw_marks *marks, int32_t room) {
    sw_marks larger = {.items = sw_allocate((size_t)room, sizeof(sw_mark)), .room = room};
    if (larger.items == NULL) {
        return SW_NO_MEMORY;
    }
    larger = with_marks_of(larger, marks);
    sw_free(marks->items);
    *marks = larger;
    return SW_OK;
}

sw_status sw_field_assign(sw_field *to, const sw_field *from, const sw_interrupt *interrupt) {
    const sw_field own = *to;
    *to = *from;
    /* It keeps its own storage. */
    to->grid = own.grid;
    to->column_slot = own.column_slot;
    to->block = own.block;
    to->unmapped = own.unmapped;
    to->now = own.now;
    to->spare = own.spare;
    to->weights = own.weights;
    to->first_source = own.first_source;
    to->tiers = own.tiers;
    to->sources = with_marks_of(own.sources, &from->sources);
    to->blockers = with_marks_of(own.blockers, &from->blockers);

    memcpy(to->first_source, from->first_source, ((size_t)from->grid->height + 2) * sizeof(int32_t));
    if (from->tiled && to->tiers != NULL) {
        memcpy(to->tiers, from->tiers, (size_t)sw_field_tier_count(from) * sizeof(sw_tier));
    }
    size_t row_size = (size_t)from->pitch * sizeof(int32_t);
    for (int32_t y = 0; y < from->grid->height; y++) {
        int32_t row = (y + 1) * from->pitch;
        memcpy(to->weights + row, from->weights + row, row_size);
        memcpy(to->now.words + row, from->now.words + row, row_size);
        if (from->wide && to->now.levels != NULL) {
            memcpy(to->now.levels + row, from->now.levels + row, row_size);
        }
        SW_TRY(sw_poll_row(y, interrupt));
    }
    return SW_OK;
}

sw_status sw_field_copy(const sw_field *field, const sw_interrupt *interrupt, sw_field **copy) {
    *copy = NULL;
    sw_field *twin;
    SW_TRY(allocate_like(field, &twin));
    sw_status status = sw_field_reserve(twin, field->sources.room, field->blockers.room);
    return keep_or_free(twin, status == SW_OK ? sw_field_assign(twin, field, interrupt) : status, copy);
}

void sw_field_destroy(sw_field *field) {
    if (field != NULL) {
        sw_free(field->sources.items);
        sw_free(field->blockers.items);
        sw_free(field->tiers);
        sw_free(field->first_source);
        sw_free(field->column_slot);
        sw_free(field->block);
        sw_free(field);
    }
}

sw_status sw_field_reserve(sw_field *field, int32_t sources, int32_t blockers) {
    if (sources > field->sources.room) {
        SW_TRY(resize_marks(&field->sources, sources));
    }
    return blockers > field->blockers.room ? resize_marks(&field->blockers, blockers) : SW_OK;
}

sw_field_settings sw_field_get_settings(const sw_field *field) {
    return (sw_field_settings){field->rate, field->decay, field->precision};
}

sw_field_summary sw_field_summarize(const sw_field *field) {
    sw_field_summary summary = {field->sources.count, field->blockers.count,
                                field->wide ? field->grid->height : 0};
    for (int32_t y = 0; field->tiled && y < field->grid->height; y++) {
        summary.wide_rows -= field->tiers[y / SW_TIER_ROWS].plain;
    }
    return summary;
}
