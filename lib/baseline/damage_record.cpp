#include "baseline/damage_record.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <thread>

#include "baseline/history_file.hpp"
#include "fs/lock.hpp"
#include "fs/output.hpp"
#include "text/lines.hpp"

namespace fhash {
namespace {

constexpr std::string_view damage_opening = R"({"format":"fhash-damage","version":1})";
constexpr std::array<std::string_view, 3> state_names{"corrupt", "held", "past"};

std::string_view without_line_end(std::string_view line) {
    return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

std::optional<KnownDamage::Row> row_from(std::string_view line) {
    HistoryRecord record;
    try {
        record = read_record(line);
    } catch (const Failure&) {
        return std::nullopt;
    }
    const auto* const state = std::find(state_names.begin(), state_names.end(), record.status);
    if (state == state_names.end() || !record.after || record.after->checksums.empty() ||
        record.after->check_error != 0 || (record.before && record.before->check_error != 0))
        return std::nullopt;
    return {{static_cast<KnownDamage::State>(state - state_names.begin()), std::move(record.before),
             std::move(*record.after), record.time}};
}

/// Other runs hold it only while they write the file.
std::unique_ptr<ReplaceLock> wait_for_lock(const std::string& path) {
    constexpr int most_tries = 600;
    for (int tries = 1;; ++tries) {
        try {
            return std::make_unique<ReplaceLock>(path);
        } catch (const Failure& failure) {
            if (failure.code() != 0 || tries == most_tries) throw;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
}

}  // namespace

DamageRecord::DamageRecord(BaselineFolder folder, const Algorithm& algorithm, bool trusted)
    : folder_(std::move(folder)),
      path_(folder_[BaselineFolder::Part::damage]),
      is_trusted_(trusted),
      known_(algorithm) {
    read([&](const KnownDamage::Row& row) { known_.add(row); });
    known_.index_paths();
    known_.take_changes();
}

std::optional<FileStatus> DamageRecord::stored_status() const {
    const auto status = status_at(AT_FDCWD, path_.c_str(), false);
    if (status) return *status;
    // A reader may be shut out of the folder, and a name may be too long to have one.
    const int code = status.error().code;
    if (status.error().is_absence() || code == EACCES || code == ENAMETOOLONG) return std::nullopt;
    throw Failure(path_, status.error());
}

void DamageRecord::read(const std::function<void(const KnownDamage::Row&)>& take) {
    stored_ = stored_status();
    if (!stored_) return;
    const auto fail = [&](const std::string& problem) {
        if (error_.empty())
            error_ = problem + "; move it away, and run 'fhash verify' to find the damage again";
    };
    if (stored_->type != FileType::file) return fail(path_ + ": is not a regular file");
    try {
        Input input(path_);
        LineReader lines(input);
        if (const auto first = lines.next();
            !first || without_line_end(first->text) != damage_opening)
            return fail(path_ + ": is damaged, or was written by a newer fhash");
        for (int errors = 0; errors < 10;) {
            const auto line = lines.next();
            if (!line) break;
            if (without_line_end(line->text).empty()) continue;
            if (auto row = row_from(line->text)) {
                row->is_trusted = is_trusted_;
                take(*row);
                continue;
            }
            fail(path_ + ": line " + std::to_string(lines.number()) + " is damaged");
            ++errors;
        }
    } catch (const Failure& failure) {
        fail(failure.what());
    }
}

void DamageRecord::save() {
    if (path_.empty() || !known_.has_changed()) return;
    folder_.create();
    const auto lock = wait_for_lock(path_);
    if (const auto now = stored_status(); now && !(stored_ && stored_->same_version(*now))) {
        known_.index_contents();
        read([&](const KnownDamage::Row& row) { known_.merge(row); });
    }
    if (!error_.empty()) throw Failure(error_);

    Output output(path_);
    output.write(std::string(damage_opening) + '\n');
    known_.for_each([&](const KnownDamage::Row& row) {
        const std::string status(state_names[static_cast<std::size_t>(row.state)]);
        output.write(record_line(
            {.time = row.first_seen, .status = status, .before = row.good, .after = row.bad},
            row.bad.checksums.algorithms()));
    });
    folder_.hand_over(output);
    output.commit();
    stored_ = stored_status();
    known_.take_changes();
}

bool DamageRecord::try_to_save(const Notify& notify, bool last) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point began = Clock::now();
    if (cannot_save_ || !error_.empty() || (!last && began < next_save_))
        return !known_.has_changed();
    try {
        if (!path_.empty() && known_.has_changed()) folder_.create_as_reader();
        save();
    } catch (const Failure& failure) {
        cannot_save_ = true;
        const bool is_read_only =
            failure.code() == EROFS || failure.code() == EACCES || failure.code() == EPERM;
        notify(is_read_only ? Severity::note : Severity::warning,
               std::string("cannot save the damage record: ") + failure.what());
    }
    next_save_ = Clock::now() + 20 * (Clock::now() - began);
    return !cannot_save_;
}

}  // namespace fhash
