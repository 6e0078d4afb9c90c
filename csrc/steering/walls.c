#include "steering/walls.h"

#include "grid/sight.h"

/* Feelers are as long as this many steps, within these bounds in cells. */
#define STEPS_AHEAD 10.0F
#define MIN_REACH 0.5F
#define MAX_REACH 4.0F
/* A turn is made over this share of the way to the end of the feeler. */
#define TURNING_SHARE 0.25F
/* A wall that is nearer than this turns the heading away from it, up to the angle with this sine. Any more
 * would be a bounce. */
#define BERTH 0.4F
#define LEAVING 0.1F
/* Slower than this is at rest. */
#define MIN_SPEED 1e-6F

/* Feelers are a sixteenth of a circle apart. */
enum { QUARTER_TURN = 4, HALF_TURN = 8 };
static const float COSINES[HALF_TURN + 1] = {1,           0.9238795F,  0.7071068F,  0.3826834F, 0,
                                             -0.3826834F, -0.7071068F, -0.9238795F, -1};

static sw_vec feeler(sw_vec ahead, int turn) {
    int size = turn < 0 ? -turn : turn;
    float sine = COSINES[size < QUARTER_TURN ? QUARTER_TURN - size : size - QUARTER_TURN];
    return sw_rotate(ahead, (sw_vec){COSINES[size], turn < 0 ? -sine : sine});
}

static bool is_clear(const sw_grid *grid, sw_vec from, sw_vec offset) {
    return sw_line_is_clear(grid, from.x, from.y, from.x + offset.x, from.y + offset.y, SW_PASSABLE);
}

/* The least turn, of at most `limit`, after which the way is clear. `side` is the sign that wins a tie. */
static bool find_turn(const sw_grid *grid, sw_vec from, sw_vec ahead, int side, int limit, int *turn) {
    for (int tried = 1; tried <= 2 * limit + 1; tried++) {
        *turn = tried / 2 * (tried % 2 == 0 ? side : -side);
        if (is_clear(grid, from, feeler(ahead, *turn))) {
            return true;
        }
    }
    return false;
}

/* Away from the three cells that touch the nearest corner, where they are wall. Its length is up to about 1.
 */
static sw_vec away_from_walls(const sw_grid *grid, sw_vec position) {
    int32_t x = (int32_t)position.x, y = (int32_t)position.y, cell = sw_grid_cell(grid, x, y);
    sw_vec inside = {position.x - (float)x, position.y - (float)y};
    int32_t across = inside.x < 0.5F ? -1 : 1, down = inside.y < 0.5F ? -1 : 1;
    sw_vec gap = {sw_min(inside.x, 1 - inside.x), sw_min(inside.y, 1 - inside.y)}, push = {0, 0};
    bool beside = !(grid->terrain[cell + across] & SW_PASSABLE);
    bool over = !(grid->terrain[cell + down * grid->stride] & SW_PASSABLE);
    if (beside || over) {
        push = (sw_vec){beside ? sw_max(1 - gap.x / BERTH, 0) : 0, over ? sw_max(1 - gap.y / BERTH, 0) : 0};
    } else if (!(grid->terrain[cell + across + down * grid->stride] & SW_PASSABLE)) {
        push = sw_scale(sw_normalize(gap), sw_max(1 - sw_length(gap) / BERTH, 0));
    }
    return (sw_vec){-(float)across * push.x, -(float)down * push.y};
}

/* Takes and returns a heading of length 1. */
static sw_vec look_ahead(const sw_grid *grid, sw_vec position, sw_vec heading, float speed, int side) {
    float shortest = sw_max(speed, MIN_REACH);
    float reach = sw_max(sw_min(STEPS_AHEAD * speed, MAX_REACH), shortest);
    int turn = 0;
    /* A short way on is better than a long way back. */
    while (!find_turn(grid, position, sw_scale(heading, reach), side,
                      reach > shortest ? QUARTER_TURN : HALF_TURN, &turn)) {
        if (reach <= shortest) {
            return heading;
        }
        reach = sw_max(reach / 2, shortest);
    }
    float share = speed / (TURNING_SHARE * reach);
    if (turn == 0 || share >= 1) {
        return feeler(heading, turn);
    }
    /* The tangent of half the angle gives a rotation without trigonometry. It is about 0.2 for one feeler. */
    float tangent = 0.2F * (float)turn * share, squared = tangent * tangent;
    return sw_rotate(heading, (sw_vec){(1 - squared) / (1 + squared), 2 * tangent / (1 + squared)});
}

sw_vec sw_avoid_walls(const sw_grid *grid, sw_vec position, sw_vec velocity, bool clockwise) {
    float speed = sw_length(velocity);
    if (!(speed >= MIN_SPEED && speed < INFINITY)) {
        return is_clear(grid, position, velocity) ? velocity : (sw_vec){0, 0};
    }
    int side = clockwise ? 1 : -1, turn;
    sw_vec straight = sw_scale(velocity, 1 / speed), heading = straight;
    sw_vec away = away_from_walls(grid, position);
    if (sw_dot(heading, away) < LEAVING * sw_length(away)) {
        /* At most half of the heading, so that a wall never cancels it. */
        heading = sw_normalize(sw_add_scaled(heading, away, sw_min(speed / BERTH, 0.5F)));
    }
    heading = look_ahead(grid, position, heading, speed, side);
    sw_vec step = heading.x == straight.x && heading.y == straight.y ? velocity : sw_scale(heading, speed);
    while (!find_turn(grid, position, step, side, HALF_TURN, &turn)) {
        step = sw_scale(step, 0.5F); /* it ends, at the latest, with a step of nothing */
    }
    return feeler(step, turn);
}
