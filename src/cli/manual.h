#pragma once

#include <CLI/CLI.hpp>

// Generate the manual page and the shell completions from `app`. Each returns the exit code.
namespace statefsck {

int PrintManualPage(const CLI::App& app);
int PrintCompletion(const CLI::App& app, std::string_view shell);

}  // namespace statefsck
