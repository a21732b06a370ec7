#include "verify/separate_roots.hpp"

#include "base/path.hpp"
#include "base/text.hpp"
#include "container/container.hpp"
#include "fs/separate_copies.hpp"
#include "lists/bag.hpp"
#include "source/list_operand.hpp"
#include "walk/named_paths.hpp"

namespace fhash {
namespace {

/// Compares the files that one name has in each root.
class RootComparison {
public:
    explicit RootComparison(const VerifyRequest& request) : copies_(request.assume_separate) {
        for (const std::string& root : request.roots) {
            if (auto real = real_path(Container::is_at(root) ? normal_path(root) : root + "/."))
                roots_.emplace_back(root, std::move(*real));
        }
    }

    bool has_several() const { return roots_.size() > 1; }

    void compare_manifest(Input& input, const VerifyRequest& request) {
        ManifestReader manifest(input);
        manifest.tolerate_damage(say_nothing);
        manifest.select({.paths = NamedPaths("--only", request.only).resolve(roots_.back().path),
                         .shards = {request.shard},
                         .files_only = true});
        while (const auto entry = manifest.next()) compare_name(entry->path);
    }

    void compare_bag(const std::string& folder, const Trust& trust) {
        for (const auto& [name, checksums] : Bag::read(folder, trust, say_nothing).payload)
            compare_name(name);
    }

    void compare_list(ListOperand& list) {
        std::deque<ListRoot> places;
        for (const Root& root : roots_)
            places.emplace_back(list, ListRoot::Options{root.is_container ? "/" : root.path},
                                say_nothing);
        ListReader reader = list.reader(say_nothing);
        while (const auto listed = reader.next()) {
            compare([&](std::size_t root) {
                Listed file = *listed;
                places[root].resolve(file);
                return places[root].location_of(file.place.empty() ? file.path : file.place);
            });
        }
    }

    void report(const Notify& notify) const {
        for (const auto& [roots, finding] : findings_) {
            const std::string more =
                finding.count > 1 ? " (and " + counted(finding.count - 1, "more file") + ")" : "";
            notify(Severity::error,
                   describe_separation(finding.first, finding.second + more, finding.separation));
        }
    }

private:
    struct Root {
        Root(std::string given, std::string real) : name(std::move(given)), path(std::move(real)) {}

        /// Two roots may have one real path.
        std::string shown_place() const {
            return is_within(place, path) ? join_path(name, relative_path(place, path)) : place;
        }

        std::string name;
        std::string path;
        bool is_container = Container::is_at(path);
        NameFinder finder{path, true, "", say_nothing};
        Resolver resolver;
        // Of the name in hand.
        std::string place;
        std::optional<StoredFile> file;
    };

    struct Finding {
        std::string first;
        std::string second;
        Separation separation;
        std::uint64_t count = 0;
    };

    void compare_name(const std::string& name) {
        compare([&](std::size_t number) {
            Root& root = roots_[number];
            Location location{join_path(root.path, root.finder.spelling(name))};
            if (root.path != "/") location.root = root.path.size() + 1;
            return location;
        });
    }

    void compare(const std::function<Location(std::size_t root)>& location_in) {
        for (std::size_t i = 0; i < roots_.size(); ++i) {
            Root& root = roots_[i];
            Location location = root.is_container ? Location{root.path} : location_in(i);
            auto status = root.resolver.status(location);
            // A link out of the root may lead into another.
            if (!status && location.root != 0) status = root.resolver.status({location.path});
            root.place = std::move(location.path);
            root.file.reset();
            if (status && status->type == FileType::file)
                root.file = copies_.locate(root.place, *status);
            for (std::size_t earlier = 0; earlier < i; ++earlier) compare_pair(earlier, i);
        }
    }

    void compare_pair(std::size_t first, std::size_t second) {
        const Root& a = roots_[first];
        const Root& b = roots_[second];
        if (!a.file || !b.file) return;
        const Separation separation = copies_.compare(*a.file, *b.file);
        if (separation.answer == Separate::yes) return;
        Finding& finding = findings_[{first, second, separation.answer}];
        if (finding.count == 0) finding = {a.shown_place(), b.shown_place(), separation};
        ++finding.count;
    }

    SeparateCopies copies_;
    std::deque<Root> roots_;
    std::map<std::tuple<std::size_t, std::size_t, Separate>, Finding> findings_;
};

}  // namespace

void expect_separate_roots(const VerifyRequest& request, Operand& operand, const Notify& notify) {
    RootComparison roots(request);
    if (!roots.has_several()) return;
    if (const Baseline* const baseline = operand.baseline()) {
        roots.compare_manifest(baseline->input(), request);
    } else if (ListOperand* const list = operand.list()) {
        roots.compare_list(*list);
    } else {
        roots.compare_bag(operand.name(), request.trust);
    }
    roots.report(notify);
}

}  // namespace fhash
