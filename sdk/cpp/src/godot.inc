// Starting godot-cpp, and the scene tree.

#ifndef GDEXTEST_GODOT_CPP

bool gdextest::detail::init_bindings(void *, void *, Initialization *) { return true; }
void *gdextest::detail::make_host_node() { return nullptr; }
uint64_t gdextest::detail::instance_id(void *) { return 0; }
void *gdextest::detail::object_of(uint64_t) { return nullptr; }

#else

#include <cstring>

#include "gdextest/engine.h"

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

godot::Variant detail::singleton(const godot::StringName &name) {
    const auto load = reinterpret_cast<GDExtensionInterfaceGetProcAddress>(state.get_proc_address);
    const auto find = reinterpret_cast<GDExtensionInterfaceGlobalGetSingleton>(load("global_get_singleton"));
    const auto converter = reinterpret_cast<GDExtensionInterfaceGetVariantFromTypeConstructor>(load("get_variant_from_type_constructor"));
    GDExtensionObjectPtr object = find(name._native_ptr());
    godot::Variant value;
    converter(GDEXTENSION_VARIANT_TYPE_OBJECT)(value._native_ptr(), &object);
    return value;
}

void *detail::make_host_node() {
    auto *node = memnew(godot::Node);
    // The runtime looks under this name for nodes that a test left behind.
    node->set_name("GdextestHost");
    singleton("Engine").call("get_main_loop").call("get_root").call("add_child", node);
    return node;
}

uint64_t detail::instance_id(void *object) { return object ? static_cast<godot::Object *>(object)->get_instance_id() : 0; }
void *detail::object_of(uint64_t id) { return godot::ObjectDB::get_instance(id); }

// For an ended test's context these fail and still do their work, since the caller goes on to use the node.
void detail::add_child(const TestContext &ctx, godot::Node *node, Here here) {
    fail_if_ended(&ctx.data(), "context", here);
    accept(state.host->add_child(instance_id(node)), here);
}

godot::Node *instantiate(const TestContext &ctx, const godot::String &path, Here here) {
    fail_if_ended(&ctx.data(), "context", here);
    uint64_t id = 0;
    accept(state.host->instantiate(abi::text(to_std_string(path)), &id), here);
    return godot::Object::cast_to<godot::Node>(godot::ObjectDB::get_instance(id));
}

godot::Node *mount_scene(const TestContext &ctx, const godot::String &path, Here here) {
    godot::Node *scene = instantiate(ctx, path, here);
    accept(state.host->mount(detail::instance_id(scene)), here);
    return scene;
}

} // namespace gdextest

#endif
