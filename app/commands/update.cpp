#include "record/update.hpp"
#include "app/cli/output_flags.hpp"
#include "app/cli/reading_run.hpp"
#include "app/cli/trust_flags.hpp"
#include "app/reports/verdict_report.hpp"
#include "base/text.hpp"

namespace fhash::app {
namespace {

class Update final : public VerdictCommand {
public:
    Update() { is_update = true; }
    Options options() override {
        return concatenated({{
                                 flag("--dry-run", request_.dry_run),
                                 text("--root", request_.root),
                                 algorithms_option(request_.algorithms),
                                 parsed("--parity", request_.parity, ParityShare::parse),
                                 texts("--accept", request_.accept),
                                 text("--accept-from", request_.accept_from),
                                 text("--accept-since", request_.accept_since),
                                 flag("--accept-packages", request_.accepts_packages),
                                 flag("--add-only", request_.add_only),
                                 whole_number("--max-delete", request_.max_delete),
                                 flag("--no-history", no_history_),
                                 rules_option(request_.scope.rules),
                                 texts("--add", request_.scope.added),
                                 texts("--exclude", request_.scope.excludes),
                                 texts("--exclude-path", request_.scope.excluded_paths),
                                 sign_.option(),
                                 text("--output", request_.output),
                                 flag("--resume", request_.resumes),
                                 flag("--trust-moves", request_.trusts_moves),
                                 details_option(),
                                 flag("--json", json),
                             },
                             trust_.options(),
                             read_.options()});
    }

    Exit run(Operands operands, Console& console) override {
        if (operands.size() != 1) throw Failure("name one manifest to update");
        request_.manifest = operands[0];
        manifest = manifest_meant_by(operands[0]);
        expect_one_mode();
        accepts_changes = !request_.dry_run;
        names_privileges = !request_.accept_since.empty();
        request_.keeps_history = !no_history_;
        request_.trust = trust_.load();
        request_.key = sign_.load({manifest});
        if (request_.key && !request_.output.empty())
            throw Failure(
                "-o writes a generation that is signed elsewhere, so it does not go with --sign");

        current_tree = {.manifest = manifest,
                        .other_root = request_.root,
                        .pubkey = request_.trust.key ? trust_.key_path() : sign_.public_key_path(),
                        .is_partial = !request_.add_only};
        Tally& tally = start_tally(console);
        ReadingRun run(read_, console);
        run.show_progress({.estimate = std::bind_front(bytes_to_update, std::cref(request_))});
        update(run.executor(), request_, tally, result_);
        finished_ = true;

        run.finish(summary(tally));
        if (tally.found(Status::unreadable)) return Exit::trouble;
        return tally.found(Status::corrupt) || result_.refused > 0 ? Exit::differences
                                                                   : Exit::clean;
    }

    void conclude(Exit result, Console& console) override {
        if (result_.generation > 0) generation = result_.generation;
        if (!result_.root.empty()) roots = {result_.root};
        VerdictCommand::conclude(result, console);
    }

private:
    Summary summary(const Tally& tally) const {
        Summary summary = count_findings(tally.counts(), tally);
        const Counts& unchanged = tally.counts()[0];
        if (!summary.counts.empty() && result_.refused == 0 && !tally.found(Status::corrupt) &&
            !tally.found(Status::unreadable))
            summary.counts[0].insert(0, request_.dry_run ? "would record " : "recorded ");
        summary.count(unchanged.all(), "unchanged");
        summary.subject = "in " + result_.root + describe_only(request_.accept) +
                          (request_.dry_run ? " (dry run)" : "");
        summary.warnings = refusals(tally);

        const bool is_new = result_.changed || !request_.output.empty();
        summary.details = {(request_.output.empty() ? manifest : request_.output) +
                           (request_.dry_run
                                ? " was not written."
                                : (is_new ? " is now" : " is still") + std::string(" generation ") +
                                      std::to_string(result_.generation) + ".")};
        std::vector<std::string> lines = result_.provenance.lines();
        lines[0] += ": " + counted(result_.explained, "change") +
                    (result_.explained > 0 ? "; -v names them" : "");
        for (std::size_t i = is_automatic() ? 0 : 1; i < lines.size(); ++i)
            summary.details.push_back((request_.dry_run ? "dry run: " : "") + lines[i]);
        if (unchanged.unread > 0)
            summary.details.push_back("Not read, as size and times are unchanged: " +
                                      counted(unchanged.unread, "file") + ".");
        summary.next = next_step();
        return summary;
    }

    bool is_automatic() const {
        return request_.accepts_packages || !request_.accept_since.empty();
    }

    std::vector<std::string> refusals(const Tally& tally) const {
        std::vector<std::string> lines;
        const std::uint64_t corrupt = tally.count(Status::corrupt);
        if (is_automatic() || result_.accepts_nothing) {
            if (result_.refused + corrupt > 0)
                lines.push_back("Did not accept " + counted(result_.refused + corrupt, "change") +
                                ".");
            if (result_.accepts_nothing && result_.refused > 0)
                lines.push_back(
                    "On a signed manifest with rules, an option must say what is accepted; "
                    "--accept " +
                    result_.root + " takes all.");
            return lines;
        }
        if (corrupt > 0)
            lines.push_back("Kept the recorded digest of " + counted(corrupt, "corrupt file") +
                            ".");
        if (result_.held > 0)
            lines.push_back("Held back " + counted(result_.held, "change") +
                            " that could be damage.");
        if (request_.add_only && result_.refused > 0)
            lines.push_back("--add-only left " + counted(result_.refused, "difference") +
                            " unrecorded.");
        return lines;
    }

    void expect_one_mode() const {
        const std::pair<bool, std::string> modes[] = {
            {request_.add_only, "--add-only"},
            {!request_.accept.empty(), "--accept"},
            {!request_.accept_from.empty(), "--accept-from"},
            {!request_.accept_since.empty(), "--accept-since"},
            {request_.accepts_packages && request_.accept_since.empty(), "--accept-packages"},
            {!request_.scope.empty(), "a change of scope"}};
        std::string first;
        for (const auto& [is_given, name] : modes) {
            if (is_given && !first.empty())
                throw Failure(first.append(" does not go with ")
                                  .append(name)
                                  .append(": each says what is accepted"));
            if (is_given) first = name;
        }
    }

    void add_results(JsonObject& last) const override {
        if (finished_)
            last.number("generation", result_.generation).boolean("changed", result_.changed);
        if (finished_ && result_.changed) last.object("provenance", result_.provenance.json());
    }

    UpdateRequest request_;
    UpdateResult result_;
    bool finished_ = false;
    bool no_history_ = false;
    SignFlag sign_;
    TrustFlags trust_;
    ReadFlags read_;
};

}  // namespace

extern const CommandInfo update_command{"update", "MANIFEST",
                                        "Bring a manifest up to date, reading only what changed",
                                        R"(  fhash update manifest.json
  fhash update manifest.json --accept photos/scan.tif
  fhash update host.json --sign host.key --accept-since before.jsonl
  fhash update host.json --sign host.key --accept-from reviewed.jsonl
)",
                                        make_command<Update>};

}  // namespace fhash::app
