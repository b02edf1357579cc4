// The glue between the tests and gdextest's runtime. Compile this one file into the test library.
#ifdef GDEXTEST_ENABLED

#include "state.h"

#include "checks.inc"
#include "compare.inc"
#include "context.inc"
#include "emitters.inc"
#include "executor.inc"
#include "godot.inc"
#include "input.inc"
#include "lifetime.inc"
#include "options.inc"
#include "screenshot.inc"
#include "show.inc"
#include "signals.inc"
#include "suite.inc"
#include "variants.inc"
// Last, since it brings in the system's headers and their macros.
#include "entry.inc"

#endif
