#include "record/convert.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/path.hpp"
#include "base/text.hpp"
#include "baseline/rollback.hpp"
#include "entry/record_check.hpp"
#include "lists/list_reader.hpp"
#include "lists/list_writer.hpp"
#include "manifest/manifest_writer.hpp"
#include "record/list_manifest.hpp"
#include "record/shards.hpp"
#include "walk/own_files.hpp"

namespace fhash {
namespace {

class Converter {
public:
    Converter(Executor& executor, const ConvertRequest& request, Destination& destination)
        : executor_(executor),
          request_(request),
          destination_(destination),
          output_(destination.output()),
          location_(output_.location()),
          notify_(executor.context().notify()),
          wanted_(request.format == Format::sfv ? &sfv_algorithm() : request.lists.algorithm) {
        own_files_.add(location_);
    }

    std::uint64_t run() {
        Input first(manifest_meant_by(request_.inputs.front()));
        if (looks_like_manifest(first)) {
            std::deque<Baseline> baselines = open_manifests(std::move(first));
            if (!copy_if_unchanged(baselines)) convert_manifest(baselines);
        } else {
            if (request_.generation)
                throw Failure(first.name() + ": a checksum list has no generations");
            convert_lists(std::move(first));
        }
        for (const std::string_view name : unused_algorithms_) {
            notify_(Severity::note, "left out the " + std::string(name) +
                                        " digests; --format bsd holds several for a file");
        }
        if (files_ == 0 && (request_.format != Format::json || failed_))
            throw Failure("there is no checksum to write");
        if (dropped_ && replaces_an_input())
            throw Failure(location_ + ": left as it was, since the result would lack entries");
        destination_.commit();
        return files_;
    }

private:
    bool replaces_an_input() const {
        const auto output = status_of(location_);
        return output && std::any_of(request_.inputs.begin(), request_.inputs.end(),
                                     [&](const std::string& path) {
                                         const auto input =
                                             path == "-" ? status_of(STDIN_FILENO)
                                                         : status_of(manifest_meant_by(path));
                                         return input && input->id == output->id;
                                     });
    }

    std::deque<Baseline> open_manifests(Input first) const {
        std::deque<Baseline> baselines;
        baselines.emplace_back(executor_, request_.inputs.front(),
                               std::make_shared<Input>(std::move(first)));
        for (std::size_t i = 1; i < request_.inputs.size(); ++i) {
            auto input = std::make_shared<Input>(request_.inputs[i]);
            if (!looks_like_manifest(*input) || baselines.front().header().scope.shard.is_whole())
                throw Failure("a manifest can be joined only with the other shards of its run");
            baselines.emplace_back(executor_, request_.inputs[i], std::move(input));
        }
        return baselines;
    }

    /// Records `root` as the input did, if that still means it and follows copies.
    void set_root_here(Header& header, const Header& old, const std::string& root) const {
        std::tie(header.root, header.home) = std::tie(old.root, old.home);
        const bool is_relative = !old.root.starts_with('/');
        if (is_relative ? location_.empty() || recorded_root(old, location_) != root
                        : !location_.empty() || old.root != root)
            set_root(header, root, location_);
    }

    /// A digest that fails its check must not reach a list or a signature, which would vouch for
    /// it.
    static bool is_damaged(const Entry& entry) {
        return entry.size && (entry.check_error & check_part::content) != 0;
    }

    /// Those of the manifest's algorithms that the output is to have.
    AlgorithmList kept_algorithms(const AlgorithmList& recorded) {
        if (wanted_ != nullptr && !recorded.contains(*wanted_)) {
            throw Failure("the manifest holds " + recorded.names() + " digests; those of " +
                          std::string(wanted_->name) + " take 'fhash sum'");
        }
        if (wanted_ != nullptr) return *wanted_;
        if (request_.format != Format::gnu) return recorded;
        for (std::size_t i = 0; i < recorded.size(); ++i) {
            if (&recorded[i] != &recorded.best()) unused_algorithms_.insert(recorded[i].name);
        }
        return recorded.best();
    }

    /// A manifest that needs no change keeps its layout, and the keys that we do not know.
    bool copy_if_unchanged(std::deque<Baseline>& baselines) {
        Baseline& baseline = baselines.front();
        const Header& header = baseline.header();
        if (request_.format != Format::json || baselines.size() > 1 || request_.generation ||
            kept_algorithms(header.algorithms) != header.algorithms)
            return false;
        if (location_.empty() || baseline.folder().manifest() != location_ ||
            !request_.lists.root.empty()) {
            Header here = header;
            set_root_here(
                here, header,
                request_.lists.root.empty() ? baseline.root() : real_root(request_.lists.root));
            // A copy has no history, parity or damage record beside it.
            if (!header.scope.shard.is_whole() || here.root != header.root ||
                here.home != header.home || header.history.exists() || header.parity ||
                !baseline.damage().known().empty())
                return false;
        }
        destination_.expect_signable(header.algorithms);
        const auto reader = baseline.records();
        reader->tolerate_damage(say_nothing);
        while (const auto entry = reader->next()) {
            if (is_damaged(*entry)) return false;
        }
        if (reader->is_damaged() || !baseline.header_error().empty()) return false;
        ManifestPrivacy privacy(output_, header);
        baseline.scan([&](const Entry& entry) {
            privacy.note(entry);
            count(entry);
        });
        privacy.apply();
        baseline.input().for_each_block([&](std::string_view block) { output_.write(block); });
        return true;
    }

    void convert_manifest(std::deque<Baseline>& baselines) {
        Baseline& first = baselines.front();
        const std::string& source = first.folder().manifest();
        const bool in_place = !source.empty() && source == location_;
        JoinedManifest manifest(baselines, request_.lists.root);
        Header header = manifest.header();
        if (!in_place) header.parity = {};
        std::optional<Rollback> rollback;
        if (request_.generation) {
            if (baselines.size() > 1 || source.empty())
                throw Failure("--generation needs one manifest, with its history beside it");
            if (in_place)
                throw Failure(location_ +
                              ": left as it was; write an earlier generation to another file");
            const Header& earlier = rollback.emplace(first, *request_.generation).header();
            std::tie(header.generation, header.created, header.top) =
                std::tie(earlier.generation, earlier.created, earlier.top);
        } else if (in_place) {
            header.history = first.header().history;
        }
        const std::function<std::optional<Entry>()> next = [&] { return manifest.next(); };
        const AlgorithmList recorded =
            std::exchange(header.algorithms, kept_algorithms(header.algorithms));
        const bool narrows = header.algorithms != recorded;
        dropped_ |= narrows;
        const std::string root = header.root;
        const bool is_of_standard_input = header.scope.paths == std::vector<std::string>{"-"};
        set_root_here(header, first.header(), root);
        destination_.expect_signable(header.algorithms);
        start(header);

        std::uint64_t others = 0;
        while (auto entry = rollback ? rollback->next(next) : next()) {
            const std::string place = join_path(root, entry->path);
            if (is_the_output(place)) continue;
            if (is_damaged(*entry)) {
                drop(*entry,
                     "its record is damaged, or was edited: it does not match its check value");
                continue;
            }
            if (!in_place && !rollback) entry->corrupt = first.is_damaged(*entry);
            if (request_.format != Format::json) {
                if (!entry->is_file()) ++others;
                if (entry->path == "-" && !is_of_standard_input) entry->path = "./-";
            }
            if (const Checksum* kept =
                    narrows ? entry->checksums.find(header.algorithms[0]) : nullptr)
                entry->checksums = {*kept->algorithm, kept->digest};
            write(*writer_, std::move(*entry), place);
        }
        writer_->finish();
        dropped_ |= manifest.is_damaged();
        if (request_.format == Format::json) return;
        std::string text = "the paths are relative to " + root;
        if (others > 0) text += "; left out " + with_commas(others) + " that are not regular files";
        notify_(Severity::note, text);
    }

    void convert_lists(Input first) {
        const std::string folder = read_list(first, request_.inputs.front());
        for (std::size_t i = 1; i < request_.inputs.size(); ++i) {
            Input input(request_.inputs[i]);
            if (looks_like_manifest(input))
                throw Failure(input.name() + ": a manifest cannot be joined with checksum lists");
            read_list(input, request_.inputs[i]);
        }
        if (request_.format == Format::json) write_manifest_of_lists(folder);
    }

    /// Returns the folder that the list is about.
    std::string read_list(Input& input, const std::string& path) {
        ListRoot root(input, path, request_.lists, notify_);
        ListReader reader(input, request_.lists.algorithm, notify_);
        bool noted_guess = false;
        while (auto file = reader.next()) {
            const bool is_labelled = request_.format != Format::gnu;
            if (is_labelled && file->basis == Listed::Basis::length &&
                !std::exchange(noted_guess, true)) {
                notify_(Severity::note,
                        input.name() + ": nothing but their length says that its digests are " +
                            std::string(file->checksums[0].algorithm->name) +
                            "; -a names another algorithm");
            }
            if (request_.format == Format::json || file->doubtful_prefix > 0)
                root.correct_name(*file);
            if (request_.format == Format::json && root.is_the_list(*file)) continue;
            const bool needs_place = request_.format == Format::json || file->may_be_cut ||
                                     (request_.format == Format::hashdeep && !file->size);
            std::string place = needs_place ? root.place_of(file->path) : "";
            if (file->may_be_cut) {
                const auto status = resolver_.status({place});
                if (!status || status->type == FileType::dir)
                    throw Failure(cut_short(input.name(), *file));
            }
            if (request_.format != Format::json) {
                write_lines(*file, place);
            } else if (!is_the_output(place)) {
                file->path = std::move(place);
                listed_.push_back(std::move(*file));
            }
        }
        if (reader.is_damaged()) throw Failure(input.name() + ": is damaged, and not converted");
        return root.folder();
    }

    void write_manifest_of_lists(const std::string& folder) {
        if (listed_.empty()) throw Failure("there is no checksum to write");
        Header header = place_listed_files(listed_, folder, location_);
        const AlgorithmList shared = shared_algorithms(listed_);
        if (shared.empty())
            throw Failure("a manifest needs one algorithm that has a digest for every file");
        if (wanted_ != nullptr && shared.contains(*wanted_)) {
            header.algorithms = *wanted_;
        } else {
            header.algorithms = shared.best();
            for (std::size_t i = 0; i < shared.size(); ++i) header.algorithms.add(shared[i]);
        }
        destination_.expect_signable(header.algorithms);
        start(header);
        for (const Listed& file : listed_) write(*writer_, keep(file, header.algorithms), "");
        writer_->finish();
    }

    void write_lines(const Listed& file, const std::string& place) {
        if (request_.format == Format::bsd) {
            write_line(file.entry(), place);
        } else {
            const Algorithm* const wanted = writer_ ? algorithm_ : wanted_;
            write_line(keep_one(file, wanted), place);
        }
    }

    void write_line(Entry entry, const std::string& place) {
        const Algorithm& algorithm = *entry.checksums[0].algorithm;
        if (!writer_) start({.algorithms = algorithm});
        destination_.expect_signable(entry.checksums.algorithms());
        // Without its tag, a second algorithm's digest could not be told from the first's.
        const bool needs_tag = request_.format == Format::bsd ||
                               (request_.format == Format::gnu && &algorithm != algorithm_);
        if (needs_tag && !tagged_writer_)
            tagged_writer_ =
                list_writer(output_, Format::bsd, AlgorithmList::all(), request_.nul_terminated);
        write(needs_tag ? *tagged_writer_ : *writer_, std::move(entry), place);
    }

    /// The file with its checksum by `wanted`, if it has that; else with its best.
    Entry keep_one(const Listed& file, const Algorithm* wanted) {
        if (wanted != nullptr && file.checksum_by(*wanted) != nullptr) return keep(file, *wanted);
        return keep(file, file.entry().checksums.algorithms().best());
    }

    /// The file with its checksums by `kept`, all of which it has.
    Entry keep(const Listed& file, const AlgorithmList& kept) {
        Entry entry{.path = file.path, .size = file.size};
        for (std::size_t i = 0; i < kept.size(); ++i)
            entry.checksums.add(*file.checksum_by(kept[i]));
        for (const Checksum& checksum : file.checksums) {
            if (!kept.contains(*checksum.algorithm))
                unused_algorithms_.insert(checksum.algorithm->name);
        }
        return entry;
    }

    void start(const Header& header) {
        algorithm_ = &header.algorithms[0];
        writer_ =
            request_.format == Format::json
                ? manifest_writer(output_, header)
                : list_writer(output_, request_.format, header.algorithms, request_.nul_terminated);
        if (request_.format == Format::gnu && algorithm_ != &fsverity_algorithm() &&
            algorithm_ != usual_algorithm(algorithm_->digest_size)) {
            notify_(Severity::note, "the lines do not say that they are " +
                                        std::string(algorithm_->name) + "; --format bsd would");
        }
    }

    bool is_the_output(const std::string& place) const {
        if (!own_files_.holds(place)) return false;
        notify_(Severity::note, place + ": left out, as the output cannot hold its own digest");
        return true;
    }

    /// `place` is where the file is, in case its size is needed.
    void write(EntryWriter& writer, Entry entry, const std::string& place) {
        if (request_.format == Format::hashdeep && !entry.checksums.empty() && !entry.size) {
            const auto status = resolver_.status({place});
            if (!status)
                return drop(entry, "hashdeep's format needs its size: " + status.error().message);
            if (status->type == FileType::file) entry.size = status->size;
        }
        if (const auto error = writer.add(entry)) return drop(entry, error->message);
        count(entry);
    }

    void count(const Entry& entry) {
        if (!entry.checksums.empty()) ++files_;
        if (!entry.error.empty())
            report(entry, "could not be read when it was recorded: " + entry.error);
    }

    void drop(const Entry& entry, const std::string& problem) {
        dropped_ = true;
        report(entry, problem);
    }

    void report(const Entry& entry, const std::string& problem) {
        failed_ = true;
        notify_(Severity::error, entry.path + ": " + problem);
    }

    Executor& executor_;
    const ConvertRequest& request_;
    Destination& destination_;
    Output& output_;
    std::string location_;
    const Notify& notify_;
    const Algorithm* wanted_;  // the one to keep, or null
    OwnFiles own_files_;
    Resolver resolver_;

    const Algorithm* algorithm_ = nullptr;
    std::unique_ptr<EntryWriter> writer_;
    std::unique_ptr<EntryWriter> tagged_writer_;
    ListedFiles listed_;
    std::set<std::string_view> unused_algorithms_;
    std::uint64_t files_ = 0;
    bool failed_ = false;
    bool dropped_ = false;
};

}  // namespace

std::uint64_t convert(Executor& executor, const ConvertRequest& request, Destination& destination) {
    return Converter(executor, request, destination).run();
}

}  // namespace fhash
