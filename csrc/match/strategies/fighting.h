/* Scripts for a fight: rules that give an agent its aim and its direction from what its team knows.
 *
 * Targets are chosen by attack value without overkill: Churchill, Saffidine and Buro (2012), "Fast heuristic
 * search for RTS game combat scenarios". */
#pragma once

#include "match/control/strategy.h"

typedef struct sw_script {
    float gather;  /* on the march it waits when this many cells ahead of its team; 0 never does */
    float range;   /* the share of its range at which a shooter stops */
    float fear;    /* a shooter backs away from an enemy that is nearer than this share of its range */
    float dodge;   /* it steps out of shots that would hit within this many seconds */
    float rest;    /* a striker gives ground while more than this share of its rest is left */
    float charge;  /* a striker goes for an enemy that is this near */
    float advance; /* above 0 it marches, at 0 it waits, and below 0 it retreats */
    float flank;   /* what it adds sideways as it closes in */
    bool by_value, no_overkill;
} sw_script;

/* A fighting strategy's memory begins with this. */
typedef struct sw_patience {
    int32_t idle; /* the ticks for which it has faced enemies without hurting any */
    double dealt;
} sw_patience;

size_t sw_patience_size(const sw_squad *squad);
sw_status sw_equip_fighters(sw_squad *squad);

/* Member i of the squad follows scripts[choices[i]], or scripts[0] if `choices` is NULL. */
void sw_fight(sw_squad *squad, const sw_script *scripts, const uint8_t *choices);

/* The most damage that a unit deals in a second. */
static inline float sw_damage_rate(const sw_unit *unit) {
    float melee = unit->melee_damage / ((float)unit->melee_rest + 0.5F * (float)unit->melee_windup + 1);
    return SW_TICKS_PER_SECOND * sw_max(melee, unit->shot_damage / sw_max((float)unit->shot_reload, 1));
}
