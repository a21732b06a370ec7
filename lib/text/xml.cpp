#include "text/xml.hpp"

#include <expat.h>

#include <algorithm>
#include <memory>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "text/text_blocks.hpp"

namespace fhash {
namespace {

constexpr std::string_view xml_space = " \t\r\n";

std::string local_name(std::string_view name) {
    return std::string(name.substr(name.find(':') + 1));
}

class XmlParser {
public:
    XmlParser(Input& input, const XmlVisitor& visitor) : input_(input), visitor_(visitor) {
        if (!parser_) throw std::bad_alloc();
        XML_SetUserData(parser_.get(), this);
        XML_SetElementHandler(parser_.get(), handler<&XmlParser::begin>, handler<&XmlParser::end>);
        XML_SetCharacterDataHandler(parser_.get(), handler<&XmlParser::add_text>);
        XML_SetStartDoctypeDeclHandler(parser_.get(), handler<&XmlParser::check_doctype>);
    }

    void run() {
        TextBlocks blocks(input_);
        std::string_view block = blocks.next();
        // An editor that saves in UTF-16, or with a mark, leaves the declaration as it was.
        if (block != input_.peek()) XML_SetEncoding(parser_.get(), "UTF-8");
        for (; !block.empty() && xml_space.find(block.front()) != std::string_view::npos;
             block.remove_prefix(1))
            blank_lines_ += block.front() == '\n' ? 1 : 0;
        do {
            parse(block, false);
            unfinished_ += block.size();
            if (unfinished_ > limits::line_length + Input::block_size)
                fail("an element is longer than " + format_size(limits::line_length));
        } while (!(block = blocks.next()).empty());
        parse("", true);
    }

private:
    /// No exception may pass through expat.
    template <auto Member, class... Arguments>
    static void handler(void* data, Arguments... arguments) {
        auto& self = *static_cast<XmlParser*>(data);
        try {
            if (!self.thrown_) (self.*Member)(arguments...);
        } catch (...) {
            self.thrown_ = std::current_exception();
            XML_StopParser(self.parser_.get(), XML_FALSE);
        }
    }

    void parse(std::string_view text, bool is_last) {
        const auto status =
            XML_Parse(parser_.get(), text.data(), static_cast<int>(text.size()), is_last ? 1 : 0);
        if (thrown_) std::rethrow_exception(thrown_);
        if (status == XML_STATUS_OK) return;
        const XML_Error error = XML_GetErrorCode(parser_.get());
        if (error == XML_ERROR_NO_ELEMENTS || error == XML_ERROR_UNCLOSED_TOKEN)
            fail("the XML is cut short");
        if (error == XML_ERROR_INVALID_TOKEN)
            fail("the XML is damaged, has a bare & or <, or is not in the encoding it declares");
        fail(std::string("the XML is malformed: ") + XML_ErrorString(error));
    }

    void begin(const char* name, const char** attributes) {
        if (depth_ == limits::json_depth) fail("the XML is nested too deeply");
        XmlElement element{.name = local_name(name), .line = line()};
        for (; *attributes != nullptr; attributes += 2)
            element.attributes.emplace(attributes[0], attributes[1]);
        if (open_.empty()) unfinished_ = members_ = 0;
        if (++members_ > most_members) fail("an element holds too many others");
        if (!open_.empty() || visitor_.wants(element, depth_)) open_.push_back(std::move(element));
        ++depth_;
    }

    void end(const char* /*name*/) {
        --depth_;
        if (open_.empty()) return;
        XmlElement element = std::move(open_.back());
        open_.pop_back();
        if (open_.empty()) return visitor_.take(element);
        open_.back().children.push_back(std::move(element));
    }

    void add_text(const char* text, int size) {
        if (!open_.empty()) open_.back().text.append(text, size);
    }

    void check_doctype(const char* /*name*/, const char* system, const char* /*public_id*/,
                       int has_declarations) {
        if (system != nullptr || has_declarations != 0) fail("XML with a DTD is not read");
    }

    // Only the newest expat has the function that it would have us use instead.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    std::uint64_t line() const { return blank_lines_ + XML_GetCurrentLineNumber(parser_.get()); }
#pragma GCC diagnostic pop

    [[noreturn]] void fail(const std::string& problem) const {
        throw Failure(input_.name() + ": line " + std::to_string(line()) + ": " + problem);
    }

    static constexpr std::size_t most_members = 1000;

    Input& input_;
    const XmlVisitor& visitor_;
    std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{XML_ParserCreate(nullptr),
                                                                         XML_ParserFree};
    std::exception_ptr thrown_;
    std::vector<XmlElement> open_;  // the one that is being collected, and those in it
    std::size_t depth_ = 0;
    std::size_t members_ = 0;
    std::size_t unfinished_ = 0;  // bytes, in whole blocks, since an element was last offered
    std::uint64_t blank_lines_ = 0;
};

}  // namespace

const XmlElement* XmlElement::child(std::string_view wanted) const {
    const auto found = std::ranges::find(children, wanted, &XmlElement::name);
    return found == children.end() ? nullptr : &*found;
}

std::string_view XmlElement::attribute(std::string_view wanted) const {
    const auto found = attributes.find(wanted);
    return found == attributes.end() ? std::string_view() : found->second;
}

std::string_view XmlElement::word() const {
    const std::size_t first = text.find_first_not_of(xml_space);
    if (first == std::string::npos) return {};
    return std::string_view(text).substr(first, text.find_last_not_of(xml_space) + 1 - first);
}

void read_xml(Input& input, const XmlVisitor& visitor) { XmlParser(input, visitor).run(); }

bool fits_xml(std::string_view text) {
    const auto is_forbidden = [](unsigned char c) {
        return c < ' ' && xml_space.find(static_cast<char>(c)) == std::string_view::npos;
    };
    return is_utf8(text) && std::ranges::none_of(text, is_forbidden) &&
           text.find("\uFFFE") == std::string_view::npos &&
           text.find("\uFFFF") == std::string_view::npos;
}

std::string xml_escaped(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        switch (c) {
            case '&': escaped += "&amp;"; break;
            case '<': escaped += "&lt;"; break;
            case '>': escaped += "&gt;"; break;
            case '"': escaped += "&quot;"; break;
            case '\t':
            case '\n':
            case '\r': escaped += "&#" + std::to_string(c) + ';'; break;
            default: escaped += c;
        }
    }
    return escaped;
}

}  // namespace fhash
