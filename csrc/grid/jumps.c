#include "grid/jumps.h"

#include "base/compiler.h"
#include "base/memory.h"

/* The entry of a cell, from that of the next cell along. */
SW_INLINE uint8_t extend(uint8_t next, bool can_step, bool stops_at_next) {
    uint8_t further = next >= 2 * SW_MAX_JUMP ? 2 * SW_MAX_JUMP + SW_JUMP_LANDS : (uint8_t)(next + 2);
    uint8_t entry = stops_at_next ? 2 + SW_JUMP_LANDS : further;
    return can_step ? entry : 0;
}

/* Whether a straight run into this cell has just passed a wall, and so may turn: a side is open, but the
 * diagonal behind it is not. Diagonal 4 + d lies between the straight directions d and d + 1. */
SW_INLINE bool passes_wall(uint8_t moves, int direction) {
    int left = (direction + 3) % 4, right = (direction + 1) % 4;
    return ((moves & (1 << left | 16 << (left + 3) % 4)) == 1 << left) |
           ((moves & (1 << right | 16 << right)) == 1 << right);
}

/* The entries of one row, an array for each direction, so that whole rows are computed in vectors. */
typedef struct row {
    uint8_t *toward[8];
} row;

SW_INLINE void run_along(const sw_grid *grid, const uint8_t *moves, uint8_t *restrict entries,
                         int direction) {
    int32_t step = grid->step[direction];
    uint8_t entry = 0;
    for (int32_t left = grid->width, x = step > 0 ? left : 1; left > 0; left--, x -= step) {
        entry = extend(entry, moves[x] & 1 << direction, passes_wall(moves[x + step], direction));
        entries[x] = entry;
    }
}

SW_INLINE void run_across(const sw_grid *grid, const uint8_t *moves, row here, row ahead, int direction) {
    uint8_t *restrict entries = here.toward[direction];
    const uint8_t *next = ahead.toward[direction], *next_moves = moves + grid->step[direction];
    for (int32_t x = 1, width = grid->width; x <= width; x++) {
        entries[x] = extend(next[x], moves[x] & 1 << direction, passes_wall(next_moves[x], direction));
    }
}

/* A diagonal run stops where one of its two straight parts would land. */
SW_INLINE void run_diagonally(const sw_grid *grid, const uint8_t *moves, row here, row ahead, int direction) {
    uint8_t *restrict entries = here.toward[direction];
    const uint8_t *next = ahead.toward[direction] + SW_STEP_X[direction];
    const uint8_t *left = ahead.toward[direction % 4] + SW_STEP_X[direction];
    const uint8_t *right = ahead.toward[(direction + 1) % 4] + SW_STEP_X[direction];
    for (int32_t x = 1, width = grid->width; x <= width; x++) {
        entries[x] = extend(next[x], moves[x] & 1 << direction, (left[x] | right[x]) & SW_JUMP_LANDS);
    }
}

/* The five directions that do not lead away from `vertical`, which is 1 (down) or 3 (up). Rows are taken
 * from the far side, so the row ahead is always known. */
SW_INLINE sw_status sweep(const sw_grid *grid, sw_jumps *jumps, uint8_t *scratch, int vertical,
                          const sw_interrupt *interrupt) {
    row rows[2];
    for (int i = 0; i < 16; i++) {
        rows[i / 8].toward[i % 8] = scratch + i * grid->stride;
    }
    int before = 4 + vertical - 1, after = 4 + vertical;
    for (int32_t done = 0; done < grid->height; done++) {
        int32_t first = sw_grid_cell(grid, -1, vertical == 3 ? done : grid->height - 1 - done);
        const uint8_t *moves = grid->moves + first;
        row here = rows[done % 2], ahead = rows[1 - done % 2];
        if (vertical == 3) {
            run_along(grid, moves, here.toward[0], 0);
            run_along(grid, moves, here.toward[2], 2);
        }
        run_across(grid, moves, here, ahead, vertical);
        run_diagonally(grid, moves, here, ahead, before);
        run_diagonally(grid, moves, here, ahead, after);
        for (int32_t x = 1, width = grid->width; x <= width; x++) {
            uint8_t *entries = jumps[first + x].toward;
            for (int direction = 0; direction < 4; direction += 2) {
                if (vertical == 3) {
                    entries[direction] = here.toward[direction][x];
                } else {
                    here.toward[direction][x] = entries[direction]; /* known from the first sweep */
                }
            }
            entries[vertical] = here.toward[vertical][x];
            entries[before] = here.toward[before][x];
            entries[after] = here.toward[after][x];
        }
        SW_TRY(sw_poll(true, interrupt));
    }
    return SW_OK;
}

sw_status sw_jumps_create(const sw_grid *grid, const sw_interrupt *interrupt, sw_jumps **jumps) {
    *jumps = NULL;
    if (grid->min_cost != grid->max_cost) {
        return SW_INVALID;
    }
    sw_jumps *table = sw_allocate((size_t)grid->cell_count, sizeof *table);
    uint8_t *scratch = sw_allocate((size_t)grid->stride, 16);
    sw_status status = table == NULL || scratch == NULL ? SW_NO_MEMORY : SW_OK;
    status = status == SW_OK ? sweep(grid, table, scratch, 3, interrupt) : status;
    status = status == SW_OK ? sweep(grid, table, scratch, 1, interrupt) : status;
    sw_free(scratch);
    if (status == SW_OK) {
        *jumps = table;
    } else {
        sw_free(table);
    }
    return status;
}

typedef struct repair {
    const sw_grid *grid;
    sw_jumps *jumps;
    sw_stamps stamps;
} repair;

/* Works out one entry afresh, and returns the bits that changed. The cell may be border. */
SW_INLINE unsigned mend_entry(repair r, int32_t cell, int direction) {
    uint8_t entry = 0;
    if (r.grid->moves[cell] & 1 << direction) {
        int32_t next = cell + r.grid->step[direction];
        const uint8_t *ahead = r.jumps[next].toward;
        bool stops = direction < 4 ? passes_wall(r.grid->moves[next], direction)
                                   : (ahead[direction % 4] | ahead[(direction + 1) % 4]) & SW_JUMP_LANDS;
        entry = extend(ahead[direction], true, stops);
    }
    unsigned changed = entry ^ r.jumps[cell].toward[direction];
    if (changed != 0) {
        r.jumps[cell].toward[direction] = entry;
        sw_stamp(r.stamps, cell, sizeof *r.jumps);
    }
    return changed;
}

/* These go backwards along a run for as long as entries change. Those of the border never do. */
SW_INLINE void mend_diagonal(repair r, int32_t cell, int direction) {
    while (mend_entry(r, cell, direction) != 0) {
        cell -= r.grid->step[direction];
    }
}

SW_INLINE void mend_straight(repair r, int32_t cell, int direction) {
    const int32_t *step = r.grid->step;
    int left = 4 + (direction + 3) % 4, right = 4 + direction;
    for (unsigned changed; (changed = mend_entry(r, cell, direction)) != 0; cell -= step[direction]) {
        if (changed & SW_JUMP_LANDS) {
            mend_diagonal(r, cell - step[left], left);
            mend_diagonal(r, cell - step[right], right);
        }
    }
}

/* An entry depends on the moves of its cell and of the next, which is as far as two cells from the change. */
void sw_jumps_mend(const sw_grid *grid, int32_t changed, sw_jumps *jumps, sw_stamps stamps) {
    const sw_grid local = *grid; /* a copy, which the stores cannot alias */
    const repair r = {&local, jumps, stamps};
    for (int direction = 0; direction < 8; direction++) {
        for (int i = 0; i < 9; i++) {
            int32_t cell = changed + (i / 3 - 1) * local.stride + i % 3 - 1;
            if (direction >= 4) {
                mend_diagonal(r, cell, direction);
                continue;
            }
            mend_straight(r, cell, direction);
            if (local.moves[cell] != 0) {
                mend_straight(r, cell - local.step[direction], direction);
            }
        }
    }
}
