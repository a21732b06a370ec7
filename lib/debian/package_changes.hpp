// Which findings dpkg's database explains. fhash-update(1) has the rules in words.
#pragma once

#include <set>

#include "compare/verdict.hpp"
#include "debian/dpkg_database.hpp"

namespace fhash {

class PackageChanges {
public:
    /// Unless the database `is_watched`, nothing tells which packages have changed, and all may
    /// have.
    PackageChanges(const std::string& root, bool is_watched)
        : database_(root, true), is_watched_(is_watched) {}

    const DpkgDatabase& database() const { return database_; }

    // In this order, each for every verdict that changes a record.
    void survey(const Verdict& verdict);
    bool needs_md5(const Verdict& verdict) const;
    /// `md5` is of the content that was found, where that is needed.
    void judge(const Verdict& verdict, const Digest& md5);

    bool explains(const Verdict& verdict) const;

private:
    bool was_rewritten(std::string_view path) const { return rewritten_.contains(path); }
    bool has_changed(const DpkgDatabase::Owner& owner) const;
    bool is_doctored(const DpkgDatabase::Owner& owner) const;
    bool explains_own_file(const Verdict& verdict) const;
    bool explains_absence(const Entry& recorded) const;
    bool explains_content(const Verdict& verdict, const Digest& md5);
    bool explains_metadata(const Verdict& verdict) const;
    bool is_unpacked(std::string_view path) const;

    DpkgDatabase database_;
    bool is_watched_;
    std::set<std::string, std::less<>> rewritten_;  // the database's own files
    std::set<std::string, std::less<>> altered_;    // those of them whose content has changed
    std::set<std::string, std::less<>> explained_;
    bool has_unexplained_override_ = false;
};

}  // namespace fhash
