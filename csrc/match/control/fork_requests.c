#include "match/control/fork_requests.h"

#include "match/control/controller.h"
#include "match/phases.h"
#include "match/world/fork.h"
#include "match/world/resources.h"

#include <string.h>

#define TABLE_SIZE (SW_ARRAY_COUNT * sizeof(sw_array) / sizeof(double))

typedef struct sw_user_fork {
    int64_t number, used_at;
    sw_fork *fork;
    sw_fork *origin; /* a copy of the fork that it was made from, which may go on */
    const sw_squad *source;
    sw_cast cast;
    uint64_t seed;
} user_fork;

typedef struct sw_forks {
    int64_t clock;
    int32_t count; /* in this call */
    user_fork all[SW_MAX_FORKS];
} forks;

void sw_drop_forks(sw_view *view) {
    if (view->forks != NULL) {
        view->forks->count = 0;
    }
}

sw_status sw_turn_to_fork(sw_asking *asking, int64_t number) {
    forks *made = asking->caller->forks;
    for (int32_t i = 0; made != NULL && i < made->count; i++) {
        user_fork *one = &made->all[i];
        if (one->number == number && !one->fork->match->stopped) {
            one->used_at = ++made->clock;
            asking->fork = one;
            asking->view = one->fork->match->view;
            asking->view->interrupt = one->fork->match->caller_interrupt = asking->caller->interrupt;
            return SW_OK;
        }
    }
    return SW_INVALID;
}

static const sw_strategy *named(uint64_t key) {
    const sw_strategy *const *entry = sw_strategies;
    while (*entry != NULL && sw_name_key((*entry)->name, (int64_t)strlen((*entry)->name), 1) != key) {
        entry++;
    }
    return *entry;
}

sw_status sw_answer_builtin(sw_asking *asking, const sw_argument *given) {
    extern const sw_strategy sw_hold_strategy;
    const sw_squad *source = asking->view->squad;
    const sw_interrupt *interrupt = asking->caller->interrupt;
    sw_match *match = asking->caller->squad->match;
    sw_cast cast = {named(given[0].name), &sw_hold_strategy, &sw_hold_strategy};
    if (cast.own == NULL || !sw_has_shape(given[1].array, source->state->alive, 2)) {
        return SW_INVALID;
    }
    SW_TRY(sw_need_fork(match, interrupt));
    SW_TRY(sw_fork_reset(match->fork, source, cast, 0, interrupt));
    sw_fork_settle(match->fork);
    SW_TRY(sw_decide(match->fork->match, interrupt));
    /* Followers have no orders, and go where they are pulled. */
    const sw_squad *squad = match->fork->squad;
    const sw_vec *ways = cast.own->needs_leader ? squad->match->agents.heading : squad->match->agents.order;
    double *directions = given[1].array.data;
    SW_EACH_LIVING(squad, i, id) {
        *directions++ = ways[id].x;
        *directions++ = ways[id].y;
    }
    return SW_OK;
}

sw_status sw_answer_look(sw_asking *asking, const sw_argument *given) {
    (void)given;
    size_t size = TABLE_SIZE + asking->view->used;
    asking->answer = (double)size;
    return SW_OK;
}

/* Fills the fork's view for the state that it has come to. */
static sw_status show(sw_asking *asking) {
    sw_fork *fork = asking->fork->fork;
    sw_fork_settle(fork);
    asking->view->has_aims = asking->view->has_actions = false;
    sw_status status = sw_view_fill(asking->view);
    fork->match->stopped = status != SW_OK;
    return status == SW_OK ? sw_answer_look(asking, NULL) : status;
}

sw_status sw_answer_reset(sw_asking *asking, const sw_argument *given) {
    (void)given;
    const user_fork *own = asking->fork;
    SW_TRY(sw_fork_reset(own->fork, own->source, own->cast, own->seed, asking->caller->interrupt));
    asking->view = sw_view_of(own->fork->squad);
    own->fork->match->stopped = asking->view == NULL;
    SW_TRY(asking->view == NULL ? SW_NO_MEMORY : SW_OK);
    asking->view->random = own->fork->squad->state->controller_random;
    return show(asking);
}

static user_fork *spare_fork(forks *made) {
    if (made->count < SW_MAX_FORKS) {
        return &made->all[made->count++];
    }
    user_fork *oldest = made->all;
    for (user_fork *other = made->all; other < made->all + SW_MAX_FORKS; other++) {
        oldest = other->used_at < oldest->used_at ? other : oldest;
    }
    return oldest;
}

sw_status sw_answer_fork(sw_asking *asking, const sw_argument *given) {
    sw_view *caller = asking->caller;
    sw_match *match = caller->squad->match;
    const sw_strategy *others = named(given[0].name);
    SW_TRY(others == NULL || given[1].whole < 0 ? SW_INVALID : SW_OK);
    caller->forks = caller->forks == NULL ? sw_new_array(match, 1, sizeof(forks)) : caller->forks;
    SW_TRY(sw_memory_status(match));
    user_fork *made = spare_fork(caller->forks);
    made->number = 0;
    made->source = asking->view->squad;
    made->cast = (sw_cast){&sw_external_strategy, others, others};
    made->seed = (uint64_t)given[1].whole;
    SW_TRY(made->fork == NULL ? sw_fork_create(match, caller->interrupt, &made->fork) : SW_OK);
    if (asking->fork != NULL) {
        SW_TRY(made->origin == NULL ? sw_fork_create(match, caller->interrupt, &made->origin) : SW_OK);
        SW_TRY(sw_fork_reset(made->origin, made->source, made->cast, 0, caller->interrupt));
        sw_fork_settle(made->origin);
        made->source = made->origin->squad;
    }
    asking->fork = made;
    SW_TRY(sw_answer_reset(asking, NULL));
    made->number = made->used_at = ++caller->forks->clock;
    asking->answer = (double)made->number;
    return SW_OK;
}

sw_status sw_answer_hold(sw_asking *asking, const sw_argument *given) {
    SW_TRY(given[0].whole < 0 ? SW_INVALID : sw_fork_switch(asking->fork->fork, &sw_external_strategy));
    SW_TRY(sw_answer_submit(asking, given + 1));
    sw_view_keep_state(asking->view);
    SW_TRY(sw_fork_step(asking->fork->fork, given[0].whole, asking->caller->interrupt));
    return show(asking);
}

sw_status sw_answer_play(sw_asking *asking, const sw_argument *given) {
    sw_fork *fork = asking->fork->fork;
    const sw_strategy *strategy = named(given[1].name);
    SW_TRY(strategy == NULL || given[0].whole < 0 ? SW_INVALID
                                                  : sw_view_take_state(asking->view, given[2].array));
    sw_view_keep_state(asking->view);
    SW_TRY(sw_fork_switch(fork, strategy));
    sw_give_aims(asking->view);
    SW_TRY(sw_fork_step(fork, given[0].whole, asking->caller->interrupt));
    SW_TRY(sw_fork_pause(fork));
    return show(asking);
}

sw_status sw_answer_export(sw_asking *asking, const sw_argument *given) {
    const sw_view *view = asking->view;
    SW_TRY(sw_has_shape(given[0].array, (int64_t)(TABLE_SIZE + view->used), SW_ONE_AXIS) ? SW_OK
                                                                                         : SW_INVALID);
    sw_array *table = given[0].array.data;
    double *data = (double *)given[0].array.data + TABLE_SIZE;
    memcpy(data, view->block, view->used * sizeof *data);
    for (int i = 0; i < SW_ARRAY_COUNT; i++) {
        table[i] = (i < SW_VIEW_PARAMETERS ? view : asking->caller)->arrays[i];
        table[i].data = i < SW_FILLED_COUNT ? data + ((double *)table[i].data - view->block) : table[i].data;
    }
    table[SW_VIEW_CALLER] = (sw_array){asking->caller, asking->fork->number, 0};
    return SW_OK;
}
