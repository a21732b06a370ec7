// Which file each line of a checksum list is about, for every command.
#pragma once

#include "lists/listed.hpp"
#include "lists/name_finder.hpp"

namespace fhash {

class Operand;
class ListOperand;

class ListRoot {
public:
    struct Options {
        /// The folder that the list's paths are relative to. If it is "": the current one; else, if
        /// none of the paths exists there, the list's own, or for one of dpkg's its system's root.
        std::string folder;
        /// In place of that choice, each file is looked for in the list's own folder, and then in
        /// the current one: for a search by content, where any place will do.
        bool searches_both = false;
        /// The user has typed the names, so no other spelling stands in for one.
        bool names_are_literal = false;
        /// A line may be about standard input.
        bool reads_standard_input = false;
    };

    /// May read the list, now and later. Throws if the folder is not there.
    ListRoot(ListOperand& list, Options options, Notify notify);
    /// The list is about the files of `other`, which may be a record. All paths begin with
    /// `prefix`, which stands for its root.
    ListRoot(ListOperand& list, Operand& other, std::string prefix, Notify notify);
    ListRoot(const ListRoot&) = delete;

    /// A real path.
    const std::string& folder() const { return real_; }
    /// Whether `listed` is an absolute path that is taken as it stands.
    bool is_elsewhere(std::string_view listed) const;
    /// The list's own folder, if the user may have meant that and another was taken; else "".
    std::string other_folder() const;

    /// Gives `file` the name that is meant, where the listed one is no file's. False if the line is
    /// to be left out: it is about the list itself, which gets a note, or is cut short, an error.
    bool resolve(Listed& file);
    bool is_cut_short() const { return is_cut_short_; }

    /// As the file is spelt here; relative to the folder, unless it is elsewhere.
    std::string name_of(const std::string& listed);
    /// The path to open.
    std::string place_of(const std::string& listed);
    /// The same, but in the user's folder no link leads out of it.
    Location location_of(const std::string& listed);

private:
    enum class Presence { absent, file, folder, other };

    Presence probe(const std::string& listed);
    void correct_name(Listed& file);
    bool is_the_list(const Listed& file);

    ListOperand& list_;
    std::string list_name_;  // the last part of its real path
    Options options_;
    Notify notify_;
    std::string folder_;  // "." needs no search permission on the folders above
    std::string real_;
    bool confines_;  // absolute paths and links stay inside the folder
    std::string prefix_;
    NameFinder finder_;
    std::optional<NameFinder> fallback_;
    bool is_cut_short_ = false;
};

}  // namespace fhash
