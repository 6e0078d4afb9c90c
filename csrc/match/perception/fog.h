/* Fog: what each team sees, what it remembers, and where it would search. Strategies use knowledge.h. */
#pragma once

#include "diffusion/occupancy.h"
#include "match/world/arena.h"
#include "match/world/state.h"

/* In seen_at, for an agent that the team has never seen. */
#define SW_NEVER (-1)

typedef struct sw_searching {
    float due;     /* iterations owed to the field, with their fraction */
    bool active;   /* the field is not empty */
    bool news;     /* it has gained a peak since the places were chosen */
    int32_t stale; /* updates since the team saw a cell for the first time, or the field gained a peak */
    int32_t count;
    int32_t places[]; /* room for every agent */
} sw_searching;

/* One team's, or the neutrals'. */
typedef struct sw_team_fog {
    sw_knowledge known;
    int32_t team;
    const sw_squad **squads; /* its own, and then NULL */
    int32_t squad_count;
    sw_neighbors **indexes;  /* for each enemy squad, of the agents now seen */
    int32_t *ids;            /* behind the enemies' groups */
    sw_field *occupancy;     /* of the enemies out of sight; NULL if nobody of the team would search */
    sw_searching *searching; /* in the arena, as the bodies in `known` are */
    bool *seen; /* by cell, in the arena: the team has looked there since it last suspected the cell */
} sw_team_fog;

struct sw_fog {
    int32_t *found; /* scratch of its own, so that a caller may ask while it uses the match's */
    float *found_distances;
    sw_leads *leads;
    sw_team_fog teams[];
};

/* There are none without fog. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `fog` is a name to declare */
#define SW_EACH_TEAM_FOG(match, fog)                                                                         \
    for (sw_team_fog *fog = (match)->fog == NULL ? NULL : (match)->fog->teams;                               \
         fog != NULL && fog < (match)->fog->teams + sw_side_count((match)->scenario); fog++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Creating comes before the arena is laid out. */
sw_status sw_fog_create(sw_match *match);
void sw_fog_lay_out(sw_match *match, sw_arena *from);

/* A phase: every team looks round, and brings its knowledge and its search up to date. */
void sw_look(sw_match *match);

/* Lists what each team knows, from the arena alone. */
void sw_list_known(sw_match *match);

/* Gives the team in a fork what it knows in `from`. What the others know is unknown, so they see everyone at
 * first. */
sw_status sw_fork_fog(sw_match *fork, const sw_match *from, int32_t team);

/* An agent that comes back to life is one that no other team has seen. */
void sw_lose_sight_of(const sw_squad *squad, int32_t id);

/* Whether the team sees a point, or touches a body of this unit there. NULL is no body. */
bool sw_team_sees(const sw_match *match, int32_t team, sw_vec point, const sw_unit *body);

/* These are in searching.c. */
bool sw_would_search(const sw_squad *squad);
/* Whether it searches for this squad when that is out of sight. */
bool sw_is_sought(const sw_team_fog *fog, const sw_squad *squad);
/* A team suspects cells when an enemy slips out of sight, enters or comes back to life. */
void sw_suspect(sw_team_fog *fog, const int32_t *cells, int32_t count);
void sw_update_search(sw_match *match, sw_team_fog *fog);
