#include "match/world/terrain.h"

#include "base/bits.h"

/* Chasms are measured along the line in steps of this length. */
#define SAMPLE 0.125F
/* A unit takes off when the edge is this near, which is before the edge can stop any body. */
#define TAKE_OFF 0.75F

uint64_t sw_cell_revision(const sw_grid *grid, int32_t cell) {
    double cost = grid->cost != NULL && sw_is_passable(grid, cell) ? grid->cost[cell] : 1;
    return sw_hash_word((uint64_t)cell << 8 | grid->terrain[cell], sw_double_bits(cost));
}

sw_status sw_terrain_revision(const sw_grid *grid, const sw_interrupt *interrupt, uint64_t *revision) {
    uint64_t sum = sw_hash_word((uint64_t)grid->width, (uint64_t)grid->height);
    for (int32_t y = 0; y < grid->height; y++) {
        for (int32_t cell = sw_grid_cell(grid, 0, y), end = cell + grid->width; cell < end; cell++) {
            sum += sw_cell_revision(grid, cell);
        }
        SW_TRY(sw_poll_row(y, interrupt));
    }
    *revision = sum;
    return SW_OK;
}

static uint8_t terrain_at(const sw_grid *grid, sw_vec point) {
    bool inside =
        point.x >= 0 && point.y >= 0 && point.x < (float)grid->width && point.y < (float)grid->height;
    return inside ? grid->terrain[sw_cell_at(grid, point)] : 0;
}

/* The first sample from `sample` up to `last` whose ground is, or is not, passable; else last + 1. */
static int32_t find_ground(const sw_grid *grid, sw_vec from, sw_vec direction, int32_t sample, int32_t last,
                           bool passable) {
    while (sample <= last && (bool)(terrain_at(grid, sw_add_scaled(from, direction, SAMPLE * (float)sample)) &
                                    SW_PASSABLE) != passable) {
        sample++;
    }
    return sample;
}

/* The first sample past the chasm that starts at `edge`, or 0 if it is too wide. */
static int32_t far_edge(const sw_grid *grid, const sw_unit *unit, sw_vec from, sw_vec direction,
                        int32_t edge) {
    int32_t last = edge + (int32_t)(unit->jump / SAMPLE);
    int32_t ground = find_ground(grid, from, direction, edge, last, true);
    return ground <= last ? ground : 0;
}

bool sw_large_body_can_walk(const sw_squad *squad, sw_vec from, sw_vec to) {
    const sw_ground *ground = &squad->ground;
    int32_t cell = sw_cell_at(ground->grid, to);
    sw_vec end = sw_to_ground(squad, to);
    if (!(terrain_at(ground->grid, end) & SW_PASSABLE)) {
        end = sw_cell_centre(ground->grid, ground->nearest[cell]);
    }
    return sw_can_cover(ground, cell) && sw_can_walk(ground->grid, sw_to_ground(squad, from), end);
}

bool sw_can_cross(const sw_squad *squad, sw_vec from, sw_vec to) {
    const sw_grid *grid = squad->match->grid;
    if (sw_body_can_walk(squad, from, to)) {
        return true;
    }
    if (!sw_leaps(squad) || !sw_can_see(grid, from, to)) {
        return false;
    }
    sw_vec direction = sw_normalize(sw_subtract(to, from));
    int32_t last = (int32_t)(sw_length(sw_subtract(to, from)) / SAMPLE);
    for (int32_t sample = 0; (sample = find_ground(grid, from, direction, sample, last, false)) <= last;) {
        sample = far_edge(grid, squad->unit, from, direction, sample);
        if (sample == 0) {
            return false;
        }
    }
    return true;
}

bool sw_find_landing(const sw_squad *squad, sw_vec from, sw_vec direction, sw_vec *landing) {
    const sw_grid *grid = squad->match->grid;
    int32_t last = (int32_t)(TAKE_OFF / SAMPLE);
    int32_t edge = find_ground(grid, from, direction, 1, last, false);
    int32_t ground = edge <= last ? far_edge(grid, squad->unit, from, direction, edge) : 0;
    if (ground == 0) {
        return false;
    }
    /* It lands with its whole body on the first cell of ground. */
    sw_vec point = sw_add_scaled(from, direction, SAMPLE * (float)ground);
    sw_vec centre = sw_cell_centre(grid, sw_cell_at(grid, point));
    float play = sw_wall_play(squad);
    landing->x = sw_max(centre.x - play, sw_min(point.x, centre.x + play));
    landing->y = sw_max(centre.y - play, sw_min(point.y, centre.y + play));
    return sw_can_see(grid, from, *landing);
}
