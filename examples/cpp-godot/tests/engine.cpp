#include <godot_cpp/classes/button.hpp>
#include <godot_cpp/classes/engine.hpp>
#include <godot_cpp/classes/input.hpp>
#include <godot_cpp/classes/ref_counted.hpp>
#include <godot_cpp/variant/utility_functions.hpp>

#include "gdextest/adapter.h"
#include "gdextest/assert.h"
#include "gdextest/engine.h"
#include "gdextest/registry.h"

class Tally : public RefCounted {
    GDCLASS(Tally, RefCounted)

public:
    void add(int amount) { emit_signal("added", amount, total += amount); }
    int total = 0;

protected:
    static void _bind_methods() {
        ClassDB::bind_method(D_METHOD("add", "amount"), &Tally::add);
        ADD_SIGNAL(MethodInfo("added", PropertyInfo(Variant::INT, "amount"), PropertyInfo(Variant::INT, "total")));
    }
};

class TallyAdapter : public gdextest::ExtensionAdapter {
    void on_initialize(ModuleInitializationLevel level) override {
        if (level == MODULE_INITIALIZATION_LEVEL_SCENE) {
            GDREGISTER_CLASS(Tally);
        }
    }
};
GDEX_REGISTER_ADAPTER(TallyAdapter);

GDEX_TEST_ASYNC(async, engine_frames_advance) {
    Engine *engine = Engine::get_singleton();
    const uint64_t before = engine->get_process_frames();
    co_await ctx.await_frames(2);
    GDEX_EXPECT_EQ(engine->get_process_frames() - before, 2);
}

GDEX_TEST_T(engine, can_build_scene_graph, TAG_INTEGRATION) {
    SceneTree *tree = gdextest::engine_tree(ctx);
    GDEX_ASSERT_NOT_NULL(tree);
    Node *child = memnew(Node);
    ctx.track_object(child);
    gdextest::engine_node(ctx)->add_child(child);
    GDEX_EXPECT_EQ(child->get_tree(), tree);
    ctx.add_teardown([child] { memdelete(child); });
}

GDEX_TEST(signals, emissions_are_recorded) {
    Ref<Tally> tally = memnew(Tally);
    ctx.signals().add(tally.ptr(), "added", 2);
    tally->add(3);
    tally->call("add", 4);
    GDEX_EXPECT(ctx.signals().evaluate());
    GDEX_EXPECT_EQ(ctx.signals().get_argument(tally.ptr(), "added", 1, 1), Variant(7));
}

GDEX_TEST(signals, the_monitor_forgives_what_is_not_there) {
    gdextest::SignalMonitor &monitor = ctx.signals();
    Node *node = memnew(Node);
    monitor.add_all(node, { "renamed", "ready" });
    node->emit_signal("renamed");
    GDEX_EXPECT(monitor.was_emitted(node, "renamed") && !monitor.evaluate());
    monitor.reset_all();
    GDEX_EXPECT(monitor.evaluate());
    node->emit_signal("renamed");
    memdelete(node);
    GDEX_EXPECT_EQ(monitor.get_emission_count(node, "renamed"), 1);
    GDEX_EXPECT_EQ(monitor.get_argument(node, "renamed", 5, 5), Variant());
    monitor.remove(node, "renamed");
    GDEX_EXPECT(monitor.get_emission_history(node, "renamed").empty() && monitor.get_last_arguments(node, "tree_exited").empty());
}

GDEX_TEST_ASYNC(signals, one_can_be_awaited) {
    Ref<Tally> tally = memnew(Tally);
    ctx.track_ref(tally.ptr());
    tally->call_deferred("add", 5);
    const std::vector<Variant> arguments = co_await gdextest::await_signal(ctx, tally.ptr(), "added");
    GDEX_ASSERT_EQ(arguments.size(), 2);
    GDEX_EXPECT_EQ(arguments[0], Variant(5));
}

GDEX_TEST(engine, strings_mix_and_errors_can_be_expected) {
    GDEX_EXPECT_STR_EQ(String::utf8("héllo"), std::string("héllo"));
    GDEX_EXPECT_STR_CONTAINS(StringName("hello"), "ell");
    ctx.expect_error("on purpose");
    UtilityFunctions::push_error("on purpose");
}

GDEX_TEST(input, a_click_presses_a_button) {
    if (Engine::get_singleton()->is_editor_hint()) {
        GDEX_SKIP("the editor's own controls take its input");
    }
    Button *button = gdextest::add_child(ctx, memnew(Button));
    button->set_size(Vector2(80, 30));
    ctx.signals().add(button, "pressed", 1);
    ctx.input().click(button);
    GDEX_EXPECT(ctx.signals().evaluate());
    ctx.input().press_key(KEY_SPACE);
    GDEX_EXPECT(Input::get_singleton()->is_key_pressed(KEY_SPACE));
}

GDEX_TEST_ASYNC(engine, a_scripts_coroutine_can_be_awaited) {
    Variant script = ClassDB::instantiate("GDScript");
    script.set("source_code", "extends Node\nfunc count(frames):\n\tfor frame in frames:\n\t\tawait get_tree().process_frame\n\treturn frames");
    script.call("reload");
    Node *node = gdextest::add_child(ctx, Object::cast_to<Node>(script.call("new")));
    for (int frames = 0; frames < 3; ++frames) {
        const Variant returned = co_await gdextest::await_coroutine(ctx, node->call("count", frames)).within(10.0);
        GDEX_EXPECT_EQ(returned, Variant(frames));
    }
}

GDEX_TEST_T(engine, the_editor_tag_picks_the_editor, TAG_EDITOR) { GDEX_EXPECT(Engine::get_singleton()->is_editor_hint()); }

GDEX_TEST(checks, godot_values_compare_by_value) {
    const char *null = nullptr;
    GDEX_EXPECT_NE(String(), null);
    GDEX_EXPECT_STR_NE(String("(null)"), null);
    GDEX_EXPECT_EQ(String("text"), static_cast<const char *>("text"));
    GDEX_EXPECT_EQ(Ref<RefCounted>(), nullptr);
    GDEX_EXPECT_NEAR(Variant(INT64_MAX), INT64_MAX - 1, 1);
    GDEX_EXPECT_NEAR(Variant(1.5), 1, 0.5);
    GDEX_EXPECT_GT(KEY_SPACE, -1);
}
