// convert, from manifests.
#include "base/path.hpp"
#include "base/text.hpp"
#include "baseline/rollback.hpp"
#include "entry/content.hpp"
#include "entry/record_check.hpp"
#include "manifest/manifest_writer.hpp"
#include "record/carry_over.hpp"
#include "record/convert_output.hpp"
#include "walk/coverage.hpp"

namespace fhash {
namespace {

class ManifestConverter {
public:
    ManifestConverter(std::vector<Baseline*> baselines, const ConvertRequest& request,
                      ConvertOutput& output)
        : baselines_(std::move(baselines)),
          first_(*baselines_.front()),
          request_(request),
          output_(output),
          location_(output.location()),
          is_in_place_(!location_.empty() && first_.folder().manifest() == location_) {}

    /// A manifest that needs no change keeps its layout, and the keys that we do not know.
    bool copy_if_unchanged() {
        const Header& header = first_.header();
        if (request_.format != Format::json || baselines_.size() > 1 || request_.generation ||
            !request_.only.empty() || kept_algorithms(header.algorithms) != header.algorithms)
            return false;
        if (!is_in_place_ || !request_.root.empty()) {
            Header here = header;
            set_root_here(here, request_.root.empty() ? first_.root() : real_root(request_.root));
            // A copy has no history, parity or damage record beside it.
            if (!header.scope.shard.is_whole() || here.root != header.root ||
                here.home != header.home || header.history.exists() || header.parity ||
                !first_.damage().known().empty())
                return false;
        }
        output_.destination().expect_signable(header.algorithms);
        bool is_sound = first_.header_error().empty();
        if (!first_.scan(
                [&](const Entry& entry) { is_sound &= !content_fails_its_check(entry); }) ||
            !is_sound)
            return false;
        Output& file = output_.destination().output();
        ManifestPrivacy privacy(file, header);
        first_.scan([&](const Entry& entry) {
            privacy.note(entry);
            output_.count(entry);
        });
        privacy.apply();
        first_.input().for_each_block([&](std::string_view block) { file.write(block); });
        return true;
    }

    void rewrite() {
        JoinedManifest manifest(
            baselines_, {request_.root, request_.only, !is_in_place_ && !request_.generation});
        Header header = manifest.header();
        std::optional<Rollback> rollback;
        if (request_.generation) {
            expect_history();
            const Header& earlier = rollback.emplace(first_, *request_.generation).header();
            std::tie(header.generation, header.created, header.top, header.algorithms) =
                std::tie(earlier.generation, earlier.created, earlier.top, earlier.algorithms);
            if (header.generation != first_.header().generation) header.packages.clear();
        }
        const bool carries_over =
            manifest.is_rerooted() && request_.format == Format::json && !location_.empty();
        if (is_in_place_) {
            header.history = first_.header().history;
        } else if (!carries_over) {
            header.parity = {};
        }
        header.algorithms = kept_algorithms(header.algorithms);
        const bool narrows = std::ranges::any_of(baselines_, [&](const Baseline* baseline) {
            return baseline->header().algorithms != header.algorithms;
        });
        const std::string& root = manifest.header().root;
        const bool is_of_standard_input = header.scope.paths == std::vector<std::string>{"-"};
        manifest.is_rerooted() ? set_root(header, root, location_) : set_root_here(header, root);
        const auto writer = output_.start(header);
        std::optional<CarryOver> carried;
        if (carries_over) carried.emplace(manifest, header, output_.destination());

        const std::function<std::optional<Entry>()> next = [&] { return manifest.next(); };
        std::uint64_t others = 0;
        while (auto entry = rollback ? rollback->next(next) : next()) {
            const std::string place = join_path(root, entry->path);
            if (output_.is_at(place) || (carried && carried->owns(place))) continue;
            if (content_fails_its_check(*entry)) {
                output_.drop(
                    *entry,
                    "its record is damaged, or was edited: it does not match its check value");
                continue;
            }
            if (request_.format != Format::json) {
                if (!entry->is_file()) ++others;
                if (entry->path == "-" && !is_of_standard_input) entry->path = "./-";
            }
            if (carried) carried->take(*entry);
            if (narrows) entry->checksums = checksums_by(header.algorithms, entry->checksums);
            output_.write(*writer, std::move(*entry), place);
        }
        writer->finish();
        if (carried) {
            carried->finish();
            output_.set_has_new_folder();
            note_what_is_left(header);
        }
        if (narrows || manifest.is_damaged()) output_.set_lossy();
        if (request_.format == Format::json) return;
        std::string text = "the paths are relative to " + root;
        if (others > 0) text += "; left out " + with_commas(others) + " that are not regular files";
        first_.notify()(Severity::note, text);
    }

private:
    void note_what_is_left(const Header& header) const {
        const Coverage coverage(header.scope);
        const std::string root = recorded_root(header, location_);
        for (const Baseline* baseline : baselines_) {
            const std::string& place = baseline->folder().manifest();
            if (baseline->header().algorithms.size() > header.algorithms.size())
                first_.notify()(Severity::note, baseline->name() + ": only its digests by " +
                                                    header.algorithms.names() + " were taken");
            if (is_within(place, root) && coverage.holds(relative_path(place, root), false))
                first_.notify()(Severity::note, baseline->name() +
                                                    ": counts as a new file; remove it and its "
                                                    ".fhash folder, or run 'fhash update'");
        }
    }

    void expect_history() const {
        if (!request_.only.empty()) throw Failure("--generation does not go with --only");
        if (baselines_.size() > 1 || first_.folder().manifest().empty())
            throw Failure("--generation needs one manifest, with its history beside it");
        if (is_in_place_)
            throw Failure(location_ +
                          ": left as it was; write an earlier generation to another file");
    }

    /// Records `root` as the input did, if that still means it and follows copies.
    void set_root_here(Header& header, const std::string& root) const {
        const Header& old = first_.header();
        std::tie(header.root, header.home) = std::tie(old.root, old.home);
        const bool is_relative = !old.root.starts_with('/');
        if (is_relative ? location_.empty() || recorded_root(old, location_) != root
                        : !location_.empty() || old.root != root)
            set_root(header, root, location_);
    }

    /// Those of the manifest's algorithms that the output is to have.
    AlgorithmList kept_algorithms(const AlgorithmList& recorded) const {
        if (const Algorithm* const wanted = output_.wanted()) {
            if (recorded.contains(*wanted)) return *wanted;
            throw Failure("the manifest holds " + recorded.names() + " digests; those of " +
                          std::string(wanted->name) + " take 'fhash sum'");
        }
        if (request_.format != Format::gnu) return recorded;
        for (std::size_t i = 0; i < recorded.size(); ++i) {
            if (&recorded[i] != &recorded.best()) output_.leave_out(recorded[i]);
        }
        return recorded.best();
    }

    std::vector<Baseline*> baselines_;
    Baseline& first_;
    const ConvertRequest& request_;
    ConvertOutput& output_;
    const std::string& location_;
    bool is_in_place_;
};

}  // namespace

void convert_manifests(std::unique_ptr<Operand> first, const OpenInput& open,
                       const ConvertRequest& request, ConvertOutput& output) {
    std::vector<Baseline*> baselines{first->baseline()};
    std::vector<std::unique_ptr<Operand>> others;
    for (std::size_t i = 1; i < request.inputs.size(); ++i) {
        baselines.push_back(others.emplace_back(open(i))->baseline());
        if (baselines.back() == nullptr)
            throw Failure("a manifest can be joined only with other manifests");
    }
    ManifestConverter converter(std::move(baselines), request, output);
    if (!converter.copy_if_unchanged()) converter.rewrite();
}

}  // namespace fhash
