#include "match/navigation/route_tree.h"

#include "base/compiler.h"
#include "base/memory.h"
#include "match/world/terrain.h"

/* The window has a border that a knight cannot jump, where the cost is 0 and so never improves. */
#define BORDER 2
#define STRIDE (SW_WINDOW_SIDE + 2 * BORDER)
#define MAX_COST (SW_TREE_MAX_COST * SW_TREE_UNIT)
/* No step is cheaper than a bucket is wide, so all the cells in the first bucket are final. */
#define BUCKET_WIDTH (SW_TREE_UNIT / 4)
#define BUCKET_COUNT (MAX_COST / BUCKET_WIDTH + 1)
#define MIN_GROUND 0.25F
#define MAX_GROUND 32.0F
#define STRAIGHT_CELLS 5
#define STEP_COUNT 16
#define NO_STEP STEP_COUNT

const sw_vec SW_HEADINGS[SW_HEADING_COUNT] = {{1, 0},
                                              {0.9807853F, 0.1950903F},
                                              {0.9238795F, 0.3826834F},
                                              {0.8314696F, 0.5555702F},
                                              {0.7071068F, 0.7071068F},
                                              {0.5555702F, 0.8314696F},
                                              {0.3826834F, 0.9238795F},
                                              {0.1950903F, 0.9807853F},
                                              {0, 1},
                                              {-0.1950903F, 0.9807853F},
                                              {-0.3826834F, 0.9238795F},
                                              {-0.5555702F, 0.8314696F},
                                              {-0.7071068F, 0.7071068F},
                                              {-0.8314696F, 0.5555702F},
                                              {-0.9238795F, 0.3826834F},
                                              {-0.9807853F, 0.1950903F},
                                              {-1, 0},
                                              {-0.9807853F, -0.1950903F},
                                              {-0.9238795F, -0.3826834F},
                                              {-0.8314696F, -0.5555702F},
                                              {-0.7071068F, -0.7071068F},
                                              {-0.5555702F, -0.8314696F},
                                              {-0.3826834F, -0.9238795F},
                                              {-0.1950903F, -0.9807853F},
                                              {0, -1},
                                              {0.1950903F, -0.9807853F},
                                              {0.3826834F, -0.9238795F},
                                              {0.5555702F, -0.8314696F},
                                              {0.7071068F, -0.7071068F},
                                              {0.8314696F, -0.5555702F},
                                              {0.9238795F, -0.3826834F},
                                              {0.9807853F, -0.1950903F}};

/* The steps go round from east: straight, knight, diagonal, knight, and so on. */
static const int8_t STEP_X[STEP_COUNT] = {1, 2, 1, 1, 0, -1, -1, -2, -1, -2, -1, -1, 0, 1, 1, 2};
static const int8_t STEP_Y[STEP_COUNT] = {0, 1, 1, 2, 1, 2, 1, 1, 0, -1, -1, -2, -1, -2, -1, -1};
static const int32_t STEP_LENGTH[4] = {64, 143, 91, 143}; /* in SW_TREE_UNIT */

/* A way to reach a cell. A cell that is later reached more cheaply has several. */
typedef struct offer {
    int32_t next;   /* in its bucket, or 0 */
    uint16_t place; /* in `costs` */
    uint16_t parent;
    uint8_t step;
} offer;

struct sw_route_tree {
    const sw_grid *grid;
    double per_typical_cost;
    uint8_t heading_to[2 * STRAIGHT_CELLS + 1][2 * STRAIGHT_CELLS + 1];

    int32_t offer_count, last_bucket;
    int32_t buckets[BUCKET_COUNT];
    uint16_t costs[STRIDE * STRIDE]; /* 0 once the cell is a node */
    sw_tree_node nodes[SW_WINDOW_CELLS];
    uint8_t first_steps[SW_WINDOW_CELLS]; /* NO_STEP where the way there is not straight */
    offer offers[SW_WINDOW_CELLS * STEP_COUNT + 2];
};

static int32_t window_start(int32_t centre, int32_t side, int32_t map_side) {
    int32_t start = centre - side / 2;
    return start < 0 ? 0 : start > map_side - side ? map_side - side : start;
}

sw_window sw_window_around(const sw_grid *grid, int32_t cell) {
    int32_t width = grid->width < SW_WINDOW_SIDE ? grid->width : SW_WINDOW_SIDE;
    int32_t height = grid->height < SW_WINDOW_SIDE ? grid->height : SW_WINDOW_SIDE;
    return (sw_window){window_start(sw_grid_x(grid, cell), width, grid->width),
                       window_start(sw_grid_y(grid, cell), height, grid->height), width, height};
}

/* The power of two nearest to the geometric mean of the floor's costs, from a sample of a large map. */
static double typical_cost(const sw_grid *grid) {
    int32_t stride = grid->cell_count / 16384 | 1, count = 0, exponents = 0;
    for (int32_t cell = 0; grid->cost != NULL && cell < grid->cell_count; cell += stride) {
        if (sw_is_passable(grid, cell)) {
            exponents += ilogb(grid->cost[cell]);
            count++;
        }
    }
    return count == 0 ? 1 : ldexp(1, (int)fmax(floor((double)exponents / count + 0.5), -1000));
}

static uint8_t nearest_heading(sw_vec direction) {
    uint8_t best = 0;
    for (uint8_t heading = 1; heading < SW_HEADING_COUNT; heading++) {
        best =
            sw_dot(SW_HEADINGS[heading], direction) > sw_dot(SW_HEADINGS[best], direction) ? heading : best;
    }
    return best;
}

sw_route_tree *sw_route_tree_create(const sw_grid *grid) {
    sw_route_tree *tree = sw_allocate(1, sizeof *tree);
    if (tree != NULL) {
        tree->grid = grid;
        tree->per_typical_cost = 1 / typical_cost(grid);
        for (int y = -STRAIGHT_CELLS; y <= STRAIGHT_CELLS; y++) {
            for (int x = -STRAIGHT_CELLS; x <= STRAIGHT_CELLS; x++) {
                tree->heading_to[y + STRAIGHT_CELLS][x + STRAIGHT_CELLS] =
                    nearest_heading((sw_vec){(float)x, (float)y});
            }
        }
    }
    return tree;
}

sw_status sw_route_tree_renew(void *tree) {
    sw_route_tree *own = tree;
    own->per_typical_cost = 1 / typical_cost(own->grid);
    return SW_OK;
}

double sw_route_tree_scale(const sw_route_tree *tree) {
    return tree->per_typical_cost;
}

static inline void make_offer(sw_route_tree *tree, int32_t cost, offer way) {
    int32_t bucket = cost / BUCKET_WIDTH;
    way.next = tree->buckets[bucket];
    tree->buckets[bucket] = ++tree->offer_count;
    tree->offers[tree->offer_count] = way;
    tree->costs[way.place] = (uint16_t)cost;
    tree->last_bucket = bucket > tree->last_bucket ? bucket : tree->last_bucket;
}

/* A way is straight while its steps stay next to its first in direction, and no wall is in the line. */
static void choose_heading(sw_route_tree *tree, int32_t index, int32_t step, sw_vec centre) {
    sw_tree_node *node = &tree->nodes[index];
    int32_t first = node->parent == 0 ? step : tree->first_steps[node->parent];
    node->heading = index == 0 ? 0 : tree->nodes[node->parent].heading;
    tree->first_steps[index] = NO_STEP;
    if (first == NO_STEP || (step - first + 1 + STEP_COUNT) % STEP_COUNT > 2) {
        return;
    }
    int32_t x = node->x - tree->nodes[0].x, y = node->y - tree->nodes[0].y;
    if (x * x + y * y <= STRAIGHT_CELLS * STRAIGHT_CELLS &&
        (node->parent == 0 ||
         sw_can_walk(tree->grid, centre, sw_add(centre, (sw_vec){(float)x, (float)y})))) {
        node->heading = tree->heading_to[y + STRAIGHT_CELLS][x + STRAIGHT_CELLS];
        tree->first_steps[index] = (uint8_t)first;
    }
}

/* A bit for each step. A knight's move needs the diagonal step from here, and from one straight step on. */
static inline unsigned legal_steps(const sw_grid *grid, int32_t cell) {
    unsigned moves = grid->moves[cell], steps = 0;
    for (int side = 0; side < 4; side++) {
        unsigned twice = moves & grid->moves[cell + grid->step[side]];
        unsigned after = 4 + side, before = 4 + (side + 3) % 4;
        steps |= ((moves >> side & 1) | (twice >> after & 1) << 1 | (moves >> after & 1) << 2) << 4 * side;
        steps |= (twice >> before & 1) << (4 * side + STEP_COUNT - 1) % STEP_COUNT;
    }
    return steps;
}

static float ground_at(const sw_route_tree *tree, int32_t cell) {
    return (float)fmax(fmin(tree->grid->cost[cell] * tree->per_typical_cost, MAX_GROUND), MIN_GROUND);
}

/* The mean over the cells that a step crosses. For a short step the two in the middle are its ends again. */
static float ground_of_step(const sw_route_tree *tree, int32_t cell, int step) {
    int32_t stride = tree->grid->stride, end = cell + STEP_Y[step] * stride + STEP_X[step];
    int32_t half = STEP_Y[step] / 2 * stride + STEP_X[step] / 2;
    return (ground_at(tree, cell) + ground_at(tree, cell + half) + ground_at(tree, end - half) +
            ground_at(tree, end)) /
           4;
}

static inline void expand(sw_route_tree *tree, int32_t index, int32_t cell, offer came) {
    const sw_grid *grid = tree->grid;
    /* A best route never turns by more than a right angle. */
    unsigned steps =
        legal_steps(grid, cell) & (came.step == NO_STEP ? ~0U : 0xf01ff01fU >> (STEP_COUNT - came.step));
    for (int32_t before = tree->nodes[index].cost; steps != 0; steps &= steps - 1) {
        int step = sw_trailing_zeros(steps);
        int32_t length = STEP_LENGTH[step % 4], place = came.place + STEP_Y[step] * STRIDE + STEP_X[step];
        if (grid->cost != NULL && tree->costs[place] > before) {
            length = (int32_t)((float)length * ground_of_step(tree, cell, step) + 0.5F);
        }
        if (before + length < tree->costs[place]) {
            make_offer(tree, before + length,
                       (offer){.place = (uint16_t)place, .parent = (uint16_t)index, .step = (uint8_t)step});
        }
    }
}

int32_t sw_route_tree_grow(sw_route_tree *tree, int32_t source, int32_t limit, const sw_tree_node **nodes) {
    const sw_grid *grid = tree->grid;
    const sw_window window = sw_window_around(grid, source);
    for (int32_t y = 0; y < window.height; y++) {
        for (int32_t x = 0; x < window.width; x++) {
            tree->costs[(y + BORDER) * STRIDE + x + BORDER] = (uint16_t)(limit * SW_TREE_UNIT);
        }
    }
    tree->offer_count = tree->last_bucket = 0;
    int32_t start =
        (sw_grid_y(grid, source) - window.y + BORDER) * STRIDE + sw_grid_x(grid, source) - window.x + BORDER;
    make_offer(tree, 1, (offer){.place = (uint16_t)start, .step = NO_STEP});
    const sw_vec centre = sw_cell_centre(grid, source);
    int32_t count = 0;
    for (int32_t bucket = 0; bucket <= tree->last_bucket; bucket++) {
        for (int32_t next = tree->buckets[bucket]; next != 0; next = tree->offers[next].next) {
            offer way = tree->offers[next];
            if (tree->costs[way.place] != 0) {
                int32_t x = way.place % STRIDE - BORDER, y = way.place / STRIDE - BORDER;
                tree->nodes[count] =
                    (sw_tree_node){tree->costs[way.place], way.parent, (uint8_t)x, (uint8_t)y, 0};
                tree->costs[way.place] = 0;
                choose_heading(tree, count, way.step, centre);
                expand(tree, count++, sw_grid_cell(grid, window.x + x, window.y + y), way);
            }
        }
        tree->buckets[bucket] = 0;
    }
    *nodes = tree->nodes;
    return count;
}
