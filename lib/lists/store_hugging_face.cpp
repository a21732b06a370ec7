// Hugging Face's cache, and the folders that `hf download --local-dir` makes.
#include <algorithm>
#include <map>
#include <set>

#include "base/path.hpp"
#include "base/text.hpp"
#include "entry/glob.hpp"
#include "fs/resolver.hpp"
#include "lists/store_formats.hpp"
#include "lists/store_index.hpp"
#include "text/lines.hpp"

namespace fhash {
namespace {

constexpr std::string_view local_records = ".cache/huggingface";
constexpr std::string_view unfinished_suffix = ".incomplete";

/// The files of one commit, where the client has noted them.
class CommitFiles {
public:
    CommitFiles(StoreIndex& store, std::string_view folder, const std::string& commit)
        : store_(store) {
        const std::string path = join_path(folder, "trees/" + commit + ".json");
        try {
            if (!store.has(path)) return;
            Input input = store.open(path);
            read_hub_tree(input, [&](const std::string& name, const Checksum& checksum) {
                unseen_[name] = {checksum.algorithm, std::string(text_of(checksum.digest.bytes()))};
            });
        } catch (const Failure& failure) {  // the client, too, does without
            store.report(Severity::warning, failure.what() + std::string("; it is not used"));
            unseen_.clear();
        }
    }

    std::optional<Checksum> take(const std::string& name) {
        const auto found = unseen_.extract(name);
        if (!found) return std::nullopt;
        return Checksum{found.mapped().first, Digest(bytes_of(found.mapped().second))};
    }

    /// A download may have been asked for only some files, so the others are not missing.
    void note_unseen(const std::string& folder) const {
        if (unseen_.empty()) return;
        store_.report(Severity::note,
                      store_.place_of(folder) + ": " + counted(unseen_.size(), "file") +
                          " of its commit not downloaded, such as " + unseen_.begin()->first);
    }

private:
    StoreIndex& store_;
    std::map<std::string, std::pair<const Algorithm*, std::string>> unseen_;
};

/// Repositories can share a blob by links, which is then read once.
std::string real_place(const StoreIndex& store, const std::string& path) {
    const auto real = real_path(store.place_of(path));
    if (!real) return path;
    return is_within(*real, store.root()) ? relative_path(*real, store.root()) : *real;
}

/// Adds the digests of its files to `used`. False if it has no file.
bool index_snapshot(StoreIndex& store, const std::string& snapshot, CommitFiles commit,
                    std::set<Digest>& used) {
    Resolver resolver;
    bool has_file = false;
    store.for_each_file(snapshot, [&](const std::string& name, FileType type) {
        has_file = true;
        const std::string path = join_path(snapshot, name);
        std::optional<Checksum> checksum = commit.take(name);
        if (!checksum && type == FileType::symlink) {
            const auto target = resolver.link_target({store.place_of(path), 0});
            if (target) checksum = parse_hub_digest(base_name(*target));
        }
        if (!checksum) return store.add_unknown(path);
        store.add(real_place(store, path), *checksum, path);
        used.insert(checksum->digest);
    });
    commit.note_unseen(snapshot);
    return has_file;
}

/// A snapshot may have only some files of its commit, but one that a ref names must have some.
void check_refs(StoreIndex& store, const std::string& folder,
                const std::set<std::string>& commits) {
    const std::string refs = join_path(folder, "refs");
    store.for_each_file(refs, [&](const std::string& name, FileType) {
        const std::string ref = store.place_of(join_path(refs, name));
        const auto text = read_file(ref, 1024);
        if (!text) return store.report(Severity::error, ref + ": " + text.error().message);
        const std::string commit = text->substr(0, text->find_first_of(" \r\n"));
        if (commit.empty() || !Digest::from_hex(commit))
            return store.report(Severity::error, ref + ": holds no commit id");
        // The client also writes a ref when it has only asked for a file that does not exist.
        if (!commits.contains(commit) && !store.has(join_path(folder, ".no_exist/" + commit)))
            store.report(Severity::error, ref + ": its snapshot " + commit + " is gone or empty");
    });
}

bool is_repository(const StoreIndex& store, const std::string& folder) {
    const auto has = [&](const char* name) { return store.has_folder(join_path(folder, name)); };
    const std::string_view name = base_name(folder.empty() ? store.root() : folder);
    if (name.find("s--") != std::string_view::npos)
        return has("snapshots") || has("blobs") || has("refs");
    return has("snapshots") && has("blobs") && has("refs");
}

void index_repository(StoreIndex& store, const std::string& folder) {
    std::set<Digest> used;
    std::map<std::string, bool> has_files;  // by commit
    for (const std::string& commit : store.names_in(join_path(folder, "snapshots"))) {
        const std::string snapshot = join_path(folder, "snapshots/" + commit);
        has_files[commit] = index_snapshot(store, snapshot, {store, folder, commit}, used);
    }
    const std::string blobs = join_path(folder, "blobs");
    bool is_downloading = false;
    store.for_each_file(blobs, [&](const std::string& name, FileType) {
        const std::string path = join_path(blobs, name);
        is_downloading |= name.ends_with(unfinished_suffix);
        if (name.ends_with(unfinished_suffix)) store.add_unfinished(path);
        const auto checksum = parse_hub_digest(name);
        if (!checksum) return;
        store.add(real_place(store, path), *checksum);
        // The client links each blob that it fetches, and deletes it with the last link.
        if (!used.contains(checksum->digest)) store.add_orphan(path);
    });
    std::set<std::string> commits;
    for (const auto& [commit, has_any] : has_files) {
        if (has_any || is_downloading) commits.insert(commit);
    }
    check_refs(store, folder, commits);
}

/// The lines of a file's metadata are its commit, its digest and the time of the download.
void index_local_folder(StoreIndex& store, const std::string& downloads) {
    constexpr std::string_view suffix = ".metadata";
    std::set<std::string> commits;
    store.for_each_file(downloads, [&](const std::string& name, FileType) {
        const std::string path = join_path(downloads, name);
        if (name.ends_with(unfinished_suffix)) store.add_unfinished(path);
        if (!name.ends_with(suffix)) return;
        const std::string file = name.substr(0, name.size() - suffix.size());
        try {
            Input input = store.open(path);
            LineReader lines(input);
            const auto word = [&] {
                const auto line = lines.next();
                std::string_view text = line ? line->text : "";
                return std::string(trimmed(take_until(text, "\r")));
            };
            const std::string commit = word();
            const auto checksum = parse_hub_digest(word());
            if (!checksum)
                throw Failure(input.name() + ": holds no digest, so " + file + " is not checked");
            store.add(file, *checksum);
            if (Digest::from_hex(commit)) commits.insert(commit);
        } catch (const Failure& failure) {
            store.report(Severity::error, failure.what());
        }
    });
    store.set_complete({'/' + std::string(local_records), "/.git", ".DS_Store"});
    if (commits.size() != 1) return;
    CommitFiles commit(store, local_records, *commits.begin());
    store.for_each_file(downloads, [&](const std::string& name, FileType) {
        if (name.ends_with(suffix)) commit.take(name.substr(0, name.size() - suffix.size()));
    });
    commit.note_unseen("");
}

/// A folder that merely holds a repository may be an archive whose manifest is lost.
void expect_only_cache(StoreIndex& store, const std::string& folder,
                       const std::vector<std::string>& repositories) {
    // What Hugging Face's libraries keep beside the repositories, and beside hub.
    static const GlobList own({"CACHEDIR.TAG", "version*.txt", "tmp????????", "*.lock", "blobs",
                               "hub", "xet", "token", "stored_tokens", "assets", "datasets",
                               "modules", "metrics", "evaluate", "accelerate", "transformers",
                               "diffusers", "lost+found"});
    for (const std::string& name : store.names_in(folder)) {
        const std::string path = join_path(folder, name);
        if (own.matches(name, false) || std::ranges::count(repositories, path) > 0 ||
            (store.has_folder(path) && store.names_in(path).empty()))
            continue;
        const std::string& first = repositories.front();
        return store.report(
            Severity::error,
            store.place_of(path) +
                ": not checked, as it is no part of a Hugging Face cache; to "
                "check only that, name a folder such as " +
                store.place_of(folder.empty() && first.starts_with("hub/") ? std::string("hub")
                                                                           : first));
    }
}

}  // namespace

bool index_hugging_face(StoreIndex& store) {
    if (const std::string downloads = join_path(local_records, "download");
        store.has_folder(downloads)) {
        index_local_folder(store, downloads);
        return true;
    }
    const std::string_view above = parent_path(store.root());
    if (base_name(above) == "snapshots" && is_repository(store, std::string(parent_path(above)))) {
        std::set<Digest> used;
        const std::string commit(base_name(store.root()));
        if (!index_snapshot(store, "", {store, "../..", commit}, used))
            store.report(Severity::error, store.place_of("") + ": the snapshot is empty");
        return true;
    }
    std::vector<std::string> folders{""};
    for (const std::string hub : {"", "hub"}) {
        for (const std::string& name : store.names_in(hub)) {
            if (name.find("--") != std::string::npos) folders.push_back(join_path(hub, name));
        }
    }
    std::erase_if(folders, [&](const std::string& path) { return !is_repository(store, path); });
    if (folders.empty()) return false;
    store.set_part("the Hugging Face downloads");
    for (const std::string& folder : folders) index_repository(store, folder);
    if (folders.front().empty()) return true;
    for (const std::string hub : {"", "hub"}) expect_only_cache(store, hub, folders);
    return true;
}

}  // namespace fhash
