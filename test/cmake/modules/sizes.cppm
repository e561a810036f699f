export module sizes;

export int size() { return 5; }
