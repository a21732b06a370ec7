#pragma once

#include "source/operand.hpp"

namespace fhash {

/// `input` is the manifest that `operand` stands for.
std::unique_ptr<Operand> manifest_operand(Executor& executor, const std::string& operand,
                                          std::shared_ptr<Input> input,
                                          const OperandOptions& options);

}  // namespace fhash
