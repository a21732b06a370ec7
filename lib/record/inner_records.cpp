#include "record/inner_records.hpp"

#include <set>

#include "base/path.hpp"
#include "baseline/tree_check.hpp"
#include "entry/content.hpp"
#include "lists/bag.hpp"
#include "lists/mhl_history.hpp"
#include "lists/sorted_list.hpp"
#include "walk/tree_source.hpp"

namespace fhash {
namespace {

class InnerCheck {
public:
    InnerCheck(Executor& executor, const std::string& root, const AlgorithmList& algorithms,
               const std::function<void(KnownDamage::Row)>& take, const KnownContent& known)
        : executor_(executor), root_(root), algorithms_(algorithms), take_(take), known_(known) {}

    /// If set, only the files with these keys of paths, sorted, are read.
    const std::vector<std::uint64_t>* only = nullptr;

    void check(const std::string& path) {
        const std::string place = join_path(root_, path);
        try {
            if (path.ends_with(".json")) {
                check_manifest(place);
            } else if (is_mhl_record(path)) {
                check_mhl(place);
            } else {
                check_bag(std::string(parent_path(place)));
            }
        } catch (const Failure& failure) {
            executor_.context().notify()(
                Severity::warning, path + " cannot be used to check its files: " + failure.what());
        }
    }

private:
    void check_manifest(const std::string& path) {
        Baseline baseline(executor_, path);
        const std::string top = baseline.root();
        if (!(is_within(top, root_) || is_within(root_, top)) || !status_of(top)) return;
        TreeCheck check(baseline, "");
        if (!is_within(top, root_)) check.selection.paths = {{relative_path(root_, top)}};
        const auto records = baseline.records();
        records->tolerate_damage(say_nothing);
        Comparison comparison(executor_, with_our_algorithms(check.options()), tally_);
        check.compare(comparison, *records, say_nothing, pass_by(baseline.header().algorithms));
        comparison.finish(*records);
    }

    void check_bag(const std::string& folder) {
        check_listed(spool_of(Bag::read(folder, {}, say_nothing).payload), folder,
                     std::string(bag_payload_folder));
    }

    void check_mhl(const std::string& path) {
        Input input(path);
        const Catalog catalog = read_mhl(input, MhlView::expected, say_nothing).files;
        ListSorter sorter;
        for (const auto next = catalog.open(); const auto file = next();) sorter.add(*file);
        check_listed(sorter.finish(path),
                     catalog.root.empty() ? std::string(parent_path(path)) : catalog.root, ".");
    }

    void check_listed(const std::shared_ptr<ListSpool>& files, const std::string& folder,
                      const std::string& part) {
        AlgorithmList listed = files->shared_algorithms();
        if (files->empty() || !is_within(folder, root_)) return;
        files->for_each([&](const Listed& file) {
            for (const Checksum& checksum : file.checksums) listed.add(*checksum.algorithm);
        });
        ListSource records(files, {});
        Tree tree{.root = folder, .selection = {.files_only = true}};
        tree.scope.paths = {part};
        TreeSource found(executor_, std::move(tree), say_nothing);
        Comparison comparison(executor_, with_our_algorithms({.algorithms = listed}), tally_);
        comparison.compare(records, found, pass_by(listed));
        comparison.finish(records);
    }
    Comparison::Pass pass_by(const AlgorithmList& theirs) const {
        if (!known_ && only == nullptr) return {};
        return {.known_content = [this, all = theirs.followed_by(algorithms_)](
                                     const Entry* recorded, Entry found) {
            found.path = relative_path(found.location.path, root_);
            if (only != nullptr && recorded != nullptr &&
                !std::ranges::binary_search(*only, text_key(found.path)))
                return recorded->checksums;
            return known_ ? checksums_by(all, known_(found)) : Checksums();
        }};
    }

    Comparison::Options with_our_algorithms(Comparison::Options options) const {
        options.algorithms = options.algorithms.followed_by(algorithms_);
        return options;
    }

    void take(const Verdict& verdict) const {
        const bool is_rot =
            verdict.status == Status::corrupt || verdict.change == ChangeKind::suspect;
        if ((!is_rot && !verdict.is_held()) || verdict.record_is_damaged || !verdict.after) return;
        const Entry& found = *verdict.after;
        const std::string path = relative_path(found.location.path, root_);
        if (only != nullptr && !std::ranges::binary_search(*only, text_key(path))) return;
        const auto content_of = [&](const Entry& entry) {
            return Entry{.path = path,
                         .size = entry.size,
                         .mtime = entry.mtime,
                         .checksums = checksums_by(algorithms_, entry.checksums)};
        };
        // Rot is known by its digest, but for an empty file's.
        KnownDamage::Row row{
            is_rot && found.size != 0U ? KnownDamage::State::past : KnownDamage::State::held,
            std::nullopt, content_of(found), Timestamp::now()};
        if (verdict.status == Status::corrupt && verdict.before && verdict.changes.content)
            row.good = content_of(*verdict.before);
        if (row.good && row.good->checksums.empty()) row.good.reset();
        if (!row.bad.checksums.empty()) take_(std::move(row));
    }

    Executor& executor_;
    const std::string& root_;
    const AlgorithmList& algorithms_;
    const std::function<void(KnownDamage::Row)>& take_;
    const KnownContent& known_;
    Tally tally_{{}, std::bind_front(&InnerCheck::take, this)};
};

std::function<void(KnownDamage::Row)> adding_to(KnownDamage& damage, bool is_signed) {
    return [&damage, is_signed](KnownDamage::Row row) {
        row.is_trusted = !is_signed;
        damage.add(row);
    };
}

void add_records_in(const std::string& root, const std::string& folder,
                    std::set<std::string>& records) {
    for (const std::string& path :
         {join_path(folder, "manifest.json"), join_path(folder, bag_declaration_name),
          mhl_chain_of(folder)}) {
        if (status_of(join_path(root, path)) && is_inner_record(root, {.path = path}))
            records.insert(path);
    }
}

}  // namespace

void check_inner_records(Executor& executor, const std::string& root,
                         const std::vector<std::string>& paths, const AlgorithmList& algorithms,
                         const std::function<void(KnownDamage::Row)>& take,
                         const KnownContent& known) {
    InnerCheck inner(executor, root, algorithms, take, known);
    for (const std::string& path : paths) inner.check(path);
}

void heed_inner_records(Executor& executor, const std::string& root,
                        const std::vector<std::string>& paths, const AlgorithmList& algorithms,
                        bool is_signed, KnownDamage& damage, const KnownContent& known) {
    if (paths.empty()) return;
    check_inner_records(executor, root, paths, algorithms, adding_to(damage, is_signed), known);
    damage.index_paths();
}

void heed_records_of_new_files(Executor& executor, const std::string& root,
                               const Comparison& comparison, const AlgorithmList& algorithms,
                               bool is_signed, KnownDamage& damage, const KnownContent& known) {
    std::vector<std::string> new_records;
    std::set<std::string> above;
    std::vector<std::uint64_t> new_files;
    std::string last;
    comparison.for_each_new([&](const Entry& entry) {
        if (!entry.is_file()) return;
        if (is_inner_record(root, entry)) new_records.push_back(entry.path);
        new_files.push_back(text_key(entry.path));
        for (std::string_view folder = parent_path(entry.path);
             folder != "." && !is_within(last, folder); folder = parent_path(folder))
            add_records_in(root, std::string(folder), above);
        last = entry.path;
    });
    heed_inner_records(executor, root, new_records, algorithms, is_signed, damage, known);
    for (const std::string& path : new_records) above.erase(path);
    if (above.empty()) return;
    std::ranges::sort(new_files);
    const auto add = adding_to(damage, is_signed);
    InnerCheck inner(executor, root, algorithms, add, known);
    inner.only = &new_files;
    for (const std::string& path : above) inner.check(path);
    damage.index_paths();
}

}  // namespace fhash
