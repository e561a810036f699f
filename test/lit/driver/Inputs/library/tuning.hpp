// A library that adapts to its compiler.
#pragma once

#include <cstdlib>

#ifndef __has_feature
#define __has_feature(name) 0
#endif

constexpr int library_choice() {
  int choice = __GNUC__;
#if defined(__clang__)
  choice += 100;
#endif
#if __has_feature(cxx_rtti)
  choice += 1000;
#endif
  return choice;
}
