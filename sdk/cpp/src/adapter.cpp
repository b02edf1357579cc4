// Apart from the rest of the glue, because a project may replace it with a file of its own.
#ifdef GDEXTEST_ENABLED

#include "gdextest/adapter.h"

void gdextest_adapter::maybe_run(godot::Node *) {}

#endif
