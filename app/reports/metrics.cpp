#include "app/reports/metrics.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "fs/output.hpp"
#include "fs/status.hpp"

namespace fhash::app {
namespace {

constexpr std::string_view full_pass_metric = "fhash_last_full_pass_timestamp_seconds";

std::string label_value(std::string_view bytes) {
    std::string value;
    for (const char c : is_utf8(bytes) ? std::string(bytes) : printable(bytes)) {
        if (c == '\\' || c == '"' || c == '\n') value += '\\';
        value += c == '\n' ? 'n' : c;
    }
    return value;
}

/// Throws rather than replace a file that does not hold metrics, such as the manifest.
std::int64_t earlier_full_pass(const std::string& path, const std::string& label) {
    const auto status = status_of(path);
    if (!status || status->type != FileType::file || status->size == 0) return 0;
    const auto text = read_file(path, mib);
    if (!text || !(text->starts_with("# ") || text->starts_with("fhash_")))
        throw Failure("--metrics " + path +
                      ": is not a file of fhash's metrics, so it is not overwritten");
    const std::string start = fmt::format("\n{}{{{}}} ", full_pass_metric, label);
    const std::size_t at = text->find(start);
    std::string_view rest =
        at == std::string::npos ? "" : std::string_view(*text).substr(at + start.size());
    return parse_number<std::int64_t>(take_until(rest, "\n")).value_or(0);
}

}  // namespace

void write_metrics(const std::string& path, const Metrics& metrics) {
    // Two manifests must never share a label, however they were named.
    auto real = real_path(metrics.manifest);
    if (!real) real = real_folder_path(metrics.manifest);
    const std::string label = "manifest=\"" + label_value(real ? *real : metrics.manifest) + '"';
    std::string text;
    const auto declare = [&](std::string_view name, std::string_view help) {
        text += fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", name, help);
    };
    const auto gauge = [&](std::string_view name, std::string_view help, auto value) {
        declare(name, help);
        text += fmt::format("{}{{{}}} {}\n", name, label, value);
    };
    declare("fhash_findings", "Findings of the last run, without those that were ignored.");
    for (std::size_t i = 1; i < judged_statuses; ++i)
        text += fmt::format("fhash_findings{{{},status=\"{}\"}} {}\n", label, status_names[i],
                            metrics.findings[i]);
    gauge("fhash_trusted",
          "1 if the manifest has a good signature, and is not older than was demanded.",
          metrics.is_trusted ? 1 : 0);
    gauge("fhash_exit_code", "0 ok, 1 differences, 2 trouble, 3 not trusted.",
          static_cast<int>(metrics.exit));
    if (metrics.generation)
        gauge("fhash_generation", "The manifest's generation.", *metrics.generation);
    gauge("fhash_last_run_timestamp_seconds", "When the last run ended.", Timestamp::now().seconds);
    const std::int64_t earlier = earlier_full_pass(path, label);
    gauge(full_pass_metric, "When all files had last been checked; 0 if never.",
          metrics.last_full_pass ? metrics.last_full_pass->seconds : earlier);
    Output output(path);
    output.write(text);
    output.commit();
}

}  // namespace fhash::app
