/* Builds a system from a model. */
#include "fuzzy/compiled.h"

#include <string.h>

#include "base/memory.h"

static bool make_plain(const sw_fuzzy_model *model, const sw_fuzzy_rule *rule, sw_fuzzy_plain_rule *plain) {
    if (rule->need_count < 1 || rule->need_count > SW_FUZZY_PLAIN_NEEDS || rule->step_count > 0 ||
        rule->conclusion_count != 1 || (rule->need_count > 1 && rule->conjunction != SW_FUZZY_MIN)) {
        return false;
    }
    const sw_fuzzy_conclusion *conclusion = &model->conclusions[rule->first_conclusion];
    for (int i = 0; i < SW_FUZZY_PLAIN_NEEDS; i++) {
        plain->needs[i] = model->needs[rule->first_need + i % rule->need_count];
    }
    plain->conclusion = conclusion->term;
    plain->weight = rule->weight;
    plain->threshold = rule->threshold;
    return conclusion->step_count == 0 &&
           model->outputs[model->terms[conclusion->term].variable].aggregation == SW_FUZZY_MAX;
}

/* `latest` starts as zeros, and holds for each term one more than the index of its latest guard. */
static void group_rules(sw_fuzzy_system *system, size_t *latest) {
    const sw_fuzzy_model *model = &system->model;
    size_t guard_count = 0, first_guard = 0;
    for (size_t i = 0; i < model->rule_count; i++) {
        const sw_fuzzy_rule *rule = &model->rules[i];
        sw_fuzzy_group *group = &system->groups[i / SW_FUZZY_GROUP];
        uint64_t bit = UINT64_C(1) << i % SW_FUZZY_GROUP;
        if (bit == 1) {
            first_guard = guard_count;
            *group = (sw_fuzzy_group){.guards = system->guards + first_guard, .plain = true};
        }
        group->rules |= bit;
        group->plain = group->plain && make_plain(model, rule, &system->plain_rules[i]);
        for (int j = 0; j < rule->need_count; j++) {
            size_t term = (size_t)model->needs[rule->first_need + j];
            if (latest[term] <= first_guard) {
                system->guards[guard_count].term = term;
                latest[term] = ++guard_count;
            }
            system->guards[latest[term] - 1].rules |= bit;
        }
        group->guard_count = guard_count - first_guard;
    }
}

static void *duplicate(const void *items, size_t count, size_t size, bool *complete) {
    void *copy = sw_allocate(count, size);
    *complete = *complete && copy != NULL;
    return copy == NULL || count == 0 ? copy : memcpy(copy, items, count * size);
}

sw_status sw_fuzzy_create(const sw_fuzzy_model *model, sw_fuzzy_system **system) {
    if (!sw_fuzzy_model_is_valid(model)) {
        return SW_INVALID;
    }
    sw_fuzzy_system *made = sw_allocate(1, sizeof *made);
    if (made == NULL) {
        return SW_NO_MEMORY;
    }
    bool complete = true;
    made->model = *model;
#define COPY(type, name)                                                                                     \
    made->model.name##s = duplicate(model->name##s, model->name##_count, sizeof(type), &complete);
    SW_FUZZY_TABLES(COPY)
#undef COPY
    made->group_count = (model->rule_count + SW_FUZZY_GROUP - 1) / SW_FUZZY_GROUP;
    made->groups = sw_allocate(made->group_count, sizeof *made->groups);
    made->guards = sw_allocate(model->need_count, sizeof *made->guards);
    made->plain_rules = sw_allocate(model->rule_count, sizeof *made->plain_rules);
    size_t *latest = sw_allocate(model->term_count, sizeof *latest);
    complete = complete && made->groups && made->guards && made->plain_rules && latest;
    if (complete) {
        group_rules(made, latest);
        *system = made;
    } else {
        sw_fuzzy_destroy(made);
    }
    sw_free(latest);
    return complete ? SW_OK : SW_NO_MEMORY;
}

void sw_fuzzy_destroy(sw_fuzzy_system *system) {
    if (system == NULL) {
        return;
    }
#define RELEASE(type, name) sw_free(system->model.name##s);
    SW_FUZZY_TABLES(RELEASE)
#undef RELEASE
    sw_free(system->groups);
    sw_free(system->guards);
    sw_free(system->plain_rules);
    sw_free(system);
}

const sw_fuzzy_model *sw_fuzzy_model_of(const sw_fuzzy_system *system) {
    return &system->model;
}
