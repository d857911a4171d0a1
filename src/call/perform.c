#include "call/perform.h"

#include "call/fingerprint.h"
#include "call/graph.h"

pld_future perform(const struct operation_value *value) {
    struct view views[MOST_VIEWS];
    struct call call = call_begin(value->class->name);
    call.takes = 0;
    value->class->check(&call, value, views);
    fingerprint_value(&call, value);
    if (call_ok(&call) && call.graph) graph_record(&call, value);
    if (call_ok(&call)) value->class->submit(&call, value, views);
    return call_end(&call);
}
