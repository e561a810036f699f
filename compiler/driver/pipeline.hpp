// Runs the passes in order.
#pragma once

#include <string>
#include <vector>

#include "ir/module.hpp"

namespace clkc::driver {

struct PipelineOptions {
  bool checks_races = true;
  bool contracts = true;
  bool gives_remarks = false;
  std::vector<std::string> dump_after = {};
  std::vector<std::string> disabled = {};
};

struct PipelineReport {
  std::vector<ir::Diagnostic> errors;  // if there are any, the module is left half done
  std::vector<ir::Diagnostic> remarks;
  std::string dumps;
};

/// In their order.
std::vector<std::string> pass_names();

/// Those without which a kernel still computes the same.
std::vector<std::string> optional_pass_names();

/// Takes the module from what the front end made to what the printer needs.
PipelineReport run_pipeline(ir::Module& module, const PipelineOptions& options);

}  // namespace clkc::driver
