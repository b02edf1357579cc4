// Each test here must fail. A comment above it gives text that the report must hold.

#include <godot_cpp/classes/ref_counted.hpp>

#include "gdextest/assert.h"
#include "gdextest/engine.h"
#include "gdextest/registry.h"

// says: ABORT: the emitter of `added` is null
GDEX_TEST(null_emitter, add) { ctx.signals().add(nullptr, "added"); }

// says: ABORT: the emitter is null
GDEX_TEST(null_emitter, add_all) { ctx.signals().add_all(nullptr, {}); }

// says: ABORT: the emitter of `awaited` is null
GDEX_TEST_ASYNC(null_emitter, await_signal) { co_await gdextest::await_signal(ctx, nullptr, "awaited"); }

// says: the emitter of `asked` is null
GDEX_TEST(null_emitter, query) { GDEX_EXPECT_FALSE(ctx.signals().was_emitted(nullptr, "asked")); }

// says: ABORT: Node has no signal `redy`
GDEX_TEST(misspelt, add_all) { ctx.signals().add_all(gdextest::engine_node(ctx), { "renamed", "redy" }); }

// says: ABORT: Node has no signal `awaitd`
GDEX_TEST_ASYNC(misspelt, await_signal) { co_await gdextest::await_signal(ctx, gdextest::engine_node(ctx), "awaitd"); }

// says: Node has no signal `was_emitted`
// says: Node has no signal `get_emission_count`
// says: Node has no signal `get_last_arguments`
// says: Node has no signal `get_argument`
// says: Node has no signal `get_emission_history`
// says: Node has no signal `reset`
// says: Node has no signal `remove`
GDEX_TEST(misspelt, every_query) {
    gdextest::SignalMonitor &monitor = ctx.signals();
    Node *node = gdextest::engine_node(ctx);
    monitor.add(node, "renamed");
    monitor.was_emitted(node, "was_emitted");
    monitor.get_emission_count(node, "get_emission_count");
    monitor.get_last_arguments(node, "get_last_arguments");
    monitor.get_argument(node, "get_argument", 0, 0);
    monitor.get_emission_history(node, "get_emission_history");
    monitor.reset(node, "reset");
    monitor.remove(node, "remove");
}

// says: RefCounted has no signal `pressed`
GDEX_TEST(misspelt, never_watched) {
    const Ref<RefCounted> counted = memnew(RefCounted);
    GDEX_EXPECT_FALSE(ctx.signals().was_emitted(counted.ptr(), "pressed"));
}

// says: the freed Node has no signal `pressed`
// says: the emitter was never watched, and no class has a signal `renamde`
GDEX_TEST(misspelt, freed) {
    Node *watched = memnew(Node);
    Node *never_watched = memnew(Node);
    ctx.signals().add(watched, "renamed");
    memdelete(watched);
    memdelete(never_watched);
    GDEX_EXPECT_FALSE(ctx.signals().was_emitted(watched, "pressed"));
    GDEX_EXPECT_FALSE(ctx.signals().was_emitted(never_watched, "renamde"));
}

// These two run in this order, in one process.
static gdextest::SignalMonitor *kept = nullptr;
static gdextest::SignalMonitor *own = nullptr;
static gdextest::TestContext copy;

// says: this signal monitor is used after its teardown
GDEX_TEST_T(kept, keeps, TAG_ALLOW_LEAKS) {
    ctx.add_teardown([] { kept->evaluate(); });
    kept = &ctx.signals();
    copy = ctx;
    own = memnew(gdextest::SignalMonitor);
    own->add(gdextest::engine_node(ctx), "renamed");
}

// says: this signal monitor belongs to the ended test kept.keeps
// says: this record of a signal belongs to the ended test kept.keeps
// says: this context belongs to the ended test kept.keeps
GDEX_TEST_T(kept, uses, TAG_ALLOW_LEAKS) {
    GDEX_ASSERT_NOT_NULL(kept);
    Node *node = gdextest::engine_node(ctx);
    ctx.signals().add(node, "renamed");
    GDEX_EXPECT_FALSE(kept->was_emitted(node, "renamed"));
    GDEX_EXPECT_FALSE(own->was_emitted(node, "renamed"));
    copy.signals().add(node, "renamed");
    gdextest::add_child(copy, memnew(Node));
    memdelete(own);
}
