// convert, from checksum lists.
#include "base/path.hpp"
#include "lists/list_writer.hpp"
#include "record/convert_output.hpp"
#include "source/list_operand.hpp"

namespace fhash {
namespace {

/// The file with its checksums by `kept`, all of which it has.
Entry entry_with(const Listed& file, const AlgorithmList& kept, ConvertOutput& output) {
    Entry entry{.path = file.path, .size = file.size};
    for (std::size_t i = 0; i < kept.size(); ++i) entry.checksums.add(*file.checksum_by(kept[i]));
    for (const Checksum& checksum : file.checksums) {
        if (!kept.contains(*checksum.algorithm)) output.leave_out(*checksum.algorithm);
    }
    return entry;
}

/// Writes each line as it comes.
class ListToList {
public:
    ListToList(const ConvertRequest& request, ConvertOutput& output)
        : request_(request), output_(output), algorithm_(output.wanted()) {}

    void add(const Listed& file, ListRoot& root) {
        Entry entry = file.entry();
        if (request_.format != Format::bsd && file.checksums.size() > 1) {
            const bool has_it = algorithm_ != nullptr && file.checksum_by(*algorithm_) != nullptr;
            entry = entry_with(file, has_it ? *algorithm_ : entry.checksums.algorithms().best(),
                               output_);
        }
        const Algorithm& algorithm = *entry.checksums[0].algorithm;
        output_.destination().expect_signable(entry.checksums.algorithms());
        if (!writer_) {
            algorithm_ = &algorithm;
            writer_ = output_.start({.algorithms = entry.checksums.algorithms()});
        }
        if (const AlgorithmList own = entry.checksums.algorithms(); own.shared_with(tagged_) != own)
            add_tags(entry);
        // Without its tag, a second algorithm's digest could not be told from the first's.
        const bool needs_tag = request_.format == Format::bsd ||
                               (request_.format == Format::gnu && &algorithm != algorithm_);
        const bool needs_size = request_.format == Format::hashdeep && !file.size;
        output_.write(needs_tag ? *tagged_writer_ : *writer_, std::move(entry),
                      needs_size ? root.place_of(file.path) : "");
    }

private:
    void add_tags(const Entry& entry) {
        for (std::size_t i = 0; i < entry.checksums.size(); ++i)
            tagged_.add(*entry.checksums[i].algorithm);
        tagged_writer_ = list_writer(output_.destination().output(), Format::bsd, tagged_,
                                     request_.nul_terminated);
    }

    const ConvertRequest& request_;
    ConvertOutput& output_;
    const Algorithm* algorithm_;  // of the first line, once that is written
    std::unique_ptr<EntryWriter> writer_;
    AlgorithmList tagged_;
    std::unique_ptr<EntryWriter> tagged_writer_;
};

/// Sorts the files by their absolute paths, since the root is known only at the end: the first
/// list's folder if that holds them all, else the deepest that does.
class ListToManifest {
public:
    explicit ListToManifest(ConvertOutput& output) : output_(output) {}

    void add(Listed file, ListRoot& root) {
        const std::string place = root.place_of(file.path);
        if (output_.is_at(place)) return;
        file.path = absolute(place);
        const std::string_view parent = parent_path(file.path);
        if (count_++ == 0) {
            first_folder_ = root.folder();
            deepest_folder_ = parent;
        }
        while (!is_within(parent, deepest_folder_))
            deepest_folder_ = std::string(parent_path(deepest_folder_));
        sorter_.add(file);
    }

    void finish() {
        if (count_ == 0) throw Failure("there is no checksum to write");
        root_ = is_within(deepest_folder_, first_folder_) ? first_folder_ : deepest_folder_;
        files_ = sorter_.finish(root_);
        const AlgorithmList algorithms = kept_algorithms();
        const auto writer = output_.start(header(algorithms));
        for_each_file([&](const Listed& file) {
            output_.write(*writer, entry_with(file, algorithms, output_), "");
        });
        writer->finish();
    }

private:
    std::string absolute(const std::string& path) const {
        std::string whole = join_path(here_, path);
        // After a link, ".." is not what the text suggests.
        if (whole.find("/../") != std::string::npos) {
            if (auto real = real_folder_path(whole)) return std::move(*real);
        }
        return normal_listed_path(std::move(whole));
    }

    void for_each_file(const std::function<void(const Listed&)>& visit) const {
        files_->for_each([&](Listed file) {
            file.path.erase(0, root_ == "/" ? 1 : root_.size() + 1);
            visit(file);
        });
    }

    AlgorithmList kept_algorithms() const {
        const AlgorithmList& shared = files_->shared_algorithms();
        if (shared.empty())
            throw Failure("a manifest needs one algorithm that has a digest for every file");
        if (output_.wanted() != nullptr && shared.contains(*output_.wanted()))
            return *output_.wanted();
        AlgorithmList kept = shared.best();
        for (const Algorithm& algorithm : algorithms()) {
            if (shared.contains(algorithm)) kept.add(algorithm);
        }
        return kept;
    }

    // A list does not say whether it covers whole folders, so each file is an operand of its own:
    // then neither the folders nor the files that the list left out count as added.
    Header header(const AlgorithmList& algorithms) {
        Header header{.algorithms = algorithms,
                      .created = creation_time(),
                      .scope = {.paths = {relative_path(deepest_folder_, root_)}}};
        // Every place is inside "/", and does not travel with it for that.
        set_root(header, root_, deepest_folder_ == "/" ? "" : output_.location());
        header.scope.paths.clear();
        header.scope.paths.reserve(count_);
        for_each_file([&](const Listed& file) {
            if (!is_plain_relative(file.path))
                throw Failure("a list names the root folder as a file");
            header.scope.paths.push_back(file.path);
            if (leads_through_link(file.path)) header.scope.followed.push_back(file.path);
        });
        return header;
    }

    bool leads_through_link(const std::string& path) {
        const auto own = resolver_.status(Location::below(root_, path));
        if (own) return own->type == FileType::symlink;
        return static_cast<bool>(resolver_.status({join_path(root_, path)}));
    }

    ConvertOutput& output_;
    std::string here_ = real_path(".").or_fail("the current folder");
    ListSorter sorter_;
    std::size_t count_ = 0;
    std::string first_folder_;
    std::string deepest_folder_;
    std::string root_;
    std::shared_ptr<ListSpool> files_;
    Resolver resolver_;
};

template <class Target>
void read_list(Operand& operand, const ConvertRequest& request, const Notify& notify,
               Target& target) {
    ListOperand* const list = operand.list();
    if (list == nullptr)
        throw Failure(operand.name() + ": a manifest cannot be joined with checksum lists");
    ListRoot root(*list, {.folder = request.root}, notify);
    ListReader reader = list->reader(notify);
    bool notes_guess = request.format != Format::gnu;  // which does not name the algorithm
    while (auto file = reader.next()) {
        if (file->basis == Listed::Basis::length && std::exchange(notes_guess, false)) {
            notify(Severity::note, list->name() +
                                       ": nothing but their length says that its digests are " +
                                       std::string(file->checksums[0].algorithm->name) +
                                       "; -a names another algorithm");
        }
        if (root.resolve(*file)) target.add(std::move(*file), root);
    }
    if (reader.is_damaged() || root.is_cut_short())
        throw Failure(list->name() + ": is damaged, and not converted");
}

}  // namespace

void convert_lists(std::unique_ptr<Operand> first, const OpenInput& open,
                   const ConvertRequest& request, ConvertOutput& output, const Notify& notify) {
    if (request.generation) throw Failure(first->name() + ": a checksum list has no generations");
    const auto read_into = [&](auto& target) {
        read_list(*first, request, notify, target);
        for (std::size_t i = 1; i < request.inputs.size(); ++i)
            read_list(*open(i), request, notify, target);
    };
    if (request.format == Format::json) {
        ListToManifest manifest(output);
        read_into(manifest);
        manifest.finish();
    } else {
        ListToList list(request, output);
        read_into(list);
    }
}

}  // namespace fhash
