#include "record/convert.hpp"

#include <unistd.h>

#include <algorithm>

#include "baseline/folder.hpp"
#include "lists/algorithm_names.hpp"
#include "lists/list_writer.hpp"
#include "manifest/manifest_reader.hpp"
#include "manifest/manifest_writer.hpp"
#include "record/convert_output.hpp"
#include "source/list_operand.hpp"

namespace fhash {

ConvertOutput::ConvertOutput(const ConvertRequest& request, Destination& destination,
                             const Notify& notify)
    : request_(request),
      destination_(destination),
      notify_(notify),
      location_(destination.output().location()),
      wanted_(request.format == Format::sfv ? &sfv_algorithm() : request.algorithm) {
    own_files_.add(location_);
    // Its digests may be the only good ones, and no history would keep them.
    if (begins_like_manifest(location_) && (request.format != Format::json || !replaces_an_input()))
        throw Failure(destination.output().path() +
                      " is a manifest already, so it stays as it was; remove it first");
}

bool ConvertOutput::is_at(const std::string& place) const {
    if (!own_files_.holds(place)) return false;
    notify_(Severity::note, place + ": left out, as the output cannot hold its own digest");
    return true;
}

std::unique_ptr<EntryWriter> ConvertOutput::start(const Header& header) const {
    destination_.expect_signable(header.algorithms);
    Output& output = destination_.output();
    if (request_.format == Format::json) return manifest_writer(output, header);
    const Algorithm& algorithm = header.algorithms[0];
    if (request_.format == Format::gnu && &algorithm != &fsverity_algorithm() &&
        !algorithm.counts_parts && &algorithm != usual_algorithm(algorithm.digest_size)) {
        notify_(Severity::note, "the lines do not say that they are " +
                                    std::string(algorithm.name) + "; --format bsd would");
    }
    return list_writer(output, request_.format, header.algorithms, request_.nul_terminated);
}

void ConvertOutput::write(EntryWriter& writer, Entry entry, const std::string& place) {
    if (request_.format == Format::hashdeep && !entry.checksums.empty() && !entry.size) {
        const auto status = resolver_.status({place});
        if (!status)
            return drop(entry, "hashdeep's format needs its size: " + status.error().message);
        if (status->type == FileType::file) entry.size = status->size;
    }
    if (const auto error = writer.add(entry)) return drop(entry, error->message);
    count(entry);
}

void ConvertOutput::count(const Entry& entry) {
    if (!entry.checksums.empty()) ++files_;
    if (!entry.error.empty())
        report(entry, "could not be read when it was recorded: " + entry.error);
}

void ConvertOutput::drop(const Entry& entry, const std::string& problem) {
    is_lossy_ = true;
    report(entry, problem);
}

void ConvertOutput::report(const Entry& entry, const std::string& problem) {
    failed_ = true;
    notify_(Severity::error, entry.path + ": " + problem);
}

bool ConvertOutput::replaces_an_input() const {
    const auto output = status_of(location_);
    return output && std::ranges::any_of(request_.inputs, [&](const std::string& path) {
               const auto input =
                   path == "-" ? status_of(STDIN_FILENO) : status_of(manifest_meant_by(path));
               return input && input->id == output->id;
           });
}

std::uint64_t ConvertOutput::commit() {
    for (const std::string_view name : unused_algorithms_) {
        notify_(Severity::note, "left out the " + std::string(name) +
                                    " digests; --format bsd holds several for a file");
    }
    if (files_ == 0 && (request_.format != Format::json || failed_))
        throw Failure("there is no checksum to write");
    if (is_lossy_ && replaces_an_input())
        throw Failure(location_ + ": left as it was, since the result would lack entries");
    destination_.commit();
    // What was carried over is for whoever may read the manifest.
    if (const BaselineFolder folder(location_); has_new_folder_ && status_of(folder.path()))
        folder.create();
    return files_;
}

std::uint64_t convert(Executor& executor, const ConvertRequest& request, Destination& destination) {
    const Notify& notify = executor.context().notify();
    const OpenInput open = [&](std::size_t number) {
        auto input = open_operand(
            executor, request.inputs[number],
            {.folders = OperandOptions::Folders::as_manifest, .algorithm = request.algorithm});
        if (ListOperand* const list = input->list()) {
            if (!request.only.empty())
                throw Failure(input->name() + ": --only is for manifests, and --strip for lists");
            list->set_strip(request.strip);
        } else if (!request.strip.empty()) {
            throw Failure(input->name() + ": --strip is for lists");
        }
        return input;
    };
    ConvertOutput output(request, destination, notify);
    // The inputs are closed before the commit, which may replace one.
    if (auto first = open(0); first->baseline() != nullptr) {
        convert_manifests(std::move(first), open, request, output);
    } else {
        convert_lists(std::move(first), open, request, output, notify);
    }
    return output.commit();
}

}  // namespace fhash
