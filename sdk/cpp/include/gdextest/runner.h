// What a custom adapter or entry of the C++ gdextest calls. The runtime starts and ends the run itself.
#pragma once

#include "gdextest/host.h"
#include "gdextest/registry.h"

#ifdef GDEXTEST_ENABLED

namespace gdextest {

inline void run_all_and_quit(void *) {}

} // namespace gdextest

#endif
