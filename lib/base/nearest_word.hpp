#pragma once

#include <span>
#include <string_view>

namespace fhash {

/// The word that was most likely meant by `typed`: one that it abbreviates, or that is a slip or
/// two away. "" if there is none.
std::string_view nearest_word(std::string_view typed, std::span<const std::string_view> words);

}  // namespace fhash
