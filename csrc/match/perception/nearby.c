#include "match/perception/nearby.h"

#include "base/compiler.h"
#include "match/world/resources.h"

#define WORDS ((SW_MAX_SQUADS + 63) / 64)
#define TOP_WORDS ((WORDS + 63) / 64)
/* Most searches are for contact, or for a charge. */
#define USUAL_RANGE 2.0F

struct sw_nearby {
    sw_neighbors *everyone;
    int32_t *ids; /* scratch */
    float *distances;
    float largest_radius;
    float widest_vision;
    sw_knowledge chosen;
    sw_group *groups; /* its own */
    /* A bit for each squad, and one for each word of those. Reading them out sorts the squads. */
    uint64_t marks[WORDS], marked_words[TOP_WORDS];
};

sw_status sw_nearby_create(sw_match *match) {
    size_t room = (size_t)match->agent_count + 8;
    sw_nearby *nearby = match->nearby = sw_new_array(match, 1, sizeof *nearby);
    SW_TRY(sw_memory_status(match));
    SW_EACH_SQUAD(match, squad) {
        nearby->largest_radius = sw_max(nearby->largest_radius, squad->unit->radius);
        nearby->widest_vision = sw_max(nearby->widest_vision, squad->plan->vision);
    }
    nearby->ids = sw_new_array(match, room, sizeof(int32_t));
    nearby->distances = sw_new_array(match, room, sizeof(float));
    nearby->groups = sw_new_array(match, match->squad_count, sizeof(sw_group));
    nearby->everyone = sw_new_index(match, match->agent_count, USUAL_RANGE);
    return sw_memory_status(match);
}

void sw_nearby_update(sw_match *match) {
    sw_nearby *nearby = match->nearby;
    const sw_knowledge *world = &match->world;
    int32_t count = 0;
    for (const sw_group *group = world->groups; group < world->end; group++) {
        for (int32_t i = 0; i < group->count; i++) {
            nearby->ids[count++] = group->ids[i];
        }
    }
    sw_neighbors_build(nearby->everyone, &world->motion, nearby->ids, count);
}

/* Groups are in the order of their squads, and some squads have none. */
static const sw_group *group_of(const sw_knowledge *known, const sw_squad *squad) {
    const sw_group *groups = known->groups;
    ptrdiff_t index = squad - squad->match->squads, low = 0, high = known->end - groups;
    if (index < high && groups[index].squad == squad) {
        return groups + index;
    }
    while (low < high) {
        ptrdiff_t middle = low + (high - low) / 2;
        if (groups[middle].squad == squad) {
            return groups + middle;
        }
        if (groups[middle].squad < squad) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return NULL;
}

static void read_out(sw_nearby *nearby, const sw_knowledge *known, const sw_squad *squads) {
    nearby->chosen = *known;
    nearby->chosen.end = nearby->chosen.groups = nearby->groups;
    for (int top = 0; top < TOP_WORDS; top++) {
        for (uint64_t *words = &nearby->marked_words[top]; *words != 0; *words &= *words - 1) {
            int word = 64 * top + sw_trailing_zeros(*words);
            for (uint64_t *marks = &nearby->marks[word]; *marks != 0; *marks &= *marks - 1) {
                const sw_group *group = group_of(known, &squads[64 * word + sw_trailing_zeros(*marks)]);
                if (group != NULL) {
                    *nearby->chosen.end++ = *group;
                }
            }
        }
    }
}

const sw_knowledge *sw_nearby_search(const sw_knowledge *known, const sw_squad *squad, float range) {
    const sw_match *match = squad->match;
    sw_nearby *nearby = match->nearby;
    /* In a dense crowd, listing every neighbour costs more than trying every group. */
    int64_t allowance = 0;
    for (int32_t i = 0; i < squad->state->alive && allowance >= 0 && sw_keep_going(match, i); i++) {
        sw_vec position = sw_position(match, squad->living[i]);
        /* A little wider, so that no rounding loses an agent that the caller would find. */
        int32_t count = sw_neighbors_within(nearby->everyone, position.x, position.y, range * 1.001F,
                                            nearby->ids, nearby->distances);
        for (int32_t found = 0; found < count; found++) {
            int32_t group = match->agents.squad[nearby->ids[found]];
            nearby->marks[group / 64] |= (uint64_t)1 << group % 64;
            nearby->marked_words[group / 4096] |= (uint64_t)1 << group / 64 % 64;
        }
        allowance += (known->end - known->groups) - count;
    }
    read_out(nearby, known, match->squads);
    return allowance < 0 ? known : &nearby->chosen;
}

int32_t sw_nearby_onlookers(const sw_match *match, sw_vec point, bool is_wide, const int32_t **ids) {
    const sw_nearby *nearby = match->nearby;
    float range =
        is_wide ? sw_max(nearby->widest_vision, 2 * nearby->largest_radius + 1) * 1.001F : 2 * USUAL_RANGE;
    *ids = nearby->ids;
    return sw_neighbors_within(nearby->everyone, point.x, point.y, range, nearby->ids, nearby->distances);
}

float sw_nearby_largest_radius(const sw_match *match) {
    return match->nearby == NULL ? 0 : match->nearby->largest_radius;
}
