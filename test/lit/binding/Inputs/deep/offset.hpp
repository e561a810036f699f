#pragma once

constexpr int offset = 7;
