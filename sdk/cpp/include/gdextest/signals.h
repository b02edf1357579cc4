// Watching and awaiting signals. Empty without godot-cpp.
#pragma once

#include "gdextest/context.h"

#if defined(GDEXTEST_ENABLED) && defined(GDEXTEST_GODOT_CPP)

#include <map>
#include <optional>
#include <set>

#include <godot_cpp/classes/object.hpp>
#include <godot_cpp/core/class_db.hpp>

// Suites that were written for the C++ gdextest rely on this.
using namespace godot;

namespace gdextest {

struct SignalData {
    uint64_t emitter = 0;
    int expected = 0;
    mutable std::vector<std::vector<godot::Variant>> history;
    // The test during which the watch began, and with which it ends.
    const detail::ContextData *test = nullptr;
    // The emitter's, which may be freed by the time of a message.
    std::string class_name;
};

namespace detail {

// What is remembered of a watched emitter, for questions after it is freed.
struct KnownEmitter {
    uint64_t id = 0;
    std::string class_name;
    std::set<std::string> signals;
};

} // namespace detail

// Records emissions of any arity. A signal that is not watched has a count of 0 and no arguments.
// An emitter may be freed and still be asked about. A null one, or a signal that it does not have,
// fails the test, and in `add` and `add_all` also ends it.
class SignalMonitor : public godot::Object {
    GDCLASS(SignalMonitor, godot::Object)

public:
    SignalMonitor() = default;
    ~SignalMonitor() { remove_all(); }

    // Adding a signal again starts a new record.
    void add(godot::Object *emitter, const godot::String &signal, int expected = 0, Here here = Here());
    void add_all(godot::Object *emitter, const std::vector<godot::String> &signals, int expected = 0, Here here = Here());
    void remove(godot::Object *emitter, const godot::String &signal, Here here = Here());
    void remove_all();
    void reset(godot::Object *emitter, const godot::String &signal, Here here = Here());
    void reset_all(Here here = Here());

    bool was_emitted(godot::Object *emitter, const godot::String &signal, Here here = Here()) const;
    int get_emission_count(godot::Object *emitter, const godot::String &signal, Here here = Here()) const;
    std::vector<godot::Variant> get_last_arguments(godot::Object *emitter, const godot::String &signal, Here here = Here()) const;
    godot::Variant get_argument(godot::Object *emitter, const godot::String &signal, size_t emission, size_t argument, Here here = Here()) const;
    const std::vector<std::vector<godot::Variant>> &get_emission_history(godot::Object *emitter, const godot::String &signal, Here here = Here()) const;
    // Whether every count is the expected one. Nothing calls it for you. If one is not, and the next check
    // fails, that check's message gives the counts.
    bool evaluate(Here here = Here()) const;

protected:
    static void _bind_methods() {}

private:
    friend class TestContext;
    using Watches = std::map<std::pair<godot::Object *, std::string>, SignalData>;
    using Watch = Watches::value_type;

    SignalMonitor(const TestContext &context, godot::GodotObject *borrowed);

    void fail(const std::string &message, Here here) const;
    void refuse(const std::string &message, Here here) const;
    // Each of these three fails the test when it has no answer that can be trusted.
    bool is_usable(Here here) const;
    const Watch *find(godot::Object *emitter, const godot::String &signal, Here here) const;
    size_t count_of(const Watch &watch, Here here) const;

    // Empty in a monitor that a test made itself.
    std::optional<TestContext> context_;
    Watches watched_;
    std::map<godot::Object *, detail::KnownEmitter> emitters_;
};

struct SignalAwaiter : Awaiter {
    explicit SignalAwaiter(Awaiter wait) : Awaiter(std::move(wait)) {}
    SignalAwaiter within(double seconds, Here here = Here()) && { return SignalAwaiter(std::move(*this).Awaiter::within(seconds, here)); }
    std::vector<godot::Variant> await_resume();
};

// Waits for the next emission after this call, and gives its arguments.
SignalAwaiter await_signal(const TestContext &ctx, godot::Object *emitter, const godot::String &signal, int64_t timeout_ms = 0, Here here = Here());

struct CoroutineAwaiter : SignalAwaiter {
    CoroutineAwaiter(Awaiter wait, godot::Variant value) : SignalAwaiter(std::move(wait)), value_(std::move(value)) {}
    CoroutineAwaiter within(double seconds, Here here = Here()) && { return { std::move(*this).Awaiter::within(seconds, here), value_ }; }
    godot::Variant await_resume();

private:
    // Of a function that returned without awaiting.
    godot::Variant value_;
};

// Waits until a call of a script's function has returned, and gives its value. Pass what the call gave,
// as in `co_await await_coroutine(ctx, node->call("load_level"))`.
CoroutineAwaiter await_coroutine(const TestContext &ctx, const godot::Variant &call, int64_t timeout_ms = 0, Here here = Here());

} // namespace gdextest

#endif
