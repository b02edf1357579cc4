// The messages of failed checks.

#include <cmath>

#include "gdextest/assert.h"

namespace gdextest::detail {

static bool fail(const Check &check, std::string message) {
    check.ctx.fail(check.file, check.line, std::move(message));
    return false;
}

bool holds(const Check &check, bool condition, const char *before, const char *after) {
    return condition || fail(check, before + std::string(check.left) + after);
}

bool fail_equal(const Check &check, const std::string &left, const std::string &right) {
    return fail(check, "expected " + std::string(check.left) + " == " + check.right + "\n  expected: " + left + "\n  actual:   " + right);
}

bool fail_compare(const Check &check, const char *relation, const std::string &left, const std::string &right) {
    return fail(check, "expected (" + std::string(check.left) + ") " + relation + " (" + check.right + ")\n  lhs: " + left + "\n  rhs: " + right);
}

bool is_near(const Check &check, double left, double right, double tolerance) {
    // Written so that a NaN fails. Equal infinities have no finite difference.
    const bool close = (left == right && tolerance >= 0) || std::fabs(left - right) <= tolerance;
    return close || fail_compare(check, "near", show(left), show(right));
}

void fail_if(const Check &check, const char *sign, const std::string &message) {
    fail(check, "failed on " + std::string(sign) + "(" + check.left + "): " + message);
}

void fatal(const Check &check, const char *macro, bool held) {
    if (!held) {
        TestContext::abort_test(check.file, check.line, macro + std::string(" failed"));
    }
}

bool text(const Check &check, TextCheck kind, const std::string &left, const std::string &right) {
    const std::string source = check.left;
    switch (kind) {
        case TextCheck::kEqual:
            return left == right || fail_equal(check, left, right);
        case TextCheck::kDiffers:
            return left != right || fail_compare(check, "!=", left, right);
        case TextCheck::kContains:
            return left.find(right) != std::string::npos ||
                    fail(check, "expected " + source + " to contain " + check.right + "\n  lhs: " + left + "\n  rhs: " + right);
        case TextCheck::kStartsWith:
            return left.starts_with(right) || fail(check, "expected '" + left + "' to start with '" + right + "'");
        case TextCheck::kEndsWith:
            return left.ends_with(right) || fail(check, "expected '" + left + "' to end with '" + right + "'");
        case TextCheck::kEmpty:
            return left.empty() || fail(check, source + " \xe2\x80\x94 expected empty string, got: \"" + left + "\"");
        case TextCheck::kNotEmpty:
            break;
    }
    return !left.empty() || fail(check, source + " \xe2\x80\x94 expected non-empty string");
}

std::string current_exception_text() {
    try {
        throw;
    } catch (const std::exception &exception) {
        return std::string(": ") + exception.what();
    } catch (...) {
        return "";
    }
}

void fail_other_exception(const Check &check) {
    fail(check, check.left + std::string(" threw unexpected exception type instead of ") + check.right);
}

void fail_any_exception(const Check &check) {
    const std::string what = current_exception_text();
    fail(check, check.left + (what.empty() ? " threw unknown exception" : " threw exception" + what));
}

} // namespace gdextest::detail
