// Without GDEXTEST_ENABLED, a test is a template that is never instantiated, and so leaves no code.
// Async tests, adapters and other uses of the API belong inside `#ifdef GDEXTEST_ENABLED`.
#pragma once

#define GDEXTEST_UNUSED_(function) template <class GdextestContext> void function([[maybe_unused]] GdextestContext &ctx)

#define GDEX_TEST(suite, name) GDEXTEST_UNUSED_(gdextest_##suite##_DOT_##name)
#define GDEX_TEST_T(suite, name, ...) GDEXTEST_UNUSED_(gdextest_##suite##_DOT_##name)
#define GDEX_TEST_P(suite, name, parameters, ...) \
    template <class GdextestContext> void gdextest_##suite##_DOT_##name([[maybe_unused]] GdextestContext &ctx, GDEXTEST_UNPACK_ parameters)
#define GDEX_TEST_F(Fixture, name, ...)                                                        \
    template <class GdextestContext> struct gdextest_##Fixture##_DOT_##name : Fixture {        \
        void gdextest_body(GdextestContext &ctx);                                              \
    };                                                                                         \
    template <class GdextestContext>                                                           \
    void gdextest_##Fixture##_DOT_##name<GdextestContext>::gdextest_body([[maybe_unused]] GdextestContext &ctx)
#define GDEX_BEFORE_EACH(suite) GDEXTEST_UNUSED_(GDEXTEST_NAME_(gdextest_hook_, __COUNTER__))
#define GDEX_AFTER_EACH(suite) GDEXTEST_UNUSED_(GDEXTEST_NAME_(gdextest_hook_, __COUNTER__))

#define GDEX_EXPECT(...) ((void)0)
#define GDEX_EXPECT_TRUE(...) ((void)0)
#define GDEX_EXPECT_FALSE(...) ((void)0)
#define GDEX_EXPECT_EQ(...) ((void)0)
#define GDEX_EXPECT_NE(...) ((void)0)
#define GDEX_EXPECT_LT(...) ((void)0)
#define GDEX_EXPECT_LE(...) ((void)0)
#define GDEX_EXPECT_GT(...) ((void)0)
#define GDEX_EXPECT_GE(...) ((void)0)
#define GDEX_EXPECT_NEAR(...) ((void)0)
#define GDEX_EXPECT_NULL(...) ((void)0)
#define GDEX_EXPECT_NOT_NULL(...) ((void)0)
#define GDEX_EXPECT_STR_EQ(...) ((void)0)
#define GDEX_EXPECT_STR_NE(...) ((void)0)
#define GDEX_EXPECT_STR_CONTAINS(...) ((void)0)
#define GDEX_EXPECT_STR_STARTS_WITH(...) ((void)0)
#define GDEX_EXPECT_STR_ENDS_WITH(...) ((void)0)
#define GDEX_EXPECT_STR_EMPTY(...) ((void)0)
#define GDEX_EXPECT_STR_NOT_EMPTY(...) ((void)0)
#define GDEX_EXPECT_SCREENSHOT(...) ((void)0)
#define GDEX_EXPECT_THROW(...) ((void)0)
#define GDEX_EXPECT_NO_THROW(...) ((void)0)
#define GDEX_EXPECT_ANY_THROW(...) ((void)0)
#define GDEX_FAIL(...) ((void)0)
#define GDEX_FAIL_IF(...) ((void)0)
#define GDEX_FAIL_UNLESS(...) ((void)0)
#define GDEX_ABORT_TEST(...) ((void)0)
#define GDEX_ASSERT_TRUE(...) ((void)0)
#define GDEX_ASSERT_FALSE(...) ((void)0)
#define GDEX_ASSERT_EQ(...) ((void)0)
#define GDEX_ASSERT_NE(...) ((void)0)
#define GDEX_ASSERT_NULL(...) ((void)0)
#define GDEX_ASSERT_NOT_NULL(...) ((void)0)
#define GDEX_SKIP(...) ((void)0)
