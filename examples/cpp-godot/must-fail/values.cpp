// Each test here must fail. A comment above it gives text that the report must hold.

#include <cmath>

#include "gdextest/assert.h"
#include "gdextest/engine.h"
#include "gdextest/registry.h"

#define MUST_FAIL(name, ...) \
    GDEX_TEST(variants, name) { __VA_ARGS__; }

// says:    left: "1"
MUST_FAIL(text_is_no_number, GDEX_EXPECT_EQ(Variant("1"), 1))
// says:    left: null
MUST_FAIL(nil_is_not_zero, GDEX_EXPECT_EQ(Variant(), 0))
MUST_FAIL(nil_is_not_false, GDEX_EXPECT_EQ(Variant(), false))
MUST_FAIL(nil_is_not_a_zero_vector, GDEX_EXPECT_EQ(Vector2(), Variant()))
MUST_FAIL(nil_is_not_near_zero, GDEX_EXPECT_NEAR(Variant(), 0, 1))
MUST_FAIL(nil_is_not_at_most_zero, GDEX_EXPECT_LE(Variant(), 0))
MUST_FAIL(one_is_not_true, GDEX_EXPECT_EQ(Variant(1), true))
MUST_FAIL(zero_is_not_null, GDEX_EXPECT_NULL(Variant(0)))
MUST_FAIL(a_fraction_is_kept, GDEX_EXPECT_EQ(Variant(1.5), 1))
MUST_FAIL(a_sign_is_kept, GDEX_EXPECT_EQ(Variant(-1), UINT64_MAX))
MUST_FAIL(numbers_are_equal_by_value, GDEX_EXPECT_NE(Variant(1), 1.0))
MUST_FAIL(null_is_not_empty_text, GDEX_EXPECT_EQ(Variant(""), static_cast<const char *>(nullptr)))
MUST_FAIL(types_give_no_order, GDEX_EXPECT_LT(Variant(5), Variant(1.0)))
MUST_FAIL(nor_inside_an_array, GDEX_EXPECT_LE(Variant(Array::make(1)), Array::make("a")))
MUST_FAIL(text_has_no_order_with_numbers, GDEX_EXPECT_GE(Variant("2"), 1))
MUST_FAIL(a_nan_has_no_order, GDEX_EXPECT_GE(Variant(NAN), 1))
MUST_FAIL(a_nan_is_not_near, GDEX_EXPECT_NEAR(Vector2(0, NAN), Vector2(0, NAN), INFINITY))
MUST_FAIL(other_vectors_are_not_near, GDEX_EXPECT_NEAR(Variant(Vector4()), Rect2(), 1))
MUST_FAIL(lengths_count, GDEX_EXPECT_NEAR(Array::make(1), Array::make(1, 1), 1))
// says:   right: 1.0
MUST_FAIL(two_variants_need_one_type, GDEX_EXPECT_EQ(Variant(1), Variant(1.0)))
// says:    left: Vector2(1.0000001, 2.0)
MUST_FAIL(close_vectors, GDEX_EXPECT_EQ(Vector2(1.0000001, 2), Vector2(1, 2)))
// says:  within: 0.25
// says:    left: Color(0.5, 0.0, 0.0, 1.0)
MUST_FAIL(far_colours, GDEX_EXPECT_NEAR(Color(0.5, 0, 0), Color(), 0.25))
// says: left: [&"a", ^"a", Vector2i(1, 2), PackedFloat64Array([1.0])]
MUST_FAIL(items_are_typed, GDEX_EXPECT_EQ(Array::make(StringName("a"), NodePath("a"), Vector2i(1, 2), PackedFloat64Array({ 1 })), Array()))
// says: to compare them as text, use GDEX_EXPECT_STR_EQ
MUST_FAIL(a_string_reads_latin_1, GDEX_EXPECT_EQ(String::utf8("é"), "é"))

// says: left: {"self": ...}
GDEX_TEST(variants, one_that_holds_itself) {
    Dictionary looped;
    looped["self"] = looped;
    GDEX_EXPECT_EQ(looped, Dictionary());
    looped.clear();
}

// says: +     20: "changed",
GDEX_TEST(variants, long_ones_are_diffed) {
    Dictionary before;
    for (int key = 0; key < 40; ++key) {
        before[key] = key;
    }
    Dictionary after = before.duplicate();
    after[20] = "changed";
    GDEX_EXPECT_EQ(before, after);
}

// says: `renamed` of Node was emitted 1 time, expected 2
// says: `ready` of Node was emitted 0 times, expected 1
GDEX_TEST(signals, a_failed_evaluate_gives_the_counts) {
    Node *node = gdextest::add_child(ctx, memnew(Node));
    ctx.signals().add(node, "renamed", 2);
    ctx.signals().add(node, "ready", 1);
    node->emit_signal("renamed");
    GDEX_EXPECT(ctx.signals().evaluate());
}
