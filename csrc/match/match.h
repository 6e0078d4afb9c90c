/* A match: the state of one game, and the tick that advances it.
 *
 * Scenario and seed fix every bit of it. It allocates when it is made and for its caller's controller, and
 * never in a phase. It belongs to one thread at a time. */
#pragma once

#include "match/control/controller.h"

/* Spawns the agents. `recording` may be NULL; the caller owns it. */
sw_status sw_match_create(const sw_scenario *scenario, uint64_t seed, sw_recording *recording,
                          const sw_interrupt *interrupt, sw_match **match);
void sw_match_destroy(sw_match *match);

/* Makes it the match that sw_match_create would with this seed. SW_INVALID if it is recorded. */
sw_status sw_match_restart(sw_match *match, uint64_t seed, const sw_interrupt *interrupt);

/* Plays `ticks` ticks, or fewer if the match ends. Without a `controller`, the squads whose strategies are
 * not built in keep their orders.
 *
 * After a failure the match can go on, unless it is `stopped`: an interrupt ends a tick that has run long. It
 * stands between two ticks or, if the controller failed there, between two substeps. It cannot be copied or
 * saved until that tick is finished. */
sw_status sw_match_step(sw_match *match, int64_t ticks, const sw_controller *controller,
                        const sw_interrupt *interrupt);

/* A digest of every agent's body and every random stream. */
uint64_t sw_match_hash(const sw_match *match);

/* Gives `to` the state of `from`, but not its recording. It allocates only if rules have
 * changed the terrain. SW_INVALID unless they are two matches of the same sw_scenario. An interrupt leaves
 * `to` stopped. */
sw_status sw_match_copy(sw_match *to, const sw_match *from, const sw_interrupt *interrupt);

/* The same through bytes, for a match of an equal scenario in the same build. Loading refuses any others with
 * SW_INVALID. */
size_t sw_match_snapshot_size(const sw_match *match);
sw_status sw_match_save(const sw_match *match, unsigned char *bytes, const sw_interrupt *interrupt);
sw_status sw_match_load(sw_match *match, const unsigned char *bytes, size_t size,
                        const sw_interrupt *interrupt);
