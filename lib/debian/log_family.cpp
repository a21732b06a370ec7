#include "debian/log_family.hpp"

#include <algorithm>

namespace fhash {
namespace {

constexpr std::size_t copies_assumed = 2;
/// A service goes on writing to a renamed log until it is told to open the new one.
constexpr double longest_overlap_in_seconds = 600;

/// Whether something other than logrotate has made this copy, or has written to it.
bool is_tampered(const LogFamily::File& copy, const std::optional<LogFamily::File>& log,
                 const Rotation& rotation, bool log_is_new) {
    // An idle log may be rotated while it is empty, but then nothing was ever written to it.
    if (copy.is_empty &&
        (copy.is_compressed || !rotation.rotates_empty_log || copy.written != copy.born))
        return true;
    // A compressed copy gets the mtime of its original.
    if (copy.is_compressed) return copy.written > copy.born;
    if (!log) return false;
    if (rotation.method == Rotation::Method::rename ||
        (rotation.method == Rotation::Method::unknown && log_is_new))
        return copy.born > log->born;
    return rotation.method == Rotation::Method::copy && copy.written > log->written;
}

}  // namespace

bool LogFamily::has_rotated_out(const Record& record, const Rotation& rotation) const {
    if (copies.empty() || copies.size() < rotation.copies.value_or(copies_assumed)) return false;
    const auto is_new = [&](const File& file) {
        return file.born > std::max(record.written, record.seen);
    };
    // Otherwise it may be the recorded file itself, rewritten in place.
    const auto is_successor = [&](const File& copy) {
        if (!record.is_of_copy) return is_new(copy);
        return copy.born > record.written ||
               (record.written.seconds_since(copy.born) < longest_overlap_in_seconds && log &&
                copy.written <= log->born);
    };
    const bool was_renamed = !log || is_new(*log);
    for (const File& copy : copies) {
        if (copy.written <= record.written || !is_successor(copy) ||
            is_tampered(copy, log, rotation, was_renamed))
            return false;
    }
    return was_renamed || (rotation.method != Rotation::Method::rename &&
                           std::any_of(copies.begin(), copies.end(), is_new));
}

}  // namespace fhash
