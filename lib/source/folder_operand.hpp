#pragma once

#include "source/operand.hpp"

namespace fhash {

std::unique_ptr<Operand> folder_operand(Executor& executor, const std::string& path);
/// The payload of the bag at `path`, as `options.bags` says.
std::unique_ptr<Operand> bag_operand(Executor& executor, const std::string& path,
                                     const OperandOptions& options);

}  // namespace fhash
