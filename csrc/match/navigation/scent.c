#include "match/navigation/scent.h"

#include "match/control/strategy.h"
#include "match/record/recording.h"

/* Appends the cell under a point. An agent in the air over a chasm has none. A large body's ground may have
 * no floor there, so it takes the cell that stands for the point. */
static int32_t add_ground(const sw_squad *squad, sw_vec position, int32_t cell, int32_t *cells,
                          int32_t count) {
    const sw_grid *grid = squad->ground.grid;
    cells[count] = sw_is_large(squad) ? cell : sw_cell_at(grid, position);
    return count + sw_is_passable(grid, cells[count]);
}

void sw_spread_scent(sw_squad *squad, sw_places sources) {
    sw_match *match = squad->match;
    const sw_grid *grid = match->grid;
    int32_t *source_cells = match->place_cells, source_count = 0;
    for (int32_t i = 0; i < sources.count; i++) {
        source_count = add_ground(squad, sources.positions[i], sources.cells[i], source_cells, source_count);
    }
    int32_t *blockers = match->found, blocker_count = 0;
    SW_EACH_LIVING(squad, i, id) {
        blocker_count =
            add_ground(squad, sw_position(match, id), match->agents.cell[id], blockers, blocker_count);
    }
    /* A replay spreads the scent again, and knows only the map. */
    if (!sw_is_large(squad)) {
        sw_record_scent(match, squad, source_cells, source_count, blockers, blocker_count);
    }

    static const float strength = SW_SCENT_STRENGTH;
    const sw_diffusion *diffusion = squad->plan->settings;
    sw_field *field = squad->scent;
    sw_field_set_sources(field, source_cells, source_count, &strength, 0);
    sw_field_set_blockers(field, blockers, blocker_count, &diffusion->transmit, 0);
    sw_field_step(field, diffusion->iterations, &match->interrupt);
    squad->state->tally.cells_updated += (int64_t)grid->width * grid->height * diffusion->iterations;
}
