// A check's operator, written out where the check is. Only there does lookup find an operator that the
// test's file declares for a type of another namespace.
#pragma once

// A literal is no longer a constant in these, so beside a class that converts to a number it would warn
// where the test's own code would not.
#if defined(__GNUC__)
#pragma GCC system_header
#endif

#define GDEXTEST_OPERATOR_(...) [](auto &gdextest_left, auto &gdextest_right) -> bool { return bool(gdextest_left __VA_ARGS__ gdextest_right); }
#define GDEXTEST_OPERATOR_kEqual GDEXTEST_OPERATOR_(==)
#define GDEXTEST_OPERATOR_kDiffers GDEXTEST_OPERATOR_(!=)
#define GDEXTEST_OPERATOR_kLess GDEXTEST_OPERATOR_(<)
#define GDEXTEST_OPERATOR_kAtMost GDEXTEST_OPERATOR_(<=)
#define GDEXTEST_OPERATOR_kGreater GDEXTEST_OPERATOR_(>)
#define GDEXTEST_OPERATOR_kAtLeast GDEXTEST_OPERATOR_(>=)
#define GDEXTEST_OPERATOR_kNull GDEXTEST_OPERATOR_(==)
#define GDEXTEST_OPERATOR_kNotNull GDEXTEST_OPERATOR_(!=)
