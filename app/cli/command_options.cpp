#include "app/cli/command_options.hpp"

#include <algorithm>

#include "app/cli/options.hpp"
#include "app/terminal/console.hpp"

namespace fhash::app {

CommandOptions command_options(const CommandInfo& info, Command& command, Console& console) {
    Options taken = concatenated({command.options(), console.options(), {handled("--help", {})}});
    const auto disagreement = [&](std::string_view name) {
        return Failure(std::string(info.name) + " and the option table disagree on " +
                       std::string(name));
    };
    CommandOptions options;
    for (const OptionGroup* group : option_table()) {
        for (const OptionInfo& row : group->rows) {
            if (!row.is_common() && !row.is_listed_for(info.name)) continue;
            const auto found = std::find_if(taken.begin(), taken.end(), [&](const Option& option) {
                return option.name == row.long_name();
            });
            if (found != taken.end()) {
                options.push_back({group, &row, std::move(*found)});
                taken.erase(found);
            } else if (!row.is_common()) {
                throw disagreement(row.long_name());
            }
        }
    }
    if (!taken.empty()) throw disagreement(taken.front().name);
    return options;
}

}  // namespace fhash::app
