#pragma once

#include <unistd.h>

#include <array>
#include <atomic>
#include <mutex>

#include "app/cli/command.hpp"
#include "app/terminal/summary.hpp"
#include "base/notice.hpp"
#include "fs/output.hpp"

namespace fhash::app {

/// In the order of Exit. JSON has them as they are, and a summary begins with one in capitals.
inline constexpr std::array result_names{"ok", "differences", "trouble", "untrusted"};

enum class Colour {
    red = 31,
    green = 32,
    yellow = 33,
    blue = 34,
    magenta = 35,
    cyan = 36,
    dim = 2,
    bold = 1
};

/// Results go to standard output; messages, the summary and progress to standard error.
class Console {
public:
    Console();
    ~Console();

    /// -q, -v, --color, --no-progress and --syslog, which every command has.
    Options options();
    bool quiet() const { return quiet_; }
    bool verbose() const { return verbose_; }

    /// A result. The caller has made any names in it printable.
    void print(std::string_view text);
    /// Call before a summary, so that it follows the results where both go to one place.
    void flush();
    /// `text` in colour, if results are to have any.
    std::string paint(Colour colour, std::string_view text) const;
    bool prints_to_terminal() const { return output_.is_terminal(); }

    /// One line on standard error and, with --syslog, in the log. Safe from any thread. Names in it
    /// may hold any bytes.
    void say(Severity severity, const std::string& text);
    Notify notify();
    /// A printable result that belongs in the log as well.
    void log(Severity severity, const std::string& text);
    /// Each line in the log then begins with this name. Call before other threads run.
    void set_log_subject(const std::string& name);
    bool has_seen_errors() const { return errors_ > 0; }
    /// Once no other thread runs.
    const std::string& first_error() const { return first_error_; }

    /// For results that do not go through print(): call before each write to the terminal.
    void hide_progress() { show_progress(""); }
    bool wants_progress() const;
    /// Redraws the progress line. Empty text erases it.
    void show_progress(const std::string& text);

    /// Flushes the results, and returns Exit::trouble if any error was reported.
    Exit finish();

    /// It waits for print_summary(), since its first word must agree with the exit code.
    void set_summary(Summary summary) { summary_ = std::move(summary); }
    void print_summary(Exit result);

private:
    class Loggers;

    bool wants_colour(bool on_terminal) const;
    Loggers& loggers();
    void erase_progress();

    bool quiet_ = false;
    bool verbose_ = false;
    bool progress_ = true;
    bool syslog_ = false;
    std::string log_prefix_;
    std::string colour_ = "auto";

    Output output_{"-"};
    bool says_to_terminal_ = isatty(STDERR_FILENO) == 1;
    std::atomic<std::uint64_t> errors_{0};
    std::optional<Summary> summary_;
    std::mutex mutex_;
    std::string first_error_;
    bool progress_shown_ = false;
    std::unique_ptr<Loggers> loggers_;
};

}  // namespace fhash::app
