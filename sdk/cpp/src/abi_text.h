// Between C++ strings and the ABI's borrowed text.
#pragma once

#include <string>
#include <string_view>

#include "abi.h"

namespace gdextest::abi {

inline Text text(std::string_view value) { return { reinterpret_cast<const uint8_t *>(value.data()), value.size() }; }
inline Text text(const char *value) { return text(std::string_view(value ? value : "")); }
inline Place place(const char *file, int line) { return { text(file), static_cast<uint32_t>(line) }; }
inline std::string read(Text value) { return { reinterpret_cast<const char *>(value.start), value.length }; }

} // namespace gdextest::abi
