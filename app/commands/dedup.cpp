#include "dedup/dedup.hpp"

#include <algorithm>

#include "app/cli/options.hpp"
#include "app/cli/reading_run.hpp"
#include "app/reports/dedup_report.hpp"
#include "base/text.hpp"

namespace fhash::app {
namespace {

class Dedup final : public Command {
public:
    Options options() override {
        return concatenated(
            {{repeatable({"--chunk", "SIZE,...",
                          "Compare chunks rather than files, such as 4K,64K,cdc:16K",
                          [this](const std::string& list) { add_chunkings(list); }}),
              parsed("--min-size", "SIZE", "Leave out smaller files", request_.selection.min_size,
                     parse_size),
              parsed("--memory", "SIZE", "Past this, the chunk index spills to TMPDIR",
                     request_.memory, parse_size),
              choice<dedup::Method>(
                  "--apply", "METHOD", "Reclaim the space", method_,
                  {{"reflink", dedup::Method::reflink}, {"hardlink", dedup::Method::hardlink}}),
              parsed("--min-run", "SIZE", "Reflink no stretch that is shorter", min_run_,
                     parse_size),
              flag("-n,--dry-run", "Print what --apply would do, and change nothing",
                   request_.dry_run),
              json_option(json_)},
             walk_.options(),
             read_.options()});
    }

    Exit run(Operands operands, Console& console) override {
        if (min_run_ && method_ != dedup::Method::reflink)
            throw Failure("--min-run can be used only with --apply reflink");
        if (method_) request_.apply = {*method_, min_run_.value_or(0)};
        request_.selection.operands = walk_.operands(std::move(operands), ".");
        request_.selection.walk = walk_.walk;

        std::atomic<std::uint64_t> bytes_to_read{0};
        ReadingRun run(read_, console);
        run.show_progress({.bytes = [&] { return bytes_to_read.load(); }});
        const dedup::Report report = dedup::run(run.executor(), request_, bytes_to_read);
        run.end_progress();
        if (json_) {
            print_dedup_json(report, console);
        } else {
            print_dedup_report(report, console);
        }
        run.finish(counted(report.file_count, "file"));
        return Exit::clean;
    }

private:
    void add_chunkings(std::string_view list) {
        constexpr std::size_t max_chunkings = 16;
        std::vector<dedup::Chunking>& chunkings = request_.chunkings;
        for (std::size_t begin = 0, end = 0; begin <= list.size(); begin = end + 1) {
            end = std::min(list.find(',', begin), list.size());
            const auto chunking = dedup::Chunking::parse(list.substr(begin, end - begin));
            if (!chunking) throw Failure(chunking.error().message);
            if (std::find(chunkings.begin(), chunkings.end(), *chunking) != chunkings.end())
                continue;
            if (chunkings.size() == max_chunkings)
                throw Failure("at most " + counted(max_chunkings, "chunking") +
                              " can be compared in one run");
            chunkings.push_back(*chunking);
        }
    }

    dedup::Request request_;
    std::optional<dedup::Method> method_;
    std::optional<std::uint64_t> min_run_;
    bool json_ = false;
    WalkFlags walk_;
    ReadFlags read_;
};

}  // namespace

extern const CommandInfo dedup_command{"dedup", "[PATH...]",
                                       "Report duplicate files or chunks, and reclaim their space",
                                       R"(  fhash dedup ~/photos
  fhash dedup /var/lib/images --chunk 4K,64K,cdc:16K
  fhash dedup /var/lib/images --chunk 4K --apply reflink --min-run 64K
  fhash dedup /srv/mirror --apply hardlink --dry-run
)",
                                       make_command<Dedup>};

}  // namespace fhash::app
