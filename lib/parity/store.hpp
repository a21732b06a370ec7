#pragma once

#include <deque>
#include <mutex>
#include <set>

#include "parity/pack.hpp"
#include "parity/record.hpp"

namespace fhash::parity {

/// A manifest's parity folder. Whoever writes to it holds the manifest's lock. Failures throw.
class Store {
public:
    /// The parity of a manifest itself has to do without the manifest.
    struct OfManifest {
        Digest digest;  // SHA-256
        std::uint64_t size;
        ParityShare share;

        std::string name() const {
            return "manifest-" + digest.hex() + '-' + std::to_string(size) + '-' +
                   std::to_string(share.hundredths);
        }
    };
    struct Problem {
        std::string name;
        bool is_stray;  // else it is ours, and damaged
    };

    /// A folder that does not exist is empty. Only an `audit` finds all damage to the packs.
    Store(ReadContext& context, std::string folder, bool audit);

    const std::string& folder() const { return folder_; }
    bool exists() const { return exists_; }
    void create();

    // These are safe from any thread. Until commit(), only has() knows what was added.
    /// Given the content's size, a record of version 1 that has too few rows does not count.
    bool has(const Label& label, std::uint64_t content_size = 0);
    /// Of that share or, failing that, of any.
    std::optional<Record> open(const Label& label, std::uint64_t content_size) const;
    /// The name of the file that open() would read, or "".
    std::string file_of(const Label& label) const;
    /// Unless it `replaces` damaged parity, it is dropped if there is some that is as strong.
    void add(const Label& label, Draft& draft, std::uint32_t owner, bool replaces = false);

    /// Adds what `other` would open for the label, as it is, under `key`. False if there is none.
    bool copy(const Store& other, const Label& label, const Label::Key& key);

    /// Makes all that was added durable.
    void commit();

    const std::vector<OfManifest>& manifests() const { return manifests_; }
    std::optional<Record> open(const OfManifest& manifest) const;

    /// Call for each content of the manifest, after any commit().
    void mark_needed(const Label& label);
    /// What is no parity by its name, and damaged packs. With `checks_surplus`, also the files that
    /// reclaim() would free, if what is not needed in them fails its own checks.
    std::vector<Problem> problems(bool checks_surplus) const;
    /// Whether it passes its own checks.
    bool is_parity(const OfManifest& manifest) const;
    /// Frees what is not needed, and the parity of every manifest but the `current` one.
    void reclaim(const std::string& current);
    /// Rewrites the packs whose directories are damaged, and frees nothing.
    void mend_packs();
    void remove_other_manifests(const std::string& current) const;

private:
    struct Pack {
        std::string name;
        bool is_damaged = false;
        bool is_unreadable = false;
        std::uint64_t bytes_needed = 0;
        std::uint64_t bytes_in_all = 0;

        /// A pack is not rewritten for a few dead bytes.
        bool is_wasteful() const {
            return bytes_needed == 0 || bytes_needed * 16 < bytes_in_all * 15;
        }
    };
    /// 32 bytes, as there may be millions.
    struct Place {
        Label label;
        bool is_needed = false;
        std::uint32_t pack = none;  // else it is a file of its own, and the rest is 0
        std::uint32_t offset = 0;
        std::uint32_t size = 0;
    };
    static constexpr std::uint32_t none = UINT32_MAX;

    void load();
    void load_file(const std::string& name);
    Result<OpenFile> open_file(const std::string& name) const;
    std::optional<std::size_t> find(const Label& label) const;
    const Place* find_with_share(const Label& label) const;
    std::string file_of(const Place& place) const;
    bool is_shorter(const Place& place, std::uint64_t size) const;
    bool is_parity(const std::string& name, const Place& place) const;
    void add_to_pack(const Label& label, std::string_view stored, std::uint32_t owner);
    void write_pack();
    void mark_needed(Place& place);
    void rewrite_packs();
    void remove(const std::string& name) const;

    ReadContext& context_;
    std::string folder_;
    bool audit_;
    bool exists_ = false;
    std::vector<Pack> packs_;
    std::deque<Place> places_;  // by key, and then the one to use first
    std::vector<OfManifest> manifests_;
    std::vector<std::string> strays_;
    std::set<std::string> closed_;  // the packs that a warning has named

    std::mutex mutex_;
    std::array<std::vector<Label::Key>, 256> added_;  // by first byte, and sorted
    PackBuilder pack_;
    Owners pack_owners_;
};

}  // namespace fhash::parity
