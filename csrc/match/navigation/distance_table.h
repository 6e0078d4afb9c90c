/* The distance between every two cells of a small map without costs, filled in as it is needed and shared by
 * the matches of a process.
 *
 * Observations follow goals that move, so their field would have to grow again in most ticks. For a few
 * goals, this gives the same answers several times as fast. */
#pragma once

#include "match/perception/knowledge.h"

typedef struct sw_distance_table sw_distance_table;

typedef struct sw_route_start {
    double cost;    /* INFINITY where there is no route */
    unsigned steps; /* see sw_distance_steps */
} sw_route_start;

/* The match owns it. It is NULL if the map does not suit. */
sw_status sw_distance_table_create(sw_match *match, sw_distance_table **table);

/* Sets the goals. False if the table cannot serve them, or is NULL. */
bool sw_distance_table_aim(sw_distance_table *table, sw_places goals);

/* For the agent `id` on a passable cell. */
sw_route_start sw_distance_table_read(sw_distance_table *table, int32_t id, int32_t cell);
