/* Ending a call; see call.h. */
#include "call/call.h"

#include "base/state.h"
#include "call/broadcast.h"
#include "call/fingerprint.h"
#include "call/graph.h"
#include "call/holdups.h"

pld_future call_close(struct call *call) {
    call_drop_all(call);
    return operation_release(call->operation);
}

static void finish_output(struct call *call, const struct call_output *output) {
    /* After a small write, a copy's other devices fetch its tiles when they next need them. */
    if (call_ok(call) && output->is_broad && distribution_is_copy(output->array->distribution))
        broadcast_array(call, output->array);
    call_mark(call, output->array, output->is_renewed);
}

pld_future call_end(struct call *call) {
    struct call *enclosing = call_enclosing();
    if (call->graph)
        graph_note_end(call);
    else if (!call->is_alone && !call->operation->batch)
        for (int i = 0; i < call->output_count; i++) finish_output(call, &call->outputs[i]);
    if (!enclosing) holdups_pass_on(call);
    fingerprint_word(call, call->graph ? !call->operation->cause : call_ok(call));
    const pld_future future = call_close(call);
    if (enclosing)
        enclosing->has_written = enclosing->has_written || call->has_written;
    else
        runtime_unlock();
    return future;
}
