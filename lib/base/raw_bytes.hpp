// Plain structures as they lie in memory, for temporary files and caches.
#pragma once

#include <cstring>
#include <span>
#include <string_view>
#include <utility>

namespace fhash {

template <class Value>
std::string_view raw_bytes(const Value& value) {
    static_assert(std::is_trivially_copyable_v<Value>);
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// `bytes` begins with a whole Value, at any alignment.
template <class Value>
Value from_raw_bytes(std::string_view bytes) {
    static_assert(std::is_trivially_copyable_v<Value>);
    Value value;
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
}

/// The same, and removes it.
template <class Value>
Value take_raw(std::string_view& bytes) {
    return from_raw_bytes<Value>(std::exchange(bytes, bytes.substr(sizeof(Value))));
}

}  // namespace fhash
