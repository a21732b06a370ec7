#include "app/terminal/console.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/sinks/syslog_sink.h>
#include <unistd.h>

#include <cctype>
#include <cstdlib>

#include "app/cli/options.hpp"
#include "app/terminal/wrap.hpp"
#include "base/text.hpp"
#include "fs/interrupts.hpp"

namespace fhash::app {
namespace {

constexpr std::size_t indent = std::string_view("fhash: ").size();

bool is_set(const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr && *value != '\0';
}

bool terminal_is_dumb() {
    return is_set("TERM") && std::string_view(std::getenv("TERM")) == "dumb";
}

std::string painted(Colour colour, std::string_view text) {
    return "\033[" + std::to_string(static_cast<int>(colour)) + 'm' + std::string(text) + "\033[0m";
}

spdlog::level::level_enum level_of(Severity severity) {
    constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                spdlog::level::err};
    return levels[static_cast<std::size_t>(severity)];
}

/// As a string_view, text is never taken for a format.
void write(spdlog::logger& logger, Severity severity, const std::string& text) {
    logger.log(level_of(severity), spdlog::string_view_t(text));
}

}  // namespace

class Console::Loggers {
public:
    explicit Loggers(bool with_syslog) {
        standard_error.set_pattern("fhash: %v");
        standard_error.set_level(spdlog::level::debug);
        if (!with_syslog) return;
        syslog.emplace("syslog", std::make_shared<spdlog::sinks::syslog_sink_st>("fhash", LOG_PID,
                                                                                 LOG_USER, false));
    }

    spdlog::logger standard_error{"stderr", std::make_shared<spdlog::sinks::stderr_sink_st>()};
    std::optional<spdlog::logger> syslog;
};

Console::Console() = default;
Console::~Console() = default;

Options Console::options() {
    return {
        flag("--quiet", quiet_),
        flag("--verbose", verbose_),
        choice<std::string>("--color", colour_,
                            {{"auto", "auto"}, {"always", "always"}, {"never", "never"}}),
        handled("--no-progress", [this](const std::string&) { progress_ = false; }),
        flag("--syslog", syslog_),
    };
}

Console::Loggers& Console::loggers() {
    if (!loggers_) loggers_ = std::make_unique<Loggers>(syslog_);
    return *loggers_;
}

bool Console::wants_colour(bool on_terminal) const {
    if (colour_ != "auto") return colour_ == "always";
    return on_terminal && !is_set("NO_COLOR") && !terminal_is_dumb();
}

std::string Console::paint(Colour colour, std::string_view text) const {
    return wants_colour(output_.is_terminal()) ? painted(colour, text) : std::string(text);
}

void Console::print(std::string_view text) {
    const std::scoped_lock lock(mutex_);
    if (output_.is_terminal()) erase_progress();
    output_.write(text);
}

void Console::say(Severity severity, const std::string& text) {
    if (severity == Severity::error) ++errors_;
    if (severity == Severity::detail && !verbose_) return;
    std::string line = (severity == Severity::warning ? "warning: " : "") + printable(text);
    log(severity, line);
    if (quiet_ && severity <= Severity::note) return;

    const std::scoped_lock lock(mutex_);
    erase_progress();
    if (severity == Severity::error && first_error_.empty()) first_error_ = text;
    if (says_to_terminal_) line = wrapped(line, terminal_width(STDERR_FILENO), indent, indent);
    const bool stands_out = severity >= Severity::warning && wants_colour(says_to_terminal_);
    const Colour colour = severity == Severity::error ? Colour::red : Colour::yellow;
    write(loggers().standard_error, severity, stands_out ? painted(colour, line) : line);
}

Notify Console::notify() {
    return [this](Severity severity, const std::string& text) { say(severity, text); };
}

void Console::log(Severity severity, const std::string& text) {
    if (!syslog_) return;
    const std::scoped_lock lock(mutex_);
    if (loggers().syslog) write(*loggers().syslog, severity, log_prefix_ + text);
}

void Console::set_log_subject(const std::string& name) { log_prefix_ = printable(name) + ": "; }

bool Console::wants_progress() const {
    return progress_ && !quiet_ && says_to_terminal_ && !terminal_is_dumb();
}

void Console::erase_progress() {
    if (std::exchange(progress_shown_, false)) (void)write_all(STDERR_FILENO, bytes_of("\r\033[K"));
}

void Console::show_progress(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    if (text.empty()) return erase_progress();
    progress_shown_ = true;
    (void)write_all(STDERR_FILENO, bytes_of('\r' + text + "\033[K"));
}

void Console::flush() {
    const std::scoped_lock lock(mutex_);
    output_.flush();
}

Exit Console::finish() {
    flush();
    return has_seen_errors() ? Exit::trouble : Exit::clean;
}

void Console::print_summary(Exit result) {
    auto summary = std::exchange(summary_, std::nullopt);
    if (!summary) return;
    const bool is_interrupted = DeferInterrupts::pending();
    std::string word =
        is_interrupted ? "interrupted" : result_names[static_cast<std::size_t>(result)];
    for (char& c : word) c = static_cast<char>(std::toupper(c));
    if (has_seen_errors())
        summary->counts.insert(summary->counts.begin(), counted(errors_, "error"));
    const std::string headline = word + ": " + summary->headline();

    std::string logged = headline;
    for (const std::string& detail : summary->details) logged += "; " + detail;
    log(Severity::note, printable(logged));
    for (const std::string& warning : summary->warnings)
        quiet_ ? say(Severity::warning, warning)
               : log(Severity::warning, "warning: " + printable(warning));
    if (quiet_) return;

    const std::size_t width = says_to_terminal_ ? terminal_width(STDERR_FILENO) : SIZE_MAX;
    const std::string new_line = '\n' + std::string(indent, ' ');
    std::string text = wrapped(printable(headline), width, indent, indent);
    const Colour colour = result == Exit::clean && !is_interrupted ? Colour::green : Colour::red;
    if (wants_colour(says_to_terminal_)) text.replace(0, word.size(), painted(colour, word));
    const auto add = [&](const std::string& line) {
        if (!line.empty()) text += new_line + wrapped(printable(line), width, indent, indent);
    };
    for (const std::string& warning : summary->warnings) add(warning);
    for (const std::string& detail : summary->details) add(detail);
    add(summary->next.advice);
    // It is left for the terminal to wrap, so that it is copied as one line.
    if (const std::string& command = summary->next.command.text(); !command.empty())
        text += new_line + "  " + command;
    write(loggers().standard_error, Severity::note, text);
}

}  // namespace fhash::app
