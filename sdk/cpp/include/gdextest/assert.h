// The checks. Each finds `ctx` by name and evaluates its operands once.
// GDEX_EXPECT_* records a failure and goes on; GDEX_ASSERT_* also ends the test.
#pragma once

#include "gdextest/context.h"
#include "gdextest/operators.h"
#include "gdextest/relations.h"
#include "gdextest/signals.h"
#include "gdextest/strings.h"

#ifdef GDEXTEST_ENABLED

namespace gdextest::detail {

// Fails with the left operand's text between two others. Says whether the check held, as `text` does.
bool holds(const Check &check, bool condition, const char *before, const char *after);
void fail_if(const Check &check, const char *sign, const std::string &message);
void fatal(const Check &check, const char *macro, bool held);

enum class TextCheck { kEqual, kDiffers, kContains, kStartsWith, kEndsWith, kEmpty, kNotEmpty };
bool text(const Check &check, TextCheck kind, const NullableText &left, const NullableText &right);

// These two are called in a handler, and look at the exception that it caught.
void fail_other_exception(const Check &check);
void fail_any_exception(const Check &check);

} // namespace gdextest::detail

#define GDEXTEST_AT_(left, right) ::gdextest::detail::Check{ ctx, __FILE__ "\0" left "\0" right, __LINE__ }
#define GDEXTEST_TWO_(relation, text_a, text_b, a, b) \
    ::gdextest::detail::compare<::gdextest::detail::Relation::relation>(GDEXTEST_AT_(text_a, text_b), (a), (b), GDEXTEST_OPERATOR_##relation)
#define GDEXTEST_ONE_(text, condition, what) ::gdextest::detail::holds(GDEXTEST_AT_(text, ""), condition, "", " \xe2\x80\x94 " what)
#define GDEXTEST_STRING_(a) ::gdextest::detail::NullableText(::gdextest::to_std_string(::gdextest::detail::keep_null(a)))
#define GDEXTEST_TEXT_(kind, text_a, text_b, a, b) \
    ::gdextest::detail::text(GDEXTEST_AT_(text_a, text_b), ::gdextest::detail::TextCheck::kind, GDEXTEST_STRING_(a), GDEXTEST_STRING_(b))
#define GDEXTEST_FATAL_(macro, held) ::gdextest::detail::fatal(GDEXTEST_AT_("", ""), macro, held)

#define GDEX_EXPECT(...) GDEXTEST_ONE_(#__VA_ARGS__, static_cast<bool>(__VA_ARGS__), "condition false")
#define GDEX_EXPECT_TRUE(...) GDEXTEST_ONE_(#__VA_ARGS__, static_cast<bool>(__VA_ARGS__), "condition false")
#define GDEX_EXPECT_FALSE(...) GDEXTEST_ONE_(#__VA_ARGS__, !static_cast<bool>(__VA_ARGS__), "condition true")
#define GDEX_EXPECT_NULL(a) GDEXTEST_TWO_(kNull, #a, "", a, nullptr)
#define GDEX_EXPECT_NOT_NULL(a) GDEXTEST_TWO_(kNotNull, #a, "", a, nullptr)

#define GDEX_EXPECT_EQ(a, b) GDEXTEST_TWO_(kEqual, #a, #b, a, b)
#define GDEX_EXPECT_NE(a, b) GDEXTEST_TWO_(kDiffers, #a, #b, a, b)
#define GDEX_EXPECT_LT(a, b) GDEXTEST_TWO_(kLess, #a, #b, a, b)
#define GDEX_EXPECT_LE(a, b) GDEXTEST_TWO_(kAtMost, #a, #b, a, b)
#define GDEX_EXPECT_GT(a, b) GDEXTEST_TWO_(kGreater, #a, #b, a, b)
#define GDEX_EXPECT_GE(a, b) GDEXTEST_TWO_(kAtLeast, #a, #b, a, b)
#define GDEX_EXPECT_NEAR(a, b, tolerance) \
    ::gdextest::detail::is_near(GDEXTEST_AT_(#a, #b), (a), (b), ::gdextest::detail::number(tolerance))

#define GDEX_EXPECT_STR_EQ(a, b) GDEXTEST_TEXT_(kEqual, #a, #b, a, b)
#define GDEX_EXPECT_STR_NE(a, b) GDEXTEST_TEXT_(kDiffers, #a, #b, a, b)
#define GDEX_EXPECT_STR_CONTAINS(a, b) GDEXTEST_TEXT_(kContains, #a, #b, a, b)
#define GDEX_EXPECT_STR_STARTS_WITH(a, b) GDEXTEST_TEXT_(kStartsWith, #a, #b, a, b)
#define GDEX_EXPECT_STR_ENDS_WITH(a, b) GDEXTEST_TEXT_(kEndsWith, #a, #b, a, b)
#define GDEX_EXPECT_STR_EMPTY(a) GDEXTEST_TEXT_(kEmpty, #a, "", a, "")
#define GDEX_EXPECT_STR_NOT_EMPTY(a) GDEXTEST_TEXT_(kNotEmpty, #a, "", a, "")

#define GDEXTEST_TRY_(statement, after, handlers) \
    do {                                          \
        try {                                     \
            statement;                            \
            after;                                \
        } catch (const ::gdextest::detail::EndOfTest &) { \
            throw;                                \
        } handlers                                \
    } while (false)

#define GDEX_EXPECT_THROW(statement, type)                                                                  \
    GDEXTEST_TRY_(statement,                                                                                \
            ::gdextest::detail::holds(GDEXTEST_AT_(#statement, ""), false, "", " expected to throw " #type), \
            catch (const ::std::remove_reference_t<type> &) {} catch (...) { ::gdextest::detail::fail_other_exception(GDEXTEST_AT_(#statement, #type)); })
#define GDEX_EXPECT_ANY_THROW(statement)                                                                          \
    GDEXTEST_TRY_(statement,                                                                                      \
            ::gdextest::detail::holds(GDEXTEST_AT_(#statement, ""), false, "", " expected to throw an exception"), \
            catch (...) {})
#define GDEX_EXPECT_NO_THROW(statement) \
    GDEXTEST_TRY_(statement, (void)0, catch (...) { ::gdextest::detail::fail_any_exception(GDEXTEST_AT_(#statement, "")); })

#define GDEX_FAIL(message) ctx.fail(__FILE__, __LINE__, ::gdextest::to_std_string(message))
#define GDEX_FAIL_IF(condition, message) \
    ((condition) ? ::gdextest::detail::fail_if(GDEXTEST_AT_(#condition, ""), "", ::gdextest::to_std_string(message)) : void())
#define GDEX_FAIL_UNLESS(condition, message) \
    ((condition) ? void() : ::gdextest::detail::fail_if(GDEXTEST_AT_(#condition, ""), "!", ::gdextest::to_std_string(message)))

#define GDEX_ABORT_TEST(message) ::gdextest::TestContext::abort_test(__FILE__, __LINE__, ::gdextest::to_std_string(message))
#define GDEX_SKIP(reason) ::gdextest::TestContext::skip(__FILE__, __LINE__, ::gdextest::to_std_string(reason))

#define GDEX_ASSERT_TRUE(...) GDEXTEST_FATAL_("GDEX_ASSERT_TRUE", GDEX_EXPECT_TRUE(__VA_ARGS__))
#define GDEX_ASSERT_FALSE(...) GDEXTEST_FATAL_("GDEX_ASSERT_FALSE", GDEX_EXPECT_FALSE(__VA_ARGS__))
#define GDEX_ASSERT_EQ(a, b) GDEXTEST_FATAL_("GDEX_ASSERT_EQ", GDEXTEST_TWO_(kEqual, #a, #b, a, b))
#define GDEX_ASSERT_NE(a, b) GDEXTEST_FATAL_("GDEX_ASSERT_NE", GDEXTEST_TWO_(kDiffers, #a, #b, a, b))
#define GDEX_ASSERT_NULL(a) GDEXTEST_FATAL_("GDEX_ASSERT_NULL", GDEX_EXPECT_NULL(a))
#define GDEX_ASSERT_NOT_NULL(a) GDEXTEST_FATAL_("GDEX_ASSERT_NOT_NULL", GDEX_EXPECT_NOT_NULL(a))

#endif
