#include "match/behaviour/messages.h"

#include "match/record/recording.h"

static bool precedes(const sw_message *a, const sw_message *b) {
    return a->due != b->due ? a->due < b->due : a->order < b->order;
}

static void push(sw_match *match, sw_message message) {
    sw_message *heap = match->messages;
    int32_t slot = match->now->message_count++;
    for (; slot > 0 && precedes(&message, &heap[(slot - 1) / 2]); slot = (slot - 1) / 2) {
        heap[slot] = heap[(slot - 1) / 2];
    }
    heap[slot] = message;
}

void sw_send_message(sw_match *match, sw_message message, int32_t delay) {
    message.due = match->now->tick + delay;
    message.order = match->now->messages_sent++;
    push(match, message);
}

void sw_keep_messages_of(sw_match *match, int32_t team) {
    int32_t count = match->now->message_count;
    match->now->message_count = 0;
    for (int32_t i = 0; i < count; i++) {
        if (sw_squad_of(match, match->messages[i].sender)->plan->team == team) {
            push(match, match->messages[i]);
        }
    }
}

static sw_message take_first(sw_match *match) {
    sw_message *heap = match->messages;
    int32_t count = --match->now->message_count, slot = 0;
    sw_message first = heap[0], last = heap[count];
    for (int32_t child = 1; child < count; slot = child, child = 2 * slot + 1) {
        child += child + 1 < count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &last)) {
            break;
        }
        heap[slot] = heap[child];
    }
    heap[slot] = last;
    return first;
}

void sw_deliver_messages(sw_match *match) {
    while (match->now->message_count > 0 && match->messages[0].due <= match->now->tick) {
        sw_message message = take_first(match);
        if (message.kind == SW_VOLLEY) {
            sw_squad_state *state = sw_squad_of(match, message.sender)->state;
            state->volley_ordered = false;
            state->volley_tick = match->now->tick;
            state->volley_target = message.payload;
        } else {
            match->agents.detouring[message.receiver] = SW_BACK_FROM_DETOUR;
        }
        if (message.kind == SW_VOLLEY || sw_is_alive(match, message.receiver)) {
            sw_record_event(match, SW_EVENT_MESSAGE, message.sender, message.receiver, (float)message.kind);
        }
    }
}
