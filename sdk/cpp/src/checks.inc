// The messages of failed checks.

#include <cstring>

#include "gdextest/assert.h"

namespace gdextest {
static std::string stringify(const detail::NullableText &text) { return text.is_null ? "(null)" : detail::quote(text.value); }
}

namespace gdextest::detail {

// Values longer than this are shown an item to a line, so that they can be diffed.
constexpr size_t kOneLine = 80;

const char *Check::left() const { return file + std::strlen(file) + 1; }
const char *Check::right() const { return left() + std::strlen(left()) + 1; }

static bool pass() {
    leave_note({});
    return true;
}

static bool fail(const Check &check, std::string message) {
    check.ctx.fail(check.file, check.line, std::move(message));
    return false;
}

bool holds(const Check &check, bool condition, const char *before, const char *after) {
    return condition ? pass() : fail(check, before + std::string(check.left()) + after);
}

std::string labelled(const std::string &left, const std::string &right) { return "\n   left: " + left + "\n  right: " + right; }

static std::string headline(const Check &check, const char *relation) {
    return "expected " + std::string(check.left()) + " " + relation + " " + check.right();
}

// A test's own operator<< may round two values to the same text.
static Style style_for(const Operand &left, const Operand &right) { return { false, text_of(left) == text_of(right) }; }

static std::string both(const Operand &left, const Operand &right) { return labelled(text_of(left), text_of(right)); }

static bool fail_equality(const Check &check, const Operand &left, const Operand &right) {
    Style wanted = style_for(left, right);
    wanted.is_expanded = text_of(left, wanted).size() > kOneLine || text_of(right, wanted).size() > kOneLine;
    const std::string first = text_of(left, wanted);
    const std::string second = text_of(right, wanted);
    // They are two pointers, or a String has read UTF-8 as Latin-1.
    const char *hint = first == second && first.starts_with('"') ? "; to compare them as text, use GDEX_EXPECT_STR_EQ" : "";
    fail_unequal(check.ctx, check.file, check.line, headline(check, "==") + hint, first, second);
    return false;
}

bool conclude(const Check &check, Relation relation, bool held, const Operand &left, const Operand &right) {
    if (held) {
        return pass();
    }
    const auto fail_with = [&](const char *sign) {
        const Style wanted = relation == Relation::kDiffers ? Style() : style_for(left, right);
        return fail(check, headline(check, sign) + labelled(text_of(left, wanted), text_of(right, wanted)));
    };
    switch (relation) {
        case Relation::kEqual: return fail_equality(check, left, right);
        case Relation::kDiffers: return fail_with("!=");
        case Relation::kLess: return fail_with("<");
        case Relation::kAtMost: return fail_with("<=");
        case Relation::kGreater: return fail_with(">");
        case Relation::kAtLeast: return fail_with(">=");
        case Relation::kNull: return holds(check, false, "", " \xe2\x80\x94 expected null");
        case Relation::kNotNull: break;
    }
    return holds(check, false, "", " \xe2\x80\x94 expected non-null");
}

bool conclude_near(const Check &check, bool held, const Operand &left, const Operand &right, const Number &tolerance) {
    return held ? pass() : fail(check, headline(check, "to be near") + both(left, right) + "\n within: " + stringify(tolerance));
}

void fail_if(const Check &check, const char *sign, const std::string &message) {
    fail(check, "failed on " + std::string(sign) + "(" + check.left() + "): " + message);
}

void fatal(const Check &check, const char *macro, bool held) {
    if (!held) {
        TestContext::abort_test(check.file, check.line, macro + std::string(" failed"));
    }
}

bool text(const Check &check, TextCheck kind, const NullableText &left, const NullableText &right) {
    const OperandOf first(left);
    const OperandOf second(right);
    const bool are_text = !left.is_null && !right.is_null;
    const bool equal = left.is_null == right.is_null && left.value == right.value;
    const auto expect = [&](bool held, const char *relation) {
        return are_text && held ? pass() : fail(check, headline(check, relation) + both(first, second));
    };
    const std::string source = check.left();
    switch (kind) {
        case TextCheck::kEqual: return conclude(check, Relation::kEqual, equal, first, second);
        case TextCheck::kDiffers: return conclude(check, Relation::kDiffers, !equal, first, second);
        case TextCheck::kContains: return expect(left.value.find(right.value) != std::string::npos, "to contain");
        case TextCheck::kStartsWith: return expect(left.value.starts_with(right.value), "to start with");
        case TextCheck::kEndsWith: return expect(left.value.ends_with(right.value), "to end with");
        case TextCheck::kEmpty:
            return are_text && left.value.empty() ? pass() : fail(check, source + " \xe2\x80\x94 expected empty string, got: " + stringify(left));
        case TextCheck::kNotEmpty: break;
    }
    return !left.value.empty() ? pass() : fail(check, source + " \xe2\x80\x94 expected non-empty string" + (left.is_null ? ", got: (null)" : ""));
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
    fail(check, check.left() + std::string(" threw unexpected exception type instead of ") + check.right());
}

void fail_any_exception(const Check &check) {
    const std::string what = current_exception_text();
    fail(check, check.left() + (what.empty() ? " threw unknown exception" : " threw exception" + what));
}

} // namespace gdextest::detail
