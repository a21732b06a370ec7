#pragma once

#include <set>

#include "record/convert.hpp"
#include "source/operand.hpp"

namespace fhash {

/// What convert writes to, whether it reads manifests or lists. It keeps count of what is lost.
class ConvertOutput {
public:
    ConvertOutput(const ConvertRequest& request, Destination& destination, const Notify& notify);

    Destination& destination() const { return destination_; }
    /// A real path; "" for a pipe.
    const std::string& location() const { return location_; }
    /// The one algorithm that is to be kept, or null.
    const Algorithm* wanted() const { return wanted_; }
    /// Whether the file at `place` is the output. Gives a note.
    bool is_at(const std::string& place) const;

    /// Throws if the result is to be signed, and its algorithms are broken.
    std::unique_ptr<EntryWriter> start(const Header& header) const;
    /// `place` is where the file is, in case its size is needed.
    void write(EntryWriter& writer, Entry entry, const std::string& place);
    /// For an entry that has been written by other means.
    void count(const Entry& entry);
    /// Reports an error.
    void drop(const Entry& entry, const std::string& problem);
    /// The result lacks something, and so must not replace an input.
    void set_lossy() { is_lossy_ = true; }
    void set_has_new_folder() { has_new_folder_ = true; }
    void leave_out(const Algorithm& algorithm) { unused_algorithms_.insert(algorithm.name); }

    /// Returns the number of files.
    std::uint64_t commit();

private:
    bool replaces_an_input() const;
    void report(const Entry& entry, const std::string& problem);

    const ConvertRequest& request_;
    Destination& destination_;
    const Notify& notify_;
    std::string location_;
    const Algorithm* wanted_;
    OwnFiles own_files_;
    Resolver resolver_;
    std::set<std::string_view> unused_algorithms_;
    std::uint64_t files_ = 0;
    bool failed_ = false;
    bool is_lossy_ = false;
    bool has_new_folder_ = false;
};

/// Opens the request's input of this number.
using OpenInput = std::function<std::unique_ptr<Operand>(std::size_t)>;

// `first` is the first input, and the others must be of its kind.
void convert_manifests(std::unique_ptr<Operand> first, const OpenInput& open,
                       const ConvertRequest& request, ConvertOutput& output);
void convert_lists(std::unique_ptr<Operand> first, const OpenInput& open,
                   const ConvertRequest& request, ConvertOutput& output, const Notify& notify);

}  // namespace fhash
