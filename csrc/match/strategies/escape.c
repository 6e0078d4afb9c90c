#include "match/strategies/escape.h"

#include "base/memory.h"
#include "match/record/recording.h"

/* Keeps products clear of the subnormals. */
#define MIN_CHANCE 1e-15F
#define MIN_DRAWN_CHANCE 0.05F

/* What one hunter means for each cell. */
typedef struct cover {
    int32_t
        ways[SW_WINDOW_CELLS]; /* its least lateness on the prey's way there, and its heading to that place */
    float slopes[SW_WINDOW_CELLS]; /* the share of the cell's chance that one more cell of lateness adds */
} cover;

/* The arrays are in the order of the prey's tree. */
struct sw_escape {
    const sw_grid *grid;
    const sw_travel_times *prey;
    float margin;
    int32_t count, hunter_count;
    int32_t dues[SW_WINDOW_CELLS]; /* how far a hunter gets before the prey is there, as a way */
    float sharpness[SW_WINDOW_CELLS], weights[SW_WINDOW_CELLS], chances[SW_WINDOW_CELLS];
    cover covers[];
};

sw_escape *sw_escape_create(const sw_grid *grid, int32_t pack) {
    sw_escape *escape = sw_allocate(1, sizeof *escape + pack * sizeof(cover));
    if (escape != NULL) {
        escape->grid = grid;
    }
    return escape;
}

void sw_escape_begin(sw_escape *escape, const sw_travel_times *prey, const sw_escape_rules *rules) {
    const int32_t count = sw_ways_out(prey, rules->horizon, escape->dues);
    const uint8_t *restrict shares = prey->shares;
    const sw_escape_rules own = *rules;
    const float per_falloff = 1 / own.falloff;
    for (int32_t i = 0; i < count; i++) {
        float due = sw_max(sw_way_distance(escape->dues[i]), 0) * own.chase, far = due * per_falloff;
        escape->dues[i] = sw_way_from_distance(due);
        escape->sharpness[i] = 1 / (own.doubt + own.doubt_growth * due);
        escape->weights[i] = (float)shares[i] / (1 + far * far);
        escape->chances[i] = 1;
    }
    escape->prey = prey;
    escape->margin = rules->margin;
    escape->count = count;
    escape->hunter_count = 0;
}

/* The prey is caught at the worst place on its way, so the least lateness is carried down the tree. */
static void find_lateness(const sw_escape *escape, const sw_travel_times *hunter, int32_t *restrict ways) {
    const sw_branch *tree = escape->prey->tree;
    sw_ways_over(hunter, escape->prey, escape->count, ways);
    for (int32_t i = 0, count = escape->count; i < count; i++) {
        int32_t here = ways[i] - escape->dues[i], before = ways[tree[i].parent];
        ways[i] = here < before ? here : before;
    }
}

void sw_escape_add_hunter(sw_escape *escape, const sw_travel_times *hunter) {
    cover *covered = &escape->covers[escape->hunter_count++];
    find_lateness(escape, hunter, covered->ways);
    const int32_t *restrict ways = covered->ways;
    const float *restrict sharpness = escape->sharpness, margin = escape->margin;
    float *restrict slopes = covered->slopes, *restrict chances = escape->chances;
    for (int32_t i = 0, count = escape->count; i < count; i++) {
        /* The prey gets past with the chance (1 + z / sqrt(1 + z^2)) / 2. */
        float z = (sw_way_distance(ways[i]) - margin) * sharpness[i];
        float flat = 1 / sqrtf(1 + z * z), edge = z * flat;
        chances[i] = sw_max(chances[i] * (0.5F + 0.5F * edge), MIN_CHANCE);
        slopes[i] = (1 - edge) * flat * sharpness[i];
    }
}

float sw_escape_area(const sw_escape *escape) {
    float area = 0;
    for (int32_t i = 0; i < escape->count; i++) {
        area += escape->weights[i] * escape->chances[i];
    }
    return area;
}

void sw_escape_votes(const sw_escape *escape, int32_t hunter, float votes[SW_STAY + 1]) {
    const cover *covered = &escape->covers[hunter];
    /* Neighbours mostly vote alike. With a box for each of four in turn, one need not wait for the last. */
    float boxes[4][SW_STAY + 1] = {{0}};
    for (int32_t i = 0; i < escape->count; i++) {
        boxes[i & 3][sw_way_heading(covered->ways[i])] +=
            escape->weights[i] * escape->chances[i] * covered->slopes[i];
    }
    for (int32_t heading = 0; heading <= SW_STAY; heading++) {
        votes[heading] = (boxes[0][heading] + boxes[1][heading]) + (boxes[2][heading] + boxes[3][heading]);
    }
}

void sw_escape_draw(const sw_escape *escape, sw_match *match, const sw_squad *squad) {
    if (!sw_is_recording(match)) {
        return;
    }
    const sw_travel_times *prey = escape->prey;
    int32_t cells[SW_WINDOW_CELLS], count = 0;
    float chances[SW_WINDOW_CELLS];
    for (int32_t i = 0; i < prey->cell_count; i++) {
        int32_t kept = i < prey->count ? i : prey->tree[i].parent;
        if (kept < escape->count && escape->chances[kept] >= MIN_DRAWN_CHANCE) {
            cells[count] = sw_branch_cell(escape->grid, prey, i);
            chances[count++] = escape->chances[kept];
        }
    }
    sw_record_field(match, sw_index_of(squad), cells, chances, count);
}
