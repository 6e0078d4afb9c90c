#include "match/navigation/distances.h"

#include "match/control/strategy.h"
#include "match/world/resources.h"

/* A user's strategy keeps this many fields, with no more cells than this between them: some 200 MB. */
#define MAX_FIELDS 32
#define MAX_CELLS 8000000

int32_t sw_distance_capacity(const sw_squad *squad) {
    const sw_squad_plan *plan = squad->plan;
    if (sw_is_external(squad)) {
        int32_t room = MAX_CELLS / squad->ground.grid->cell_count + 1;
        return room < MAX_FIELDS ? room : MAX_FIELDS;
    }
    bool has_places = plan->goal_squad != SW_NOBODY || plan->goal_zone != NULL ||
                      (squad->match->scenario->fog && sw_hunts(squad));
    return plan->strategy->distance_count > 0 ? plan->strategy->distance_count
                                              : has_places || sw_is_large(squad);
}

sw_status sw_distances_create(sw_squad *squad) {
    sw_match *match = squad->match;
    sw_distances *cache = &squad->distances;
    cache->fields = cache->capacity == 0 ? NULL : sw_new_array(match, cache->capacity, sizeof(sw_search *));
    for (int32_t i = 0; cache->fields != NULL && !sw_is_external(squad) && i < cache->capacity; i++) {
        cache->fields[i] = sw_new_search(match, squad->ground.grid);
    }
    return sw_memory_status(match);
}

static uint64_t key_of(const sw_match *match, const int32_t *cells, int32_t count) {
    uint64_t key = match->now->revision;
    for (int32_t i = 0; i < count; i++) {
        key += sw_mix((uint64_t)i << 32 | (uint64_t)cells[i]);
    }
    return key | 1;
}

/* A copy of the match grows its fields again, which must not count twice. */
static void count_expansions(sw_squad *squad, int32_t index) {
    sw_distances *cache = &squad->distances;
    if (!sw_is_external(squad) && cache->begun >> index & 1) {
        int64_t more = sw_search_expanded(cache->fields[index]) - cache->entries[index].counted;
        cache->entries[index].counted += more > 0 ? more : 0;
        squad->state->tally.nodes_expanded += more > 0 ? more : 0;
    }
}

/* The entry that has this key, or else one that is given it. An entry that the last round did not use is
 * better than a new one, whose field is slow to make. With none to spare it is always the last, so that the
 * others serve again in the next round. */
static int32_t find_entry(sw_squad *squad, uint64_t key) {
    sw_distances *cache = &squad->distances;
    int32_t spare = cache->capacity - 1;
    for (int32_t i = 0; i < cache->capacity; i++) {
        const sw_field_entry *entry = &cache->entries[i];
        if (entry->key == key) {
            return i;
        }
        if (i < spare && (entry->key == 0 || entry->used_in < squad->state->round - 1)) {
            spare = i;
        }
        if (entry->key == 0) {
            break;
        }
    }
    count_expansions(squad, spare);
    cache->entries[spare] = (sw_field_entry){.key = key};
    cache->begun &= ~(1U << spare);
    return spare;
}

static sw_search *use_entry(sw_squad *squad, int32_t index, const int32_t *cells, int32_t count) {
    sw_distances *cache = &squad->distances;
    if (!(cache->begun >> index & 1) || sw_search_was_interrupted(cache->fields[index])) {
        sw_distance_begin(cache->fields[index], cells, count, true);
        cache->begun |= 1U << index;
    }
    cache->entries[index].used_in = squad->state->round;
    return cache->fields[index];
}

sw_search *sw_distances_to(sw_squad *squad, sw_places goals) {
    int32_t index = find_entry(squad, key_of(squad->match, goals.cells, goals.count));
    return use_entry(squad, index, goals.cells, goals.count);
}

sw_status sw_request_field(sw_squad *squad, const int32_t *cells, int32_t count,
                           const sw_interrupt *interrupt, sw_search **field) {
    int32_t index = find_entry(squad, key_of(squad->match, cells, count));
    sw_search **kept = &squad->distances.fields[index];
    if (*kept == NULL) {
        *kept = sw_new_search(squad->match, squad->ground.grid);
        SW_TRY(sw_memory_status(squad->match));
    }
    sw_search_set_interrupt(*kept, interrupt);
    *field = use_entry(squad, index, cells, count);
    return SW_OK;
}

void sw_end_round(sw_squad *squad) {
    for (uint32_t begun = squad->distances.begun; begun != 0; begun &= begun - 1) {
        count_expansions(squad, sw_trailing_zeros(begun));
    }
    squad->state->round++;
}
