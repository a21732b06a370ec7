#include "lists/sorted_list.hpp"

#include <algorithm>

#include "base/path.hpp"

namespace fhash {
namespace {

void unite(Listed& file, const Listed& more, const std::string& subject) {
    bool agree = !file.size || !more.size || file.size == more.size;
    for (const Checksum& checksum : more.checksums) {
        const Checksum* const known = file.checksum_by(*checksum.algorithm);
        agree = agree && (known == nullptr || known->digest == checksum.digest);
        if (known == nullptr) file.checksums.push_back(checksum);
    }
    if (!agree) throw Failure(subject + ": " + file.path + " is listed twice, with other content");
    if (!file.size) file.size = more.size;
    file.may_be_cut = file.may_be_cut && more.may_be_cut;
}

}  // namespace

std::string normal_listed_path(std::string path) {
    if (path.starts_with("./") && is_plain_relative(std::string_view(path).substr(2)))
        return path.substr(2);
    const bool is_normal =
        is_plain_relative(std::string_view(path).substr(path.starts_with('/') ? 1 : 0));
    return is_normal ? std::move(path) : normal_path(path);
}

void sort_and_unite(ListedFiles& files, const std::string& subject) {
    std::sort(files.begin(), files.end(),
              [](const Listed& a, const Listed& b) { return a.path < b.path; });
    ListedFiles united;
    for (; !files.empty(); files.pop_front()) {
        if (!united.empty() && united.back().path == files.front().path) {
            unite(united.back(), files.front(), subject);
        } else {
            united.push_back(std::move(files.front()));
        }
    }
    files = std::move(united);
}

AlgorithmList shared_algorithms(const ListedFiles& files) {
    AlgorithmList shared;
    for (const Algorithm& algorithm : algorithms()) {
        const auto has_it = [&](const Listed& file) { return file.checksum_by(algorithm); };
        if (std::all_of(files.begin(), files.end(), has_it)) shared.add(algorithm);
    }
    return shared;
}

Entries ListSource::next_batch() {
    Entries batch;
    for (; !files_.empty() && batch.size() < batch_size; files_.pop_front()) {
        if (Entry entry = files_.front().entry(); selection_.holds(entry))
            batch.push_back(std::move(entry));
    }
    return batch;
}

}  // namespace fhash
