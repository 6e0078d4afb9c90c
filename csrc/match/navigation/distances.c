#include "match/navigation/distances.h"

#include <string.h>

size_t sw_distance_goals_size(const sw_match *match) {
    return sizeof(sw_distance_goals) + (size_t)match->place_capacity * sizeof(int32_t);
}

sw_search *sw_distances_to(sw_distances *distances, sw_places goals) {
    sw_distance_goals *kept = distances->goals;
    size_t size = (size_t)goals.count * sizeof *goals.cells;
    if (goals.count != kept->count || memcmp(kept->cells, goals.cells, size) != 0) {
        memcpy(kept->cells, goals.cells, size);
        kept->count = goals.count;
        kept->expansions_taken = 0;
        distances->begun = false;
    }
    if (!distances->begun) {
        sw_distance_begin(distances->search, kept->cells, kept->count, true);
        distances->begun = true;
    }
    return distances->search;
}

int64_t sw_take_expansions(sw_distances *distances) {
    int64_t expanded = distances->begun ? sw_search_expanded(distances->search) : 0;
    int64_t more = expanded - distances->goals->expansions_taken;
    if (more <= 0) {
        return 0;
    }
    distances->goals->expansions_taken = expanded;
    return more;
}
