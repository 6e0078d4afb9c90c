/* Each landmark is the cell farthest from those before it. Every region has a set of its own, and one sweep
 * serves them all. */
#include "grid/landmarks.h"

#include "base/memory.h"
#include "grid/buckets.h"

#include <math.h>
#include <string.h>

/* Greater distances are cut down to this, which weakens a bound but keeps it true. */
#define FARTHEST UINT16_MAX
#define CELLS_PER_CHECK 16384

/* A sweep counts in fractions of a unit, since rounding each step to a whole one would lose too much. */
#define FRACTION_BITS 16
#define UNIT (UINT64_C(1) << FRACTION_BITS)
/* A cell's cost is cut down so that a diagonal step stays within the ring. */
#define MAX_CELL_COST (0.7 * SW_MAX_BUCKETS * UNIT)

/* Rounding must not make a step seem dearer than it is. */
#define SLIGHTLY_LESS (1 - 1e-12)

typedef struct survey {
    const sw_grid *grid;
    const sw_interrupt *interrupt;
    unsigned directions;
    double unit;
    uint32_t *distance; /* by cell, from the latest sweep */
    uint16_t *nearest;  /* by cell, in units: the least over the landmarks so far */
    int32_t *landmark;  /* by region */
    int32_t regions;
    sw_link *links;
} survey;

/* A step of less than a unit gives up the fraction, so no cell leaves its bucket more than twice. */
SW_INLINE uint64_t after_step(uint64_t distance, double cost, int direction) {
    cost = cost < MAX_CELL_COST ? cost : MAX_CELL_COST;
    uint64_t step = (uint64_t)(int64_t)(direction < 4 ? cost : cost * SW_DIAGONAL_LENGTH);
    return step < UNIT ? distance & ~(UNIT - 1) : distance + step;
}

/* Distances from the current landmarks if `outward`, and otherwise to them. A bucket is one unit wide. */
SW_INLINE sw_status sweep(survey *s, bool outward) {
    const sw_grid grid = *s->grid;
    const double scale = SLIGHTLY_LESS * UNIT / s->unit;
    uint64_t occupied[SW_MAX_BUCKETS / 64] = {0}, bucket = 0;
    const sw_buckets buckets = {s->links + SW_MAX_BUCKETS, occupied, SW_MAX_BUCKETS};
    uint32_t *distance = s->distance;
    memset(distance, 0xff, (size_t)grid.cell_count * sizeof *distance);
    for (int32_t region = 1; region <= s->regions; region++) {
        distance[s->landmark[region]] = 0;
        sw_buckets_push(buckets, 0, s->landmark[region]);
    }
    for (uint32_t turn = 1;; turn++) {
        SW_TRY(sw_poll(turn % CELLS_PER_CHECK == 0, s->interrupt));
        int32_t cell = sw_buckets_pop(buckets, bucket);
        if (cell == 0 && !sw_buckets_advance(buckets, &bucket)) {
            return SW_OK;
        }
        uint64_t offered[8];
        unsigned improved = 0;
        for (int direction = 0; cell != 0 && direction < 8; direction++) {
            int32_t next = cell + grid.step[direction];
            offered[direction] =
                after_step(distance[cell], grid.cost[outward ? next : cell] * scale, direction);
            improved |= (unsigned)(offered[direction] < distance[next]) << direction;
        }
        for (improved &= grid.moves[cell] & s->directions; improved != 0; improved &= improved - 1) {
            int direction = sw_trailing_zeros(improved);
            int32_t next = cell + grid.step[direction];
            sw_buckets_remove(buckets, next, distance[next] != UINT32_MAX);
            distance[next] = (uint32_t)offered[direction];
            sw_buckets_push(buckets, offered[direction] >> FRACTION_BITS, next);
        }
    }
}

/* Moves each region's landmark to the cell that is farthest both by the latest sweep and by `nearest`, and
 * returns the greatest such distance. */
static uint16_t move_to_farthest(survey *s) {
    uint16_t most = 0, *nearest = s->nearest;
    for (int32_t cell = 0; cell < s->grid->cell_count; cell++) {
        uint16_t distance = (uint16_t)(s->distance[cell] >> FRACTION_BITS);
        nearest[cell] = distance < nearest[cell] ? distance : nearest[cell];
    }
    for (int32_t cell = 0; cell < s->grid->cell_count; cell++) {
        int32_t region = s->grid->region[cell];
        if (region != 0 && (s->landmark[region] == 0 || nearest[cell] > nearest[s->landmark[region]])) {
            s->landmark[region] = cell;
        }
        most = region != 0 && nearest[cell] > most ? nearest[cell] : most;
    }
    return most;
}

static void forget_landmarks(survey *s) {
    memset(s->nearest, 0xff, (size_t)s->grid->cell_count * sizeof *s->nearest);
}

/* Finds a unit in which the longest route nearly fills 16 bits. The trials also take the landmarks to the
 * map's edge. */
static sw_status choose_unit(survey *s) {
    s->unit = fmax(s->grid->min_cost / 4, 1e-300);
    for (int doublings = 2;; doublings++) {
        SW_TRY(sweep(s, false));
        forget_landmarks(s);
        double coarser = ldexp(s->unit, doublings);
        if (move_to_farthest(s) < FARTHEST || coarser > s->grid->max_cost) {
            break;
        }
        s->unit = coarser;
    }
    SW_TRY(sweep(s, false));
    forget_landmarks(s);
    s->unit = fmax(s->unit * (1.15 * (move_to_farthest(s) + 1) / FARTHEST), 1e-300);
    return SW_OK;
}

static sw_status measure_heights(survey *s, sw_heights *heights) {
    forget_landmarks(s);
    for (int i = 0; i < SW_LANDMARKS; i++) {
        /* With diagonals a landmark takes two sweeps. Without, the distances to it tell those from it too. */
        bool outward = s->directions == 0xff && i % 2 == 0;
        SW_TRY(outward ? sweep(s, true) : sweep(s, false));
        for (int32_t cell = 0; cell < s->grid->cell_count; cell++) {
            uint16_t distance = (uint16_t)(s->distance[cell] >> FRACTION_BITS);
            heights[cell].of[i] = outward ? FARTHEST - distance : distance;
            SW_TRY(sw_poll(cell % (16 * CELLS_PER_CHECK) == 0, s->interrupt));
        }
        if (!outward) {
            move_to_farthest(s);
        }
    }
    return SW_OK;
}

static sw_status fill(survey *s, sw_landmarks *landmarks) {
    for (int diagonal = 0; diagonal < 2; diagonal++) {
        landmarks->heights[diagonal] = sw_allocate((size_t)s->grid->cell_count, sizeof(sw_heights));
        if (landmarks->heights[diagonal] == NULL) {
            return SW_NO_MEMORY;
        }
    }
    move_to_farthest(s);
    for (int diagonal = 0; diagonal < 2; diagonal++) {
        s->directions = diagonal ? 0xff : 0x0f;
        SW_TRY(choose_unit(s));
        landmarks->unit[diagonal] = s->unit;
        SW_TRY(measure_heights(s, landmarks->heights[diagonal]));
    }
    return SW_OK;
}

sw_status sw_landmarks_create(const sw_grid *grid, const sw_interrupt *interrupt, sw_landmarks **landmarks) {
    *landmarks = NULL;
    if (grid->cost == NULL || grid->region == NULL) {
        return SW_INVALID;
    }
    size_t cells = (size_t)grid->cell_count;
    survey s = {.grid = grid, .interrupt = interrupt};
    for (size_t cell = 0; cell < cells; cell++) {
        s.regions = grid->region[cell] > s.regions ? grid->region[cell] : s.regions;
    }
    s.distance = sw_allocate(cells, sizeof *s.distance);
    s.nearest = sw_allocate(cells, sizeof *s.nearest);
    s.landmark = sw_allocate((size_t)s.regions + 1, sizeof *s.landmark);
    s.links = sw_allocate(SW_MAX_BUCKETS + cells, sizeof *s.links);
    sw_landmarks *made = sw_allocate(1, sizeof *made);
    bool allocated = s.distance && s.nearest && s.landmark && s.links && made;
    sw_status status = allocated ? fill(&s, made) : SW_NO_MEMORY;
    sw_free(s.distance);
    sw_free(s.nearest);
    sw_free(s.landmark);
    sw_free(s.links);
    if (status == SW_OK) {
        *landmarks = made;
    } else {
        sw_landmarks_destroy(made);
    }
    return status;
}

void sw_landmarks_destroy(sw_landmarks *landmarks) {
    if (landmarks != NULL) {
        sw_free(landmarks->heights[0]);
        sw_free(landmarks->heights[1]);
        sw_free(landmarks);
    }
}
