// Callbacks before the first test and after the last, in each engine process.
#pragma once

#include "gdextest/config.h"

#ifdef GDEXTEST_ENABLED

namespace gdextest {

struct HostConfig {
    void (*bootstrap)() = nullptr;
    void (*shutdown)() = nullptr;
};

// Replaces any earlier config.
void configure_host(const HostConfig &config);
void bootstrap_host();
void shutdown_host();

} // namespace gdextest

#endif
