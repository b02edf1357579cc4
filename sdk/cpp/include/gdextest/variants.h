// Comparing a Variant with a plain value. C++ would find that ambiguous, or convert the Variant, so that
// nil would equal 0.
#pragma once

#include "gdextest/compare.h"

#ifdef GDEXTEST_ENABLED

namespace gdextest::detail {

#ifdef GDEXTEST_GODOT_CPP

// An operand in Godot's terms. A number is kept apart, since a Variant cannot hold every one exactly.
struct GodotValue {
    enum Kind { kNumber, kVariant, kNullText };

    explicit GodotValue(const Number &value) : kind(kNumber), number(value) {}
    explicit GodotValue(const godot::Variant &value);
    // The text is UTF-8.
    static GodotValue of_text(std::string_view text);
    static GodotValue null_text();

    Kind kind;
    Number number{};
    godot::Variant variant;
};

bool satisfies(Relation relation, const GodotValue &left, const GodotValue &right);
bool within(const GodotValue &left, const GodotValue &right, const Number &tolerance);

template <class T>
concept IsVariant = std::is_same_v<T, godot::Variant>;

template <class T>
concept GodotClass = std::is_class_v<T> && std::is_convertible_v<const T &, godot::Variant>;

// Not any pointer, though every one converts to a Variant that holds a bool.
template <class T>
concept FitsVariant = GodotClass<T> || Numeric<T> || std::is_enum_v<T> || CString<T> || OneOf<T, std::string, std::string_view> ||
        (!std::is_class_v<T> && std::is_convertible_v<T, const godot::Object *>);

template <class T> GodotValue godot_value(const T &value) {
    using Plain = std::decay_t<const T>;
    if constexpr ((Numeric<Plain> || std::is_enum_v<Plain>) && !std::is_same_v<Plain, bool>) {
        return GodotValue(detail::number(value));
    } else if constexpr (OneOf<Plain, std::string, std::string_view>) {
        return GodotValue::of_text(value);
    } else if constexpr (CString<Plain>) {
        const Plain text = value;
        if (!text) {
            return GodotValue::null_text();
        }
        if constexpr (sizeof(*text) == 1) {
            return GodotValue::of_text(reinterpret_cast<const char *>(text));
        } else {
            return GodotValue(godot::Variant(text));
        }
    } else {
        const godot::Variant &variant = value;
        return GodotValue(variant);
    }
}

#else

template <class T>
concept IsVariant = false;
template <class T>
concept GodotClass = false;
template <class T>
concept FitsVariant = false;

#endif

} // namespace gdextest::detail

#endif
