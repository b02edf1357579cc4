// The parts of the glue that use godot-cpp.

#ifndef GDEXTEST_GODOT_CPP

bool gdextest::detail::init_bindings(void *, void *, Initialization *) { return true; }
void *gdextest::detail::make_host_node() { return nullptr; }
uint64_t gdextest::detail::instance_id(void *) { return 0; }

#else

#include <cstring>

#include <godot_cpp/classes/class_db_singleton.hpp>
#include <godot_cpp/classes/engine.hpp>

#include "gdextest/engine.h"
#include "gdextest/signals.h"

namespace gdextest {

bool detail::init_bindings(void *get_proc_address, void *library, Initialization *initialization) {
    static_assert(sizeof(Initialization) == sizeof(GDExtensionInitialization));
    GDExtensionInitialization filled{};
    const godot::GDExtensionBinding::InitObject bindings(
            reinterpret_cast<GDExtensionInterfaceGetProcAddress>(get_proc_address), library, &filled);
    bindings.register_initializer([](godot::ModuleInitializationLevel) {});
    const bool ready = bindings.init();
    std::memcpy(initialization, &filled, sizeof filled);
    return ready;
}

void *detail::make_host_node() {
    auto *node = memnew(godot::Node);
    // The runtime looks under this name for nodes that a test left behind.
    node->set_name("GdextestHost");
    godot::Object::cast_to<godot::SceneTree>(godot::Engine::get_singleton()->get_main_loop())->get_root()->add_child(node);
    return node;
}

uint64_t detail::instance_id(void *object) { return object ? static_cast<godot::Object *>(object)->get_instance_id() : 0; }

void detail::add_child(godot::Node *node, Here here) { accept(state.host->add_child(instance_id(node)), here); }

godot::Node *instantiate(TestContext &, const godot::String &path, Here here) {
    uint64_t id = 0;
    accept(state.host->instantiate(abi::text(to_std_string(path)), &id), here);
    return godot::Object::cast_to<godot::Node>(godot::ObjectDB::get_instance(id));
}

godot::Node *mount_scene(TestContext &ctx, const godot::String &path, Here here) {
    godot::Node *scene = instantiate(ctx, path, here);
    accept(state.host->mount(detail::instance_id(scene)), here);
    return scene;
}

static std::vector<godot::Variant> unpack(const godot::Variant &packed) {
    const godot::Array array = packed.get_type() == godot::Variant::ARRAY ? godot::Array(packed) : godot::Array();
    std::vector<godot::Variant> arguments;
    for (int64_t index = 0; index < array.size(); ++index) {
        arguments.push_back(array[index]);
    }
    return arguments;
}

std::vector<godot::Variant> SignalAwaiter::await_resume() {
    godot::Variant arguments;
    if (id_ != 0) {
        state.host->wait_end(std::exchange(id_, 0), arguments._native_ptr());
    }
    return unpack(arguments);
}

SignalAwaiter await_signal(TestContext &ctx, godot::Object *emitter, const godot::String &signal, int64_t timeout_ms, Here here) {
    const std::string name = to_std_string(signal);
    const abi::SignalName awaited{ detail::instance_id(emitter), abi::text(name) };
    return SignalAwaiter(detail::begin_wait(ctx, abi::WaitKind::Signal, 0, awaited, "await_signal(\"" + name + "\")", timeout_ms, here));
}

SignalMonitor &TestContext::signals() {
    if (!signals_) {
        // Only now, since a project's own entry may have registered it.
        if (!godot::ClassDB::class_exists(SignalMonitor::get_class_static())) {
            godot::ClassDB::register_class<SignalMonitor>();
        }
        signals_ = memnew(SignalMonitor);
        add_teardown([this] { memdelete(std::exchange(signals_, nullptr)); });
    }
    return *signals_;
}

template <class Entry> static abi::SignalName name_of(const Entry &entry) {
    return { entry.second.emitter, abi::text(entry.first.second) };
}

template <class Entry> static size_t count_of(const Entry &entry) {
    size_t count = 0;
    state.host->signal_count(name_of(entry), &count);
    return count;
}

void SignalMonitor::add(godot::Object *emitter, const godot::String &signal, int expected, Here here) {
    if (emitter) {
        const auto entry = watched_.insert_or_assign({ emitter, to_std_string(signal) }, SignalData{ emitter->get_instance_id(), expected, {} });
        accept(state.host->signal_watch(name_of(*entry.first)), here);
    }
}

void SignalMonitor::add_all(godot::Object *emitter, const std::vector<godot::String> &signals, int expected, Here here) {
    for (const godot::String &signal : signals) {
        add(emitter, signal, expected, here);
    }
}

void SignalMonitor::remove(godot::Object *emitter, const godot::String &signal) {
    if (const auto entry = watched_.find({ emitter, to_std_string(signal) }); entry != watched_.end()) {
        state.host->signal_unwatch(name_of(*entry));
        watched_.erase(entry);
    }
}

void SignalMonitor::remove_all() {
    for (const auto &entry : std::exchange(watched_, {})) {
        state.host->signal_unwatch(name_of(entry));
    }
}

void SignalMonitor::reset(godot::Object *emitter, const godot::String &signal) {
    if (const auto entry = watched_.find({ emitter, to_std_string(signal) }); entry != watched_.end()) {
        state.host->signal_reset(name_of(*entry));
        entry->second.history.clear();
    }
}

void SignalMonitor::reset_all() {
    for (const auto &[key, data] : watched_) {
        reset(key.first, godot::String::utf8(key.second.c_str()));
    }
}

const std::vector<std::vector<godot::Variant>> &SignalMonitor::get_emission_history(godot::Object *emitter, const godot::String &signal) const {
    static const std::vector<std::vector<godot::Variant>> kNone;
    const auto entry = watched_.find({ emitter, to_std_string(signal) });
    if (entry == watched_.end()) {
        return kNone;
    }
    auto &history = entry->second.history;
    for (const size_t count = count_of(*entry); history.size() < count;) {
        godot::Variant arguments;
        state.host->signal_arguments(name_of(*entry), history.size(), arguments._native_ptr());
        history.push_back(unpack(arguments));
    }
    return history;
}

int SignalMonitor::get_emission_count(godot::Object *emitter, const godot::String &signal) const {
    return static_cast<int>(get_emission_history(emitter, signal).size());
}

bool SignalMonitor::was_emitted(godot::Object *emitter, const godot::String &signal) const { return get_emission_count(emitter, signal) > 0; }

std::vector<godot::Variant> SignalMonitor::get_last_arguments(godot::Object *emitter, const godot::String &signal) const {
    const auto &history = get_emission_history(emitter, signal);
    return history.empty() ? std::vector<godot::Variant>() : history.back();
}

godot::Variant SignalMonitor::get_argument(godot::Object *emitter, const godot::String &signal, size_t emission, size_t argument) const {
    const auto &history = get_emission_history(emitter, signal);
    return emission < history.size() && argument < history[emission].size() ? history[emission][argument] : godot::Variant();
}

bool SignalMonitor::evaluate() const {
    return std::all_of(watched_.begin(), watched_.end(), [](const auto &entry) { return std::cmp_equal(count_of(entry), entry.second.expected); });
}

} // namespace gdextest

#endif
