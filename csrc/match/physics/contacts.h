/* Solid bodies. Each agent cuts its own step to the room that the others leave it, from the same snapshot, so
 * nothing depends on who moves first. */
#pragma once

#include "match/physics/bodies.h"
#include "match/physics/limits.h"

/* The step that a solid agent takes for the one that it wants, and the limits that it keeps to. `near` has
 * the groups that may be in its way. */
sw_vec sw_fit_step(const sw_squad *squad, const sw_knowledge *near, int32_t id, sw_vec wanted,
                   sw_limits *limits);
