// How much a command is going to read, for its progress bar.
#pragma once

#include "app/terminal/progress_bar.hpp"
#include "baseline/tree_check.hpp"

namespace fhash::app {

ProgressBar::Goal goal_of(const TreeCheck& check, std::optional<Seconds> time_limit = {});
/// For the files that lists and bags name, below `root` unless that is "". A pipe is not counted,
/// since it can be read only once.
ProgressBar::Goal goal_of_lists(std::vector<std::string> lists, std::string root);

}  // namespace fhash::app
