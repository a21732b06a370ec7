#include "dedup/folder_tree.hpp"

#include <random>
#include <set>

#include "support/catch.hpp"

namespace fhash::test {
namespace {

using dedup::FolderMatch;
using dedup::FolderTree;

/// "A(xyB(z))": a capital opens a folder, a small letter is a file, and "?" a unique one.
/// M is named like a copy, and N is needed where it is.
std::string folder_matches_in(std::string_view layout) {
    FolderTree tree;
    for (const char c : layout) {
        if (c >= 'A' && c <= 'Z') tree.enter({c}, c == 'M' ? 1 : 0, c == 'N');
        if (c >= 'a' && c <= 'z') tree.add(c, 1);
        if (c == '?') tree.add_unmatched();
        if (c == ')') tree.leave();
    }
    std::string found;
    for (const FolderMatch& match : tree.find_matches()) {
        for (const std::string& path : match.paths)
            found += path + (match.relation == FolderMatch::Relation::equal ? '=' : '<');
        found.back() = ' ';
    }
    return found;
}

}  // namespace

TEST_CASE("folders are matched once, at the highest level, largest first") {
    const std::pair<const char*, const char*> cases[] = {
        {"T(A(xB(yz))C(xD(yz)))", "A=C "},
        {"T(A(xyz)B(C(z)D(yx)))", "A=B "},
        {"T(A(x)B(x)C(x))", "A=B=C "},
        {"T(A(x)B(x)C(yz)D(yz))", "C=D A=B "},
        {"T(A(xy)B(xy?))", "A<B "},
        {"T(A(xy?)B(xy?))", ""},
        {"T(A(xy)B(?C(x)D(y)))", "A<B "},
        {"T(A(xy)B(?C(xy?)))", "A<C "},
        {"T(xyA(xy))", ""},
        {"T(A(xy)B(x?)C(y?))", ""},
        {"T(A(xy)B(xy)C(xy?))", "A=B A<C "},
        {"T(A(xB(y))C(xD(y))E(y))", "A=C B=E "},
        {"A(xx)B(x)", "A=B "},
        {"T(A()B())", ""},
        {"T(M(xy)A(xy))", "A=M "},
        {"T(A(?B(x))C(?N(x)))", "B<N "},
        {"T(A(xN(y))B(xN(y)))", "A=B "},
    };
    for (const auto& [layout, expected] : cases) {
        INFO(layout);
        CHECK(folder_matches_in(layout) == expected);
    }
}

TEST_CASE("a container is found behind any number of copies") {
    std::string layout = "T(";
    for (int i = 0; i < 500; ++i) layout += "A(xy)";
    CHECK(folder_matches_in(layout + "C(xy?))").ends_with("=A A<C "));
}

TEST_CASE("removing every folder that is called a copy loses no content") {
    std::mt19937 random(1);
    std::size_t matches = 0;
    for (int round = 0; round < 2000; ++round) {
        FolderTree tree;
        std::vector<std::pair<std::string, std::size_t>> files;
        std::string path;
        for (int step = 0; step < 30 || !path.empty(); ++step) {
            const auto choice = step < 30 ? random() % 7 : 2;
            if (path.empty() || choice < 2) {
                tree.enter(path += static_cast<char>('A' + step));
            } else if (choice < 4) {
                tree.leave();
                path.pop_back();
            } else {
                tree.add(files.emplace_back(path, random() % 5).second, 1);
            }
        }
        std::set<std::size_t> before;
        for (const auto& file : files) before.insert(file.second);
        for (const FolderMatch& match : tree.find_matches()) {
            ++matches;
            const std::span paths(match.paths);
            for (const std::string& copy :
                 match.relation == FolderMatch::Relation::equal ? paths.subspan(1) : paths.first(1))
                std::erase_if(files,
                              [&](const auto& file) { return file.first.starts_with(copy); });
        }
        std::set<std::size_t> after;
        for (const auto& file : files) after.insert(file.second);
        REQUIRE(after == before);
    }
    CHECK(matches > 2000);
}

}  // namespace fhash::test
