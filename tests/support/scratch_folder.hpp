#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>

#include "fs/output.hpp"

namespace fhash::test {

/// A real folder that leaves nothing behind.
class ScratchFolder {
public:
    ScratchFolder() { std::filesystem::create_directory(path_); }
    ScratchFolder(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    const std::string& path() const { return path_; }
    std::filesystem::path operator/(const std::string& name) const { return path_ + '/' + name; }

    void write(const std::string& name, std::string_view content) const {
        std::filesystem::create_directories((*this / name).parent_path());
        std::ofstream(*this / name) << content;
    }
    std::string read(const std::string& name) const {
        std::ostringstream content;
        content << std::ifstream(*this / name).rdbuf();
        return content.str();
    }
    /// How many names it has at its top.
    std::ptrdiff_t size() const {
        return std::distance(std::filesystem::directory_iterator(path_), {});
    }

private:
    std::string path_ = temporary_path_for(scratch_folder() + "/test");
};

}  // namespace fhash::test
