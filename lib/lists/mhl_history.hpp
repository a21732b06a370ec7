// What all the generations of an ASC MHL history, and of those nested in it, say together.
#pragma once

#include "base/notice.hpp"
#include "entry/glob.hpp"
#include "lists/catalog.hpp"
#include "lists/mhl_format.hpp"

namespace fhash {

/// Which of a file's records counts.
enum class MhlView {
    /// The earliest: what it should hold.
    expected,
    /// The same, unless the latest failed: what it was last seen to hold.
    last_seen,
};

/// One `ascmhl` folder.
struct MhlChain {
    /// The folder that it records, relative to the outermost; "" for that itself.
    std::string folder;
    std::vector<MhlLink> generations;
    /// Of its latest generation.
    std::vector<std::string> ignored;
};

struct MhlHistory {
    /// In the order of their paths.
    Catalog files;
    /// The outermost first.
    std::vector<MhlChain> chains;
    /// All that any file has.
    AlgorithmList algorithms;
};

/// A chain stands for its history, a manifest beside one for the history up to that generation, and
/// any other manifest for itself. If `input` is signed, only what it vouches for is read. Throws a
/// Failure if a generation is lost, altered or malformed.
MhlHistory read_mhl(Input& input, MhlView view, const Notify& notify);

/// The history of a folder, which need not have begun. `also_ignored` joins its patterns.
MhlHistory read_mhl_folder(const std::string& folder, const std::vector<std::string>& also_ignored,
                           const Notify& notify);

/// By its path: the chain of a history, or an MHL file that is part of none.
bool is_mhl_record(std::string_view path);
/// Whether the folder has an `ascmhl` folder, or is one.
bool has_mhl_history(const std::string& folder);
/// Throws unless a file of a history is there, and is no FIFO or device that might never answer.
void expect_mhl_part(const std::string& path);

}  // namespace fhash
