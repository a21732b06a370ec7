// The command table, in the order of --help. Each command has its file in commands/.
#include "app/cli/command.hpp"

namespace fhash::app {

extern const CommandInfo sum_command;
extern const CommandInfo verify_command;
extern const CommandInfo update_command;
extern const CommandInfo repair_command;
extern const CommandInfo copy_command;
extern const CommandInfo diff_command;
extern const CommandInfo missing_command;
extern const CommandInfo log_command;
extern const CommandInfo convert_command;
extern const CommandInfo dedup_command;
extern const CommandInfo keygen_command;
extern const CommandInfo bench_command;
extern const CommandInfo info_command;

std::span<const CommandInfo* const> commands() {
    static constexpr const CommandInfo* table[] = {
        &sum_command,      //
        &verify_command,   //
        &update_command,   //
        &repair_command,   //
        &copy_command,     //
        &diff_command,     //
        &missing_command,  //
        &log_command,      //
        &convert_command,  //
        &dedup_command,    //
        &keygen_command,   //
        &bench_command,    //
        &info_command,     //
    };
    return table;
}

}  // namespace fhash::app
