// Following the host's own pointers, under MANAGED. runtime/managed/heap_table.hpp is the host's half.

//# clk_heap clk_open_heap
// The table says where the device has the host's memory: in which segment, and how far into it. A
// driver that runs on the host's cores has none, and uses the addresses as they are.
typedef struct {
  global ulong* table;
  global uchar* segments[4];
  ulong first;  // of the addresses that have entries for their pages
  ulong bytes;
  ulong own_pages;  // the allocator's entries, if memory is used in place
} clk_heap;

static clk_heap clk_open_heap(global uchar* table, global uchar* a, global uchar* b,
                              global uchar* c, global uchar* d) {
  global ulong* words = (global ulong*)table;
  const clk_heap heap = {words, {a, b, c, d}, words[0], words[1], words[2]};
  return heap;
}

//# clk_heap_entry : clk_heap clk_to_global
// An entry has the address and the size of an allocation or a region, then what an address in it
// must gain to be a place on the device, then the number of its flag for writes.
static global const ulong* clk_heap_entry(const clk_heap* heap, ulong address) {
  const ulong offset = address - heap->first;
  global const ulong* table = heap->table;
  if (offset < heap->bytes) {
    if (heap->own_pages != 0)
      return clk_to_global(heap->own_pages + (offset >> 12) * 16 + (2UL << 62));
    const uint leaf = ((global const uint*)(table + table[3]))[offset >> 21];
    return table + 4 * (leaf + (offset >> 12 & 511));
  }
  global const ulong* regions = table + table[4];
  for (uint count = table[5]; count > 1; count -= count / 2) {
    if (regions[4 * (count / 2)] <= address) regions += 4 * (count / 2);
  }
  return address - regions[0] <= regions[1] ? regions : table + 8;
}

//# clk_heap_read : clk_heap_entry
// An address that the device lacks leads to scratch memory.
static global void* clk_heap_read(const clk_heap* heap, ulong address) {
  if (heap->own_pages != 0)
    return address < 65536 ? heap->segments[0] : clk_to_global(address + (2UL << 62));
  global const ulong* entry = clk_heap_entry(heap, address);
  const ulong place = entry[1] != 0 ? address + entry[2] : 0;
  const uint segment = place >> 60;
  global uchar* start = segment < 2 ? (segment == 0 ? heap->segments[0] : heap->segments[1])
                                    : (segment == 2 ? heap->segments[2] : heap->segments[3]);
  return start + (place & 0xfffffffffffffffUL);
}

//# clk_heap_write : clk_heap_read
static global void* clk_heap_write(const clk_heap* heap, ulong address, ulong bytes) {
  if (heap->own_pages == 0) {
    global uchar* flags = (global uchar*)(heap->table + heap->table[6]);
    for (ulong page = address; page < address + bytes; page = (page | 4095) + 1) {
      const uint flag = clk_heap_entry(heap, page)[3];
      if (flags[flag] == 0) flags[flag] = 1;
    }
  }
  return clk_heap_read(heap, address);
}

//# clk_heap_allocation : clk_heap_read
// The address and the size of the allocation that holds `origin`. The address is 0 if there is none.
// Small ones share pages, in blocks of one size whose last bytes say how much of each is unused.
// Outside the heap, one object may start where another ends, and its flag then has the top bit set.
static ulong2 clk_heap_allocation(const clk_heap* heap, ulong origin, ulong pointer) {
  global const ulong* entry = clk_heap_entry(heap, origin);
  if (origin - heap->first >= heap->bytes && pointer < origin && origin == entry[0])
    entry -= 4 * (entry[3] >> 63);
  const ulong first = entry[0];
  const ulong size = entry[1];
  if (size == 0) return 0;
  if (size >> 63 == 0) return (ulong2)(first, size == 1 ? clk_heap_entry(heap, first)[1] : size);
  const uint block = size;
  const ulong start = origin - ((uint)(origin - first) + (block << 12)) % block;
  global const uchar* end = (global const uchar*)clk_heap_read(heap, start + block - 4) + 4;
  const uint unused = end[-1] != 0 ? end[-1] : end[-2] << 8 | end[-3];
  return (ulong2)(start, block - min(unused, block));
}

//# clk_heap_index clk_heap_count : clk_heap_allocation clk_address
// The allocation as an array of objects of `bytes` bytes, one of which is at `pointer`. Two indexes
// stand for a null pointer, and for one that leads nowhere. An access that is in range, or is
// through one of the kernel's own pointers, gets 0 and 1, which takes no division.
static long clk_heap_index(const clk_heap* heap, ulong origin, ulong pointer, long bytes) {
  if (!clk_is_constant(origin)) return 0;
  const ulong2 allocation = clk_heap_allocation(heap, origin, pointer);
  const ulong first = allocation.x;
  const long offset = pointer - first;
  if (offset >= 0 && offset + bytes <= allocation.y) return 0;
  if (origin < 65536) return LONG_MIN;
  return first == 0 ? LONG_MIN + 1 : (offset < 0 ? offset - bytes + 1 : offset) / bytes;
}

static ulong clk_heap_count(const clk_heap* heap, ulong origin, ulong pointer, long bytes) {
  if (!clk_is_constant(origin)) return 1;
  const ulong2 allocation = clk_heap_allocation(heap, origin, pointer);
  const long offset = pointer - allocation.x;
  if (offset >= 0 && offset + bytes <= allocation.y) return 1;
  const long skipped = (offset % bytes + bytes) % bytes;
  return max((long)allocation.y - skipped, 0L) / bytes;
}

//# clk_heap_read_call clk_heap_write_call clk_heap_index_call clk_heap_count_call : clk_heap_write clk_heap_index
// The same for recursive code, which has too many copies to inline them.
#define CLK_CALL static __attribute__((noinline))
CLK_CALL global void* clk_heap_read_call(const clk_heap* heap, ulong address) {
  return clk_heap_read(heap, address);
}
CLK_CALL global void* clk_heap_write_call(const clk_heap* heap, ulong address, ulong bytes) {
  return clk_heap_write(heap, address, bytes);
}
CLK_CALL long clk_heap_index_call(const clk_heap* heap, ulong origin, ulong pointer, long bytes) {
  return clk_heap_index(heap, origin, pointer, bytes);
}
CLK_CALL ulong clk_heap_count_call(const clk_heap* heap, ulong origin, ulong pointer, long bytes) {
  return clk_heap_count(heap, origin, pointer, bytes);
}
