// What dpkg's database says of each finding. fhash-update(1) has the rules in words.
#pragma once

#include <set>

#include "compare/verdict.hpp"
#include "debian/dpkg_database.hpp"
#include "pipeline/executor.hpp"

namespace fhash {

class PackageChanges {
public:
    using ForEachVerdict = std::function<void(const VerdictSink&)>;

    /// Unless the scope watches the database, nothing tells which packages have changed, and all
    /// may have. Throws if there is no database.
    PackageChanges(const std::string& root, const Scope& scope);

    /// This file of the database vouches for nothing. Call before survey().
    void distrust(const std::string& path) { distrusted_.insert(path); }
    /// Takes every verdict that changes a record, each about one path. Reads the files of packages.
    void survey(Executor& executor, const ForEachVerdict& for_each);

    /// The file has the digest that a changed package lists for it.
    bool vouches_for_content(const Verdict& verdict) const {
        return vouched_.contains(verdict.subject().path);
    }
    /// It is the work of dpkg, with nothing more.
    bool explains(const Verdict& verdict) const;
    /// No honest package does this, whenever it was done.
    bool contradicts(const Verdict& verdict) const;

private:
    using Paths = std::set<std::string, std::less<>>;
    using Claim = DpkgDatabase::Claim;

    void note_own_file(const Verdict& verdict);
    void note_content(const Entry& file, const Checksums& content);
    bool has_changed(const std::string& stem) const;
    bool any_claim(const Entry& entry, const std::function<bool(const Claim&)>& fits) const;
    bool is_unpacked(const Entry& entry) const;
    bool explains_own_file(const Verdict& verdict) const;
    bool explains_absence(const Entry& recorded) const;
    bool explains_content(const Verdict& verdict) const;
    bool explains_metadata(const Verdict& verdict) const;

    std::string root_;
    DpkgDatabase database_;
    bool is_watched_;
    // Of the database's own files.
    Paths distrusted_;
    Paths rewritten_;
    Paths added_;
    // Of the files of packages.
    Paths vouched_;
    Paths mismatched_;
};

}  // namespace fhash
