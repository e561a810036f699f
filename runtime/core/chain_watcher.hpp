// A thread that starts the launches that a chain holds back, if the rest of it does not come.
#pragma once

namespace clk::detail {

/// False if there is no such thread, and none can be started.
bool start_chain_watcher();

/// Call it when a lane begins to hold launches back. It is cheap while that happens often.
void wake_chain_watcher();

}  // namespace clk::detail
