// Numbers, strings and lists as text.

#include <locale>
#include <optional>

#include "gdextest/relations.h"

namespace gdextest::detail {

// Not by a stream, which may print no numbers: see `mended_locale`.
template <class... Values> static std::string printed(const char *format, Values... values) {
    char text[64];
    std::snprintf(text, sizeof text, format, values...);
    return text;
}

template <class Real> static std::string fewest_digits(Real value, Real (*parse)(const char *, char **)) {
    // With fewer, 100 would be 1e+02.
    for (int count = 6;; ++count) {
        std::string text = printed("%.*Lg", count, static_cast<long double>(value));
        if (count >= std::numeric_limits<Real>::max_digits10 || parse(text.c_str(), nullptr) == value) {
            return text;
        }
    }
}

std::string digits(float value) { return fewest_digits(value, std::strtof); }
std::string digits(double value) { return fewest_digits(value, std::strtod); }
std::string digits(long double value) { return fewest_digits(value, std::strtold); }

std::string as_literal(std::string digits, const char *suffix) {
    // It is inf or nan.
    if (digits.find('n') != std::string::npos) {
        return digits;
    }
    return digits + (digits.find_first_of(".e") == std::string::npos ? ".0" : "") + suffix;
}

std::string show_address(uintptr_t address) { return printed("0x%jx", static_cast<uintmax_t>(address)); }

std::string show_opaque(const volatile void *bytes, size_t size) {
    std::string text = "(a value of " + std::to_string(size) + " bytes with no operator<<";
    for (size_t index = 0; bytes && index < size; ++index) {
        text += printed(index == 0 ? ": %02x" : " %02x", static_cast<const volatile unsigned char *>(bytes)[index]);
    }
    return text + ")";
}

// The first character and its length in bytes, or a length of 0 if the text does not start with valid UTF-8.
static std::pair<char32_t, size_t> first_character(std::string_view text) {
    constexpr char32_t kLeast[] = { 0, 0, 0x80, 0x800, 0x10000 };
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) {
        return { lead, 1 };
    }
    const size_t length = lead >= 0xf8 ? 0 : lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 0;
    char32_t code = lead & (0x7fU >> length);
    for (size_t index = 1; index < length; ++index) {
        if (index >= text.size() || (text[index] & 0xc0) != 0x80) {
            return { 0, 0 };
        }
        code = code << 6 | (text[index] & 0x3fU);
    }
    const bool is_valid = code >= kLeast[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    return { code, is_valid ? length : 0 };
}

// Controls, unusual spaces, combining accents and marks of no width.
static bool is_hard_to_see(char32_t code) {
    return code < ' ' || (code >= 0x7f && code <= 0xa0) || code == 0xad || (code >= 0x300 && code <= 0x36f) ||
            (code >= 0x2000 && code <= 0x200f) || (code >= 0x2028 && code <= 0x202f) || code == 0xfeff;
}

static std::string escaped(std::string_view text, char mark) {
    std::string result(1, mark);
    while (!text.empty()) {
        const auto [code, length] = first_character(text);
        if (length == 0) {
            result += printed("\\x%02x", static_cast<unsigned char>(text[0]));
        } else if (code == '\n') {
            result += style.is_expanded ? "\\n\n" : "\\n";
        } else if (code == '\r' || code == '\t') {
            result += code == '\r' ? "\\r" : "\\t";
        } else if (is_hard_to_see(code)) {
            result += printed("\\u{%x}", static_cast<unsigned>(code));
        } else {
            result += text[0] == mark || text[0] == '\\' ? "\\" : "";
            result += text.substr(0, length);
        }
        text.remove_prefix(length == 0 ? 1 : length);
    }
    return result + mark;
}

std::string quote(std::string_view text) { return escaped(text, '"'); }
std::string show_character(char value) { return escaped({ &value, 1 }, '\''); }

std::string show_list(const std::string &open, const std::vector<std::string> &items, const char *close) {
    std::string text = open;
    for (const std::string &item : items) {
        if (!style.is_expanded) {
            text += (&item == items.data() ? "" : ", ") + item;
            continue;
        }
        for (const char character : '\n' + item + ',') {
            text += character;
            text += character == '\n' ? "    " : "";
        }
    }
    return text + (style.is_expanded && !items.empty() ? "\n" : "") + close;
}

// A static libstdc++ shares the ids of some facets with the engine's shared one, and gives the same ids to
// others of its own. Those then take the place of the facets for numbers, and streams print none.
static const std::locale &mended_locale() {
    static const auto *const mended = new std::locale(std::locale(std::locale::classic(), new std::numpunct<char>), new std::num_put<char>);
    return *mended;
}

static bool streams_print_numbers() {
    return std::has_facet<std::num_put<char>>(std::locale()) && std::has_facet<std::numpunct<char>>(std::locale());
}

std::string streamed(void (*write)(std::ostream &, const void *), const void *value) {
    std::ostringstream out;
    out.imbue(mended_locale());
    if (style.is_precise) {
        out.precision(std::numeric_limits<double>::max_digits10);
    }
    write(out, value);
    return out.str();
}

// The locale is mended for this long only, for the streams that a test's own `stringify` makes. The code
// under test must meet the streams that it has in the game.
std::string text_of(const Operand &operand, Style wanted) {
    struct Scope {
        std::lock_guard<std::recursive_mutex> lock;
        Style style_before;
        std::optional<std::locale> locale_before;

        ~Scope() {
            style = style_before;
            if (locale_before) {
                std::locale::global(*locale_before);
            }
        }
    };
    static std::recursive_mutex showing;
    Scope scope{ std::lock_guard(showing), std::exchange(style, wanted), {} };
    if (!streams_print_numbers()) {
        // The facet takes the locale's name away. One with a name would be put back for C too, and so for the engine.
        scope.locale_before.emplace(std::locale::global(mended_locale()), new std::ctype<char>);
    }
    return operand.text(operand);
}

} // namespace gdextest::detail

std::string gdextest::stringify(const detail::Number &number) {
    if (number.kind == detail::Number::kInteger) {
        return (number.negative ? "-" : "") + std::to_string(number.magnitude);
    }
    return number.kind == detail::Number::kDouble ? detail::show(static_cast<double>(number.real)) : detail::show(number.real);
}
