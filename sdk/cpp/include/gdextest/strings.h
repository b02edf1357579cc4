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
#include <tuple>
#include <type_traits>
#include <vector>

#ifdef GDEXTEST_GODOT_CPP
#include <godot_cpp/variant/variant.hpp>
#endif

namespace gdextest {

inline std::string to_std_string(const char *text) { return text ? text : "(null)"; }
inline std::string to_std_string(const std::string &text) { return text; }

template <class T>
requires(std::is_convertible_v<const T &, std::string_view> && !std::is_convertible_v<const T &, std::string>)
std::string to_std_string(const T &text) { return std::string(std::string_view(text)); }

#ifdef GDEXTEST_GODOT_CPP
// StringName, NodePath and Variant convert to this. An overload for one would make a Variant ambiguous.
inline std::string to_std_string(const godot::String &text) {
    const godot::CharString bytes = text.utf8();
    return std::string(bytes.get_data(), static_cast<size_t>(bytes.length()));
}
#endif

namespace detail {

template <class T, class... Any>
concept OneOf = (std::is_same_v<T, Any> || ...);

// A value in a failure's message. Unlike `stringify`, it tells "1", '1', 1, 1.0 and 1.0f apart.
template <class T> std::string show(const T &value);

// In double quotes, with escapes for what cannot be seen.
std::string quote(std::string_view text);
std::string show_character(char value);
std::string show_address(uintptr_t address);
std::string show_list(const std::string &open, const std::vector<std::string> &items, const char *close);
// `bytes` is null for a type whose bytes are not all part of its value.
std::string show_opaque(const volatile void *bytes, size_t size);
// The fewest digits that give the value back.
std::string digits(float value);
std::string digits(double value);
std::string digits(long double value);
// Adds ".0" to a whole number, and then the suffix.
std::string as_literal(std::string digits, const char *suffix);
// What `write` puts into a stream.
std::string streamed(void (*write)(std::ostream &, const void *), const void *value);
#ifdef GDEXTEST_GODOT_CPP
std::string show_variant(const godot::Variant &value);

template <class T>
concept GodotText = OneOf<T, godot::String, godot::StringName, godot::NodePath, godot::Variant>;
#endif

template <class T> void write_to(std::ostream &out, const void *value) { out << *static_cast<const T *>(value); }

} // namespace detail

// Stands in for a value, so that lookup also finds a `stringify` that was declared after this header.
template <class T> struct Exactly {
    const T &value;
    using is_exactly = void;

    template <class U> requires std::is_same_v<U, T> operator const U &() const { return value; }
};

// Overload it for a type of your own, in that type's namespace or in this one, or give the type an operator<<.
template <class T> requires(!requires { typename T::is_exactly; })
std::string stringify(const T &value) {
    using Plain = std::decay_t<const T>;
    if constexpr (std::is_same_v<Plain, bool>) {
        return value ? "true" : "false";
    } else if constexpr (detail::OneOf<Plain, const char *, char *>) {
        const char *text = value;
        return text ? '"' + std::string(text) + '"' : "(null)";
    } else if constexpr (std::is_pointer_v<Plain>) {
        // Only the address: what it points to may be gone.
        const Plain pointer = value;
        return detail::show_address(reinterpret_cast<uintptr_t>(pointer));
    } else if constexpr (detail::OneOf<Plain, float, double, long double>) {
        return detail::digits(value);
    } else if constexpr (std::is_same_v<Plain, char>) {
        return value >= ' ' && value <= '~' ? std::string(1, value) : std::to_string(value);
    } else if constexpr (std::is_integral_v<Plain> && sizeof(Plain) <= sizeof(long long)) {
        // The other character types too.
        return std::to_string(+value);
#ifdef GDEXTEST_GODOT_CPP
    } else if constexpr (detail::GodotText<Plain>) {
        return to_std_string(godot::Variant(value).stringify());
    } else if constexpr (std::is_class_v<Plain> && std::is_convertible_v<const T &, godot::Variant>) {
        return detail::show_variant(value);
#endif
    } else if constexpr (std::is_enum_v<Plain> && !requires(std::ostream &out) { operator<<(out, value); }) {
        return std::to_string(+static_cast<std::underlying_type_t<Plain>>(value));
    } else if constexpr (!std::is_volatile_v<T> && requires(std::ostream &out) { out << value; }) {
        return detail::streamed(detail::write_to<T>, __builtin_addressof(value));
    } else if constexpr (requires { value.begin() != value.end(); }) {
        std::vector<std::string> items;
        for (const auto &item : value) {
            items.push_back(detail::show(item)); // NOLINT(performance-inefficient-vector-operation): it may have no size.
        }
        return detail::show_list("[", items, "]");
    } else if constexpr (requires { std::tuple_size<Plain>::value; std::get<0>(value); }) {
        return std::apply([](const auto &...items) { return detail::show_list("(", { detail::show(items)... }, ")"); }, value);
    } else if constexpr (requires(Plain &optional) { optional.has_value(); optional.reset(); *value; }) {
        return value.has_value() ? detail::show(*value) : "nullopt";
    } else if constexpr (requires { value.valueless_by_exception(); value.index(); }) {
        // A std::variant, whose `visit` is found through its namespace.
        return value.valueless_by_exception() ? "(valueless)" : visit([](const auto &held) { return detail::show(held); }, value);
    } else if constexpr (requires { T::is_always_lock_free; value.load(); }) {
        return detail::show(value.load());
    } else {
        return detail::show_opaque(std::has_unique_object_representations_v<Plain> ? __builtin_addressof(value) : nullptr, sizeof(T));
    }
}

template <class T> std::string detail::show(const T &value) {
    using Plain = std::decay_t<const T>;
    if constexpr (requires { stringify(Exactly<T>{ value }); }) {
        return stringify(Exactly<T>{ value });
    } else if constexpr (OneOf<Plain, float, double, long double>) {
        return as_literal(digits(value), std::is_same_v<Plain, float> ? "f" : std::is_same_v<Plain, double> ? "" : "L");
    } else if constexpr (std::is_same_v<Plain, char>) {
        return show_character(value);
    } else if constexpr (OneOf<Plain, const char *, char *>) {
        const char *text = value;
        return text ? quote(text) : "(null)";
    } else if constexpr (OneOf<T, std::string, std::string_view>) {
        return quote(value);
#ifdef GDEXTEST_GODOT_CPP
    } else if constexpr (GodotText<T>) {
        return show_variant(value);
#endif
    } else {
        return stringify(value);
    }
}

} // namespace gdextest

#endif
