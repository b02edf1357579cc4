// Comparing and showing Variants.

#ifdef GDEXTEST_GODOT_CPP

#include <cstring>

#include <godot_cpp/variant/utility_functions.hpp>

#include "gdextest/variants.h"

namespace gdextest::detail {

using godot::Variant;

// Each of these types is a plain row of numbers, in the order in which Godot writes it to a scene file.
template <class Whole, class Part, class Use> static bool use_parts_of(const Variant &value, Use use) {
    const Whole whole = value;
    Part parts[sizeof(Whole) / sizeof(Part)];
    std::memcpy(parts, static_cast<const void *>(&whole), sizeof parts);
    std::for_each(std::begin(parts), std::end(parts), use);
    return true;
}

// Says whether the value is one that is made of numbers.
template <class Use> static bool use_parts(const Variant &value, Use use) {
    using godot::real_t;
    switch (value.get_type()) {
        case Variant::VECTOR2: return use_parts_of<godot::Vector2, real_t>(value, use);
        case Variant::VECTOR3: return use_parts_of<godot::Vector3, real_t>(value, use);
        case Variant::VECTOR4: return use_parts_of<godot::Vector4, real_t>(value, use);
        case Variant::VECTOR2I: return use_parts_of<godot::Vector2i, int32_t>(value, use);
        case Variant::VECTOR3I: return use_parts_of<godot::Vector3i, int32_t>(value, use);
        case Variant::VECTOR4I: return use_parts_of<godot::Vector4i, int32_t>(value, use);
        case Variant::RECT2: return use_parts_of<godot::Rect2, real_t>(value, use);
        case Variant::RECT2I: return use_parts_of<godot::Rect2i, int32_t>(value, use);
        case Variant::QUATERNION: return use_parts_of<godot::Quaternion, real_t>(value, use);
        case Variant::COLOR: return use_parts_of<godot::Color, float>(value, use);
        case Variant::AABB: return use_parts_of<godot::AABB, real_t>(value, use);
        case Variant::PLANE: return use_parts_of<godot::Plane, real_t>(value, use);
        case Variant::BASIS: return use_parts_of<godot::Basis, real_t>(value, use);
        case Variant::PROJECTION: return use_parts_of<godot::Projection, real_t>(value, use);
        case Variant::TRANSFORM2D: return use_parts_of<godot::Transform2D, real_t>(value, use);
        case Variant::TRANSFORM3D: return use_parts_of<godot::Transform3D, real_t>(value, use);
        default: return false;
    }
}

// An Array or a packed array.
static bool is_list(const Variant &value) { return value.get_type() >= Variant::ARRAY; }

static std::vector<Variant> items_of(const Variant &list) {
    const godot::Array array = list;
    std::vector<Variant> items;
    for (int64_t index = 0; index < array.size(); ++index) {
        items.push_back(array[index]);
    }
    return items;
}

// The engine's own limit, which ends the comparison of lists that hold themselves.
constexpr int kMaxDepth = 100;

GodotValue::GodotValue(const Variant &value) : kind(kNumber), variant(value) {
    if (value.get_type() == Variant::INT) {
        number = detail::number(static_cast<int64_t>(value));
    } else if (value.get_type() == Variant::FLOAT) {
        number = detail::number(static_cast<double>(value));
    } else {
        kind = kVariant;
    }
}

GodotValue GodotValue::of_text(std::string_view text) {
    // A String would end at the NUL, and equal a shorter text.
    if (text.find('\0') != std::string_view::npos) {
        godot::PackedByteArray bytes;
        for (const char byte : text) {
            bytes.push_back(static_cast<uint8_t>(byte));
        }
        return GodotValue(Variant(bytes));
    }
    return GodotValue(Variant(text.empty() ? godot::String() : godot::String::utf8(text.data(), static_cast<int64_t>(text.size()))));
}

GodotValue GodotValue::null_text() {
    GodotValue value{ Variant() };
    value.kind = kNullText;
    return value;
}

// False where the engine has no such operator for the two types.
static bool engine_says(Variant::Operator relation, const Variant &left, const Variant &right) {
    Variant result;
    bool is_valid = false;
    Variant::evaluate(relation, left, right, result, is_valid);
    return is_valid && result.booleanize();
}

// Values of unlike types have none. godot-cpp, and the engine inside an Array, would order them by their types.
static std::partial_ordering order(const GodotValue &left, const GodotValue &right, int depth) {
    if (left.kind != right.kind || left.kind == GodotValue::kNullText || depth > kMaxDepth) {
        return std::partial_ordering::unordered;
    }
    if (left.kind == GodotValue::kNumber) {
        return order(left.number, right.number);
    }
    if (left.variant.get_type() == Variant::ARRAY && right.variant.get_type() == Variant::ARRAY) {
        const std::vector<Variant> first = items_of(left.variant);
        const std::vector<Variant> second = items_of(right.variant);
        for (size_t index = 0; index < first.size() && index < second.size(); ++index) {
            if (const auto items = order(GodotValue(first[index]), GodotValue(second[index]), depth + 1); items != 0) {
                return items;
            }
        }
        return first.size() <=> second.size();
    }
    if (engine_says(Variant::OP_LESS, left.variant, right.variant)) {
        return std::partial_ordering::less;
    }
    if (engine_says(Variant::OP_LESS, right.variant, left.variant)) {
        return std::partial_ordering::greater;
    }
    return engine_says(Variant::OP_EQUAL, left.variant, right.variant) ? std::partial_ordering::equivalent : std::partial_ordering::unordered;
}

bool satisfies(Relation relation, const GodotValue &left, const GodotValue &right) {
    const bool is_equality = satisfies(relation, std::partial_ordering::less) == satisfies(relation, std::partial_ordering::greater);
    if (is_equality && left.kind == GodotValue::kVariant && right.kind == GodotValue::kVariant) {
        const bool is_equal = engine_says(Variant::OP_EQUAL, left.variant, right.variant);
        return satisfies(relation, is_equal ? std::partial_ordering::equivalent : std::partial_ordering::unordered);
    }
    return satisfies(relation, order(left, right, 0));
}

static bool within(const GodotValue &left, const GodotValue &right, const Number &tolerance, int depth) {
    if (left.kind != right.kind || depth > kMaxDepth) {
        return false;
    }
    if (left.kind == GodotValue::kNumber) {
        return within(left.number, right.number, tolerance);
    }
    std::vector<Variant> first;
    std::vector<Variant> second;
    if (is_list(left.variant) && is_list(right.variant)) {
        first = items_of(left.variant);
        second = items_of(right.variant);
    } else if (left.variant.get_type() != right.variant.get_type() || !use_parts(left.variant, [&](auto part) { first.emplace_back(part); })) {
        return false;
    } else {
        use_parts(right.variant, [&](auto part) { second.emplace_back(part); });
    }
    return std::equal(first.begin(), first.end(), second.begin(), second.end(),
            [&](const Variant &one, const Variant &other) { return within(GodotValue(one), GodotValue(other), tolerance, depth + 1); });
}

bool within(const GodotValue &left, const GodotValue &right, const Number &tolerance) { return within(left, right, tolerance, 0); }

// `outer` are the lists and dictionaries that are being shown around it.
static std::string show_inside(const Variant &value, std::vector<Variant> &outer) {
    const std::string type = to_std_string(Variant::get_type_name(value.get_type()));
    std::string parts;
    const auto add_part = [&](auto part) {
        parts += parts.empty() ? "" : ", ";
        parts += std::is_integral_v<decltype(part)> ? stringify(part) : as_literal(stringify(part), "");
    };
    if (use_parts(value, add_part)) {
        return type + "(" + parts + ")";
    }
    switch (value.get_type()) {
        case Variant::NIL: return "null";
        case Variant::FLOAT: return show(static_cast<double>(value));
        case Variant::STRING: return quote(to_std_string(value));
        case Variant::STRING_NAME: return '&' + quote(to_std_string(value));
        case Variant::NODE_PATH: return '^' + quote(to_std_string(value));
        case Variant::CALLABLE:
        case Variant::SIGNAL: return type + "(" + to_std_string(value.stringify()) + ")";
        default: break;
    }
    if (!is_list(value) && value.get_type() != Variant::DICTIONARY) {
        return to_std_string(value.stringify());
    }
    if (std::any_of(outer.begin(), outer.end(), [&](const Variant &around) { return godot::UtilityFunctions::is_same(around, value); })) {
        return "...";
    }
    outer.push_back(value);
    std::vector<std::string> items;
    if (is_list(value)) {
        for (const Variant &item : items_of(value)) {
            items.push_back(show_inside(item, outer));
        }
    } else {
        const godot::Dictionary dictionary = value;
        const std::vector<Variant> values = items_of(dictionary.values());
        for (const Variant &key : items_of(dictionary.keys())) {
            items.push_back(show_inside(key, outer) + ": " + show_inside(values[items.size()], outer));
        }
    }
    outer.pop_back();
    if (value.get_type() == Variant::DICTIONARY) {
        return show_list("{", items, "}");
    }
    return value.get_type() == Variant::ARRAY ? show_list("[", items, "]") : show_list(type + "([", items, "])");
}

std::string show_variant(const Variant &value) {
    std::vector<Variant> outer;
    return show_inside(value, outer);
}

} // namespace gdextest::detail

#endif
