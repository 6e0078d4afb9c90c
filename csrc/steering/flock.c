#include "steering/flock.h"

#include "base/barrier.h"
#include "base/elementary.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/simd.h"
#include "grid/sight.h"
#include "steering/walls.h"

#include <math.h>
#include <string.h>

/* Agents are steered and then moved in blocks that stay in the cache. */
#define BLOCK 2048
/* Below this, the square of a speed has too few bits to rescale by. */
#define MIN_HEADING_SPEED 1e-15F
/* Threads move a flock in at most this many parts, and sort it in a band for every few of them. */
#define MAX_PARTS 1024
#define PARTS_PER_BAND 4

/* A step is two rounds: one moves the parts, and the other sorts the bands. */
typedef struct sw_flock_shares {
    sw_barrier barrier;
    int64_t steps_left;
    bool sorting;
    int32_t parts;
    sw_patch patches[MAX_PARTS];
    int32_t first_rows[MAX_PARTS / PARTS_PER_BAND + 1];
    int32_t scratch[]; /* an entry for each agent */
} sw_flock_shares;

/* Brings a coordinate into [0, size) of a wrapped world, or reflects it into [0, size] of a bounded one. */
static void keep_inside(float *position, float *velocity, float size, bool wrap) {
    if (*position >= 0 && *position < size) {
        return;
    }
    double period = wrap ? size : 2.0 * size;
    double place = fmod(*position, period); /* exact, so the same with every C library */
    place += place < 0 ? period : 0;
    if (!wrap && place > size) {
        place = period - place;
        *velocity = -*velocity;
    }
    /* Only a damaged flock has a NaN, which no patch's box would hold. */
    *position = isnan(place) || (wrap && (float)place >= size) ? 0 : (float)place;
}

static sw_status take_snapshot(sw_flock *flock, int32_t count, const sw_interrupt *interrupt) {
    SW_TRY(sw_neighbors_sort(flock->neighbors, count, interrupt));
    sw_flocking_prepare(flock->neighbors, &flock->settings.rules, (sw_slots){0, count});
    return SW_OK;
}

sw_status sw_flock_init(sw_flock *flock, const sw_flock_settings *settings, int32_t count,
                        const float *positions, const float *velocities, const int32_t *order,
                        const sw_interrupt *interrupt) {
    *flock = (sw_flock){.settings = *settings};
    const sw_grid *grid = settings->grid;
    if (grid != NULL && (settings->width != (float)grid->width || settings->height != (float)grid->height)) {
        return SW_INVALID;
    }
    SW_TRY(sw_neighbors_create(count, settings->width, settings->height, settings->rules.radius,
                               settings->wrap, &flock->neighbors));
    const sw_crowd *staged = &flock->neighbors->staged;
    for (int32_t slot = 0; slot < count; slot++) {
        int32_t id = order == NULL ? slot : order[slot];
        if (id < 0 || id >= count) {
            return SW_INVALID;
        }
        staged->ids[slot] = id;
        staged->x[slot] = positions[2 * id];
        staged->y[slot] = positions[2 * id + 1];
        staged->vx[slot] = velocities[2 * id];
        staged->vy[slot] = velocities[2 * id + 1];
        keep_inside(&staged->x[slot], &staged->vx[slot], settings->width, settings->wrap);
        keep_inside(&staged->y[slot], &staged->vy[slot], settings->height, settings->wrap);
        float x = staged->x[slot], y = staged->y[slot];
        if (grid != NULL && !sw_line_is_clear(grid, x, y, x, y, SW_PASSABLE)) {
            return SW_INVALID;
        }
        SW_TRY(sw_poll(slot % BLOCK == BLOCK - 1, interrupt));
    }
    return take_snapshot(flock, count, interrupt);
}

void sw_flock_release(sw_flock *flock) {
    sw_neighbors_destroy(flock->neighbors);
    sw_free(flock->shares);
    flock->neighbors = NULL;
    flock->shares = NULL;
}

/* The cosine and the sine of an angle from -pi to pi. */
static sw_vec rotation_by(double angle) {
    double cosine = sw_cos(angle);
    return (sw_vec){(float)cosine, (float)copysign(sqrt(fmax(1 - cosine * cosine, 0)), angle)};
}

/* Makes steering of the headings that a model other than Reynolds's has staged. */
static void steer_to_headings(const sw_flock *flock, int32_t first, int32_t last) {
    const sw_crowd *from = &flock->neighbors->sorted, *to = &flock->neighbors->staged;
    for (int32_t slot = first; slot < last; slot++) {
        if (to->vx[slot] != 0 || to->vy[slot] != 0) {
            to->vx[slot] = to->vx[slot] * flock->settings.max_speed - from->vx[slot];
            to->vy[slot] = to->vy[slot] * flock->settings.max_speed - from->vy[slot];
        }
    }
}

/* Adds the noise to the staged steering, and then limits the turn. */
static void turn(const sw_flock *flock, int32_t first, int32_t last) {
    const sw_flock_settings *settings = &flock->settings;
    const sw_crowd *from = &flock->neighbors->sorted, *to = &flock->neighbors->staged;
    uint64_t seed = sw_hash_word(settings->seed, flock->steps);
    sw_vec limit = rotation_by(fmin(settings->max_turn, SW_PI));
    for (int32_t slot = first; slot < last; slot++) {
        sw_vec before = {from->vx[slot], from->vy[slot]},
               wanted = sw_add(before, (sw_vec){to->vx[slot], to->vy[slot]});
        if (settings->noise > 0) {
            sw_random random = sw_random_stream(seed, (uint64_t)from->ids[slot]);
            wanted = sw_rotate(wanted, rotation_by((sw_random_unit(&random) - 0.5F) * settings->noise));
        }
        float lengths = settings->max_turn < SW_PI ? sw_length(before) * sw_length(wanted) : 0;
        if (lengths > MIN_HEADING_SPEED * MIN_HEADING_SPEED && sw_dot(before, wanted) < limit.x * lengths) {
            sw_vec side = {limit.x, copysignf(limit.y, before.x * wanted.y - before.y * wanted.x)};
            wanted = sw_scale(sw_rotate(before, side), sw_length(wanted) / sw_length(before));
        }
        to->vx[slot] = wanted.x - before.x;
        to->vy[slot] = wanted.y - before.y;
    }
}

static void add_forces(const sw_neighbors *neighbors, int32_t first, int32_t last, sw_forces forces) {
    for (int32_t slot = first; slot < last; slot++) {
        const float *force = forces.pairs + (forces.shared ? 0 : 2 * neighbors->sorted.ids[slot]);
        neighbors->staged.vx[slot] += force[0];
        neighbors->staged.vy[slot] += force[1];
    }
}

/* Moves one agent by its staged steering. This is the definition, and move_eight the short cut. */
static void move_one(const sw_flock *flock, int32_t slot) {
    const sw_flock_settings *settings = &flock->settings;
    const sw_crowd *from = &flock->neighbors->sorted, *to = &flock->neighbors->staged;
    float vx = from->vx[slot] + to->vx[slot], vy = from->vy[slot] + to->vy[slot];
    float speed = sqrtf(vx * vx + vy * vy);
    float allowed = speed > settings->min_speed ? speed : settings->min_speed;
    allowed = allowed < settings->max_speed ? allowed : settings->max_speed;
    if (speed < MIN_HEADING_SPEED) { /* it has no heading, and needs one if it must move */
        sw_flocking_point_in_disc((uint64_t)from->ids[slot], &vx, &vy);
        speed = sqrtf(vx * vx + vy * vy);
        allowed = settings->min_speed;
    }
    sw_vec velocity = sw_scale((sw_vec){vx, vy}, allowed / speed);
    if (settings->grid != NULL) {
        sw_vec position = {from->x[slot], from->y[slot]};
        velocity = sw_avoid_walls(settings->grid, position, velocity, from->ids[slot] % 2 == 0);
    }
    to->vx[slot] = velocity.x;
    to->vy[slot] = velocity.y;
    to->x[slot] = from->x[slot] + to->vx[slot];
    to->y[slot] = from->y[slot] + to->vy[slot];
    keep_inside(&to->x[slot], &to->vx[slot], settings->width, settings->wrap);
    keep_inside(&to->y[slot], &to->vy[slot], settings->height, settings->wrap);
}

SW_INLINE sw_i8 is_inside(sw_f8 position, float size) {
    return sw_i8_and(sw_f8_greater_equal(position, sw_f8_splat(0)), sw_f8_less(position, sw_f8_splat(size)));
}

/* The same bits as move_one without a grid. Returns false, with nothing done, if one of the agents has no
 * heading. */
SW_INLINE bool move_eight(const sw_flock_settings *settings, const sw_crowd *from, const sw_crowd *to,
                          int32_t slot) {
    sw_f8 vx = sw_f8_add(sw_f8_load_unaligned(from->vx + slot), sw_f8_load_unaligned(to->vx + slot));
    sw_f8 vy = sw_f8_add(sw_f8_load_unaligned(from->vy + slot), sw_f8_load_unaligned(to->vy + slot));
    sw_f8 speed = sw_f8_sqrt(sw_f8_add(sw_f8_multiply(vx, vx), sw_f8_multiply(vy, vy)));
    if (sw_i8_mask_bits(sw_f8_less(speed, sw_f8_splat(MIN_HEADING_SPEED))) != 0) {
        return false;
    }
    sw_f8 allowed =
        sw_f8_min(sw_f8_max(speed, sw_f8_splat(settings->min_speed)), sw_f8_splat(settings->max_speed));
    sw_f8 scale = sw_f8_divide(allowed, speed);
    vx = sw_f8_multiply(vx, scale);
    vy = sw_f8_multiply(vy, scale);
    sw_f8 x = sw_f8_add(sw_f8_load_unaligned(from->x + slot), vx);
    sw_f8 y = sw_f8_add(sw_f8_load_unaligned(from->y + slot), vy);
    sw_f8_store_unaligned(to->x + slot, x);
    sw_f8_store_unaligned(to->y + slot, y);
    sw_f8_store_unaligned(to->vx + slot, vx);
    sw_f8_store_unaligned(to->vy + slot, vy);
    uint32_t inside =
        sw_i8_mask_bits(sw_i8_and(is_inside(x, settings->width), is_inside(y, settings->height)));
    for (uint32_t outside = inside ^ 0xFFU; outside != 0; outside &= outside - 1) {
        int32_t stray = slot + sw_trailing_zeros(outside);
        keep_inside(&to->x[stray], &to->vx[stray], settings->width, settings->wrap);
        keep_inside(&to->y[stray], &to->vy[stray], settings->height, settings->wrap);
    }
    return true;
}

static void move_block(const sw_flock *flock, int32_t first, int32_t last) {
    const sw_flock_settings settings = flock->settings;
    const sw_crowd from = flock->neighbors->sorted, to = flock->neighbors->staged;
    memcpy(to.ids + first, from.ids + first, (size_t)(last - first) * sizeof *to.ids);
    for (int32_t slot = first; slot < last; slot += SW_LANES) {
        if (slot + SW_LANES > last || settings.grid != NULL || !move_eight(&settings, &from, &to, slot)) {
            for (int32_t one = slot; one < last && one < slot + SW_LANES; one++) {
                move_one(flock, one);
            }
        }
    }
}

static sw_status move(const sw_flock *flock, sw_slots slots, sw_forces forces,
                      const sw_interrupt *interrupt) {
    const sw_neighbors *neighbors = flock->neighbors;
    sw_flocking_job job = {
        .neighbors = neighbors,
        .rules = &flock->settings.rules,
        .salt = flock->steps,
        .first = slots.first,
        .by_slot = true,
        .steer_x = neighbors->staged.vx,
        .steer_y = neighbors->staged.vy,
    };
    for (int32_t end = slots.last; job.first < end; job.first = job.last) {
        job.last = job.first + BLOCK < end ? sw_flocking_boundary(neighbors, job.first + BLOCK) : end;
        SW_TRY(sw_flocking_run(&job, interrupt));
        if (flock->settings.rules.model != SW_REYNOLDS) {
            steer_to_headings(flock, job.first, job.last);
        }
        if (forces.pairs != NULL) {
            add_forces(neighbors, job.first, job.last, forces);
        }
        if (flock->settings.noise > 0 || flock->settings.max_turn < SW_PI) {
            turn(flock, job.first, job.last);
        }
        move_block(flock, job.first, job.last);
        SW_TRY(sw_poll(job.last < end, interrupt));
    }
    return SW_OK;
}

sw_status sw_flock_step(sw_flock *flock, int64_t steps, sw_forces forces, const sw_interrupt *interrupt) {
    int32_t unchecked = 0;
    for (int64_t step = 0; step < steps; step++) {
        if (unchecked > BLOCK) {
            unchecked = 0;
            SW_TRY(sw_poll(true, interrupt));
        }
        SW_TRY(move(flock, (sw_slots){0, flock->neighbors->count}, forces, interrupt));
        take_snapshot(flock, flock->neighbors->count, NULL);
        flock->steps++;
        unchecked += flock->neighbors->count + 1;
    }
    return SW_OK;
}

static int32_t start_of_part(const sw_neighbors *neighbors, int32_t part, int32_t parts) {
    return sw_flocking_boundary(neighbors, (int32_t)((int64_t)neighbors->count * part / parts));
}

typedef struct worker {
    sw_flock *flock;
    sw_forces forces;
} worker;

static void run_task(void *context, int32_t task, const sw_interrupt *interrupt) {
    const worker *self = context;
    const sw_neighbors *neighbors = self->flock->neighbors;
    sw_flock_shares *shares = self->flock->shares;
    if (shares->sorting) {
        sw_slots slots =
            sw_neighbors_sort_band(neighbors, shares->patches, shares->parts, shares->first_rows[task],
                                   shares->first_rows[task + 1], shares->scratch);
        sw_flocking_prepare(neighbors, &self->flock->settings.rules, slots);
    } else if (!sw_interrupted(interrupt)) {
        sw_slots slots = {start_of_part(neighbors, task, shares->parts),
                          start_of_part(neighbors, task + 1, shares->parts)};
        move(self->flock, slots, self->forces, interrupt);
        shares->patches[task] = sw_neighbors_patch(neighbors, slots);
    }
}

/* Moving may be given up. Sorting overwrites the snapshot, so it is always completed. */
static int32_t next_round(void *context, bool stopping) {
    sw_flock *flock = ((worker *)context)->flock;
    sw_flock_shares *shares = flock->shares;
    if (!shares->sorting) {
        if (stopping) {
            return 0;
        }
        int32_t bands = (shares->parts + PARTS_PER_BAND - 1) / PARTS_PER_BAND;
        if (sw_neighbors_plan(flock->neighbors, shares->patches, shares->parts, bands, shares->first_rows)) {
            shares->sorting = true;
            return bands;
        }
        take_snapshot(flock, flock->neighbors->count, NULL);
    }
    shares->sorting = false;
    flock->steps++;
    return --shares->steps_left > 0 && !stopping ? shares->parts : 0;
}

sw_status sw_flock_plan(sw_flock *flock, int64_t steps, int32_t parts) {
    if (steps < 1 || parts < 1) {
        return SW_INVALID;
    }
    if (flock->shares == NULL) {
        flock->shares =
            sw_allocate(1, sizeof *flock->shares + (size_t)flock->neighbors->count * sizeof(int32_t));
        if (flock->shares == NULL) {
            return SW_NO_MEMORY;
        }
    }
    flock->shares->steps_left = steps;
    flock->shares->parts = parts < MAX_PARTS ? parts : MAX_PARTS;
    sw_barrier_begin(&flock->shares->barrier, flock->shares->parts);
    return SW_OK;
}

sw_status sw_flock_work(sw_flock *flock, sw_forces forces, const sw_interrupt *interrupt) {
    if (flock->shares == NULL) {
        return SW_INVALID;
    }
    sw_barrier_job job = {run_task, next_round, &(worker){flock, forces}};
    return sw_barrier_work(&flock->shares->barrier, &job, interrupt);
}

static void write_pairs(const sw_neighbors *neighbors, const float *x, const float *y, float *pairs) {
    for (int32_t slot = 0; slot < neighbors->count; slot++) {
        float *pair = pairs + 2 * neighbors->sorted.ids[slot];
        pair[0] = x[slot];
        pair[1] = y[slot];
    }
}

void sw_flock_positions(const sw_flock *flock, float *pairs) {
    write_pairs(flock->neighbors, flock->neighbors->sorted.x, flock->neighbors->sorted.y, pairs);
}

void sw_flock_velocities(const sw_flock *flock, float *pairs) {
    write_pairs(flock->neighbors, flock->neighbors->sorted.vx, flock->neighbors->sorted.vy, pairs);
}

void sw_flock_order(const sw_flock *flock, int32_t *ids) {
    memcpy(ids, flock->neighbors->sorted.ids, (size_t)flock->neighbors->count * sizeof *ids);
}
