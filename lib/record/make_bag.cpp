#include "record/make_bag.hpp"

#include <fcntl.h>

#include <algorithm>
#include <set>

#include "base/path.hpp"
#include "base/text.hpp"
#include "fs/listing.hpp"
#include "lists/bag.hpp"
#include "pipeline/pipeline.hpp"
#include "record/inner_records.hpp"
#include "text/encodings.hpp"
#include "walk/tree_source.hpp"

namespace fhash {
namespace {

BagField parse_bag_field(std::string_view given) {
    std::string_view value = given;
    const std::string_view label = trimmed(take_until(value, "="));
    const auto refuse = [&](const std::string& why) {
        throw Failure("--bag-info: '" + std::string(given) + "' " + why);
    };
    if (label.empty() || given.find('=') == std::string_view::npos) refuse("is not KEY=VALUE");
    if (label.find(':') != std::string_view::npos) refuse("has a colon in its key");
    if (given.find_first_of("\r\n") != std::string_view::npos) refuse("has a line break");
    if (!is_utf8(given)) refuse("is not UTF-8");
    BagField field{std::string(label), std::string(trimmed(value))};
    if (field.is(PayloadOxum::label)) refuse("cannot be given: fhash computes it");
    return field;
}

std::string bag_line(const Digest& digest, std::string_view path, bool is_draft) {
    std::string line = digest.hex() + "  ";
    for (const char c : path) {
        if (c == '\n' || c == '\r' || (c == '%' && !is_draft)) {
            line += c == '\n' ? "%0A" : c == '\r' ? "%0D" : "%25";
        } else {
            line += c;
        }
    }
    return line + '\n';
}

class BagMaker {
public:
    BagMaker(Executor& executor, const std::string& bag, const AlgorithmList& algorithms)
        : executor_(executor),
          notify_(executor.context().notify()),
          name_(bag),
          root_(real_root(bag)),
          algorithms_(algorithms) {}

    SumTotals run(const std::vector<BagField>& given) {
        const auto data = Resolver().status(Location::below(root_, bag_payload_folder));
        if (!data || data->type != FileType::dir)
            throw Failure(name_ +
                          ": has no folder data/; put the payload there, as fhash moves nothing");
        Destination& declaration = open(bag_declaration_name);  // and so no other run can begin
        take_over_old_bag();
        for (std::size_t i = 0; i < algorithms_.size(); ++i)
            executor_.context().choice(algorithms_[i]);
        survey_payload();
        write_manifests();
        write_info(given);
        declaration.output().write(std::string("BagIt-Version: ") + (is_draft_ ? "0.97" : "1.0") +
                                   "\nTag-File-Character-Encoding: UTF-8\n");
        write_tag_manifests();

        for (Destination& file : files_) file.output().sync();
        // bagit.txt comes last, so a new folder is no bag until it is whole.
        const DeferInterrupts until_all_are_in_place;
        std::for_each(files_.rbegin(), files_.rend(), [](Destination& file) { file.commit(); });
        return totals_;
    }

private:
    Destination& open(std::string_view name) {
        const auto old = Resolver().status(Location::below(root_, name));
        if (old && old->type != FileType::file)
            throw Failure(join_path(name_, name) + ": is not a regular file");
        return files_.emplace_back(join_path(name_, name), std::nullopt, notify_);
    }

    std::vector<Output*> open_manifests(const std::string& prefix) {
        std::vector<Output*> outputs;
        for (std::size_t i = 0; i < algorithms_.size(); ++i)
            outputs.push_back(&open(manifest_name(prefix, algorithms_[i])).output());
        return outputs;
    }

    std::string manifest_name(const std::string& prefix, const Algorithm& algorithm) const {
        const auto old = spellings_.find(&algorithm);
        return prefix +
               (old != spellings_.end() ? old->second : letters_of(algorithm.name) + ".txt");
    }

    /// A manifest that stayed as it was would make the bag invalid.
    void take_over_old_bag() {
        const Fd folder = Fd::open(root_, O_RDONLY | O_DIRECTORY).or_fail(name_);
        const Listing listing = Listing::read(folder.get()).or_fail(name_);
        bool has_manifest = false;
        for (std::size_t i = 0; i < listing.size(); ++i) {
            const std::string_view name = listing[i].text;
            const std::string path = join_path(name_, name);
            if (name == bag_fetch_name)
                throw Failure(path +
                              ": the digests of files that are still to be fetched would be lost");
            if (name == bag_info_name && listing[i].type == FileType::file) read_old_info(path);
            const auto manifest = BagManifest::named(name);
            if (!manifest) continue;
            const std::string_view spelling = name.substr(name.find('-') + 1);
            if (manifest->algorithm == nullptr ||
                spellings_.emplace(manifest->algorithm, spelling).first->second != spelling)
                throw Failure(path + ": cannot be brought up to date; remove it first");
            algorithms_.add(*manifest->algorithm);
            has_manifest |= manifest->lists_payload;
        }
        if (has_manifest && Bag::is_at(name_)) old_ = Bag::read(name_, {}, say_nothing);
    }

    void read_old_info(const std::string& path) {
        BagDeclaration declaration;
        if (Bag::is_at(name_)) {
            Input input(join_path(name_, bag_declaration_name));
            declaration = BagDeclaration::read(input);
        }
        Input input(path);
        info_ = read_bag_info(input, declaration, [](Severity, const std::string& text) {
            throw Failure(text + "; correct it first, or it would be lost");
        });
        for (const BagField& field : info_) {
            if (!is_utf8(field.label + field.value)) throw Failure(path + ": is not UTF-8");
        }
    }

    template <class Visit>
    void walk_payload(Visit visit) {
        TreeSource source(executor_,
                          {.root = root_,
                           .scope = {.paths = {std::string(bag_payload_folder)}},
                           .reports_absence = true},
                          notify_);
        for (Entries batch; !(batch = source.next_batch()).empty();) visit(std::move(batch));
    }

    /// Finds what a bag cannot hold before hours are spent on reading, and picks the version.
    void survey_payload() {
        bool has_percent = false;
        bool has_escape = false;
        std::vector<std::string> inner_records;
        walk_payload([&](const Entries& batch) {
            for (const Entry& entry : batch) {
                if (!is_recordable_file(entry)) continue;
                has_percent |= entry.path.find('%') != std::string::npos;
                has_escape |= looks_escaped(entry.path);
                if (is_inner_record(root_, entry)) inner_records.push_back(entry.path);
            }
        });
        check_inner_records(executor_, root_, inner_records, algorithms_,
                            [&](const KnownDamage::Row& row) {
                                refuse(row.bad.path,
                                       "differs from the manifest or bag in its folder; repair "
                                       "or accept it there");
                            });
        expect_no_failures();
        // Version 1.0 writes "%25", which widely used tools do not decode. 0.97 writes "%".
        is_draft_ = has_percent && !has_escape;
        if (is_draft_)
            notify_(Severity::note, name_ + ": a name has a percent sign, so this is BagIt 0.97");
    }

    static bool looks_escaped(std::string_view path) {
        constexpr std::array escapes{"%0A", "%0a", "%0D", "%0d"};
        return std::any_of(escapes.begin(), escapes.end(), [&](const char* escape) {
            return path.find(escape) != std::string_view::npos;
        });
    }

    /// Reports whatever is neither that nor a folder.
    bool is_recordable_file(const Entry& entry) {
        std::string problem = entry.error;
        if (problem.empty() && entry.is_folder()) return false;
        if (problem.empty() && !entry.is_file())
            problem = "is a " + std::string(type_name(entry.type)) + ", which a bag cannot hold";
        if (problem.empty() && !is_utf8(entry.path)) problem = "a bag's names must be UTF-8";
        if (problem.empty() && is_draft_ && looks_escaped(entry.path))
            problem = "was added meanwhile";
        if (problem.empty()) return true;
        refuse(entry.path, problem);
        return false;
    }

    void refuse(const std::string& path, const std::string& problem) {
        ++totals_.failures;
        notify_(Severity::error, join_path(name_, path) + ": " + problem);
    }

    void refuse_change(const std::string& path, const std::string& how) {
        refuse(path, "has " + how +
                         " since the bag was made; restore it, or remove the bag's manifests to "
                         "take it as it is");
    }

    void expect_unchanged(const Entry& file, const Checksum& recorded) {
        if (file.checksums.find(*recorded.algorithm)->digest != recorded.digest)
            refuse_change(file.path, "changed");
    }

    void expect_no_failures() const {
        if (totals_.failures > 0)
            throw Failure(name_ + ": the bag would be incomplete or wrong, so nothing was written");
    }

    using Hasher = Pipeline<Entry, Delivered<Entry>>;

    Hasher::Stages writing_to(std::vector<Output*> manifests,
                              std::function<void(const Entry&)> count) {
        return {.request =
                    [this](Entry& entry, Workspace&, ReadRequests& requests) {
                        if (entry.is_unread())
                            requests.push_back(request_for(entry, algorithms_, false));
                    },
                .conclude =
                    [](Entry& entry, std::span<Ticket> reads, Delivered<Entry>& out) {
                        if (!reads.empty()) take_result(entry, reads.front());
                        out.push_back(std::move(entry));
                    },
                .deliver =
                    [this, manifests = std::move(manifests),
                     count = std::move(count)](Delivered<Entry>& entries) {
                        for (const Entry& entry : entries) {
                            if (!is_recordable_file(entry)) continue;
                            for (std::size_t i = 0; i < manifests.size(); ++i) {
                                manifests[i]->write(
                                    bag_line(entry.checksums.find(algorithms_[i])->digest,
                                             entry.path, is_draft_));
                            }
                            count(entry);
                        }
                    }};
    }

    void write_manifests() {
        std::set<std::string> new_digests;  // so that a file may be renamed
        const auto count = [&](const Entry& entry) {
            ++totals_.files;
            totals_.bytes += entry.size.value_or(0);
            if (const auto old = old_.payload.extract(entry.path)) {
                expect_unchanged(entry, old.mapped()[0]);
            } else if (!old_.payload.empty()) {
                const Algorithm& algorithm = *old_.payload.begin()->second[0].algorithm;
                new_digests.insert(entry.checksums.find(algorithm)->digest.hex());
            }
        };
        Hasher hasher(executor_, writing_to(open_manifests("manifest-"), count));
        walk_payload([&](Entries batch) { hasher.submit(std::move(batch)); });
        hasher.finish();
        expect_no_failures();
        if (totals_.files == 0 && !old_.payload.empty())
            throw Failure(name_ + ": its payload is all gone, so the bag stays as it was");
        for (const auto& [path, checksums] : old_.payload) {
            if (!new_digests.contains(checksums[0].digest.hex())) refuse_change(path, "gone");
        }
        expect_no_failures();
    }

    void write_info(const std::vector<BagField>& given) {
        const auto has = [](const std::vector<BagField>& fields, std::string_view label) {
            return std::any_of(fields.begin(), fields.end(),
                               [&](const BagField& field) { return field.is(label); });
        };
        const std::string now = creation_time().to_seconds();
        std::vector<BagField> fresh = given;
        for (BagField& field :
             std::vector<BagField>{{"Bag-Software-Agent", "fhash"},
                                   {"Bagging-Date", now.substr(0, now.find('T'))},
                                   {std::string(PayloadOxum::label),
                                    PayloadOxum{totals_.bytes, totals_.files}.text()}}) {
            if (!has(given, field.label)) fresh.push_back(std::move(field));
        }
        std::erase_if(info_, [&](const BagField& field) { return has(fresh, field.label); });
        info_.insert(info_.end(), fresh.begin(), fresh.end());
        Output& output = open(bag_info_name).output();
        for (const BagField& field : info_) output.write(field.label + ": " + field.value + '\n');
    }

    void write_tag_manifests() {
        Entries tag_files;
        for (Destination& file : files_) {
            Output& output = file.output();
            output.flush();
            tag_files.push_back({.path = std::string(base_name(output.path())),
                                 .access = Access::listed,
                                 .location = {output.temporary_path()}});
        }
        for (const auto& [path, checksums] : old_.tag_files) {
            if (is_bag_tag_file(path)) continue;
            tag_files.push_back(
                {.path = path, .access = Access::listed, .location = Location::below(root_, path)});
        }
        const auto check = [&](const Entry& file) {
            if (!is_bag_tag_file(file.path))
                expect_unchanged(file, old_.tag_files.at(file.path)[0]);
        };
        Hasher hasher(executor_, writing_to(open_manifests("tagmanifest-"), check));
        hasher.submit(std::move(tag_files));
        hasher.finish();
        expect_no_failures();
    }

    Executor& executor_;
    const Notify& notify_;
    std::string name_;
    std::string root_;
    AlgorithmList algorithms_;
    Bag old_;
    std::map<const Algorithm*, std::string> spellings_;  // "sha3_256.txt" in the old bag's names
    std::vector<BagField> info_;
    bool is_draft_ = false;
    std::deque<Destination> files_;
    SumTotals totals_;
};

}  // namespace

SumTotals make_bag(Executor& executor, const std::string& bag, const AlgorithmList& algorithms,
                   const std::vector<std::string>& bag_info) {
    std::vector<BagField> fields(bag_info.size());
    std::transform(bag_info.begin(), bag_info.end(), fields.begin(), parse_bag_field);
    return BagMaker(executor, bag, algorithms).run(fields);
}

}  // namespace fhash
