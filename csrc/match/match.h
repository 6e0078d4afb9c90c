/* A match: the state of one game, and the tick that advances it.
 *
 * Scenario and seed fix every bit of it. It allocates when it is made, and never inside a tick. It belongs to
 * one thread at a time. */
#pragma once

#include "match/world/state.h"

/* Spawns the agents. `recording` may be NULL; the caller owns it. */
sw_status sw_match_create(const sw_scenario *scenario, uint64_t seed, sw_recording *recording,
                          const sw_interrupt *interrupt, sw_match **match);
void sw_match_destroy(sw_match *match);

/* Makes it the match that sw_match_create would with this seed. SW_INVALID if it is recorded. */
sw_status sw_match_restart(sw_match *match, uint64_t seed, const sw_interrupt *interrupt);

/* Plays `ticks` ticks, or fewer if the match ends. `controller` directs the external squads, if there are
 * any.
 *
 * After a failure the match stands between two ticks and can go on, with one exception: an interrupt ends a
 * tick that has already run long, and sets `torn`. A torn match must not be stepped or read. */
sw_status sw_match_step(sw_match *match, int64_t ticks, const sw_controller *controller,
                        const sw_interrupt *interrupt);

/* For a controller: sends an agent along (x, y), at full speed from length 1. SW_INVALID unless finite. */
sw_status sw_match_set_goal(sw_match *match, int32_t id, double x, double y);

/* A digest of every agent's body and every random stream. */
uint64_t sw_match_hash(const sw_match *match);

/* The whole state as bytes, for another match of the same scenario in the same build. Loading refuses any
 * others with SW_INVALID, and may leave the match torn if it is interrupted. */
size_t sw_match_snapshot_size(const sw_match *match);
sw_status sw_match_save(const sw_match *match, unsigned char *bytes, const sw_interrupt *interrupt);
sw_status sw_match_load(sw_match *match, const unsigned char *bytes, size_t size,
                        const sw_interrupt *interrupt);
