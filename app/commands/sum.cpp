#include <algorithm>
#include <cctype>
#include <cstring>

#include "app/cli/options.hpp"
#include "app/cli/output_flags.hpp"
#include "app/cli/reading_run.hpp"
#include "app/reports/next_step.hpp"
#include "base/text.hpp"
#include "lists/algorithm_names.hpp"
#include "lists/list_writer.hpp"
#include "record/make_bag.hpp"
#include "record/make_mhl.hpp"
#include "record/sum.hpp"
#include "verify/container_check.hpp"
#include "walk/tree_digest.hpp"

namespace fhash::app {
namespace {

/// One for each algorithm if `pattern` has {ALG} or {alg}, which stand for its name; else just
/// that.
std::vector<std::string> output_paths(const std::string& pattern, const AlgorithmList& algorithms) {
    std::vector<std::string> paths;
    for (std::size_t i = 0; i < algorithms.size(); ++i) {
        const std::string lower(algorithms[i].name);
        std::string upper = lower;
        for (char& c : upper) c = static_cast<char>(std::toupper(c));
        std::string path = pattern;
        for (const auto& [mark, name] : {std::pair("{alg}", lower), std::pair("{ALG}", upper)}) {
            for (std::size_t at = 0; (at = path.find(mark)) != std::string::npos;)
                path.replace(at, std::strlen(mark), name);
        }
        if (path == pattern) return {pattern};
        paths.push_back(std::move(path));
    }
    return paths;
}

class Sum final : public Command {
public:
    Options options() override {
        return concatenated({{
                                 algorithms_option(algorithms_),
                                 text("--root", request_.root),
                                 flag("--tree", is_tree_),
                                 flag("--resume", request_.resumes),
                                 texts("--bag-info", bag_info_),
                                 parsed("--parity", request_.parity, ParityShare::parse),
                                 rules_option(rules_),
                                 flag("--xattrs", request_.xattrs),
                                 flag("--content-only", content_only_),
                                 parsed("--shard", request_.shard, Shard::parse),
                                 read_.no_cache_option(),
                             },
                             output_.options(),
                             walk_.options(),
                             read_.options()});
    }

    Exit run(Operands operands, Console& console) override {
        const std::vector<std::string> paths = complete_request(std::move(operands));
        if (request_.format == Format::bagit) return run_for_bag(console);
        if (request_.format == Format::mhl) return run_for_mhl(console);
        if (is_tree_) return run_for_trees(console);

        const auto key = output_.sign.load(paths);
        std::deque<Destination> destinations;
        std::string files;
        for (const std::string& path : paths) {
            Output& output = destinations.emplace_back(path, key, console.notify()).output();
            if (output.is_terminal()) output.observe([&](Bytes) { console.hide_progress(); });
            if (output.is_file()) files += (files.empty() ? "" : ", ") + path;
        }
        const bool reads_standard_input =
            std::find(request_.operands.begin(), request_.operands.end(), "-") !=
            request_.operands.end();

        ReadingRun run(read_, console);
        if (!reads_standard_input)
            run.show_progress({.paths = request_.operands,
                               .walk = request_.walk,
                               .shards = request_.shard.count});
        if (request_.format == Format::json && request_.operands.size() == 1) {
            const std::string& operand = request_.operands.front();
            if ((operand.ends_with('/') || operand == request_.root) && Container::is_at(operand))
                heed_packed_record(run.executor(), operand);
        }
        const SumTotals totals = sum(run.executor(), request_, destinations);

        Summary summary;
        summary.count(totals.kept, "corrupt or held");
        summary.count(totals.files, "file", files.empty() ? "hashed" : "recorded");
        if (!files.empty()) summary.subject = "in " + files;
        if (!request_.shard.is_whole())
            summary.subject +=
                (files.empty() ? "(only shard " : " (only shard ") + request_.shard.text() + ")";
        if (totals.kept > 0) {
            summary.warnings = {"Kept the earlier digest of " + counted(totals.kept, "file") +
                                " that may be damaged."};
            const CheckedTree tree{.manifest = paths[0], .pubkey = output_.sign.public_key_path()};
            summary.next = {"To see what has changed, and how to repair it:",
                            tree.command("verify")};
        }
        // One line of output is its own summary.
        const bool obvious =
            totals.files + totals.failures == 1 && files.empty() && !console.verbose();
        run.finish(obvious ? std::nullopt : std::optional(summary));
        return totals.kept > 0 ? Exit::differences : Exit::clean;
    }

private:
    /// Returns the paths of the outputs.
    std::vector<std::string> complete_request(Operands operands) {
        if (output_.format() == Format::sfv) request_.algorithms = sfv_algorithm();
        if (!algorithms_.empty()) request_.algorithms = algorithms_;
        std::vector<std::string> paths = output_paths(output_.path, request_.algorithms);
        const bool mixes_algorithms = paths.size() < request_.algorithms.size();
        request_.format = output_.format(mixes_algorithms ? Format::bsd : Format::gnu);
        if (mixes_algorithms && request_.format == Format::gnu)
            throw Failure(
                "a gnu list holds one algorithm; give -o '{ALG}SUMS' for a list of each, or "
                "another --format");
        const Algorithm* const named = algorithm_of_list_name(output_.path);
        if (algorithms_.empty() && named != nullptr && !request_.algorithms.contains(*named) &&
            request_.format != Format::json)
            throw Failure(output_.path + " would hold " + request_.algorithms.names() +
                          " digests; give -a " + std::string(named->name) + " to match its name");
        if (!bag_info_.empty() && request_.format != Format::bagit)
            throw Failure("--bag-info needs --format bagit");
        complete_manifest_request();
        if (request_.parity.value_or(ParityShare()) &&
            (paths.size() > 1 || !request_.shard.is_whole()))
            throw Failure(
                "--parity goes with one whole manifest; 'fhash update --parity' adds it later");
        request_.nul_terminated = output_.nul_terminated;
        request_.operands =
            walk_.operands(std::move(operands), request_.root.empty() ? "-" : request_.root);
        request_.walk = walk_.walk;
        return paths;
    }

    void complete_manifest_request() {
        const std::pair<bool, std::string> options[] = {
            {request_.xattrs, "--xattrs"},
            {content_only_, "--content-only"},
            {rules_.has_value(), "--rules"},
            {static_cast<bool>(request_.parity.value_or(ParityShare())), "--parity"}};
        for (const auto& [is_given, name] : options) {
            if (is_given && request_.format != Format::json)
                throw Failure(name + " needs a manifest, such as -o NAME.json");
        }
        if (content_only_)
            request_.rules = request_.rules.followed_by({std::string(Rules::content_only)});
        if (rules_) request_.rules = request_.rules.followed_by(rules_->lines());
        request_.xattrs |= rules_.has_value();
    }

    bool takes_all_at_once() const {
        return request_.shard.is_whole() && !request_.resumes && request_.root.empty();
    }

    Exit run_for_bag(Console& console) {
        const Operands& operands = request_.operands;
        if (operands.size() != 1 || operands[0] == "-")
            throw Failure("--format bagit takes one folder, which has the payload in data/");
        if (output_.path != "-" || output_.sign.is_given() || request_.walk != WalkOptions() ||
            is_tree_ || !takes_all_at_once())
            throw Failure(
                "a bag lists all of its payload, in files of its own: of sum's options it takes "
                "only -a, --bag-info and those for reading");
        ReadingRun run(read_, console);
        run.show_progress({.paths = operands});
        const SumTotals totals =
            make_bag(run.executor(), operands[0], request_.algorithms, bag_info_);
        Summary summary{.subject = "in the bag " + operands[0]};
        summary.count(totals.files, "file", "recorded");
        run.finish(summary);
        return Exit::clean;
    }

    Exit run_for_mhl(Console& console) {
        const Operands& operands = request_.operands;
        const std::vector<std::string>& excludes = request_.walk.excludes;
        if (operands.size() != 1 || operands[0] == "-")
            throw Failure("--format mhl takes one folder, and writes into its ascmhl/");
        if (output_.path != "-" || request_.walk != WalkOptions{excludes} || is_tree_ ||
            !takes_all_at_once())
            throw Failure(
                "an MHL generation goes into the folder's ascmhl/: of sum's options it takes only "
                "-a, --exclude, --exclude-from, --sign and those for reading");
        const auto key = output_.sign.load({});
        ReadingRun run(read_, console);
        run.show_progress({.paths = operands, .walk = request_.walk});
        const MhlTotals totals = make_mhl(run.executor(), operands[0],
                                          {.algorithms = algorithms_,
                                           .ignored = excludes,
                                           .creator = {.tool_version = FHASH_VERSION},
                                           .key = key});
        Summary summary{.subject = "in " + totals.manifest};
        summary.count(totals.failed, "failed");
        summary.count(totals.missing, "missing");
        summary.count(totals.original, "original");
        summary.count(totals.verified, "verified");
        run.finish(summary);
        return totals.failed + totals.missing > 0 ? Exit::differences : Exit::clean;
    }

    Exit run_for_trees(Console& console) {
        if (request_.algorithms.size() > 1 ||
            (request_.format != Format::gnu && request_.format != Format::bsd) ||
            !takes_all_at_once())
            throw Failure(
                "--tree prints a gnu or bsd line of one algorithm, and does not go with --root, "
                "--shard or --resume");
        if (request_.operands.empty() || std::ranges::count(request_.operands, "-") > 0)
            throw Failure("--tree needs a PATH");
        Destination destination(output_.path, output_.sign.load({output_.path}), console.notify());
        destination.expect_signable(request_.algorithms);
        OwnFiles own_files;
        own_files.add(destination.output().location());
        const auto writer = list_writer(destination.output(), request_.format, request_.algorithms,
                                        request_.nul_terminated);
        ReadingRun run(read_, console);
        for (const std::string& operand : request_.operands) {
            run.show_progress({.paths = {operand}, .walk = request_.walk});
            const Digest digest = tree_digest(run.executor(), operand, request_.algorithms[0],
                                              request_.walk, own_files);
            run.end_progress();
            if (digest.empty()) continue;
            if (const auto error =
                    writer->add({.path = operand, .checksums = {request_.algorithms[0], digest}}))
                throw Failure(operand, *error);
        }
        if (!destination.output().is_file() || !console.has_seen_errors()) destination.commit();
        run.finish(std::nullopt);
        return Exit::clean;
    }

    SumRequest request_;
    AlgorithmList algorithms_;  // from -a
    std::vector<std::string> bag_info_;
    bool is_tree_ = false;
    std::optional<Rules> rules_;
    bool content_only_ = false;
    OutputFlags output_;
    WalkFlags walk_;
    ReadFlags read_;
};

}  // namespace

extern const CommandInfo sum_command{"sum", "[PATH...]",
                                     "Hash files and trees; no PATH, or -, reads standard input",
                                     R"(  fhash sum dir/ -o manifest.json --exclude '*.tmp'
  fhash sum dir/ > SHA256SUMS
  fhash sum --root dist -a sha256,sha512 -o 'dist/{ALG}SUMS' --sign release.key
  fhash sum / --rules /usr/share/fhash/debian.rules -o host.json --sign host.key
)",
                                     make_command<Sum>};

}  // namespace fhash::app
