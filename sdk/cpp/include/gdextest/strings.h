// Values as text: for string checks, and for the messages of failed ones.
#pragma once

#include "gdextest/config.h"

#ifdef GDEXTEST_ENABLED

#include <cstdio>
#include <cstdlib>
#include <limits>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>

#ifdef GDEXTEST_GODOT_CPP
#include <godot_cpp/variant/variant.hpp>
#endif

namespace gdextest {

inline std::string to_std_string(const char *text) { return text ? text : "(null)"; }
inline std::string to_std_string(const std::string &text) { return text; }
inline std::string to_std_string(std::string_view text) { return std::string(text); }

#ifdef GDEXTEST_GODOT_CPP
inline std::string to_std_string(const godot::String &text) {
    const godot::CharString bytes = text.utf8();
    return std::string(bytes.get_data(), static_cast<size_t>(bytes.length()));
}
inline std::string to_std_string(const godot::StringName &text) { return to_std_string(godot::String(text)); }
inline std::string to_std_string(const godot::NodePath &text) { return to_std_string(godot::String(text)); }
#endif

// Stands in for a value, so that lookup also finds a `stringify` that was declared after this header.
template <class T> struct Exactly {
    const T &value;
    using is_exactly = void;

    template <class U> requires std::is_same_v<U, T> operator const U &() const { return value; }
};

namespace detail {
template <class T> std::string show(const T &value);

// A stream prints no numbers when the library's own libstdc++ meets the engine's shared one.
template <class... Values> std::string printed(const char *format, Values... values) {
    char text[64];
    std::snprintf(text, sizeof text, format, values...);
    return text;
}
}

// Overload it for a type of your own, in that type's namespace or in this one, or give the type an operator<<.
template <class T> requires(!requires { typename T::is_exactly; })
std::string stringify(const T &value) {
    using Plain = std::decay_t<T>;
    std::ostringstream out;
    if constexpr (std::is_same_v<Plain, bool>) {
        out << (value ? "true" : "false");
    } else if constexpr (std::is_same_v<Plain, const char *> || std::is_same_v<Plain, char *>) {
        const char *text = value;
        out << (text ? '"' + std::string(text) + '"' : "(null)");
    } else if constexpr (std::is_pointer_v<Plain>) {
        // Only the address: what it points to may be gone.
        const Plain pointer = value;
        out << detail::printed("0x%jx", static_cast<uintmax_t>(reinterpret_cast<uintptr_t>(pointer)));
    } else if constexpr (std::is_floating_point_v<Plain>) {
        // Enough digits to tell apart values that differ, unless fewer already give the value back.
        const long double wide = value;
        const std::string brief = detail::printed("%Lg", wide);
        const bool is_enough = static_cast<Plain>(std::strtold(brief.c_str(), nullptr)) == value;
        out << (is_enough ? brief : detail::printed("%.*Lg", std::numeric_limits<Plain>::max_digits10, wide));
    } else if constexpr (std::is_same_v<Plain, char>) {
        out << (value >= ' ' && value <= '~' ? std::string(1, value) : std::to_string(value));
    } else if constexpr (std::is_integral_v<Plain> && sizeof(Plain) <= sizeof(long long)) {
        // The other character types too.
        out << std::to_string(+value);
#ifdef GDEXTEST_GODOT_CPP
    } else if constexpr (std::is_class_v<Plain> && std::is_convertible_v<const T &, godot::Variant>) {
        const godot::Variant variant = value;
        out << to_std_string(variant.stringify());
#endif
    } else if constexpr (std::is_enum_v<Plain> && !requires { operator<<(out, value); }) {
        out << std::to_string(+static_cast<std::underlying_type_t<Plain>>(value));
    } else if constexpr (requires { out << value; }) {
        out << value;
    } else if constexpr (requires { value.begin() != value.end(); }) {
        const char *separator = "";
        out << '[';
        for (const auto &item : value) {
            out << separator << detail::show(item);
            separator = ", ";
        }
        out << ']';
    } else {
        out << "(a value of " << std::to_string(sizeof(T)) << " bytes with no operator<<)";
    }
    return out.str();
}

template <class T> std::string detail::show(const T &value) {
    if constexpr (requires { stringify(Exactly<T>{ value }); }) {
        return stringify(Exactly<T>{ value });
    } else {
        return stringify(value);
    }
}

} // namespace gdextest

#endif
