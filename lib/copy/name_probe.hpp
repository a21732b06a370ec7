#pragma once

#include "fs/fd.hpp"

namespace fhash::copy {

/// Finds out what a file system can hold by trying, in a temporary folder. After a failure, the
/// next one clears that.
class NameProbe {
public:
    /// Throws if nothing can be made in `folder`.
    explicit NameProbe(const std::string& folder);
    /// Call last. Throws if the folder stays, which a manifest would then record.
    void remove();

    /// Why no file can have this name, if none can.
    std::optional<Error> obstacle_to(const std::string& name) const;
    /// Whether two names of one folder would be one file.
    bool confuses(const std::string& first, const std::string& second) const;
    /// If not, it confuses no two names.
    bool folds_names() const { return folds_names_; }
    bool has_hard_links() const { return has_hard_links_; }
    bool has_user_xattrs() const { return has_user_xattrs_; }

private:
    /// Throws an error that says nothing of what was tried.
    std::optional<Error> refusal(std::optional<Error> error) const;
    std::optional<Error> make(const std::string& name) const;
    void clear() const;

    std::string path_;
    Fd folder_;
    bool folds_names_ = false;
    bool has_hard_links_ = false;
    bool has_user_xattrs_ = false;
};

}  // namespace fhash::copy
