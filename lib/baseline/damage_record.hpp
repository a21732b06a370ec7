#pragma once

#include <chrono>

#include "base/notice.hpp"
#include "baseline/folder.hpp"
#include "compare/known_damage.hpp"

namespace fhash {

/// The one memory of rot and of held changes: MANIFEST.fhash/damage. It needs no lock of the
/// manifest, so that a check never holds up an update.
class DamageRecord {
public:
    /// Nothing vouches for the file, so under a signature its rows are not `trusted`.
    DamageRecord(BaselineFolder folder, const Algorithm& algorithm, bool trusted);

    KnownDamage& known() { return known_; }
    /// If not "", the file could not be read whole for this reason, and will not be replaced.
    const std::string& error() const { return error_; }

    /// Writes what has changed, with what other runs have added meanwhile. Throws if it cannot.
    void save();
    /// For a command that only reads: at most a twentieth of its time goes to this unless it is the
    /// `last` call, and a failure is only reported. False if something could not be saved.
    bool try_to_save(const Notify& notify, bool last);

private:
    void read(const std::function<void(const KnownDamage::Row&)>& take);
    std::optional<FileStatus> stored_status() const;

    BaselineFolder folder_;
    std::string path_;
    bool is_trusted_;
    KnownDamage known_;
    std::string error_;
    std::optional<FileStatus> stored_;  // as it was last read or written
    std::chrono::steady_clock::time_point next_save_;
    bool cannot_save_ = false;
};

}  // namespace fhash
