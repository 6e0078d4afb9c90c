#include "match/strategies/fighting.h"

#include "match/control/controller.h"
#include "match/navigation/distances.h"
#include "match/navigation/route_tree.h"
#include "match/physics/bodies.h"
#include "match/world/resources.h"
#include "steering/forces.h"

/* The most enemies, and shots, that an agent minds. */
#define MAX_FOES 24
#define MAX_SHOTS 4
/* A shot that would miss the body by less than this counts as a hit. */
#define GRAZE 0.1F
/* How far ahead a heading is tried against the walls. */
#define PROBE 1.5F
/* What a heading costs for each shot that would hit, and for backing into a wall. The worst way costs 4. */
#define HIT_COST 8.0F
#define WALL_COST 0.5F
/* How far a target may stray from the aim: shares of its speed across the shot, and of its full speed. */
#define TURNING 0.3F
#define STARTING 0.1F
/* The share of its worth that an enemy keeps if a striker would have to move for it. */
#define OUT_OF_REACH 0.3F
/* An attack that is ready within so many ticks counts as on its way. */
#define SOON 3
/* The most that a charge leads its target by. */
#define LEAD_SECONDS 0.5F
/* In cells: a striker minds enemies within ALERT of its reach, gives ground to those within MELEE_FEAR, and
 * stops dodging within ENGAGED of its reach. */
#define ALERT 4.0F
#define MELEE_FEAR 2.0F
#define ENGAGED 0.5F
/* Caution fades to nothing between these many ticks of a stand-off. */
#define WARY_FOR 240
#define RECKLESS_AT 480

typedef struct sw_fighter {
    float promised;                       /* to an enemy: the damage that is on its way */
    int32_t shot_count, shots[MAX_SHOTS]; /* of an own agent: those that may hit it */
} fighter;

typedef struct foe {
    const sw_squad *squad;
    int32_t id;
    float gap;
    sw_vec offset;
} foe;

/* One call of the strategy. */
typedef struct fight {
    sw_squad *squad;
    sw_search *field; /* to the goals; NULL until it is needed */
    float middle;     /* the team's mean distance to them, once there is a field */
    float caution;    /* from 1 down to 0 */
    bool faces_enemy;
} fight;

/* One agent's turn in it. */
typedef struct turn {
    const sw_squad *squad;
    const sw_script *script;
    int32_t id, count;
    sw_vec position;
    foe foes[MAX_FOES];
} turn;

sw_status sw_equip_fighters(sw_squad *squad) {
    sw_match *match = squad->match;
    if (match->fighters == NULL) {
        match->fighters = sw_new_array(match, match->agent_count, sizeof(fighter));
    }
    return sw_memory_status(match);
}

/* By how much a shot misses the centre of a body that keeps its velocity, within so many ticks. */
static float squared_miss(const sw_shot *shot, sw_vec position, sw_vec velocity, float ticks) {
    sw_vec offset = sw_subtract(position, shot->position),
           closing = sw_add_scaled(shot->step, velocity, -SW_TICK_SECONDS);
    float time = sw_dot(offset, closing) / sw_max(sw_dot(closing, closing), 1e-12F);
    sw_vec miss = sw_add_scaled(offset, closing, -sw_min(time, sw_min(ticks, shot->ticks_left)));
    return time < 0 ? INFINITY : sw_dot(miss, miss);
}

static void note_own_shot(const sw_squad *squad, const sw_shot *shot) {
    const sw_match *match = squad->match;
    int32_t target = shot->target;
    float radius = sw_squad_of(match, target)->unit->radius;
    if (squared_miss(shot, sw_known_position(squad, target), sw_known_velocity(squad, target), INFINITY) <
        radius * radius) {
        match->fighters[target].promised += sw_squad_of(match, shot->shooter)->unit->shot_damage;
    }
}

static void note_enemy_shot(const sw_squad *squad, int32_t index, float seconds) {
    const sw_match *match = squad->match;
    const sw_shot *shot = &match->shots[index];
    float ticks = sw_min(seconds * SW_TICKS_PER_SECOND, shot->ticks_left);
    sw_vec middle = sw_add_scaled(shot->position, shot->step, ticks / 2);
    float reach = (sw_length(shot->step) / 2 + squad->unit->speed * SW_TICK_SECONDS) * ticks +
                  squad->unit->radius + GRAZE;
    int32_t count =
        sw_neighbors_within(squad->index, middle.x, middle.y, reach, match->found, match->found_distances);
    for (int32_t i = 0; i < count; i++) {
        fighter *near = &match->fighters[match->found[i]];
        if (near->shot_count < MAX_SHOTS) {
            near->shots[near->shot_count++] = index;
        }
    }
}

/* Finds the damage that allies and shots in flight will do, and the shots to dodge. */
static void take_stock(const sw_squad *squad, float dodge) {
    const sw_match *match = squad->match;
    for (const sw_group *group = squad->known->groups; group < squad->known->end; group++) {
        for (int32_t i = 0; i < group->count; i++) {
            match->fighters[group->ids[i]].promised = 0;
            match->fighters[group->ids[i]].shot_count = 0;
        }
    }
    for (int32_t i = 0; i < match->now->shot_count && sw_keep_going(match, i); i++) {
        if (sw_squad_of(match, match->shots[i].shooter)->plan->team == squad->plan->team) {
            note_own_shot(squad, &match->shots[i]);
        } else if (dodge > 0 && sw_knows_enemy_shot(squad, &match->shots[i])) {
            note_enemy_shot(squad, i, dodge);
        }
    }
}

static void list_foes(turn *own, float range) {
    const sw_squad *squad = own->squad;
    SW_EACH_ENEMY(squad->known, squad, group) {
        sw_neighbor found[MAX_FOES];
        int32_t count =
            sw_neighbors_sample(group->index, own->position.x, own->position.y, range + group->unit->radius,
                                own->id, (uint32_t)(own->id - squad->first), found, MAX_FOES - own->count);
        for (int32_t i = 0; i < count; i++) {
            sw_vec offset = {found[i].x, found[i].y};
            own->foes[own->count++] = (foe){group->squad, found[i].id, sw_length(offset), offset};
        }
    }
}

/* A shot is aimed as the unit's pursuit says, and the target may turn while it flies. */
static float chance_to_hit(const turn *own, const foe *other) {
    const sw_unit *unit = own->squad->unit;
    sw_vec velocity = sw_known_velocity(own->squad, other->id);
    float across =
        fabsf(velocity.x * other->offset.y - velocity.y * other->offset.x) / sw_max(other->gap, 1e-3F);
    float doubt = (across * (fabsf(1 - unit->pursuit) + TURNING) + STARTING * other->squad->unit->speed) *
                  other->gap / unit->shot_speed;
    return sw_min(other->squad->unit->radius / sw_max(doubt, 1e-3F), 1);
}

/* What it is worth to attack an enemy. `effect` takes the share of an attack that would land soon. */
static float worth_of(const turn *own, const foe *other, float *effect) {
    const sw_squad *squad = own->squad;
    bool shoots = squad->unit->shot_damage > 0;
    float beyond =
        other->gap - (shoots ? squad->unit->sight : sw_contact_distance(squad, other->squad->unit));
    if (beyond >= (shoots ? 0 : own->script->charge)) {
        return 0;
    }
    *effect = shoots ? chance_to_hit(own, other) : beyond < 0;
    if (!own->script->by_value) {
        return 1 / (other->gap + 1);
    }
    float health = (float)squad->known->health[other->id];
    float left = health - (own->script->no_overkill ? squad->match->fighters[other->id].promised : 0);
    float value = (sw_damage_rate(other->squad->unit) + 1e-3F) /
                  sw_max(left > 0 ? left : 1e6F * health, sw_damage_of(squad->unit));
    return value * (shoots ? *effect : beyond < 0 ? 1 : OUT_OF_REACH / (1 + beyond * beyond));
}

/* The best of those that it can get at, or NULL. */
static const foe *choose_target(const turn *own) {
    const sw_squad *squad = own->squad;
    const sw_match *match = squad->match;
    float worths[MAX_FOES], effects[MAX_FOES] = {0};
    for (int32_t i = 0; i < own->count; i++) {
        worths[i] = worth_of(own, &own->foes[i], &effects[i]);
    }
    for (int32_t tries = own->count; tries > 0; tries--) {
        int32_t best = 0;
        for (int32_t i = 1; i < own->count; i++) {
            best = worths[i] > worths[best] ? i : best;
        }
        if (worths[best] == 0) {
            break;
        }
        const foe *target = &own->foes[best];
        sw_vec there = sw_add(own->position, target->offset);
        bool shoots = squad->unit->shot_damage > 0;
        if (shoots ? sw_can_see(match->grid, own->position, there)
                   : effects[best] > 0 || sw_can_cross(squad, own->position, there)) {
            int32_t ready = (shoots ? match->agents.loaded_at : match->agents.rested_at)[own->id];
            match->fighters[target->id].promised +=
                ready <= match->now->tick + SOON ? effects[best] * sw_damage_of(squad->unit) : 0;
            return target;
        }
        worths[best] = 0;
    }
    return NULL;
}

static float team_middle(const sw_squad *squad, sw_search *field) {
    float sum = 0, count = 0;
    for (const sw_group *group = squad->known->groups; group < squad->known->end; group++) {
        const sw_squad_plan *plan = group->squad->plan;
        if (group->team == squad->plan->team && plan->strategy->fights && group->unit->speed > 0 &&
            plan->goal_squad == squad->plan->goal_squad && plan->goal_zone == squad->plan->goal_zone) {
            SW_EACH_ID(squad->match, group->ids, group->count, i, id) {
                double distance = sw_distance_at(field, sw_known_cell(squad, id), INFINITY);
                sum += distance < INFINITY ? (float)fmin(distance, 1e9) : 0;
                count += distance < INFINITY;
            }
        }
    }
    return count > 0 ? sum / count : 0;
}

static sw_vec march(fight *all, const turn *own) {
    sw_squad *squad = all->squad;
    if (all->field == NULL) {
        all->field = sw_distances_to(squad, sw_goals_of(squad));
        all->middle = sw_goal_kind_of(squad) == SW_GOAL_ENEMIES ? team_middle(squad, all->field) : 0;
    }
    sw_vec way = sw_downhill(squad, all->field, own->id);
    float ahead = all->middle -
                  (float)fmin(sw_distance_at(all->field, squad->match->agents.cell[own->id], INFINITY), 1e9);
    bool waits = own->script->gather > 0 && all->caution > 0 && ahead > own->script->gather;
    return waits ? (sw_vec){0, 0} : way;
}

/* Away from the enemies that are within `range`, and most from the nearest. Zero if there are none. */
static sw_vec away_from(const turn *own, float range, bool only_strikers) {
    sw_vec sum = {0, 0};
    for (const foe *other = own->foes; other < own->foes + own->count; other++) {
        const sw_unit *unit = other->squad->unit;
        if (other->gap < range && (only_strikers ? unit->melee_damage > 0 : sw_is_armed(unit))) {
            sum = sw_add_scaled(sum, other->offset, -1 / sw_max(other->gap * other->gap * other->gap, 1e-3F));
        }
    }
    return sw_normalize(sum);
}

static sw_vec close_on(const turn *own, const foe *target) {
    const sw_squad *squad = own->squad;
    sw_vec velocity = sw_known_velocity(squad, target->id);
    float time =
        sw_intercept_time((sw_vec){0, 0}, squad->unit->speed, target->offset, velocity, LEAD_SECONDS);
    sw_vec way = sw_normalize(sw_add_scaled(target->offset, velocity, time));
    return sw_normalize(
        sw_add_scaled(way, (sw_vec){-way.y, way.x}, target->gap > 1.2F ? own->script->flank : 0));
}

/* Sets the wanted direction. Returns whether that is away from the enemies. */
static bool choose_way(fight *all, const turn *own, const foe *target, sw_vec *way) {
    const sw_squad *squad = own->squad;
    const sw_unit *unit = squad->unit;
    const sw_script *script = own->script;
    bool shoots = unit->shot_damage > 0;
    float resting = (float)(squad->match->agents.rested_at[own->id] - squad->match->now->tick);
    *way = (sw_vec){0, 0};
    if (script->advance < 0) {
        *way = away_from(own, INFINITY, false);
    } else if (shoots) {
        *way = away_from(own, all->caution * script->fear * unit->sight, true);
    } else if (resting > script->rest * (float)unit->melee_rest) {
        *way = away_from(own, MELEE_FEAR, true);
    }
    if (way->x != 0 || way->y != 0) {
        return true;
    }
    if (target == NULL) {
        *way = script->advance > 0 || all->caution == 0 ? march(all, own) : *way;
    } else if (!shoots || (script->advance > 0 && target->gap > all->caution * script->range * unit->sight)) {
        *way = sw_can_cross(squad, own->position, sw_add(own->position, target->offset))
                   ? close_on(own, target)
                   : march(all, own);
    }
    return false;
}

static float hits_along(const turn *own, sw_vec way) {
    const sw_match *match = own->squad->match;
    const fighter *self = &match->fighters[own->id];
    float clear = own->squad->unit->radius + GRAZE, hits = 0;
    sw_vec velocity = sw_scale(way, own->squad->unit->speed);
    for (int32_t i = 0; i < self->shot_count; i++) {
        float miss = squared_miss(&match->shots[self->shots[i]], own->position, velocity,
                                  own->script->dodge * SW_TICKS_PER_SECOND);
        hits += miss < clear * clear ? 1 - 0.3F * miss / (clear * clear) : 0;
    }
    return hits;
}

/* The share of a probe along a heading that is clear of walls. */
static float room_along(const turn *own, sw_vec heading) {
    const sw_grid *grid = own->squad->ground.grid;
    for (int step = 1; step <= 3; step++) {
        sw_vec point =
            sw_to_ground(own->squad, sw_add_scaled(own->position, heading, PROBE / 3 * (float)step));
        if (point.x < 0 || point.y < 0 || sw_grid_floor_cell(grid, (long)point.x, (long)point.y) == 0) {
            return (float)(step - 1) / 3;
        }
    }
    return 1;
}

/* Of sixteen headings, the nearest to the wanted one that walls leave room for and no shot would hit. */
static sw_vec find_opening(const turn *own, sw_vec wanted, bool backs_off) {
    float hits = hits_along(own, wanted), room = backs_off ? room_along(own, wanted) : 1;
    float least = HIT_COST * hits + (1 - room) * (1 - room) + (backs_off ? WALL_COST * (1 - room) : 0);
    sw_vec best = wanted;
    for (int i = 0; least > 0 && i < SW_HEADING_COUNT; i += 2) {
        sw_vec error = sw_subtract(SW_HEADINGS[i], wanted);
        if (sw_dot(error, error) >= least + 1) {
            continue;
        }
        room = room_along(own, SW_HEADINGS[i]);
        sw_vec way = sw_scale(SW_HEADINGS[i], room);
        error = sw_subtract(way, wanted);
        float cost =
            sw_dot(error, error) + HIT_COST * hits_along(own, way) + (backs_off ? WALL_COST * (1 - room) : 0);
        best = cost < least ? SW_HEADINGS[i] : best;
        least = sw_min(cost, least);
    }
    return best;
}

static void take_turn(fight *all, const sw_script *script, int32_t id) {
    const sw_squad *squad = all->squad;
    turn own;
    own.squad = squad;
    own.script = script;
    own.id = id;
    own.count = 0;
    own.position = sw_position(squad->match, id);
    list_foes(&own, squad->unit->shot_damage > 0 ? squad->unit->sight
                                                 : squad->range + sw_max(script->charge, ALERT));
    const foe *target = sw_is_armed(squad->unit) ? choose_target(&own) : NULL;
    all->faces_enemy |= own.count > 0;
    sw_vec way;
    bool backs_off = choose_way(all, &own, target, &way);
    bool strikes = target != NULL && squad->unit->shot_damage == 0 && target->gap < squad->range + ENGAGED;
    if (backs_off ||
        (script->dodge > 0 && !strikes && all->caution > 0 && squad->match->fighters[id].shot_count > 0)) {
        way = find_opening(&own, way, backs_off);
    }
    squad->match->agents.order[id] = way;
    sw_give_aim(squad, id, target == NULL ? SW_NOBODY : target->id);
}

size_t sw_patience_size(const sw_squad *squad) {
    (void)squad;
    return sizeof(sw_patience);
}

void sw_fight(sw_squad *squad, const sw_script *scripts, const uint8_t *choices) {
    sw_patience *patience = squad->memory;
    if (patience->dealt != squad->state->tally.damage_dealt) {
        *patience = (sw_patience){.dealt = squad->state->tally.damage_dealt};
    }
    float caution = (float)(RECKLESS_AT - patience->idle) / (RECKLESS_AT - WARY_FOR), dodge = 0;
    fight all = {.squad = squad, .caution = sw_max(sw_min(caution, 1), 0)};
    SW_EACH_LIVING(squad, i, id) {
        dodge = sw_max(dodge, scripts[choices == NULL ? 0 : choices[id - squad->first]].dodge);
    }
    take_stock(squad, dodge);
    SW_EACH_LIVING(squad, i, id) {
        take_turn(&all, &scripts[choices == NULL ? 0 : choices[id - squad->first]], id);
    }
    patience->idle += all.faces_enemy && squad->match->substep.first;
}
