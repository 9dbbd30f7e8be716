#pragma once

#include <string>
#include <string_view>

// Terminal text layout. PrintLine() and PrintParagraph() escape control characters.
namespace statefsck {

enum class Color { kRed = 31, kGreen = 32, kYellow = 33, kMagenta = 35, kPlain = 39 };

// Adds colour only if standard output is a terminal and NO_COLOR is unset or empty.
std::string ColorizeText(std::string_view text, Color color);

void PrintLine(size_t indent, std::string_view text);
// Word-wraps `text`. Use only for statefsck's own prose: searchable text must stay on one line.
void PrintParagraph(size_t indent, std::string_view text);

}  // namespace statefsck
