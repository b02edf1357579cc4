// What a signal monitor answers without failing.

#include <godot_cpp/classes/ref_counted.hpp>

#include "gdextest/assert.h"
#include "gdextest/engine.h"
#include "gdextest/registry.h"

GDEX_TEST(monitor, a_real_signal_that_is_not_watched_has_no_emissions) {
    const Ref<RefCounted> counted = memnew(RefCounted);
    counted->add_user_signal("pinged");
    counted->emit_signal("pinged");
    GDEX_EXPECT_EQ(ctx.signals().get_emission_count(counted.ptr(), "pinged"), 0);
    GDEX_EXPECT_FALSE(ctx.signals().was_emitted(gdextest::engine_tree(ctx), "process_frame"));
    ctx.signals().add(counted.ptr(), "script_changed");
    GDEX_EXPECT_FALSE(ctx.signals().was_emitted(counted.ptr(), "pinged"));
}

GDEX_TEST(monitor, a_freed_emitter_can_be_asked_about) {
    Object *watched = memnew(Object);
    Node *never_watched = memnew(Node);
    watched->add_user_signal("pinged");
    ctx.signals().add(watched, "script_changed");
    memdelete(watched);
    memdelete(never_watched);
    GDEX_EXPECT_FALSE(ctx.signals().was_emitted(watched, "pinged"));
    GDEX_EXPECT_FALSE(ctx.signals().was_emitted(never_watched, "renamed"));
}

GDEX_TEST(monitor, a_copy_of_the_context_has_the_same_one) {
    const gdextest::TestContext copy = ctx;
    Node *node = gdextest::add_child(copy, memnew(Node));
    copy.track_object(&copy.signals());
    copy.signals().add(node, "renamed");
    node->emit_signal("renamed");
    GDEX_EXPECT_EQ(ctx.signals().get_emission_count(node, "renamed"), 1);
}

GDEX_TEST(monitor, a_test_can_make_its_own) {
    (void)ctx.signals();
    gdextest::SignalMonitor *own = memnew(gdextest::SignalMonitor);
    Node *node = gdextest::add_child(ctx, memnew(Node));
    own->add(node, "renamed", 1);
    node->emit_signal("renamed");
    GDEX_EXPECT(own->evaluate());
    memdelete(own);
}

GDEX_TEST(monitor, that_of_a_context_of_ones_own_only_collects) {
    const gdextest::TestContext inner;
    inner.signals().add(nullptr, "renamed");
    inner.signals().was_emitted(gdextest::engine_node(ctx), "renamde");
    GDEX_EXPECT_EQ(inner.failure_count(), 2);
    inner.teardowns().back()();
}

GDEX_TEST(monitor, a_false_evaluate_is_no_failure_and_explains_only_the_next_check) {
    ctx.signals().add(gdextest::engine_node(ctx), "renamed", 1);
    GDEX_EXPECT_FALSE(ctx.signals().evaluate());
    const gdextest::TestContext inner;
    inner.fail("", 0, "unrelated");
    GDEX_EXPECT_EQ(inner.failures()[0].message, "unrelated");
}
