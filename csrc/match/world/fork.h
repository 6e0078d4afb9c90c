/* A private match that starts from what one team knows, in which any squad may play any built-in strategy.
 *
 * It has no enemy that the team has never seen, and those out of sight are where they were last seen. It has
 * no strategy's memory, and its own random streams. Only the way in which each squad breaks ties carries
 * over, or no fork could foretell a match that has no chance in it. */
#pragma once

#include "match/control/strategy.h"

struct sw_fork {
    sw_match *match;
    sw_squad *squad;           /* whose fork it is, in `match` */
    struct sw_role **roles;    /* by squad: a list of those that it has had, with the present one first */
    const sw_strategy *played; /* by that squad, last */
    bool unsettled;            /* a squad has a new role, and has not looked round since */
};

/* The parent owns it. */
sw_status sw_fork_create(sw_match *parent, const sw_interrupt *interrupt, sw_fork **fork);

/* Makes match->fork, unless it is there. */
sw_status sw_need_fork(sw_match *match, const sw_interrupt *interrupt);

/* Allocates what a squad needs to play a strategy, as a friend or as an enemy of the squad that forks.
 * Otherwise that happens at first use. */
sw_status sw_fork_prepare(sw_fork *fork, int32_t squad, const sw_strategy *strategy, bool is_friend);

/* Takes the present from `source`, which is a squad of the parent or of another of its forks. That squad then
 * plays `own`, its allies `allies` and the rest `enemies`. */
typedef struct sw_cast {
    const sw_strategy *own, *allies, *enemies;
} sw_cast;
sw_status sw_fork_reset(sw_fork *fork, const sw_squad *source, sw_cast cast, uint64_t seed,
                        const sw_interrupt *interrupt);

/* Has the fork's own squad play a strategy. It starts with no memory, unless it was the last to be played.
 * Under sw_external_strategy the agents keep their orders. */
sw_status sw_fork_switch(sw_fork *fork, const sw_strategy *strategy);

/* Makes that squad external again, for a view of it, without ending what it plays. */
sw_status sw_fork_pause(sw_fork *fork);

/* Brings what the squads know and sense up to date, after a reset or a switch. */
void sw_fork_settle(sw_fork *fork);

sw_status sw_fork_step(sw_fork *fork, int64_t ticks, const sw_interrupt *interrupt);
