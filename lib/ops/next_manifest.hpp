#pragma once

#include "compare/move_tracer.hpp"
#include "compare/update_plan.hpp"
#include "entry/entry_writer.hpp"
#include "entry/source.hpp"
#include "pipeline/executor.hpp"

namespace fhash {

/// Writes the `old` entries, with what the plan makes of the verdicts in place of their own.
void write_next_manifest(Executor& executor, EntrySource& old, const MoveTracer& verdicts,
                         const UpdatePlan& plan, EntryWriter& writer);

}  // namespace fhash
