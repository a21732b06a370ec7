// XML of any length in little memory, through expat.
#pragma once

#include <map>

#include "text/input.hpp"

namespace fhash {

/// Names are without their namespace.
struct XmlElement {
    std::string name;
    std::map<std::string, std::string, std::less<>> attributes;
    std::string text;
    std::vector<XmlElement> children;
    std::uint64_t line = 0;

    /// The first of that name, or null.
    const XmlElement* child(std::string_view wanted) const;
    /// "" if it has none.
    std::string_view attribute(std::string_view wanted) const;
    /// The text without the white space around it.
    std::string_view word() const;
};

struct XmlVisitor {
    /// Sees an element as it begins, unless it lies in one that is being collected. The root has
    /// depth 0. Returns whether to collect it.
    std::function<bool(const XmlElement&, std::size_t depth)> wants;
    /// Gets each collected element, with all that is in it.
    std::function<void(const XmlElement&)> take;
};

/// Throws a Failure with the line if the document is malformed, declares entities, or is past the
/// limits on a JSON value's depth and length.
void read_xml(Input& input, const XmlVisitor& visitor);

/// Whether XML 1.0 can hold these bytes: they are UTF-8, without most control characters.
bool fits_xml(std::string_view text);
/// For an element's text or an attribute's value. It must fit.
std::string xml_escaped(std::string_view text);

}  // namespace fhash
