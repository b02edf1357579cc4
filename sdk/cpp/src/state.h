// What the parts of the glue share.
#pragma once

#include <memory>

#include "abi_text.h"
#include "gdextest/adapter.h"
#include "gdextest/registry.h"

namespace gdextest::detail {

struct State {
    const abi::Host *host = nullptr;
    void *host_node = nullptr;
    TestCase test{};
    // It outlives the test's body, since deferred calls may still use it.
    std::unique_ptr<TestContext> context;
    Task task;
    bool started = false;
    // The wait that the test's innermost coroutine is suspended on.
    Awaiter *wait = nullptr;
    std::coroutine_handle<> waiting;
};

inline State state;

inline bool is_live(const TestContext *context) { return context == state.context.get(); }

// Runs code that must not throw into the runtime or the engine. `what` starts the message of a failure.
void guard(const char *file, int line, const char *what, const std::function<void()> &code);

// Describes the exception that is being handled.
std::string current_exception_text();

// Ends the test at the caller's line if the runtime refused.
void accept(abi::Refusal refusal, Here here);

Awaiter begin_wait(TestContext &context, abi::WaitKind kind, double amount, abi::SignalName signal,
        const std::string &label, int64_t timeout_ms, Here here, std::function<bool()> condition = {});

const abi::Suite &suite_table();

// The layout of the engine's GDExtensionInitialization, so that no header of Godot's is needed.
struct Initialization {
    int minimum_level;
    void *userdata;
    void (*initialize)(void *userdata, int level);
    void (*deinitialize)(void *userdata, int level);
};

// These three are in godot.inc, and do next to nothing without godot-cpp.
bool init_bindings(void *get_proc_address, void *library, Initialization *initialization);
void *make_host_node();
uint64_t instance_id(void *object);

} // namespace gdextest::detail
