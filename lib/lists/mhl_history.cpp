#include "lists/mhl_history.hpp"

#include <algorithm>
#include <set>

#include "base/path.hpp"
#include "base/text.hpp"
#include "fs/listing.hpp"
#include "fs/output.hpp"
#include "hash/serial_hasher.hpp"
#include "lists/mhl_records.hpp"

namespace fhash {
namespace {

const std::vector<std::string>& default_patterns() {
    static const std::vector<std::string> patterns{".DS_Store", "ascmhl", "ascmhl/"};
    return patterns;
}

/// The same pattern, for paths from the folder above `folder` on.
std::string pattern_within(const std::string& folder, std::string_view pattern) {
    if (folder.empty() || pattern.empty() || pattern.starts_with('#')) return std::string(pattern);
    const bool negates = pattern.starts_with('!');
    pattern.remove_prefix(negates ? 1 : 0);
    const bool is_anchored = pattern.substr(0, pattern.size() - 1).find('/') != std::string::npos;
    if (pattern.starts_with('/')) pattern.remove_prefix(1);
    return (negates ? "!" : "") + GlobList::literal(folder) + (is_anchored ? "/" : "/**/") +
           std::string(pattern);
}

Input open_part(const std::string& path) {
    expect_mhl_part(path);
    return Input(path);
}

class HistoryReader {
public:
    /// `root` is as the user would spell it.
    HistoryReader(std::string root, bool is_signed, const Notify& notify)
        : root_(std::move(root)), is_signed_(is_signed), notify_(notify) {}

    /// The generations of the history of the folder, whose chain may be given.
    std::vector<MhlLink> generations_of(const std::string& folder, Input* chain) const {
        const std::string path = chain != nullptr ? chain->name() : mhl_chain_of(place_of(folder));
        std::vector<MhlLink> links;
        if (chain != nullptr) {
            links = read_mhl_chain(*chain);
        } else {
            Input own = open_part(path);
            links = read_mhl_chain(own);
        }
        if (!is_signed_) add_unchained(links, manifests_of(folder));
        for (std::size_t i = 0; i < links.size(); ++i) {
            if (links[i].generation == i + 1) continue;
            throw Failure(path + ": generation " +
                          (links[i].generation > i ? std::to_string(i + 1) + " is missing"
                                                   : std::to_string(i) + " occurs twice") +
                          ", so the ASC MHL history is broken");
        }
        return links;
    }

    /// Reads those generations and the histories nested in the folder. Without `is_whole`, of these
    /// only the manifests that are referred to.
    void read(MhlChain outermost, bool is_whole, Input* given = nullptr,
              const std::vector<std::string>& also_ignored = {}) {
        history_.files.is_complete = is_whole;
        std::vector<MhlChain>& chains = history_.chains = {std::move(outermost)};
        std::set<std::string> seen;
        for (std::size_t i = 0; i < chains.size(); ++i) {
            References nested = read_generations(chains[i], i == 0 ? given : nullptr);
            add_patterns(chains[i], also_ignored, i == 0);
            const GlobList ignored(history_.files.ignored);
            if (is_whole && !is_signed_) find_nested(chains[i].folder, ignored, nested);
            for (auto& [folder, links] : nested) {
                if (ignored.matches_any_level(folder, true)) continue;
                if (is_whole && !is_signed_) links = chained(folder, links);
                if (seen.insert(folder).second) chains.push_back({folder, std::move(links)});
            }
        }
    }

    /// A manifest that has no history around it. Returns whether it is ASC MHL.
    bool read_alone(Input& input) {
        const MhlManifest manifest = read_manifest(input, "");
        if (!manifest.references.empty()) {
            throw Failure(input.name() + ": refers to " + manifest.references[0].path +
                          ", and so can be read only in its ascmhl folder");
        }
        history_.files.ignored = manifest.ignored;
        return manifest.is_asc;
    }

    MhlHistory finish(std::string real_root, MhlView view) {
        history_.files.root = std::move(real_root);
        records_.finish(history_, view, notify_);
        return std::move(history_);
    }

    /// A run that was killed at once leaves an empty folder, or only a temporary file.
    bool has_begun(const std::string& folder) const {
        const auto names = Listing::of(manifests_of(folder));
        if (!names) return !names.error().is_absence();
        for (std::size_t i = 0; i < names->size(); ++i) {
            if (!is_temporary_name((*names)[i].text)) return true;
        }
        return false;
    }

private:
    /// By the folder of the nested history.
    using References = std::map<std::string, std::vector<MhlLink>>;

    std::string place_of(const std::string& folder) const {
        return folder.empty() ? root_ : join_path(root_, folder);
    }
    std::string manifests_of(const std::string& folder) const {
        return join_path(place_of(folder), mhl_folder_name);
    }

    /// A manifest is written before the chain, so a kill can leave one out. Other tools heed it.
    void add_unchained(std::vector<MhlLink>& links, const std::string& folder) const {
        const Listing names = Listing::of(folder).or_fail(folder);
        std::set<std::uint64_t> chained;
        for (const MhlLink& link : links) chained.insert(link.generation);
        for (std::size_t i = 0; i < names.size(); ++i) {
            const std::string name(names[i].text);
            const auto generation = mhl_generation_of(name);
            if (!generation || std::ranges::count(links, name, &MhlLink::path) > 0) continue;
            const bool is_used = !chained.contains(*generation);
            notify_(Severity::warning,
                    join_path(folder, name) + ": is not in the chain" +
                        (is_used ? ", as after an interrupted run, so it cannot be trusted"
                                 : ", which has another of that generation; it is not read"));
            if (is_used) links.push_back({name, {}, *generation});
        }
        std::ranges::stable_sort(links, {}, &MhlLink::generation);
    }

    References read_generations(MhlChain& chain, Input* given) {
        std::vector<std::pair<std::size_t, MhlLink>> references;
        for (MhlLink& link : chain.generations) {
            std::optional<Input> own;
            if (given == nullptr) own = open_part(join_path(manifests_of(chain.folder), link.path));
            Input& input = own ? *own : *given;
            if (own && is_signed_) input.pin([this](Bytes block) { return c4_.of(block); });
            const Digest found = c4_of(input);
            if (!link.c4.empty() && link.c4 != found) fail_altered(input.name());
            link.c4 = found;
            MhlManifest manifest = read_manifest(input, chain.folder);
            if (!manifest.is_asc)
                throw Failure(input.name() + ": is MHL version 1, so it cannot be a generation");
            chain.ignored = std::move(manifest.ignored);
            for (MhlLink& reference : manifest.references)
                references.emplace_back(records_.age(), std::move(reference));
        }
        References nested;
        for (const auto& [age, link] : references) {
            const std::string_view manifests = parent_path(link.path);
            if (base_name(manifests) != mhl_folder_name || manifests == mhl_folder_name)
                throw Failure(manifests_of(chain.folder) + ": " + link.path +
                              " is not in a nested history");
            const std::string folder = join_path(chain.folder, parent_path(manifests));
            nested[records_.current_name(folder, age)].push_back(
                {std::string(base_name(link.path)), link.c4});
        }
        return nested;
    }

    MhlManifest read_manifest(Input& input, const std::string& folder) {
        records_.begin_manifest(input.name());
        return read_mhl_manifest(input, [&](MhlRecord record) {
            if (record.is_folder && !is_plain_relative(record.file.path)) return;
            record.file.path = join_path(folder, record.file.path);
            if (!record.previous_path.empty())
                record.previous_path = join_path(folder, record.previous_path);
            records_.add(record);
        });
    }

    void add_patterns(MhlChain& chain, const std::vector<std::string>& more, bool is_outermost) {
        const auto has = [](const std::vector<std::string>& patterns, const std::string& pattern) {
            return std::ranges::count(patterns, pattern) > 0;
        };
        for (const auto* patterns : {&default_patterns(), is_outermost ? &more : &chain.ignored}) {
            for (const std::string& pattern : *patterns) {
                if (!has(chain.ignored, pattern)) chain.ignored.push_back(pattern);
            }
        }
        for (const std::string& pattern : chain.ignored) {
            if (is_outermost || !has(default_patterns(), pattern))
                history_.files.ignored.push_back(pattern_within(chain.folder, pattern));
        }
    }

    /// A folder that came with its own history is not referred to until the next generation.
    void find_nested(const std::string& top, const GlobList& ignored, References& nested) const {
        for (std::vector<std::string> pending{top}; !pending.empty();) {
            const std::string folder = std::move(pending.back());
            pending.pop_back();
            if (folder != top && status_of(mhl_chain_of(place_of(folder)))) {
                nested.try_emplace(folder);
                continue;
            }
            const auto names = Listing::of(place_of(folder));  // the walk reports a failure
            for (std::size_t i = 0; names && i < names->size(); ++i) {
                if ((*names)[i].type != FileType::dir) continue;
                std::string path = join_path(folder, (*names)[i].text);
                if (!ignored.matches(path, true)) pending.push_back(std::move(path));
            }
        }
    }

    /// All the generations of a nested history, which must include those that are referred to.
    std::vector<MhlLink> chained(const std::string& folder,
                                 const std::vector<MhlLink>& references) const {
        std::vector<MhlLink> links = generations_of(folder, nullptr);
        for (const MhlLink& reference : references) {
            const std::string path = join_path(manifests_of(folder), reference.path);
            const auto link = std::ranges::find(links, reference.path, &MhlLink::path);
            if (link == links.end())
                throw Failure(path + ": is missing, so the ASC MHL history is broken");
            if (!link->c4.empty() && link->c4 != reference.c4) fail_altered(path);
            link->c4 = reference.c4;
        }
        return links;
    }

    [[noreturn]] void fail_altered(const std::string& path) const {
        const std::string text = path +
                                 ": does not have the C4 id that the ASC MHL history records, so "
                                 "it is damaged or was edited; restore it from another copy";
        if (is_signed_) throw Untrusted(text);
        throw Failure(text);
    }

    std::string root_;
    bool is_signed_;
    const Notify& notify_;
    SerialHasher c4_{c4_algorithm()};
    MhlRecords records_;
    MhlHistory history_;
};

}  // namespace

MhlHistory read_mhl(Input& input, MhlView view, const Notify& notify) {
    const std::string location = input.location();
    const std::string folder(parent_path(location));
    const bool is_in_history = base_name(folder) == mhl_folder_name;
    const std::string root(is_in_history ? parent_path(folder) : "");
    const auto spelt = real_path(std::string(parent_path(parent_path(input.name()))));
    HistoryReader reader(
        spelt && *spelt == root ? std::string(parent_path(parent_path(input.name()))) : root,
        input.is_pinned(), notify);

    if (looks_like_mhl_chain(input)) {
        if (!is_in_history)
            throw Failure(input.name() + ": a chain can be read only in its ascmhl folder");
        reader.read({.generations = reader.generations_of("", &input)}, true);
    } else if (!is_in_history || !mhl_generation_of(base_name(location))) {
        const bool is_asc = reader.read_alone(input);
        return reader.finish(is_asc || location.empty() ? root : folder, view);
    } else if (const std::string name(base_name(location)); input.is_pinned()) {
        reader.read({.generations = {{name}}}, false, &input);
    } else {
        std::vector<MhlLink> links = reader.generations_of("", nullptr);
        const auto own = std::ranges::find(links, name, &MhlLink::path);
        if (own == links.end())
            throw Failure(input.name() + ": is not a generation of its history");
        links.erase(own + 1, links.end());
        reader.read({.generations = std::move(links)}, false);
    }
    return reader.finish(root, view);
}

MhlHistory read_mhl_folder(const std::string& folder, const std::vector<std::string>& also_ignored,
                           const Notify& notify) {
    HistoryReader reader(folder, false, notify);
    MhlChain chain;
    if (reader.has_begun("")) chain.generations = reader.generations_of("", nullptr);
    reader.read(std::move(chain), true, nullptr, also_ignored);
    return reader.finish(real_root(folder), MhlView::expected);
}

bool is_mhl_record(std::string_view path) {
    const std::string_view name = base_name(path);
    if (base_name(parent_path(path)) == mhl_folder_name) return name == mhl_chain_name;
    return name.ends_with(".mhl") && !name.starts_with("._");
}

bool has_mhl_history(const std::string& folder) {
    return status_of(join_path(folder, mhl_folder_name) + '/') ||
           status_of(join_path(folder, mhl_chain_name));
}

void expect_mhl_part(const std::string& path) {
    const auto status = status_of(path);
    if (!status && status.error().is_absence())
        throw Failure(path + ": is missing, so the ASC MHL history is broken");
    if (status && status->type != FileType::file) throw Failure(path + ": is not a regular file");
}

}  // namespace fhash
