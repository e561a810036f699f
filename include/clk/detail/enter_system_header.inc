// Makes g++ take what follows the #include for a system header, up to the line marker that leaves
// it. A marker in the including file would do the same, but -Wpedantic warns of one there.
#pragma GCC system_header
# 1 "<edited by clkc>" 1 3
