// Fused queries, sorting and random numbers.
#pragma once

#include <clk/query/collect.hpp>
#include <clk/query/enumerate.hpp>
#include <clk/query/extremes.hpp>
#include <clk/query/histogram.hpp>
#include <clk/query/random.hpp>
#include <clk/query/reduce.hpp>
#include <clk/query/reduce_by_key.hpp>
#include <clk/query/rng.hpp>
#include <clk/query/scan.hpp>
#include <clk/query/search.hpp>
#include <clk/query/sort.hpp>
#include <clk/query/sources.hpp>
#include <clk/query/stages.hpp>
