// Whether an object has a signal, when the pointer to it may be dangling and so is never read.

#ifdef GDEXTEST_GODOT_CPP

#include <bit>

#include <godot_cpp/classes/class_db_singleton.hpp>

#include "gdextest/signals.h"

namespace gdextest::detail {

// The low bits of an instance id are a slot in the engine's table. Those above count up with each object made.
constexpr int kSlotBits = 24;
// About a tenth of a second, which reaches the latest 5,000 objects or so in a game.
constexpr uint64_t kMaxProbes = 10'000'000;

static uint64_t serial_of(uint64_t id) { return (id << 1) >> (kSlotBits + 1); }

// Asking for a slot past the table's end is an engine error. The table doubles, and never shrinks.
static uint64_t slots_that_exist(uint64_t id) {
    constexpr int kObjectCountMonitor = 7;
    const int64_t alive = singleton("Performance").call("get_monitor", kObjectCountMonitor);
    return std::bit_ceil(std::max(static_cast<uint64_t>(alive), id % (uint64_t{ 1 } << kSlotBits) + 1));
}

// The engine cannot list its objects, so ids are tried, from the latest back to `older`.
static bool is_alive(const godot::Object *pointer, uint64_t older) {
    // Not through ObjectDB::get_instance, which would make a wrapper for every object on the way.
    const auto load = reinterpret_cast<GDExtensionInterfaceGetProcAddress>(state.get_proc_address);
    const auto object_of = reinterpret_cast<GDExtensionInterfaceObjectGetInstanceFromId>(load("object_get_instance_from_id"));
    const auto wrapper_of = reinterpret_cast<GDExtensionInterfaceObjectGetInstanceBinding>(load("object_get_instance_binding"));

    godot::Object *throwaway = memnew(godot::Object);
    const uint64_t latest = throwaway->get_instance_id();
    memdelete(throwaway);
    const uint64_t slots = slots_that_exist(latest);
    for (uint64_t serial = serial_of(latest), probes = 0; serial > serial_of(older) && probes < kMaxProbes; --serial, probes += slots) {
        for (uint64_t slot = 0; slot < slots; ++slot) {
            if (const GDExtensionObjectPtr object = object_of(serial << kSlotBits | slot)) {
                if (wrapper_of(object, state.library, nullptr) == pointer) {
                    return true;
                }
                break;
            }
        }
    }
    return false;
}

static bool some_class_has_signal(const godot::String &signal) {
    const godot::ClassDBSingleton *classes = godot::ClassDBSingleton::get_singleton();
    for (const godot::String &name : classes->get_class_list()) {
        if (classes->class_has_signal(name, signal)) {
            return true;
        }
    }
    return false;
}

static std::string lacks(const std::string &subject, const godot::String &signal) {
    return subject + " has no signal `" + to_std_string(signal) + "`";
}

// These two give the reason why the signal cannot be meant, or nothing.
static std::string fault_of_live_emitter(const godot::Object *emitter, const godot::String &signal) {
    if (!emitter) {
        return "the emitter of `" + to_std_string(signal) + "` is null";
    }
    return emitter->has_signal(signal) ? "" : lacks(to_std_string(emitter->get_class()), signal);
}

// `known` is what was last watched at this address, if anything was.
static std::string fault_of_any_emitter(const godot::Object *emitter, const godot::String &signal, const KnownEmitter *known) {
    if (!emitter || (known && godot::ObjectDB::get_instance(known->id)) || is_alive(emitter, known ? known->id : 0)) {
        return fault_of_live_emitter(emitter, signal);
    }
    if (known) {
        return known->signals.contains(to_std_string(signal)) ? "" : lacks("the freed " + known->class_name, signal);
    }
    return some_class_has_signal(signal) ? "" : "the emitter was never watched, and no class has a signal `" + to_std_string(signal) + "`";
}

static void remember(KnownEmitter &known, const godot::Object &emitter, const godot::String &signal) {
    if (known.id != emitter.get_instance_id()) {
        known = { emitter.get_instance_id(), to_std_string(emitter.get_class()), {} };
        const godot::Array signals = emitter.get_signal_list();
        for (int64_t index = 0; index < signals.size(); ++index) {
            known.signals.insert(to_std_string(godot::String(godot::Dictionary(signals[index])["name"])));
        }
    }
    // It may be a user signal that was added since.
    known.signals.insert(to_std_string(signal));
}

} // namespace gdextest::detail

#endif
