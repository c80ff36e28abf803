"""The graph as arrays: events, the relations counted from them, and the kernels that read them."""
