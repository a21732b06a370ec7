#pragma once

#include <set>

#include "baseline/history.hpp"
#include "compare/move_tracer.hpp"
#include "compare/update_plan.hpp"
#include "entry/entry_writer.hpp"
#include "entry/source.hpp"
#include "pipeline/executor.hpp"

namespace fhash {

/// Writes the `old` entries, with what the plan makes of the verdicts in place of their own.
/// `kept` has the order keys of the decisions that keep their record.
void write_next_manifest(Executor& executor, EntrySource& old, const MoveTracer& verdicts,
                         const UpdatePlan& plan, const std::set<std::string>& kept,
                         EntryWriter& writer);

void copy_manifest(Executor& executor, EntrySource& entries, EntryWriter& writer);

/// Puts into the history that `entry` takes the place of the verdict's recorded side, unless that
/// is no news.
void record_change(HistoryWriter& history, const Verdict& verdict,
                   const std::optional<Entry>& entry, bool accepted);

}  // namespace fhash
