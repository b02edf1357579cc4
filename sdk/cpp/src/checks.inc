// The messages of failed checks.

#include "gdextest/assert.h"

namespace gdextest::detail {

static bool fail(const Check &check, std::string message) {
    check.ctx.fail(check.file, check.line, std::move(message));
    return false;
}

bool holds(const Check &check, bool condition, const char *before, const char *after) {
    return condition || fail(check, before + std::string(check.left) + after);
}

bool fail_compare(const Check &check, const char *relation, const std::string &left, const std::string &right) {
    if (relation == std::string_view("==")) {
        return fail(check, "expected " + std::string(check.left) + " == " + check.right + "\n  expected: " + left + "\n  actual:   " + right);
    }
    return fail(check, "expected (" + std::string(check.left) + ") " + relation + " (" + check.right + ")\n  lhs: " + left + "\n  rhs: " + right);
}

static std::string shown(const Number &number) {
    if (number.kind == Number::kInteger) {
        return (number.negative ? "-" : "") + std::to_string(number.magnitude);
    }
    return number.kind == Number::kDouble ? show(static_cast<double>(number.real)) : show(number.real);
}

bool is_near(const Check &check, const Number &left, const Number &right, const Number &tolerance) {
    return within(left, right, tolerance) || fail_compare(check, "near", shown(left), shown(right));
}

void fail_if(const Check &check, const char *sign, const std::string &message) {
    fail(check, "failed on " + std::string(sign) + "(" + check.left + "): " + message);
}

void fatal(const Check &check, const char *macro, bool held) {
    if (!held) {
        TestContext::abort_test(check.file, check.line, macro + std::string(" failed"));
    }
}

// Text that reads like null is quoted, to tell the two apart.
static std::string shown(const NullableText &text) {
    if (text.is_null) {
        return "(null)";
    }
    return text.value == "(null)" ? '"' + text.value + '"' : text.value;
}

bool text(const Check &check, TextCheck kind, const NullableText &left, const NullableText &right) {
    const std::string source = check.left;
    const bool both = !left.is_null && !right.is_null;
    const bool equal = left.is_null == right.is_null && left.value == right.value;
    const auto quoted = [](const NullableText &text, char quote) { return text.is_null ? shown(text) : quote + text.value + quote; };
    switch (kind) {
        case TextCheck::kEqual:
            return equal || fail_compare(check, "==", shown(left), shown(right));
        case TextCheck::kDiffers:
            return !equal || fail_compare(check, "!=", shown(left), shown(right));
        case TextCheck::kContains:
            return (both && left.value.find(right.value) != std::string::npos) ||
                    fail(check, "expected " + source + " to contain " + check.right + "\n  lhs: " + shown(left) + "\n  rhs: " + shown(right));
        case TextCheck::kStartsWith:
            return (both && left.value.starts_with(right.value)) ||
                    fail(check, "expected " + quoted(left, '\'') + " to start with " + quoted(right, '\''));
        case TextCheck::kEndsWith:
            return (both && left.value.ends_with(right.value)) ||
                    fail(check, "expected " + quoted(left, '\'') + " to end with " + quoted(right, '\''));
        case TextCheck::kEmpty:
            return (both && left.value.empty()) || fail(check, source + " \xe2\x80\x94 expected empty string, got: " + quoted(left, '"'));
        case TextCheck::kNotEmpty:
            break;
    }
    return !left.value.empty() || fail(check, source + " \xe2\x80\x94 expected non-empty string" + (left.is_null ? ", got: (null)" : ""));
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
