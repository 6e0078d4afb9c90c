/* What a user's strategy may ask of its match. Interpreted and compiled ones call the same functions. */
#include "python/controller.h"

#include "base/memory.h"
#include "match/world/terrain.h"

/* Values of a field that are drawn at a time. */
#define CHUNK 2048

static int32_t noted(sw_pilot *pilot, sw_status status) {
    if (status != SW_OK && status != SW_INVALID) {
        pilot->failure = status;
    }
    return (int32_t)status;
}

int32_t sw_pilot_toward(sw_pilot *pilot, const double *goals, int64_t count, double *directions) {
    return noted(pilot, sw_navigator_toward(&pilot->navigator, pilot->squad, goals, count, directions));
}

int32_t sw_pilot_distances(sw_pilot *pilot, const double *positions, int64_t count, double *costs) {
    return noted(pilot, sw_navigator_distances(&pilot->navigator, positions, count, costs));
}

static sw_vec to_vec(const double *pair) {
    return (sw_vec){(float)pair[0], (float)pair[1]};
}

static bool is_finite(const double *pair) {
    return isfinite(pair[0]) && isfinite(pair[1]);
}

int32_t sw_pilot_visible(sw_pilot *pilot, const double *a, const double *b) {
    return is_finite(a) && is_finite(b) ? sw_can_see(pilot->navigator.grid, to_vec(a), to_vec(b)) : -1;
}

double sw_pilot_random(sw_pilot *pilot) {
    return (double)(sw_random_word(&pilot->memory->random) >> 11) * 0x1p-53;
}

int32_t sw_pilot_is_recording(sw_pilot *pilot) {
    return sw_is_recording(pilot->squad->match);
}

int32_t sw_pilot_draw_line(sw_pilot *pilot, const double *points, int64_t count) {
    if (count >= INT32_MAX) { /* the recording adds a point */
        return SW_INVALID;
    }
    sw_vec *line = sw_allocate((size_t)count, sizeof *line);
    if (line == NULL) {
        return noted(pilot, SW_NO_MEMORY);
    }
    for (int64_t i = 0; i < count; i++) {
        line[i] = to_vec(points + 2 * i);
    }
    sw_record_line(pilot->squad->match, pilot->squad, line, (int32_t)count);
    pilot->memory->has_drawn = true;
    sw_free(line);
    return SW_OK;
}

int32_t sw_pilot_draw_field(sw_pilot *pilot, const double *values, int64_t rows, int64_t columns) {
    const sw_grid *grid = pilot->navigator.grid;
    if (rows != grid->height || columns != grid->width) {
        return SW_INVALID;
    }
    int32_t cells[CHUNK], size = grid->height * grid->width;
    float chunk[CHUNK];
    for (int32_t start = 0; start < size; start += CHUNK) {
        int32_t count = size - start < CHUNK ? size - start : CHUNK;
        for (int32_t i = 0; i < count; i++) {
            cells[i] = sw_grid_cell(grid, (start + i) % grid->width, (start + i) / grid->width);
            chunk[i] = (float)values[start + i];
        }
        sw_record_field(pilot->squad->match, pilot->squad, cells, chunk, count);
    }
    pilot->memory->has_drawn = true;
    return SW_OK;
}

int32_t sw_pilot_submit(sw_pilot *pilot, const double *directions, int64_t rows, int64_t columns) {
    const sw_squad *squad = pilot->squad;
    if (rows != squad->state->alive || columns != 2) {
        return SW_INVALID;
    }
    bool finite = true;
    for (int64_t i = 0; i < rows; i++) {
        double *kept = pilot->memory->rows + 2 * (ptrdiff_t)(squad->living[i] - squad->first);
        kept[0] = directions[2 * i];
        kept[1] = directions[2 * i + 1];
        finite &= is_finite(kept);
    }
    pilot->submitted = finite;
    return finite ? SW_OK : SW_INVALID;
}
