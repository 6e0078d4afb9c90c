/* Shadow casting, an eighth of the circle at a time, row by row away from the origin.
 *
 * A wall shades every slope that touches its square, corners included, and a cell is seen if its centre is
 * lit. Slopes are fractions of integers, so this agrees exactly with walking each line. */
#include "grid/field_of_view.h"

#include "base/compiler.h"
#include "base/memory.h"

typedef struct slope {
    int32_t across, along; /* along is positive */
} slope;

/* The slopes strictly between two others. */
typedef struct beam {
    slope low, high;
} beam;

/* One of the four directions from the origin. */
typedef struct axis {
    int32_t in_grid, in_result; /* what a step adds to an index */
    int32_t room;               /* steps to the edge of the map, or of the circle */
} axis;

typedef struct viewer {
    const uint8_t *terrain; /* both point at the origin */
    uint8_t *seen;
    int32_t squared_radius;
} viewer;

SW_INLINE bool is_below(slope a, slope b) {
    return a.across * b.along < b.across * a.along;
}

/* Lights one row, as far as column `last`, and writes the parts of the beam that get through. */
SW_INLINE beam *cross_row(viewer row, axis side, int32_t depth, int32_t last, beam light, beam *through) {
    const slope low = light.low, high = light.high;
    int32_t first = low.across < 0 ? 0 : (low.across * (2 * depth - 1) + low.along) / (2 * low.along);
    int32_t end = (high.across * (2 * depth + 1) + high.along - 1) / (2 * high.along);
    if (first > last) {
        return through;
    }
    end = end < last ? end : last;
    for (int32_t column = first; column <= end; column++) {
        uint8_t *seen = &row.seen[column * side.in_result];
        if (row.terrain[column * side.in_grid] & SW_TRANSPARENT) {
            slope centre = {column, depth};
            *seen |= (int)is_below(low, centre) & is_below(centre, high);
            continue;
        }
        slope shade = {2 * column - 1, 2 * depth + 1};
        *seen |= is_below(light.low, high);
        *through = (beam){light.low, shade};
        through += (column > 0) & is_below(light.low, shade);
        light.low = (slope){2 * column + 1, 2 * depth - 1};
    }
    *through = light;
    return through + is_below(light.low, high);
}

/* Shadows are wider than 1 / depth, so a row lets through at most depth + 1 beams. */
static sw_status light_octant(viewer from, axis ahead, axis side, beam *beams, beam *spare,
                              const sw_interrupt *interrupt) {
    beam *end = beams;
    *end++ = (beam){{-1, 1}, {1, 1}};
    for (int32_t depth = 1, last = side.room; depth <= ahead.room && end != beams; depth++) {
        while (depth * depth + last * last > from.squared_radius) {
            last--;
        }
        from.terrain += ahead.in_grid;
        from.seen += ahead.in_result;
        beam *through = spare, *used = beams;
        for (; beams != end; beams++) {
            through = cross_row(from, side, depth, last, *beams, through);
        }
        beams = spare, end = through, spare = used;
        SW_TRY(sw_poll(depth % 256 == 0, interrupt));
    }
    return SW_OK;
}

/* A diagonal passes through corners, where the walls of either octant stop it. */
static void light_diagonal(viewer from, axis a, axis b) {
    for (int32_t steps = 1; steps <= a.room && steps <= b.room && 2 * steps * steps <= from.squared_radius;
         steps++) {
        bool open = from.terrain[a.in_grid] & from.terrain[b.in_grid] & SW_TRANSPARENT;
        from.terrain += a.in_grid + b.in_grid;
        from.seen += a.in_result + b.in_result;
        bool is_wall = !(*from.terrain & SW_TRANSPARENT);
        *from.seen |= open | is_wall;
        if (!open || is_wall) {
            return;
        }
    }
}

sw_status sw_field_of_view(const sw_grid *grid, int32_t origin, double radius, const sw_interrupt *interrupt,
                           uint8_t *seen) {
    if (!(grid->terrain[origin] & SW_TRANSPARENT)) {
        return SW_OK;
    }
    radius = radius < 2 * SW_GRID_MAX_SIDE ? radius : 2 * SW_GRID_MAX_SIDE;
    int32_t x = sw_grid_x(grid, origin), y = sw_grid_y(grid, origin), reach = (int32_t)radius, deepest = 0;
    const int32_t to_edge[4] = {grid->width - 1 - x, grid->height - 1 - y, x, y};
    axis axes[4];
    for (int direction = 0; direction < 4; direction++) {
        int32_t room = to_edge[direction] < reach ? to_edge[direction] : reach;
        axes[direction] =
            (axis){grid->step[direction], SW_STEP_Y[direction] * grid->width + SW_STEP_X[direction], room};
        deepest = room > deepest ? room : deepest;
    }
    size_t capacity = (size_t)deepest + 2;
    beam *beams = sw_allocate(2 * capacity, sizeof *beams);
    /* The square root of a whole number, squared, may fall just short of it. */
    const viewer from = {grid->terrain + origin, seen + y * grid->width + x,
                         (int32_t)(radius * radius * (1 + 1e-15))};
    *from.seen = 1;
    sw_status status = beams == NULL ? SW_NO_MEMORY : SW_OK;
    for (int octant = 0; octant < 8 && status == SW_OK; octant++) {
        axis ahead = axes[octant / 2], side = axes[(octant / 2 + 1 + octant % 2 * 2) % 4];
        status = light_octant(from, ahead, side, beams, beams + capacity, interrupt);
        if (octant % 2 == 0) {
            light_diagonal(from, ahead, side);
        }
    }
    sw_free(beams);
    return status;
}
