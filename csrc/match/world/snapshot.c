/* The state of a match as a hash, as bytes, and wiped for another seed. */
#include "match/match.h"

#include "base/bits.h"
#include "base/memory.h"
#include "match/control/strategy.h"
#include "match/perception/fog.h"
#include "match/perception/knowledge.h"
#include "match/tick.h"
#include "match/world/blocks.h"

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
        hash = hash_floats(hash, agents->health[id], agents->courage[id]);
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
    SW_EACH_OUTLOOK(match, outlook) {
        for (int32_t id = 0; id < match->agent_count; id++) {
            hash = sw_hash_word(hash, (uint64_t)outlook->known.seen_at[id]);
        }
    }
    return hash;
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
    *hash = sw_hash_word(hash_layout(), (uint64_t)match->grid->stride);
    SW_TRY(sw_block_hash(hash, match->grid->terrain, match->grid->cell_count, interrupt));
    SW_EACH_SQUAD(match, squad) {
        const sw_squad_plan *plan = squad->plan;
        SW_TRY(sw_block_hash(hash, &plan->unit, sizeof plan->unit, interrupt));
        size_t settings_size = sw_parameter_count(plan->strategy->parameters) * SW_PARAMETER_SIZE;
        *hash = sw_hash_bytes(*hash, plan->settings, settings_size);
        *hash = sw_hash_bytes(*hash, plan->strategy->name, strlen(plan->strategy->name));
        *hash = sw_hash_word(*hash, (uint64_t)plan->team << 32 | (uint64_t)plan->count);
        *hash = sw_hash_word(*hash, (uint64_t)plan->enter << 1 | (squad->to_goals != NULL));
    }
    const sw_scenario *scenario = match->scenario;
    *hash = sw_hash_word(*hash, (uint64_t)match->place_capacity << 32 | (uint64_t)scenario->zone_count << 2 |
                                    (uint64_t)scenario->has_objectives << 1 | scenario->fog);
    return sw_block_hash(hash, bytes, size, interrupt);
}

typedef struct cursor {
    int32_t squad, field, team;
} cursor;

/* The squads' scent fields, then the teams' occupancy maps, and then NULL. */
static sw_field *next_field(const sw_match *match, cursor *at) {
    for (; at->squad < match->squad_count; at->squad++, at->field = 0) {
        const sw_squad *squad = &match->squads[at->squad];
        if (at->field < squad->plan->strategy->field_count) {
            return squad->fields[at->field++];
        }
    }
    sw_field *field = NULL;
    while (field == NULL && match->fog != NULL && at->team < match->scenario->team_count) {
        field = match->fog->teams[at->team++].whereabouts;
    }
    return field;
}

/* The arena, then each field, then the seal. */
size_t sw_match_snapshot_size(const sw_match *match) {
    size_t size = match->arena_size + sizeof(uint64_t);
    cursor at = {0};
    for (sw_field *field; (field = next_field(match, &at)) != NULL;) {
        size += sw_field_state_size(field);
    }
    return size;
}

sw_status sw_match_save(const sw_match *match, unsigned char *bytes, const sw_interrupt *interrupt) {
    SW_ALLOW(match->arena, match->arena_size);
    SW_TRY(sw_block_copy(bytes, match->arena, match->arena_size, interrupt));
    size_t used = match->arena_size;
    cursor at = {0};
    for (sw_field *field; (field = next_field(match, &at)) != NULL; used += sw_field_state_size(field)) {
        SW_TRY(sw_field_save(field, bytes + used, interrupt));
    }
    uint64_t sealed;
    SW_TRY(seal(match, bytes, used, interrupt, &sealed));
    memcpy(bytes + used, &sealed, sizeof sealed);
    return SW_OK;
}

/* After the arena has been overwritten, these fields are no longer those of the goals that it holds. */
static void drop_distances(sw_match *match) {
    SW_EACH_SQUAD(match, squad) {
        for (int32_t i = 0; i < squad->plan->strategy->distance_count; i++) {
            squad->distances[i].begun = false;
        }
        if (squad->to_goals != NULL) {
            squad->to_goals->begun = false;
        }
    }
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
    match->torn = true;
    SW_ALLOW(match->arena, match->arena_size);
    SW_TRY(sw_block_copy(match->arena, bytes, match->arena_size, interrupt));
    bytes += match->arena_size;
    drop_distances(match);
    cursor at = {0};
    for (sw_field *field; (field = next_field(match, &at)) != NULL; bytes += sw_field_state_size(field)) {
        SW_TRY(sw_field_load(field, bytes, sw_field_state_size(field), interrupt));
    }
    match->torn = false;
    sw_update_knowledge(match);
    sw_list_known(match);
    return SW_OK;
}

sw_status sw_match_restart(sw_match *match, uint64_t seed, const sw_interrupt *interrupt) {
    if (match->recording != NULL) {
        return SW_INVALID;
    }
    match->torn = true;
    match->stopped = false;
    match->caller_interrupt = interrupt;
    match->tick_deadline = -INFINITY;
    SW_ALLOW(match->arena, match->arena_size);
    memset(match->arena, 0, match->arena_size);
    drop_distances(match);
    cursor at = {0};
    for (sw_field *field; (field = next_field(match, &at)) != NULL;) {
        SW_TRY(sw_field_clear(field, interrupt));
    }
    match->torn = false;
    return sw_match_begin(match, seed);
}
