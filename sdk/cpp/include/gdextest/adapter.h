// Adapters: code of yours that runs at each initialization level, and when the scene tree is ready.
#pragma once

#include "gdextest/config.h"

#ifdef GDEXTEST_ENABLED

#include <vector>

#ifdef GDEXTEST_GODOT_CPP
#include <godot_cpp/classes/node.hpp>
#include <godot_cpp/godot.hpp>
#else
// Just enough of godot-cpp's names to write an adapter without it. The node is then null.
namespace godot {
class Node;
enum ModuleInitializationLevel {
    MODULE_INITIALIZATION_LEVEL_CORE,
    MODULE_INITIALIZATION_LEVEL_SERVERS,
    MODULE_INITIALIZATION_LEVEL_SCENE,
    MODULE_INITIALIZATION_LEVEL_EDITOR,
};
} // namespace godot
#endif

namespace gdextest {

class ExtensionAdapter {
public:
    virtual ~ExtensionAdapter() = default;
    virtual void on_initialize(godot::ModuleInitializationLevel) {}
    virtual void on_uninitialize(godot::ModuleInitializationLevel) {}
    virtual void on_ready(godot::Node *) {}
};

class AdapterRegistry {
public:
    static AdapterRegistry &instance();

    void add_adapter(ExtensionAdapter *adapter) { adapters_.push_back(adapter); }
    const std::vector<ExtensionAdapter *> &adapters() const { return adapters_; }
    // Replaces all others.
    void set_adapter(ExtensionAdapter *adapter) { adapters_.assign(adapter ? 1 : 0, adapter); }
    ExtensionAdapter *get_adapter() const { return adapters_.empty() ? nullptr : adapters_.back(); }

    void dispatch_initialize(godot::ModuleInitializationLevel level);
    // In reverse order.
    void dispatch_uninitialize(godot::ModuleInitializationLevel level);
    void dispatch_ready(godot::Node *node);

private:
    std::vector<ExtensionAdapter *> adapters_;
};

template <class T> struct AdapterRegistrar {
    AdapterRegistrar() {
        static T adapter;
        AdapterRegistry::instance().add_adapter(&adapter);
    }
};

} // namespace gdextest

namespace gdextest_adapter {
// Entries that the C++ gdextest scaffolded call this. It does nothing.
void maybe_run(godot::Node *node);
} // namespace gdextest_adapter

#define GDEX_REGISTER_ADAPTER(Class) \
    static const ::gdextest::AdapterRegistrar<Class> GDEXTEST_NAME_(gdextest_adapter_, __COUNTER__);

#endif
