#include "match/strategies/loops.h"

#include "match/navigation/distances.h"
#include "match/world/resources.h"

#include <string.h>

#define SHUT (-1)
/* The pack closes a loop of fewer cells by itself. */
#define LONG_LOOP 72

sw_loops sw_loops_open(const sw_squad *squad) {
    size_t cells = (size_t)squad->ground.grid->cell_count;
    return (sw_loops){sw_new_array(squad->match, cells, sizeof(int32_t)),
                      sw_new_array(squad->match, cells, sizeof(int32_t))};
}

static void shut_across(const sw_grid *grid, int32_t *steps, int32_t cell, int32_t step) {
    for (int side = -1; side <= 1; side += 2) {
        for (int32_t at = cell; sw_is_passable(grid, at); at += side * step) {
            steps[at] = SHUT;
        }
    }
}

/* Leaves in `steps` one more than the straight steps from `start`, or 0 where there is no way. */
static void flood(const sw_loops *loops, const sw_squad *squad, int32_t start) {
    const sw_grid *grid = squad->ground.grid;
    loops->queue[0] = start;
    loops->steps[start] = 1;
    for (int32_t i = 0, count = 1;
         i < count && (i % 65536 != 65535 || !sw_interrupted(&squad->match->interrupt)); i++) {
        for (int direction = 0; direction < 4; direction++) {
            int32_t next = loops->queue[i] + grid->step[direction];
            if (sw_is_passable(grid, next) && loops->steps[next] == 0) {
                loops->steps[next] = loops->steps[loops->queue[i]] + 1;
                loops->queue[count++] = next;
            }
        }
    }
}

/* The neighbour that the flood reached first, or 0. */
static int32_t upstream(const sw_grid *grid, const int32_t *steps, int32_t cell) {
    int32_t best = 0;
    for (int direction = 0; direction < 4; direction++) {
        int32_t next = cell + grid->step[direction];
        best = steps[next] > 0 && (best == 0 || steps[next] < steps[best]) ? next : best;
    }
    return best;
}

int32_t sw_far_side_of_loop(const sw_loops *loops, const sw_squad *squad, sw_search *field, int32_t leader,
                            int32_t prey_cell) {
    const sw_grid *grid = squad->ground.grid;
    const sw_match *match = squad->match;
    int32_t cell = match->agents.cell[leader], gate = sw_next_cell(squad, field, cell), *steps = loops->steps;
    if (gate == 0 || gate == prey_cell) {
        return 0;
    }
    memset(steps, 0, (size_t)grid->cell_count * sizeof *steps);
    flood(loops, squad, prey_cell);
    int32_t *straight = match->found, lead = steps[cell];
    SW_EACH_LIVING(squad, i, id) {
        straight[i] = steps[match->agents.cell[id]];
    }
    memset(steps, 0, (size_t)grid->cell_count * sizeof *steps);
    shut_across(grid, steps, gate, sw_grid_x(grid, gate) == sw_grid_x(grid, cell) ? 1 : grid->stride);
    flood(loops, squad, prey_cell);
    bool all_behind = steps[cell] > 0 && lead + steps[cell] >= LONG_LOOP;
    SW_EACH_LIVING(squad, i, id) {
        int32_t own = steps[match->agents.cell[id]];
        all_behind &= own <= 0 || own > straight[i];
    }
    for (int32_t left = all_behind ? steps[cell] * 9 / 20 : 0; left > 0 && cell != 0; left--) {
        cell = upstream(grid, steps, cell);
    }
    return all_behind ? cell : 0;
}
