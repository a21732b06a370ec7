#include "ops/sum.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>

#include "app/cli/options.hpp"
#include "app/cli/output_flags.hpp"
#include "app/cli/reading_run.hpp"
#include "base/text.hpp"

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
        return concatenated(
            {{algorithms_option("The hashes to use (default: sha256)", request_.algorithms)},
             output_.options(),
             {text("--root", "DIR", "The folder that paths are relative to", request_.root),
              rules_option("Record what is a finding, path by path; see fhash-rules(5)", rules_),
              parity_option(parity_), resume_option(request_.resumes), flag("--xattrs", "Record extended attributes in a manifest", request_.xattrs),
              flag("--content-only", "Record that mode and owner are no difference", content_only_),
              shard_option(request_.shard), read_.no_cache_option()},
             walk_.options(),
             read_.options()});
    }

    Exit run(Operands operands, Console& console) override {
        const std::vector<std::string> paths = output_paths(output_.path, request_.algorithms);
        const bool mixes_algorithms = paths.size() < request_.algorithms.size();
        request_.format = output_.format(mixes_algorithms ? Format::bsd : Format::gnu);
        if (mixes_algorithms && request_.format == Format::gnu)
            throw Failure(
                "a gnu list holds one algorithm; give -o '{ALG}SUMS' for a list of each, or "
                "another --format");
        request_.parity = parity_.value_or(ParityShare());
        if (request_.parity && (paths.size() > 1 || !request_.shard.is_whole()))
            throw Failure("--parity goes with one whole manifest; 'fhash update --parity' adds it later");
        for (const auto& [given, name] : {std::pair(request_.xattrs, "--xattrs"),
                                          {content_only_, "--content-only"},
                                          {rules_.has_value(), "--rules"}, {static_cast<bool>(request_.parity), "--parity"}}) {
            if (given && request_.format != Format::json)
                throw Failure(std::string(name) + " needs a manifest, such as -o NAME.json");
        }
        if (content_only_)
            request_.rules = request_.rules.followed_by({std::string(Rules::content_only)});
        if (rules_) request_.rules = request_.rules.followed_by(rules_->lines());
        request_.xattrs |= rules_.has_value();
        request_.nul_terminated = output_.nul_terminated;
        request_.operands =
            walk_.operands(std::move(operands), request_.root.empty() ? "-" : request_.root);
        request_.walk = walk_.walk;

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
        const SumTotals totals = sum(run.executor(), request_, destinations);

        std::string summary = counted(totals.files, "file");
        if (totals.failures > 0) summary += ", " + counted(totals.failures, "error");
        if (!files.empty()) summary += ", in " + files;
        // One line of output is its own summary.
        const bool obvious =
            totals.files + totals.failures == 1 && files.empty() && !console.verbose();
        run.finish(obvious ? "" : summary);
        return Exit::clean;
    }

private:
    SumRequest request_;
    std::optional<Rules> rules_;
    std::optional<ParityShare> parity_;
    bool content_only_ = false;
    OutputFlags output_;
    WalkFlags walk_;
    ReadFlags read_;
};

}  // namespace

extern const CommandInfo sum_command{"sum", "[PATH...]",
                                     "Hash files and trees; no PATH, or -, reads standard input",
                                     R"(  fhash sum dir/
  fhash sum dir/ -o manifest.json --exclude '*.tmp'
  fhash sum dist/ -a sha256,sha512 -o '{ALG}SUMS'
  fhash sum / --rules /usr/share/fhash/debian.rules -o host.json --sign host.key
)",
                                     make_command<Sum>};

}  // namespace fhash::app
