// What the files of the scenarios program share.
#pragma once

#include <clk/error.hpp>
#include <cstdlib>
#include <iostream>
#include <map>
#include <string>
#include <vector>

using scenario_table = std::map<std::string, void (*)()>;
#define SCENARIO(name) {#name, name}

/// Those that follow the scenario's name.
inline std::vector<std::string> arguments;

inline void require(bool holds, const char* claim) {
  if (holds) return;
  std::cerr << "untrue: " << claim << '\n';
  std::abort();
}

/// Prints the error, if there is one, and says whether there was none.
template <class Action>
bool attempt(Action action) {
  try {
    action();
    return true;
  } catch (const clk::error& problem) {
    std::cout << "error: " << problem.what() << '\n';
    return false;
  }
}

void one_launch();
scenario_table hardships();
