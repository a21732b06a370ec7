#include "app/options/table.hpp"

#include <string>

#include "base/text.hpp"

namespace fhash::app {
namespace {

bool has_word(std::string_view words, std::string_view word) {
    while (!words.empty()) {
        if (take_word(words) == word) return true;
    }
    return false;
}

}  // namespace

bool OptionInfo::is_listed_for(std::string_view command) const {
    return has_word(commands, command) || is_main_in(command);
}

bool OptionInfo::is_main_in(std::string_view command) const {
    return has_word(commands, std::string(command) + '*');
}

extern const OptionGroup job_group;
extern const OptionGroup reclaiming_group;
extern const OptionGroup accepting_group;
extern const OptionGroup recording_group;
extern const OptionGroup files_group;
extern const OptionGroup findings_group;
extern const OptionGroup scrubbing_group;
extern const OptionGroup signatures_group;
extern const OptionGroup output_group;
extern const OptionGroup reading_group;
extern const OptionGroup messages_group;

std::span<const OptionGroup* const> option_table() {
    static constexpr const OptionGroup* table[] = {
        &job_group,         //
        &reclaiming_group,  //
        &accepting_group,   //
        &recording_group,   //
        &files_group,       //
        &findings_group,    //
        &scrubbing_group,   //
        &signatures_group,  //
        &output_group,      //
        &reading_group,     //
        &messages_group,    //
    };
    return table;
}

}  // namespace fhash::app
