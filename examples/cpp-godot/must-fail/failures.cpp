// Each test here must fail. A comment above it gives text that the report must hold.

#include <godot_cpp/classes/ref_counted.hpp>
#include <stdexcept>

#include "gdextest/assert.h"
#include "gdextest/engine.h"
#include "gdextest/registry.h"

// says:    left: Vector2(1.0, 2.0)
// says:   right: [1, "two"]
GDEX_TEST(must_fail, godot_values_are_readable) {
    GDEX_EXPECT_EQ(Vector2(1, 2), Vector2());
    GDEX_EXPECT_EQ(Array(), Array::make(1, "two"));
}

// says: engine error: Condition "true" is true
GDEX_TEST(must_fail, an_engine_error) { ERR_FAIL_COND(true); }

// says: never freed: 1 Node
GDEX_TEST(must_fail, an_untracked_leak) { memnew(Node); }

// says: a Node was left in the scene tree
GDEX_TEST(must_fail, a_node_left_under_the_host) { gdextest::engine_node(ctx)->add_child(memnew(Node)); }

// says: is still alive (Object)
GDEX_TEST(must_fail, a_tracked_object) { ctx.track_object(memnew(Object)); }

// says: reference count increased from 1 to 2
GDEX_TEST(must_fail, a_tracked_reference) {
    const Ref<RefCounted> counted = memnew(RefCounted);
    ctx.track_ref(counted.ptr());
    counted->reference();
    counted->reference();
}

// says: there is no scene at res://missing.tscn
GDEX_TEST(must_fail, a_missing_scene) { gdextest::mount_scene(ctx, "res://missing.tscn"); }

// says: expected Variant(INT64_MAX) to be near INT64_MAX - 100
GDEX_TEST(must_fail, a_large_integer_in_a_variant) { GDEX_EXPECT_NEAR(Variant(INT64_MAX), INT64_MAX - 100, 1); }

// says: expected String() == null
GDEX_TEST(must_fail, null_is_not_an_empty_string) {
    const char *null = nullptr;
    GDEX_EXPECT_EQ(String(), null);
}

// says: is still alive (Node)
GDEX_TEST(must_fail, tracked_through_a_copy_of_the_context) {
    [=] { ctx.track_object(memnew(Node)); }();
}

// says: raised by scene/main/node.cpp
GDEX_TEST(must_fail, an_error_in_the_engines_source) {
    Node *node = gdextest::add_child(ctx, memnew(Node));
    node->get_child(3);
}

// says: crashed (SIGSEGV
GDEX_TEST(must_fail, a_crash_inside_godot_cpp) {
    Node *missing = gdextest::engine_node(ctx)->get_node_or_null("Missing");
    missing->set_name("found");
}

static void throw_from_a_handler() { throw std::runtime_error("in a handler"); }

// says: an exception has left a callback of the engine's
GDEX_TEST(must_fail, an_exception_in_ready) {
    Node *node = memnew(Node);
    node->connect("ready", callable_mp_static(throw_from_a_handler));
    gdextest::add_child(ctx, node);
}

static bool has_thrown_in_this_process = false;

// says: unexpected exception in test body: in a handler
GDEX_TEST(must_fail, an_exception_through_the_engine) {
    Node *node = gdextest::add_child(ctx, memnew(Node));
    node->connect("renamed", callable_mp_static(throw_from_a_handler));
    has_thrown_in_this_process = true;
    node->set_name("Other");
}

// says: it has a new process
GDEX_TEST(must_fail, the_test_after_that) { GDEX_FAIL_UNLESS(has_thrown_in_this_process, "it has a new process"); }

// says: expected non-empty string, got: (null)
GDEX_TEST(must_fail, nil_is_no_text) { GDEX_EXPECT_STR_NOT_EMPTY(Dictionary()["missing"]); }

GDEX_TEST(must_fail, text_does_not_end_at_a_nul) { GDEX_EXPECT_EQ(Variant("a"), std::string("a\0b", 3)); }
