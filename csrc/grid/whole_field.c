/* A field grows against the direction of travel, so a cell offers one cost to all its straight neighbours and
 * one to all its diagonal ones. It is these offers that are queued, and not cells, so none ever has to move.
 *
 * A bucket is narrower than the cheapest step. The cells that its offers reach for the first time are
 * therefore final once it is empty, in whatever order it is emptied, and no branch depends on a cost. */
#include "grid/whole_field.h"

#include "base/memory.h"
#include "grid/workspace.h"

#include <string.h>

#define OFFERS_PER_CHECK 65536
#define LOOKAHEAD 12
#define UNREACHED 0x7ff0000000000000 /* the bits of INFINITY */

typedef struct offer {
    double cost;
    int32_t cell;   /* that makes it */
    uint32_t moves; /* four bits of straight moves, or 16 plus four bits of diagonal ones */
} offer;

typedef struct pile {
    offer *offers;
    uint32_t count, capacity;
} pile;

/* An offer that comes to a cell which is not final yet. */
typedef struct arrival {
    int32_t cell;
    uint32_t offer;
} arrival;

typedef struct flood {
    const sw_grid *grid;
    uint64_t *costs; /* by cell; being positive, they compare as their bits do */
    uint8_t *open;   /* by cell: 1 until it is final */
    double buckets_per_cost;
    sw_buckets ring; /* it only tells which piles hold offers */
    pile *piles;
    arrival *arrivals; /* from the current bucket */
    size_t capacity;
    int32_t steps[32][4]; /* by an offer's moves; 0 where a step is not legal */
} flood;

static double bucket_width(const sw_grid *grid) {
    return 0.99 * grid->min_cost;
}

static double buckets_needed(const sw_grid *grid) {
    return 1.5 * grid->max_cost / bucket_width(grid) + 2;
}

/* With very many goals the offers would take more memory than the workspace. */
static bool suits(const sw_grid *grid, int32_t goal_count) {
    return grid->min_cost != grid->max_cost && grid->min_cost > 1e-300 &&
           buckets_needed(grid) <= SW_MAX_BUCKETS && goal_count <= 1 + grid->cell_count / 16;
}

static SW_NOINLINE bool grow(pile *p) {
    uint32_t capacity = p->capacity == 0 ? 16 : 4 * p->capacity;
    offer *offers = sw_allocate(capacity, sizeof *offers);
    if (offers != NULL && p->count > 0) {
        memcpy(offers, p->offers, p->count * sizeof *offers);
    }
    sw_free(p->offers);
    *p = (pile){offers, p->count, capacity};
    return offers != NULL;
}

SW_INLINE bool queue(pile *piles, sw_buckets ring, double buckets_per_cost, offer made) {
    uint64_t bucket = (uint64_t)(int64_t)(made.cost * buckets_per_cost);
    pile *p = &piles[bucket & (ring.size - 1)];
    if (SW_UNLIKELY(p->count == 0 || p->count == p->capacity)) {
        *sw_bucket_word(ring, bucket) |= (uint64_t)1 << bucket % 64;
        if (p->count == p->capacity && !grow(p)) {
            return false;
        }
    }
    p->offers[p->count++] = made;
    return true;
}

SW_INLINE sw_status make_offers(const flood *f, size_t count, bool diagonal) {
    const double *terrain = f->grid->cost, buckets_per_cost = f->buckets_per_cost;
    const uint8_t *moves = f->grid->moves;
    const uint64_t *costs = f->costs;
    const arrival *reached = f->arrivals;
    const sw_buckets ring = f->ring;
    pile *piles = f->piles;
    for (size_t i = 0; i < count; i++) {
        if (i + LOOKAHEAD < count) {
            SW_PREFETCH(&terrain[reached[i + LOOKAHEAD].cell]);
            SW_PREFETCH(&moves[reached[i + LOOKAHEAD].cell]);
        }
        int32_t cell = reached[i].cell;
        uint32_t legal = moves[cell];
        double cost = sw_double_from_bits(costs[cell]), entry = terrain[cell];
        offer straight = {cost + entry, cell, legal % 16};
        offer across = {cost + SW_DIAGONAL_LENGTH * entry, cell, 16 + legal / 16};
        if (!queue(piles, ring, buckets_per_cost, straight) ||
            (diagonal && !queue(piles, ring, buckets_per_cost, across))) {
            return SW_NO_MEMORY;
        }
    }
    return SW_OK;
}

/* Most offers come too late. They are sifted out by an array that is small enough to stay in the cache. */
static SW_NOINLINE size_t find_arrivals(const flood *f, const offer *offers, uint32_t count) {
    const uint8_t *open = f->open;
    arrival *end = f->arrivals;
    for (uint32_t i = 0; i < count; i++) {
        const int32_t from = offers[i].cell, *steps = f->steps[offers[i].moves];
        for (int side = 0; side < 4; side++) {
            int32_t cell = from + steps[side];
            *end = (arrival){cell, i};
            end += open[cell];
        }
    }
    return (size_t)(end - f->arrivals);
}

/* Gives each cell its best offer, keeps just one arrival for each, and returns their number. */
static SW_NOINLINE size_t take_offers(const flood *f, const offer *offers, size_t count) {
    uint64_t *costs = f->costs;
    uint8_t *open = f->open;
    arrival *arrivals = f->arrivals;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + LOOKAHEAD < count) {
            SW_PREFETCH(&costs[arrivals[i + LOOKAHEAD].cell]);
        }
        int32_t cell = arrivals[i].cell;
        uint64_t offered = sw_double_bits(offers[arrivals[i].offer].cost), held = costs[cell];
        costs[cell] = held < offered ? held : offered;
        arrivals[kept].cell = cell;
        kept += open[cell];
        open[cell] = 0;
    }
    return kept;
}

static bool make_room(flood *f, size_t arrivals) {
    if (arrivals > f->capacity) {
        sw_free(f->arrivals);
        f->capacity = 2 * arrivals;
        f->arrivals = sw_allocate(f->capacity, sizeof *f->arrivals);
    }
    return f->arrivals != NULL;
}

static sw_status spread(flood *f, size_t fresh, bool diagonal, const sw_interrupt *interrupt) {
    for (uint64_t bucket = 0, work = 0;;) {
        SW_TRY(diagonal ? make_offers(f, fresh, true) : make_offers(f, fresh, false));
        if (!sw_buckets_advance(f->ring, &bucket)) {
            return SW_OK;
        }
        pile *p = &f->piles[bucket & (f->ring.size - 1)];
        if (!make_room(f, 4 * (size_t)p->count)) {
            return SW_NO_MEMORY;
        }
        fresh = take_offers(f, p->offers, find_arrivals(f, p->offers, p->count));
        work += p->count;
        p->count = 0;
        if (work >= OFFERS_PER_CHECK && (work = 0, sw_interrupted(interrupt))) {
            return SW_INTERRUPTED;
        }
    }
}

static sw_status run(flood *f, const int32_t *goals, int32_t count, bool diagonal,
                     const sw_interrupt *interrupt, double *costs) {
    const sw_grid *grid = f->grid;
    for (int moves = 0; moves < 32; moves++) {
        for (int side = 0; side < 4; side++) {
            f->steps[moves][side] = (moves >> side & 1) * grid->step[moves / 16 * 4 + side];
        }
    }
    for (int32_t y = 0; y < grid->height; y++) {
        memset(f->open + sw_grid_cell(grid, 0, y), 1, (size_t)grid->width);
        uint64_t *row = f->costs + sw_grid_cell(grid, 0, y);
        for (int32_t x = 0; x < grid->width; x++) {
            row[x] = UNREACHED;
        }
        SW_TRY(sw_poll_row(y, interrupt));
    }
    for (int32_t i = 0; i < count; i++) {
        f->arrivals[i].cell = goals[i];
        f->open[goals[i]] = 0;
        f->costs[goals[i]] = 0;
    }
    SW_TRY(spread(f, (size_t)count, diagonal, interrupt));
    for (int32_t y = 0; y < grid->height; y++, costs += grid->width) {
        memcpy(costs, f->costs + sw_grid_cell(grid, 0, y), (size_t)grid->width * sizeof *costs);
        SW_TRY(sw_poll_row(y, interrupt));
    }
    return SW_OK;
}

sw_status sw_whole_field(sw_search *search, const int32_t *goals, int32_t count, bool diagonal,
                         double *costs) {
    const sw_grid *grid = search->grid;
    if (!suits(grid, count)) {
        sw_distance_begin(search, goals, count, diagonal);
        sw_distance_fill(search, costs);
        return search->interrupted ? SW_INTERRUPTED : SW_OK;
    }
    uint64_t occupied[SW_MAX_BUCKETS / 64] = {0};
    flood f = {.grid = grid,
               .costs = search->labels.of,
               .open = (uint8_t *)search->weighted.heap_cells,
               .buckets_per_cost = 1 / bucket_width(grid),
               .ring = {.occupied = occupied, .size = 64}};
    while (f.ring.size < buckets_needed(grid)) {
        f.ring.size *= 2;
    }
    f.piles = sw_allocate(f.ring.size, sizeof *f.piles);
    bool allocated = f.piles != NULL && make_room(&f, (size_t)count + 1);
    sw_status status = allocated ? run(&f, goals, count, diagonal, search->interrupt, costs) : SW_NO_MEMORY;
    for (uint32_t i = 0; f.piles != NULL && i < f.ring.size; i++) {
        sw_free(f.piles[i].offers);
    }
    sw_free(f.piles);
    sw_free(f.arrivals);
    return status;
}
