// Parsed lists as plain text, so that a test's expectation is one string.
#pragma once

#include <string>

#include "base/notice.hpp"
#include "lists/listed.hpp"

namespace fhash::test {

/// Replaces each <N> with a digest of N bytes, all of them 0xab.
inline std::string with_digests(std::string text) {
    for (std::size_t at = 0; (at = text.find('<', at)) != std::string::npos;) {
        const std::size_t length = text.find('>', at) + 1 - at;
        std::string hex;
        for (int bytes = std::stoi(text.substr(at + 1)); bytes > 0; --bytes) hex += "ab";
        text.replace(at, length, hex);
    }
    return text;
}

/// " md5=HEX sha1=HEX". The only place in these tests that looks into a container of checksums.
template <class Checksums>
std::string summary_of(const Checksums& checksums) {
    std::string text;
    for (const auto& checksum : checksums)
        text.append(" ").append(checksum.algorithm->name).append("=").append(checksum.digest.hex());
    return text;
}

/// Appends each warning and error to `messages`, as a line.
inline Notify collect_into(std::string& messages) {
    return [&messages](Severity severity, const std::string& text) {
        if (severity >= Severity::warning) messages += text + '\n';
    };
}

}  // namespace fhash::test
