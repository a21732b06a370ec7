// Runs the AVX-512 kernels in Bochs, so that they are tested on machines that lack AVX-512 (as
// QEMU does). The kernels are position-independent and call nothing, so the emulated machine
// needs no operating system: firmware.asm calls them in a copy of this very program.
#include <link.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "tests/kernels/harness.hpp"

namespace fhash::test {
namespace {

namespace fs = std::filesystem;

// The memory map and Call are those of firmware.asm.
constexpr std::uint64_t job_address = 1 << 20;
constexpr std::uint64_t job_size = 1 << 20;
constexpr std::uint64_t program_address = 4 << 20;

struct Call {
    std::uint64_t kernel, lanes, lane_count, blocks;
};

struct GuestLane {
    std::uint64_t state, data;
};

/// The read-only segments of this program, laid out as the loader lays them out.
class Program {
public:
    Program() {
        dl_iterate_phdr(
            [](dl_phdr_info* first, std::size_t /*size*/, void* self) {
                static_cast<Program*>(self)->load(*first);
                return 1;
            },
            this);
    }

    const std::string& image() const { return image_; }

    std::uint64_t guest_address(kernels::Compress* function) const {
        return program_address + reinterpret_cast<std::uintptr_t>(function) - host_address_;
    }

private:
    // From the file, because a sanitizer forbids reading the gaps between constants in memory.
    void load(const dl_phdr_info& info) {
        std::ifstream file("/proc/self/exe", std::ios::binary);
        std::uint64_t lowest = 0;
        for (const auto& segment : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
            if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0) continue;
            if (image_.empty()) lowest = segment.p_vaddr;
            image_.resize(segment.p_vaddr - lowest + segment.p_filesz);
            file.seekg(static_cast<std::streamoff>(segment.p_offset));
            file.read(&image_[segment.p_vaddr - lowest],
                      static_cast<std::streamsize>(segment.p_filesz));
        }
        host_address_ = info.dlpi_addr + lowest;
    }

    std::string image_;
    std::uintptr_t host_address_ = 0;
};

std::string hex(const State& state) {
    const Bytes bytes = state.bytes;
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += Digest::max_size) {
        text += Digest(bytes.subspan(at, Digest::max_size)).hex();
    }
    return text;
}

/// Calls at the bottom, then their lanes and states, and noise up to the unmapped page.
class Job {
public:
    struct Expectation {
        std::string what;
        std::string state;
    };

    /// With `at_guard` every lane's data ends at the unmapped page; otherwise it lies anywhere.
    void add(const Algorithm& algorithm, const Kernel& kernel, std::uint64_t entry,
             std::size_t blocks, bool at_guard) {
        std::vector<GuestLane> lanes;
        for (std::size_t lane = 0; lane < kernel.lanes; ++lane) {
            const std::size_t data =
                job_size - blocks * algorithm.block_size - (at_guard ? 0 : random_() % data_size);
            const State state = random_state(random_);
            lanes.push_back({place(&state, sizeof state), job_address + data});
            expected_.push_back({std::string(algorithm.name) + " " + std::string(kernel.name) +
                                     ", " + std::to_string(blocks) + " blocks, lane " +
                                     std::to_string(lane),
                                 hex(absorbed(algorithm, state, &memory_[data], blocks))});
        }
        const Call calls[] = {
            {entry, place(lanes.data(), lanes.size() * sizeof(GuestLane)), lanes.size(), blocks},
            {}};
        REQUIRE(next_call_ + sizeof calls <= calls_size);
        std::memcpy(&memory_[next_call_], calls, sizeof calls);
        next_call_ += sizeof(Call);
    }

    std::string image() const { return {memory_.begin(), memory_.end()}; }
    const std::vector<Expectation>& expected() const { return expected_; }

private:
    static constexpr std::size_t calls_size = 16 << 10;
    static constexpr std::size_t data_size = 64 << 10;

    std::uint64_t place(const void* bytes, std::size_t size) {
        const std::size_t at = (used_ + alignof(State) - 1) / alignof(State) * alignof(State);
        used_ = at + size;
        REQUIRE(used_ <= job_size - 2 * data_size);
        std::memcpy(&memory_[at], bytes, size);
        return job_address + at;
    }

    std::mt19937_64 random_{3};
    std::vector<std::uint8_t> memory_ = random_bytes(random_, job_size);
    std::size_t next_call_ = 0;
    std::size_t used_ = calls_size;
    std::vector<Expectation> expected_;
};

/// The states that the firmware printed. Bochs's files stay beside the firmware, for debugging.
std::vector<std::string> run_bochs(const Job& job, const Program& program) {
    const fs::path folder = fs::path(FHASH_FIRMWARE).replace_filename("bochs");
    fs::remove_all(folder);
    fs::create_directory(folder);
    std::string disk = job.image();
    disk.resize(program_address - job_address);
    disk += program.image();
    constexpr std::size_t cylinder_size = 16 * 63 * 512;  // Bochs wants whole ones
    disk.resize((disk.size() / cylinder_size + 1) * cylinder_size);
    std::ofstream(folder / "disk", std::ios::binary) << disk;
    // Bochs insists on a video BIOS, which is never run: a signature, a length and a checksum.
    std::ofstream(folder / "video", std::ios::binary) << "\x55\xaa\x01" << std::string(509, '\0');
    std::ofstream(folder / "commands") << "continue\nquit\n";  // for builds with the debugger
    std::ofstream(folder / "bochsrc") << "cpu: model=corei7_skylake_x, reset_on_triple_fault=0\n"
                                      << "megs: 128\n"
                                      << "romimage: file=\"" FHASH_FIRMWARE "\"\n"
                                      << "vgaromimage: file=video\n"
                                      << "ata0-master: type=disk, path=disk, mode=flat\n"
                                      << "display_library: term\n"
                                      << "sound: driver=dummy\n"
                                      << "speaker: enabled=0\n"
                                      << "port_e9_hack: enabled=1\n"
                                      << "panic: action=fatal\n"
                                      << "log: log\n";
    // Bochs fails even when asked to switch off, so only its output tells how it went.
    const std::string command = "cd '" + folder.string() +
                                "' && TERM=dumb timeout 120 bochs -q -f bochsrc -rc commands"
                                " </dev/null >output 2>&1";
    REQUIRE(std::system(command.c_str()) != -1);

    std::vector<std::string> states;
    std::ifstream output(folder / "output");
    for (std::string line; std::getline(output, line);) {
        if (line.size() == 2 * sizeof(State)) states.push_back(line);
    }
    return states;
}

}  // namespace

TEST_CASE("AVX-512 kernels agree with the portable one in Bochs", "[bochs]") {
    if (std::system("command -v bochs >/dev/null") != 0) FHASH_SKIP("bochs is not installed");

    const Program program;
    Job job;
    for_each_kernel([&](const Algorithm& algorithm, const Kernel& kernel) {
        if ((kernel.needs & kernels::feature::avx512) == 0) return;
        for (const std::size_t blocks : {1, 2, 3, 4, 17}) {
            for (const bool at_guard : {false, true}) {
                job.add(algorithm, kernel, program.guest_address(kernel.compress), blocks,
                        at_guard);
            }
        }
    });
    REQUIRE(!job.expected().empty());

    const std::vector<std::string> states = run_bochs(job, program);
    for (std::size_t i = 0; i < job.expected().size(); ++i) {
        INFO(job.expected()[i].what << "; see bochs/log beside " FHASH_FIRMWARE);
        REQUIRE(i < states.size());
        REQUIRE(states[i] == job.expected()[i].state);
    }
}

}  // namespace fhash::test
