/* The state of a match as a hash, and as bytes. */
#include "match/match.h"

#include "match/senses.h"
#include "match/strategy.h"

#include <string.h>

static uint64_t hash_floats(uint64_t hash, float a, float b) {
    uint32_t high, low;
    memcpy(&high, &a, sizeof high);
    memcpy(&low, &b, sizeof low);
    return sw_hash_word(hash, (uint64_t)high << 32 | low);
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
    return hash;
}

static uint64_t hash_block(uint64_t hash, const void *block, size_t size) {
    const unsigned char *bytes = block;
    for (uint64_t word; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = sw_mix(hash) + word;
    }
    return sw_hash_bytes(hash, bytes, size);
}

/* The arena holds indices that nothing checks again, so it is sealed together with what they index. */
static uint64_t seal(const sw_match *match, const unsigned char *bytes, size_t size) {
    uint64_t hash = hash_block((uint64_t)match->grid->stride, match->grid->terrain, match->grid->cell_count);
    SW_EACH_SQUAD(match, squad) {
        const sw_squad_plan *plan = squad->plan;
        hash = hash_block(hash, &plan->unit, sizeof plan->unit);
        hash = hash_block(hash, plan->strategy->name, strlen(plan->strategy->name));
        hash = sw_hash_word(hash, (uint64_t)plan->team << 32 | (uint64_t)plan->count);
    }
    return hash_block(hash, bytes, size);
}

size_t sw_match_snapshot_size(const sw_match *match) {
    size_t size = match->arena_size + sizeof(uint64_t);
    SW_EACH_SQUAD(match, squad) {
        size += squad->field == NULL ? 0 : sizeof(uint64_t) + sw_field_state_size(squad->field);
    }
    return size;
}

/* The arena, then each field after its size, then the seal. */
void sw_match_save(const sw_match *match, unsigned char *bytes) {
    memcpy(bytes, match->arena, match->arena_size);
    size_t used = match->arena_size;
    SW_EACH_SQUAD(match, squad) {
        if (squad->field != NULL) {
            uint64_t size = sw_field_state_size(squad->field);
            memcpy(bytes + used, &size, sizeof size);
            sw_field_save(squad->field, bytes + used + sizeof size);
            used += sizeof size + size;
        }
    }
    uint64_t sealed = seal(match, bytes, used);
    memcpy(bytes + used, &sealed, sizeof sealed);
}

sw_status sw_match_load(sw_match *match, const unsigned char *bytes, size_t size) {
    uint64_t sealed;
    if (size < match->arena_size + sizeof sealed) {
        return SW_INVALID;
    }
    memcpy(&sealed, bytes + size - sizeof sealed, sizeof sealed);
    if (sealed != seal(match, bytes, size - sizeof sealed)) {
        return SW_INVALID;
    }
    match->torn = true;
    memcpy(match->arena, bytes, match->arena_size);
    bytes += match->arena_size;
    SW_EACH_SQUAD(match, squad) {
        squad->distances_current = false;
        if (squad->field != NULL) {
            uint64_t field_size;
            memcpy(&field_size, bytes, sizeof field_size);
            SW_TRY(sw_field_load(squad->field, bytes + sizeof field_size, field_size));
            bytes += sizeof field_size + field_size;
        }
    }
    sw_index_squads(match);
    match->torn = false;
    return SW_OK;
}
