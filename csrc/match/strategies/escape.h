/* The area that a prey can safely reach, and the headings by which each hunter of a pack would shrink it.
 *
 * A cell counts by the chance that the prey gets there past every hunter. That chance is smooth in the
 * hunters' distances, so each cell can say which hunter should move which way. The idea of covering the
 * prey's area is from Isaza, Lu, Bulitko and Greiner (2008), "A cover-based approach to multi-agent moving
 * target pursuit". */
#pragma once

#include "match/navigation/travel_times.h"

#define SW_MAX_PACK 16

typedef struct sw_escape_rules {
    float chase;               /* the cells that a hunter covers while the prey covers one */
    float horizon;             /* cells further from the prey do not count */
    float margin;              /* a hunter that is this late has an even chance */
    float doubt, doubt_growth; /* how many cells of lateness blur that: at the prey, and more for each cell */
    float falloff;             /* a cell this far off counts half */
} sw_escape_rules;

typedef struct sw_escape sw_escape;

/* For packs of up to `pack` hunters. NULL for want of memory. Free it with sw_free. */
sw_escape *sw_escape_create(const sw_grid *grid, int32_t pack);

/* Starts with no hunter. `prey` must stay valid for as long as the escape is used. */
void sw_escape_begin(sw_escape *escape, const sw_travel_times *prey, const sw_escape_rules *rules);

/* Adds the next hunter of the pack. */
void sw_escape_add_hunter(sw_escape *escape, const sw_travel_times *hunter);

/* With all of them added: the area, and how much of it one hunter would gain by a cell along each heading. */
float sw_escape_area(const sw_escape *escape);
void sw_escape_votes(const sw_escape *escape, int32_t hunter, float votes[SW_STAY + 1]);

/* Draws the chance of each cell. */
void sw_escape_draw(const sw_escape *escape, sw_match *match, const sw_squad *squad);
