// How every command ends: whether all is well, what was counted, and what to run next.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fhash::app {

/// A command line that can be pasted into a shell, whatever bytes its names hold.
class ShellCommand {
public:
    ShellCommand() = default;
    explicit ShellCommand(std::string_view subcommand) : text_("fhash ") { text_ += subcommand; }

    ShellCommand& operand(std::string_view path);
    /// Adds nothing for "".
    ShellCommand& option(std::string_view name, std::string_view value);
    ShellCommand& options(std::string_view name, const std::vector<std::string>& values);
    /// Flags and shell syntax, which are not quoted.
    ShellCommand& literal(std::string_view words, bool applies = true);
    /// Printable.
    const std::string& text() const { return text_; }

private:
    std::string text_;
};

struct NextStep {
    /// Sentences that lead up to the command, or stand alone where no command would help.
    std::string advice;
    ShellCommand command;
};

/// Names in it may hold any bytes.
struct Summary {
    /// Adds "3 missing", unless there are none.
    void count(std::uint64_t number, std::string_view word);
    /// The same for "3 files checked".
    void count(std::uint64_t number, std::string_view noun, std::string_view word);
    /// "1 corrupt, 8 ok in /srv/archive".
    std::string headline() const;

    /// The worst first.
    std::vector<std::string> counts;
    /// Follows the counts.
    std::string subject;
    /// A line each. Only warnings are shown under -q.
    std::vector<std::string> warnings;
    std::vector<std::string> details;
    NextStep next;
};

std::string comma_separated(const std::vector<std::string>& items);

}  // namespace fhash::app
