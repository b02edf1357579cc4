// Tags and the run's budgets. Every other header starts here.
#pragma once

#define GDEXTEST_JOIN_(a, b) a##b
#define GDEXTEST_NAME_(a, b) GDEXTEST_JOIN_(a, b)
#define GDEXTEST_UNPACK_(...) __VA_ARGS__

#ifndef GDEXTEST_ENABLED
#include "gdextest/disabled.h"
#else

#include <cstdint>

// godot-cpp is optional: without it, tests have the runtime's waits, input and checks, and no Godot types.
#if __has_include(<godot_cpp/godot.hpp>)
#define GDEXTEST_GODOT_CPP 1
#endif

namespace gdextest {

enum Tag : uint32_t {
    TAG_UNIT = 1 << 0,
    TAG_INTEGRATION = 1 << 1,
    TAG_ASYNC = 1 << 2,
    TAG_SLOW = 1 << 3,
    TAG_FLAKY = 1 << 4,
    // Runs in the editor host.
    TAG_EDITOR = 1 << 16,
    // Runs with a display and a renderer.
    TAG_RENDER = 1 << 24,
    // The rest are options, and cannot be selected by.
    TAG_IGNORE = 1 << 17,
    TAG_REAL_TIME = 1 << 18,
    TAG_ALONE = 1 << 19,
    TAG_ALLOW_ERRORS = 1 << 20,
    TAG_ALLOW_LEAKS = 1 << 21,
    // The test, or its whole suite, gets an engine process to itself.
    TAG_ISOLATE = 1 << 22,
    TAG_ISOLATE_SUITE = 1 << 23,
};

inline constexpr int kDefaultTimeoutMs = 30000;
inline constexpr int kDefaultFlakyRetries = 3;
inline constexpr int kDefaultIsolateTimeoutSec = 60;

struct RuntimeConfig {
    int timeout_ms = kDefaultTimeoutMs;
    int isolate_timeout_sec = kDefaultIsolateTimeoutSec;
    int flaky_retries = kDefaultFlakyRetries;
};

// The budgets of this run. Only a change to `timeout_ms` has an effect, on the waits that follow.
RuntimeConfig &runtime_config();

} // namespace gdextest

#endif
