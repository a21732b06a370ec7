#include "app/coreutils/drop_in.hpp"

#include <clocale>
#include <cstdlib>

#include "app/coreutils/check.hpp"
#include "app/coreutils/checksum_line.hpp"
#include "app/coreutils/named_files.hpp"
#include "base/path.hpp"

namespace fhash::coreutils {
namespace {

void print_sums(const Invocation& invocation, Voice& voice) {
    NamedFiles<FileJob> files(invocation.algorithm, voice, [&](const FileJob& job) {
        if (job.result.error) return voice.fail_on(job.location.path, job.result.error->message);
        voice.print(checksum_line(invocation, job.location.path, job.result.digest));
    });
    for (const std::string& name : invocation.operands) files.hash(name);
    files.finish();
}

void carry_out(const Invocation& invocation, Voice& voice) {
    switch (invocation.task) {
        case Task::help: return voice.print(help_text(invocation.algorithm));
        case Task::version: return voice.print(version_text(invocation.algorithm));
        case Task::sum: return print_sums(invocation, voice);
        case Task::check: return check_lists(invocation, voice);
    }
}

}  // namespace

const Algorithm* algorithm_of_program(std::string_view path) {
    const std::string_view name = base_name(path);
    for (const std::string_view ours :
         {"sha256sum", "sha224sum", "sha384sum", "sha512sum", "sha1sum", "md5sum"}) {
        if (name == ours) return find_algorithm(name.substr(0, name.rfind("sum")));
    }
    return nullptr;
}

int run(const Algorithm& algorithm, int argc, char** argv) {
    std::setlocale(LC_CTYPE, "");  // decides which characters of a name a message may show
    const auto invocation = parse_invocation(algorithm, argc, argv);
    if (!invocation) return EXIT_FAILURE;

    Voice voice(argv[0], invocation->nul_terminated);
    try {
        carry_out(*invocation, voice);
    } catch (const std::bad_alloc&) {
        voice.fail("memory exhausted");
    } catch (const std::exception& failure) {
        voice.fail(failure.what());
    }
    return voice.finish();
}

}  // namespace fhash::coreutils
