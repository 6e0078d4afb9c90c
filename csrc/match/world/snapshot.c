/* The state of a match: as a hash, copied, as bytes, and wiped for another seed. */
#include "match/match.h"

#include "base/bits.h"
#include "base/memory.h"
#include "match/control/strategy.h"
#include "match/perception/fog.h"
#include "match/perception/knowledge.h"
#include "match/phases.h"
#include "match/physics/bodies.h"
#include "match/rules/world.h"
#include "match/world/blocks.h"
#include "match/world/changing.h"

#include <string.h>

static uint64_t hash_floats(uint64_t hash, float a, float b) {
    return sw_hash_word(hash, (uint64_t)sw_float_bits(a) << 32 | sw_float_bits(b));
}

uint64_t sw_match_hash(const sw_match *match) {
    const sw_agents *agents = &match->agents;
    uint64_t hash = sw_hash_word(0, (uint64_t)match->now->tick);
    for (int32_t id = 0; id < match->agent_count; id++) {
        hash = hash_floats(hash, agents->x[id], agents->y[id]);
        hash = hash_floats(hash, agents->vx[id], agents->vy[id]);
        hash = sw_hash_word(hash, sw_double_bits(agents->health[id]) ^ sw_float_bits(agents->courage[id]));
    }
    for (int32_t i = 0; i < match->now->shot_count; i++) {
        hash = hash_floats(hash, match->shots[i].position.x, match->shots[i].position.y);
    }
    SW_EACH_SQUAD(match, squad) {
        hash = sw_hash_word(hash, squad->state->random.state);
    }
    for (int32_t i = 0; i < match->scenario->zone_count * match->scenario->team_count; i++) {
        hash =
            sw_hash_word(hash, (uint64_t)match->scores[i].arrivals << 32 | (uint64_t)match->scores[i].held);
    }
    hash = sw_has_rules(match) ? sw_hash_rules(match, hash) : hash;
    SW_EACH_TEAM_FOG(match, fog) {
        for (int32_t id = 0; id < match->agent_count; id++) {
            hash = sw_hash_word(hash, (uint64_t)fog->known.seen_at[id]);
        }
    }
    return hash;
}

/* The squads' scent fields, and then the teams' occupancy maps. Any may be NULL. */
static int32_t field_count(const sw_match *match) {
    return match->squad_count + (match->fog == NULL ? 0 : sw_side_count(match->scenario));
}

static sw_field *field_at(const sw_match *match, int32_t index) {
    return index < match->squad_count ? match->squads[index].scent
                                      : match->fog->teams[index - match->squad_count].occupancy;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are names to declare */
#define EACH_FIELD(match, i, field)                                                                          \
    for (int32_t i = 0; i < field_count(match); i++)                                                         \
        for (sw_field *field = field_at(match, i); field != NULL; field = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Before the arena is overwritten. Until that is complete, the match is of no use. */
static void begin_overwriting(sw_match *match) {
    match->stopped = true;
    match->mid_tick = match->awaits_rules = false;
    SW_ALLOW(match->arena, match->arena_size);
    SW_EACH_SQUAD(match, squad) {
        squad->distances.begun = 0;
    }
}

/* Works out again what follows from the arena. */
static void finish_overwriting(sw_match *match) {
    match->stopped = false;
    sw_take_speeds(match);
    sw_update_knowledge(match);
    sw_list_known(match);
}

sw_status sw_match_copy(sw_match *to, const sw_match *from, const sw_interrupt *interrupt) {
    if (to == from || to->scenario != from->scenario) {
        return SW_INVALID;
    }
    begin_overwriting(to);
    SW_ALLOW(from->arena, from->arena_size);
    SW_TRY(sw_block_copy(to->arena, from->arena, from->arena_size, interrupt));
    SW_TRY(sw_take_terrain(to));
    EACH_FIELD(to, i, field) {
        SW_TRY(sw_field_assign(field, field_at(from, i), interrupt));
    }
    finish_overwriting(to);
    return SW_OK;
}

sw_status sw_match_restart(sw_match *match, uint64_t seed, const sw_interrupt *interrupt) {
    if (match->recording != NULL) {
        return SW_INVALID;
    }
    begin_overwriting(match);
    memset(match->arena, 0, match->arena_size);
    if (sw_has_rules(match)) {
        match->now->revision = match->scenario->revision;
        sw_restore_terrain(match);
        SW_TRY(sw_take_terrain(match));
    }
    EACH_FIELD(match, i, field) {
        SW_TRY(sw_field_clear(field, interrupt));
    }
    match->stopped = false;
    match->caller_interrupt = interrupt;
    return sw_begin(match, seed);
}

/* Tells the arenas of two releases apart, which may play alike and still keep their state differently. */
static uint64_t hash_layout(void) {
#define X(type, name) #type " " #name ";"
    static const char arrays[] = SW_AGENT_ARRAYS(X);
#undef X
    const size_t sizes[] = {sizeof(sw_progress), sizeof(sw_squad_state), sizeof(sw_route),
                            sizeof(sw_grudges),  sizeof(sw_shot),        sizeof(sw_hit),
                            sizeof(sw_message),  sizeof(sw_searching)};
    return sw_hash_bytes(sw_hash_bytes(0, arrays, sizeof arrays), sizes, sizeof sizes);
}

/* The arena holds indices that nothing checks again, so it is sealed together with what they index. */
static sw_status seal(const sw_match *match, const unsigned char *bytes, size_t size,
                      const sw_interrupt *interrupt, uint64_t *hash) {
    const sw_scenario *scenario = match->scenario;
    *hash = sw_hash_word(hash_layout(), scenario->revision);
    SW_EACH_SQUAD(match, squad) {
        const sw_squad_plan *plan = squad->plan;
        const sw_control *control = &plan->control;
        const int32_t sizes[] = {plan->team,
                                 plan->count,
                                 plan->enter,
                                 control->steering,
                                 control->state_columns,
                                 squad->distances.capacity,
                                 scenario->fog,
                                 scenario->zone_count,
                                 match->place_capacity,
                                 plan->respawn,
                                 scenario->rules.every,
                                 scenario->rules.state_columns,
                                 scenario->layer_count};
        SW_TRY(sw_block_hash(hash, sizes, sizeof sizes, interrupt));
        SW_TRY(sw_block_hash(hash, &plan->unit, sizeof plan->unit, interrupt));
        size_t settings_size = sw_parameter_count(plan->strategy->parameters) * SW_PARAMETER_SIZE;
        *hash = sw_hash_bytes(*hash, plan->settings, settings_size);
        *hash = sw_hash_bytes(*hash, plan->strategy->name, strlen(plan->strategy->name));
    }
    return sw_block_hash(hash, bytes, size, interrupt);
}

/* The arena, then each field, then the seal. */
size_t sw_match_snapshot_size(const sw_match *match) {
    size_t size = match->arena_size + sizeof(uint64_t);
    EACH_FIELD(match, i, field) {
        size += sw_field_state_size(field);
    }
    return size;
}

sw_status sw_match_save(const sw_match *match, unsigned char *bytes, const sw_interrupt *interrupt) {
    SW_ALLOW(match->arena, match->arena_size);
    SW_TRY(sw_block_copy(bytes, match->arena, match->arena_size, interrupt));
    size_t used = match->arena_size;
    EACH_FIELD(match, i, field) {
        SW_TRY(sw_field_save(field, bytes + used, interrupt));
        used += sw_field_state_size(field);
    }
    uint64_t sealed;
    SW_TRY(seal(match, bytes, used, interrupt, &sealed));
    memcpy(bytes + used, &sealed, sizeof sealed);
    return SW_OK;
}

sw_status sw_match_load(sw_match *match, const unsigned char *bytes, size_t size,
                        const sw_interrupt *interrupt) {
    if (size != sw_match_snapshot_size(match)) {
        return SW_INVALID;
    }
    uint64_t sealed;
    SW_TRY(seal(match, bytes, size - sizeof sealed, interrupt, &sealed));
    if (memcmp(&sealed, bytes + size - sizeof sealed, sizeof sealed) != 0) {
        return SW_INVALID;
    }
    begin_overwriting(match);
    SW_TRY(sw_block_copy(match->arena, bytes, match->arena_size, interrupt));
    SW_TRY(sw_take_terrain(match));
    bytes += match->arena_size;
    EACH_FIELD(match, i, field) {
        SW_TRY(sw_field_load(field, bytes, sw_field_state_size(field), interrupt));
        bytes += sw_field_state_size(field);
    }
    finish_overwriting(match);
    return SW_OK;
}
