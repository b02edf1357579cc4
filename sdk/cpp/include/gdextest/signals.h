// Watching and awaiting signals. Empty without godot-cpp.
#pragma once

#include "gdextest/context.h"

#if defined(GDEXTEST_ENABLED) && defined(GDEXTEST_GODOT_CPP)

#include <map>

#include <godot_cpp/classes/object.hpp>
#include <godot_cpp/core/class_db.hpp>

// Suites that were written for the C++ gdextest rely on this.
using namespace godot;

namespace gdextest {

struct SignalData {
    uint64_t emitter = 0;
    int expected = 0;
    mutable std::vector<std::vector<godot::Variant>> history;
};

// Records emissions of any arity. A signal that is not watched has a count of 0 and no arguments.
// An emitter may be freed and still be asked about.
class SignalMonitor : public godot::Object {
    GDCLASS(SignalMonitor, godot::Object)

public:
    ~SignalMonitor() { remove_all(); }

    // Adding a signal again starts a new record.
    void add(godot::Object *emitter, const godot::String &signal, int expected = 0, Here here = Here());
    void add_all(godot::Object *emitter, const std::vector<godot::String> &signals, int expected = 0, Here here = Here());
    void remove(godot::Object *emitter, const godot::String &signal);
    void remove_all();
    void reset(godot::Object *emitter, const godot::String &signal);
    void reset_all();

    bool was_emitted(godot::Object *emitter, const godot::String &signal) const;
    int get_emission_count(godot::Object *emitter, const godot::String &signal) const;
    std::vector<godot::Variant> get_last_arguments(godot::Object *emitter, const godot::String &signal) const;
    godot::Variant get_argument(godot::Object *emitter, const godot::String &signal, size_t emission, size_t argument) const;
    const std::vector<std::vector<godot::Variant>> &get_emission_history(godot::Object *emitter, const godot::String &signal) const;
    // Whether every count is the expected one. Nothing calls it for you.
    bool evaluate() const;

protected:
    static void _bind_methods() {}

private:
    std::map<std::pair<godot::Object *, std::string>, SignalData> watched_;
};

struct SignalAwaiter : Awaiter {
    explicit SignalAwaiter(Awaiter wait) : Awaiter(std::move(wait)) {}
    std::vector<godot::Variant> await_resume();
};

// Waits for the next emission after this call, and gives its arguments.
SignalAwaiter await_signal(TestContext &ctx, godot::Object *emitter, const godot::String &signal, int64_t timeout_ms = 0, Here here = Here());

} // namespace gdextest

#endif
