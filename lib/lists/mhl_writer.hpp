#pragma once

#include <map>

#include "lists/mhl_generation.hpp"

namespace fhash {

std::optional<Error> why_mhl_cannot_hold(const Entry& entry);

/// Adds a generation to a folder's ASC MHL history, and to each history that is nested in it.
class MhlWriter {
public:
    struct Options {
        /// Beside those that the history has. If there are none at all, XXH128; SHA-512 with a key.
        AlgorithmList algorithms;
        /// Patterns to add to those of the history.
        std::vector<std::string> ignored;
        MhlCreator creator;
        /// Signs the chain, which vouches for all else.
        std::optional<SecretKey> key;
    };

    enum class Outcome { original, verified, failed, ignored };

    /// Reads the history, if there is one. Throws if it is broken, if the folder cannot be written
    /// in, or if ASC MHL lacks an algorithm.
    MhlWriter(const std::string& folder, Options options, Notify notify);
    MhlWriter(const MhlWriter&) = delete;

    /// Each file needs a digest by all of these.
    const AlgorithmList& algorithms() const { return algorithms_; }
    /// What these patterns match need not be given.
    const std::vector<std::string>& ignored() const { return history_.files.ignored; }
    /// The number that commit() will give.
    std::uint64_t generation() const { return history_.chains.front().generations.size() + 1; }

    /// Takes all that is in the folder, by relative paths and in the order of a walk. Only empty
    /// folders need to be given. An error, such as the entry's own, leaves it out, and the folders
    /// above it without digests.
    Result<Outcome> add(const Entry& entry);
    /// Optional. Is told of each file of the history that has been passed over, by add() or
    /// commit().
    std::function<void(const std::string& path)> on_missing;

    /// Returns the new manifest's path, relative to the folder. Nothing is written before, or if no
    /// file was given. After a kill, the history is valid with or without the generation.
    std::string commit();

private:
    struct OpenFolder {
        Entry entry;
        MhlFolderHash hash;
        /// Has the records of its members.
        MhlGeneration* generation;
        bool is_whole = true;
    };

    void choose_algorithms();
    void find_respelt_names(const std::string& folder);
    std::optional<Listed> take_expected(const std::string& path);
    void pass_over_expected(const std::string* until);
    void enter_folder_of(const std::string& path);
    void open_folder(Entry entry);
    void close_folder();

    Options options_;
    Notify notify_;
    MhlHistory history_;
    GlobList ignored_;
    AlgorithmList algorithms_;
    std::deque<SerialHasher> hashers_;
    Scratch scratch_{8 * mib};
    std::map<std::string, MhlGeneration> generations_;  // by their folders

    Catalog::Reader recorded_;
    std::optional<Listed> next_recorded_;
    /// Files whose names the disk has in another Unicode form: by that, and by their own.
    std::map<std::string, Listed> respelt_;
    std::map<std::string, std::string> spellings_;

    std::deque<OpenFolder> open_;  // from the top down to the last entry
    std::string last_key_;
    std::uint64_t files_ = 0;
};

}  // namespace fhash
