// Checks of Variants beside plain values, and of Godot's vectors.

#include <godot_cpp/classes/ref_counted.hpp>

#include "gdextest/assert.h"
#include "gdextest/engine.h"
#include "gdextest/fixture.h"

GDEX_TEST(variants, mix_with_plain_values) {
    Dictionary player;
    player["health"] = 7;
    player["name"] = "Ann";
    player["position"] = Vector2(1, 2);
    GDEX_EXPECT_EQ(player["health"], 7);
    GDEX_EXPECT_GT(player["health"], 6.5);
    GDEX_EXPECT_EQ(player["name"], "Ann");
    GDEX_EXPECT_NEAR(player["position"], Vector2(1, 2.001), 0.01);
}

GDEX_TEST(variants, follow_the_engines_rules) {
    const char *null = nullptr;
    const Ref<RefCounted> counted = memnew(RefCounted);
    GDEX_EXPECT_EQ(1.0, Variant(1));
    GDEX_EXPECT_EQ(Variant(1.5), 1.5F);
    GDEX_EXPECT_EQ(Variant(32), KEY_SPACE);
    GDEX_EXPECT_EQ(Variant(true), true);
    GDEX_EXPECT_EQ(Variant(StringName("a")), String("a"));
    GDEX_EXPECT_EQ(Variant(String::utf8("é")), "é");
    GDEX_EXPECT_EQ(std::string("a"), Variant("a"));
    GDEX_EXPECT_EQ(Variant(""), std::string_view());
    GDEX_EXPECT_EQ(Variant("a"), U"a");
    GDEX_EXPECT_EQ(Variant(Vector3(1, 2, 3)), Vector3(1, 2, 3));
    GDEX_EXPECT_EQ(Variant(Array::make(1)), Array::make(1));
    GDEX_EXPECT_EQ(Variant(counted), counted);
    GDEX_EXPECT_EQ(counted.ptr(), Variant(counted));
    GDEX_EXPECT_EQ(Variant(), nullptr);
    GDEX_EXPECT_NULL(Variant(static_cast<Object *>(nullptr)));
    GDEX_EXPECT_NOT_NULL(Variant(0));
    GDEX_EXPECT_NOT_NULL(counted);
    GDEX_EXPECT_NE(Variant("1"), 1);
    GDEX_EXPECT_NE(Variant(""), null);
    GDEX_EXPECT_NE(Variant(1), Variant(1.0));
    GDEX_EXPECT_LT(Variant(-1), UINT64_MAX);
    GDEX_EXPECT_LT(Variant(0.5), Variant(1));
    GDEX_EXPECT_LT(Variant(Array::make(0.5)), Array::make(1));
    GDEX_EXPECT_LE(Variant("a"), "a");
    GDEX_EXPECT_GT(Vector2(2, 0), Variant(Vector2(1, 5)));
    GDEX_EXPECT_GE(Variant(2), Variant(2.0));
    GDEX_EXPECT_STR_EQ(Variant("a"), NodePath("a"));
    GDEX_EXPECT_STR_EQ(U"a", StringName("a"));
}

// Each part of each type is moved in turn, so that none can be left out of the comparison.
template <class T, class Part = real_t> static void expect_every_part_to_count(const gdextest::TestContext &ctx) {
    for (size_t index = 0; index < sizeof(T) / sizeof(Part); ++index) {
        T moved;
        reinterpret_cast<Part *>(&moved)[index] += 2;
        GDEX_EXPECT_NEAR(moved, T(), 2);
        const gdextest::TestContext inner;
        [&](const gdextest::TestContext &ctx) { GDEX_EXPECT_NEAR(moved, T(), 1.9); }(inner);
        GDEX_EXPECT_EQ(inner.failure_count(), 1);
    }
}

template <class... T> static void expect_every_real_to_count(const gdextest::TestContext &ctx) { (expect_every_part_to_count<T>(ctx), ...); }

GDEX_TEST(vectors, are_near_part_by_part) {
    expect_every_real_to_count<Vector2, Vector3, Vector4, Quaternion, Rect2, AABB, Plane, Basis, Projection, Transform2D, Transform3D>(ctx);
    expect_every_part_to_count<Color, float>(ctx);
    expect_every_part_to_count<Vector3i, int32_t>(ctx);
    GDEX_EXPECT_NEAR(PackedVector2Array({ Vector2(1, 0) }), PackedVector2Array({ Vector2(1.5, 0) }), 0.5);
    GDEX_EXPECT_NEAR(std::vector<Vector2>(2), std::vector<Vector2>(2), 0);
}

// A String cannot be made before the engine has started.
GDEX_TEST_P(cases, take_godots_types, (const String &text, Variant length), GDEX_CASE(word, String("word"), 4)) {
    GDEX_EXPECT_EQ(length, text.length());
}

struct Level : gdextest::TestFixture {
    Node *root = gdextest::add_child(ctx, memnew(Node));
    Ref<RefCounted> held = memnew(RefCounted);

    void tear_down() override { GDEX_EXPECT(root->is_inside_tree()); }
};

GDEX_TEST_ASYNC_F(Level, holds_nodes_and_references) {
    root->call_deferred("set_name", "Cave");
    const std::vector<Variant> arguments = co_await gdextest::await_signal(ctx, root, "renamed");
    GDEX_EXPECT(arguments.empty());
    root->call_deferred("set_name", "Hill");
    GDEX_EXPECT_EQ(co_await gdextest::await_signal(ctx, root, "renamed"), arguments);
}
