#include "copy/publisher.hpp"

#include "base/path.hpp"
#include "lists/mhl_history.hpp"

namespace fhash::copy {
namespace {

/// A chain of MHL generations grows with each copy that is checked.
bool continues_history(const Entry& chain, const Location& copy) {
    if (base_name(chain.path) != mhl_chain_name) return false;
    try {
        Input ours(chain.location.path);
        Input theirs(copy.path);
        const auto first = read_mhl_chain(ours);
        const auto later = read_mhl_chain(theirs);
        return later.size() > first.size() &&
               std::equal(first.begin(), first.end(), later.begin(),
                          [](const MhlLink& a, const MhlLink& b) { return a.c4 == b.c4; });
    } catch (const Failure&) {
        return false;
    }
}

}  // namespace

void Publisher::fail(Target& target, const Job& job, const Replica& replica) {
    if (replica.state == Replica::State::draft) target.discard(job.file.path);
    target.fail(job.file.path, replica.error.value_or(
                                   Error{0,
                                         "read back differently from what was written; its disk, "
                                         "cable or memory may be at fault"}));
}

void Publisher::conclude(Job& job, bool is_sound) {
    const std::string& path = job.file.path;
    Copies copies;
    if (job.status)
        copies.emplace_back(join_path(source_, path),
                            separate_.locate(job.file.location.path, *job.status));
    for (std::size_t i = 0; i < targets_.size(); ++i) {
        Target& target = *targets_[i];
        Replica& replica = job.replicas[i];
        if (replica.state == Replica::State::existing) target.discard(path);
        if (!is_sound || target.outcome().was_given_up) {
            if (replica.state == Replica::State::draft) target.discard(path);
            if (replica.state == Replica::State::existing && replica.is_equal)
                target.report_different(path, "is there already, and is as corrupt as the source");
        } else if (put_in_place(job, i) && replica.status &&
                   is_separate(target, path, *replica.status, copies)) {
            proofs_.add_proof(i, job.number, *replica.status);
            target.count(replica.state == Replica::State::existing);
        }
    }
}

bool Publisher::put_in_place(Job& job, std::size_t index) {
    Target& target = *targets_[index];
    Replica& replica = job.replicas[index];
    if (replica.state == Replica::State::absent) return false;
    if (replica.state == Replica::State::link) return link(job, index);
    if (replica.error || (replica.state == Replica::State::draft && !replica.is_equal)) {
        fail(target, job, replica);
        return false;
    }
    if (replica.state == Replica::State::draft) return target.publish(job.file.path);
    if (!replica.is_equal && !continues_history(job.file, target.place_of(job.file.path)))
        target.report_different(job.file.path, "is there already, and differs; it stays as it is");
    return replica.is_equal;
}

bool Publisher::link(Job& job, std::size_t index) {
    Target& target = *targets_[index];
    Entry first{.path = job.linked_to};
    const auto status = target.status(first.path);
    if (status) first.set_status(*status);
    if (!status || !proofs_.content_of(index, first).match(job.file.checksums)) {
        target.fail(job.file.path, {0, "is a hard link to " + first.path +
                                           ", which is not there as in the source"});
        return false;
    }
    job.replicas[index].status = *status;
    return target.link({.path = job.file.path, .target = first.path});
}

bool Publisher::is_separate(Target& target, const std::string& path, const FileStatus& status,
                            Copies& copies) {
    const std::string name = join_path(target.outcome().folder, path);
    const StoredFile ours = separate_.locate(target.place_of(path).path, status);
    for (const auto& [other, theirs] : copies) {
        const Separation separation = separate_.compare(theirs, ours);
        if (separation.answer == Separate::yes) continue;
        target.fail(path, {0, describe_separation(other, name, separation)});
        return false;
    }
    copies.emplace_back(name, ours);
    return true;
}

}  // namespace fhash::copy
