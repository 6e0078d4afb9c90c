/* Straight lines over terrain. */
#pragma once

#include "grid/grid.h"

/* Whether every cell that the segment crosses has the terrain bit `needed`: SW_TRANSPARENT for sight and
 * shots, SW_PASSABLE for walking. Positions are in cells, and may be anywhere: the outside is wall.
 * The answer is the same from either end, and no line slips between two walls that meet at a corner. */
bool sw_line_is_clear(const sw_grid *grid, float ax, float ay, float bx, float by, uint8_t needed);
