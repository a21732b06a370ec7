#pragma once

#include <deque>
#include <unordered_map>

#include "entry/source.hpp"

namespace fhash {

/// Tells the folders whose files have lost their mtimes, as after `cp -r`. There a new mtime shows
/// no edit. Paths are the recorded ones.
class FolderTimes {
public:
    enum class Fate : std::uint8_t { unchanged, touched, changed, gone };

    /// For each recorded file that is not unchanged.
    void note(std::string_view path, Fate fate);
    /// Then, for each file that were_lost() is to be asked about.
    void expect_question(std::string_view path);
    void count(EntrySource& records);

    /// Whether most other files of its folder are touched. Where none has its old content, the
    /// nearest folder above tells, and it takes three files in four.
    bool were_lost(std::string_view path) const;

private:
    struct Counts {
        std::uint64_t touched = 0;
        std::uint64_t intact = 0;  // touched or not
        std::uint64_t present = 0;
    };

    Fate fate_of(std::string_view path) const;

    std::deque<std::uint64_t> fates_;  // a path's key, with its fate in the last two bits
    bool has_touched_ = false;
    std::unordered_map<std::uint64_t, Counts> counts_;
};

}  // namespace fhash
