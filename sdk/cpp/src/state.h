// What the parts of the glue share.
#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>

#include "abi_text.h"
#include "gdextest/adapter.h"
#include "gdextest/registry.h"

namespace gdextest::detail {

// What all copies of one TestContext share.
struct ContextData {
    // Both null in a context that a test made for itself.
    const char *suite = nullptr;
    const char *name = nullptr;
    std::vector<Failure> failures;
    std::vector<Teardown> teardowns;
    std::vector<void *> tracked_objects;
    std::vector<void *> tracked_refs;
    std::string skip_reason;
    bool skipped = false;
    void *engine = nullptr;
    SignalMonitor *signals = nullptr;
    // See `leave_note`.
    std::string note;
};

// What a test's options give beyond the bits of its tags.
struct Extras {
    std::vector<std::string> tags;
    const char *ignore_reason = nullptr;
    uint64_t timeout_ms = 0;
    void *(*make_fixture)() = nullptr;
};

Extras &extras_of(size_t index);

// How values are being shown.
struct Style {
    // An item or a line of text to a line, so that they can be diffed.
    bool is_expanded = false;
    // With every digit that a stream can give.
    bool is_precise = false;
};

inline thread_local Style style;

struct Operand;
std::string text_of(const Operand &operand, Style wanted = {});

struct State {
    // As the engine gave them to the entry point.
    void *get_proc_address = nullptr;
    void *library = nullptr;
    const abi::Host *host = nullptr;
    void *host_node = nullptr;
    TestCase test{};
    // These two last until the next test begins, since deferred calls may use them after the test's body.
    TestContext *context = nullptr;
    std::atomic<ContextData *> running = nullptr;
    // Of the hook, set-up or body that is under way.
    Task task;
    bool started = false;
    bool may_wait = false;
    // The wait that the test's innermost coroutine is suspended on.
    Awaiter *wait = nullptr;
    std::coroutine_handle<> waiting;
};

inline State state;

// Guards what a test's other threads may change in a ContextData.
inline std::mutex any_thread;

inline bool is_live(const ContextData *data) { return data == state.running; }
inline bool has_ended(const ContextData *data) { return data && data->name && !is_live(data); }

void begin_context(const TestCase &test);
void end_context();

// "this `what` belongs to the ended test ..."
std::string belongs_to(const char *what, const ContextData &ended);
// Says whether it did.
bool fail_if_ended(const ContextData *data, const char *what, Here here);

// Sends a failure to the run, with no context to record it.
void report(const char *file, int line, const std::string &message);
void fail_running_test(const char *file, int line, const std::string &message);
// Has the runtime write the two values, or a diff of them.
void fail_unequal(const TestContext &context, const char *file, int line, const std::string &headline, const std::string &left, const std::string &right);
std::string labelled(const std::string &left, const std::string &right);

// Says why something gave false, which is no failure by itself. If this thread's next check fails, the
// note is added to its message. An empty one takes the last away.
void leave_note(const std::string &note);

// Runs code that must not throw into the runtime or the engine. `what` starts the message of a failure.
void guard(const char *file, int line, const char *what, const std::function<void()> &code);

// For the exception that is being handled. The failure goes to the line that threw it, if that is known.
void report_exception(const char *file, int line, const std::string &message);

// Describes the exception that is being handled.
std::string current_exception_text();

// Ends the test at the caller's line if the runtime refused.
void accept(abi::Refusal refusal, Here here);

// Fails the test if it may not.
bool may_wait(const TestContext &context, const std::string &label, Here here);

Awaiter begin_wait(const TestContext &context, abi::WaitKind kind, double amount, abi::SignalName signal,
        const std::string &label, int64_t timeout_ms, Here here, std::function<bool()> condition = {});

// The table, and those of its entries that are not in suite.inc.
const abi::Suite &suite_table();
abi::Case describe(size_t index);
void select_test(size_t index);
abi::Step resume();
void stop();

void report_unused_hooks();

// The layout of the engine's GDExtensionInitialization, so that no header of Godot's is needed.
struct Initialization {
    int minimum_level;
    void *userdata;
    void (*initialize)(void *userdata, int level);
    void (*deinitialize)(void *userdata, int level);
};

// These four are in godot.inc, and do next to nothing without godot-cpp.
bool init_bindings(void *get_proc_address, void *library, Initialization *initialization);
void *make_host_node();
uint64_t instance_id(void *object);
void *object_of(uint64_t id);

#ifdef GDEXTEST_GODOT_CPP
// To be called by methods' names, since a build profile may leave its class out of godot-cpp.
godot::Variant singleton(const godot::StringName &name);
#endif

} // namespace gdextest::detail
